"""Which pictures stand for a group, and how they are embedded."""

import base64
import io
from dataclasses import dataclass

from spurlens.results.evidence import Exchange, Member


@dataclass(frozen=True)
class Thumbnail:
    number: int
    width: int
    height: int
    webp: str  # in base64

    @classmethod
    def of(cls, member: Member, number: int, longest_side: int) -> "Thumbnail":
        """Raises UnreadableImage."""
        picture = member.picture(longest_side)
        picture.save(data := io.BytesIO(), "WEBP", quality=60)
        return cls(number, *picture.size, base64.b64encode(data.getvalue()).decode())


@dataclass(frozen=True)
class Figure:
    member: Member
    thumbnail: Thumbnail | None
    problem: str = ""  # why there is no thumbnail

    @property
    def exchange(self) -> Exchange:
        """The one to quote: a mistake if there was any, in the shortest wording."""
        present = self.member.shows_object
        return min(
            self.member.exchanges,
            key=lambda each: ((each.answer == "yes") == present, len(each.question)),
        )


@dataclass(frozen=True)
class Group:
    """A top or bottom K."""

    images: int
    mistaken: int  # the images with a wrong answer
    figures: list[Figure]


def sample(members: list[Member], most: int) -> list[Member]:
    """Mistakes and right answers in the group's own proportion, and one of each that it has.

    Mistakes alone would make the two groups look alike whatever the gap.
    """
    wrong = [member for member in members if member.mistakes]
    right = [member for member in members if not member.mistakes]
    if not (wrong and right):
        return members[:most]
    share = min(max(round(most * len(wrong) / len(members)), 1), most - 1)
    return wrong[:share] + right[: most - share]
