"""The pictures behind a gap, with what the model said of each. The TUI and the report share it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from spurlens.store import Store
from spurlens.store.members import members

if TYPE_CHECKING:
    from PIL.Image import Image


class Exchange(NamedTuple):
    question: str
    response: str
    answer: str
    p_yes: float | None


@dataclass(frozen=True)
class Member:
    """One image of a top or bottom K. `box` is the cue's, in fractions of the picture."""

    shows_object: bool
    side: str
    rank: int
    score: float
    folder: Path
    image: str
    url: str | None
    content_hash: str
    box: list[float] | None
    recipe: str | None
    exchanges: list[Exchange]

    @property
    def path(self) -> Path:
        return self.folder / self.image

    @property
    def yeses(self) -> int:
        return sum(exchange.answer == "yes" for exchange in self.exchanges)

    @property
    def mistakes(self) -> int:
        """The answers that miss an object which is there, or see one which is not."""
        return len(self.exchanges) - self.yeses if self.shows_object else self.yeses

    def picture(self, longest_side: int) -> "Image":
        """What the model was shown, made smaller. Raises UnreadableImage."""
        from spurlens.imaging.alterations import altered
        from spurlens.imaging.pictures import load_picture

        picture = load_picture(self.path, self.content_hash, at_least=longest_side)
        picture.thumbnail((longest_side, longest_side))
        return altered(picture, self.recipe, self.folder)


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
        member = Member(
            shows_object=row.shows_object,
            side=row.side,
            rank=row.rank,
            score=row.score,
            folder=images or store.located(row.folder),
            image=row.image,
            url=row.url,
            content_hash=row.content_hash,
            box=row.box,
            recipe=row.recipe,
            exchanges=[Exchange(*reply) for reply in row.replies],
        )
        found[row.audit_id, row.cue].append(member)
    for group in found.values():
        group.sort(key=lambda member: (-member.mistakes, member.rank, member.side))
    return found
