"""The pictures behind a gap, with what the model said of each. The TUI and the report share it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from spurlens.store import Store
from spurlens.store.session import statement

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

    task: str
    side: str
    rank: int
    score: float
    folder: Path
    image: str
    url: str | None
    content_hash: str
    box: list[float] | None
    regions: str | None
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
        return len(self.exchanges) - self.yeses if self.task == "recognition" else self.yeses

    def picture(self, longest_side: int) -> "Image":
        """What the model was shown, made smaller. Raises UnreadableImage."""
        from spurlens.imaging.pictures import load_picture
        from spurlens.imaging.regions import black_out

        picture = load_picture(self.path, self.content_hash, at_least=longest_side)
        picture.thumbnail((longest_side, longest_side))
        return black_out(picture, self.regions, self.folder) if self.regions else picture


def evidence(
    store: Store, wanted: Sequence[tuple[int, str]], images: Path | None = None
) -> dict[tuple[int, str], list[Member]]:
    """The members of both groups for each (audit_id, cue), the model's mistakes first.

    `images` stands in for the dataset's folder, if that has moved.
    """
    audits, cues = [pair[0] for pair in wanted], [pair[1] for pair in wanted]
    found: dict[tuple[int, str], list[Member]] = {pair: [] for pair in wanted}
    for row in store.query(statement("reads/evidence"), audits=audits, cues=cues):
        members = found[row.pop("audit_id"), row.pop("cue")]
        row["folder"] = images or store.located(row["folder"])
        row["exchanges"] = [Exchange(*reply) for reply in row.pop("replies")]
        members.append(Member(**row))
    for members in found.values():
        members.sort(key=lambda member: (-member.mistakes, member.rank, member.side))
    return found
