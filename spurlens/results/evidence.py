"""The pictures behind a gap, with what the model said of each. The TUI and the report share it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean, median
from typing import TYPE_CHECKING, NamedTuple

from spurlens.store import Store
from spurlens.store.groups import StoredMember, members

if TYPE_CHECKING:
    from PIL.Image import Image

OUTCOMES = ("wrong", "unclear", "right")  # the worst first


class Exchange(NamedTuple):
    question: str
    response: str
    answer: str
    p_yes: float | None

    @property
    def short_question(self) -> str:
        return self.question.removesuffix(" Answer with 'Yes' or 'No'.")

    @property
    def is_bare_answer(self) -> bool:
        return self.response.strip(" .\n").lower() == self.answer


class Member(StoredMember):
    """One image of a top or bottom group. Boxes are in fractions of the picture."""

    @cached_property
    def exchanges(self) -> list[Exchange]:
        return [Exchange(*reply) for reply in self.replies]

    @property
    def path(self) -> Path:
        return Path(self.folder, self.image)

    @property
    def yeses(self) -> int:
        return sum(exchange.answer == "yes" for exchange in self.exchanges)

    @property
    def unclear(self) -> int:
        return sum(exchange.answer == "unclear" for exchange in self.exchanges)

    @property
    def mistakes(self) -> int:
        """The answers that miss an object which is there, or see one which is not."""
        return sum(self.outcome_of(exchange) == "wrong" for exchange in self.exchanges)

    @property
    def outcome(self) -> str:
        """The outcome of its worst answer."""
        return min(map(self.outcome_of, self.exchanges), key=OUTCOMES.index, default="unclear")

    @property
    def tally(self) -> str:
        return f"{self.yeses}/{len(self.exchanges)} yes" + (
            f", {self.unclear} unclear" if self.unclear else ""
        )

    def outcome_of(self, exchange: Exchange) -> str:
        if exchange.answer == "unclear":
            return "unclear"
        return "right" if (exchange.answer == "yes") == self.shows_object else "wrong"

    def picture(self, longest_side: int) -> "Image":
        """What the model was shown, made smaller. Raises UnreadableImage."""
        return _made_again(self, longest_side)


@dataclass(frozen=True)
class PastedPicture:
    """A background with something pasted in by a sweep, and what the model said of it."""

    folder: str
    image: str
    content_hash: str
    recipe: str
    exchange: Exchange

    @property
    def path(self) -> Path:
        return Path(self.folder, self.image)

    def picture(self, longest_side: int) -> "Image":
        """What the model was shown, made smaller. Raises UnreadableImage."""
        return _made_again(self, longest_side)


def _made_again(shown: Member | PastedPicture, longest_side: int) -> "Image":
    from spurlens.imaging.alterations import altered
    from spurlens.imaging.pictures import load_picture

    picture = load_picture(shown.path, shown.content_hash, at_least=longest_side)
    picture.thumbnail((longest_side, longest_side))
    return altered(picture, shown.recipe, Path(shown.folder))


def evidence(
    store: Store, wanted: Sequence[tuple[int, str]], images: Path | None = None
) -> dict[tuple[int, str], list[Member]]:
    """The members of both groups for each (audit_id, cue), the model's mistakes first.

    `images` stands in for the dataset's folder, if that has moved.
    """
    with store.read() as db:
        stored = members(db, wanted)
    found: dict[tuple[int, str], list[Member]] = {pair: [] for pair in wanted}
    for row in stored:
        folder = str(images or store.located(row.folder))
        # Where the cue is absent, its box would only mark something else.
        box = row.box if row.side == "top" and row.shows_cue is not False else None
        found[row.audit_id, row.cue].append(replace(Member(**vars(row)), folder=folder, box=box))
    for group in found.values():
        group.sort(key=lambda member: (-member.mistakes, -member.unclear, member.rank, member.side))
    return found


class SizeBand(NamedTuple):
    area: float  # the median
    images: int
    yes_rate: float


def by_size(members: Sequence[Member], bands: int = 4) -> dict[str, list[SizeBand]]:
    """Each group's yes-rate among objects of similar size. The bands are the same for both."""
    sized = sorted(
        (m.area, m.side, m.yeses / len(m.exchanges)) for m in members if m.area and m.exchanges
    )
    found: dict[str, list[SizeBand]] = {"top": [], "bottom": []}
    for band in range(bands):
        within = sized[band * len(sized) // bands : (band + 1) * len(sized) // bands]
        for side, own_bands in found.items():
            if own := [(area, share) for area, of, share in within if of == side]:
                areas, shares = zip(*own, strict=True)
                own_bands.append(SizeBand(median(areas), len(own), fmean(shares)))
    return found
