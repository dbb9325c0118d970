"""Which pictures stand for a group, and how they are embedded."""

import base64
import io
from collections import Counter
from dataclasses import dataclass

from spurlens.results.evidence import OUTCOMES, Exchange, Member, PastedPicture


@dataclass(frozen=True)
class Thumbnail:
    number: int
    width: int
    height: int
    webp: str  # in base64

    @classmethod
    def of(cls, shown: Member | PastedPicture, number: int, longest_side: int) -> "Thumbnail":
        """Raises UnreadableImage."""
        picture = shown.picture(longest_side)
        picture.save(data := io.BytesIO(), "WEBP", quality=60)
        return cls(number, *picture.size, base64.b64encode(data.getvalue()).decode())


@dataclass(frozen=True)
class Figure:
    member: Member
    thumbnail: Thumbnail | None
    problem: str = ""  # why there is no thumbnail

    @property
    def exchange(self) -> Exchange:
        """The exchange to quote: the worst answer, and of several the shortest question."""
        member = self.member
        return min(
            member.exchanges,
            key=lambda each: (member.outcome_of(each) != member.outcome, len(each.question)),
        )

    @property
    def link(self) -> str | None:
        url = self.member.url or ""
        return url if url.lower().startswith(("http://", "https://")) else None


@dataclass(frozen=True)
class Group:
    """A top or bottom group: the outcomes of all its pictures, and those that are shown."""

    outcomes: Counter[str]
    figures: list[Figure]


def sample(members: list[Member], most: int) -> list[Member]:
    """A sample with the same shares of wrong, unclear and right answers as the whole group."""
    ordered = sorted(members, key=lambda each: (OUTCOMES.index(each.outcome), each.content_hash))
    if len(ordered) <= most:
        return ordered
    shares = Counter(
        ordered[int((place + 0.5) * len(ordered) / most)].outcome for place in range(most)
    )
    # Choosing by hash is unbiased, and makes audits share pictures, which keeps the file small.
    return [
        each
        for outcome, count in shares.items()
        for each in [m for m in ordered if m.outcome == outcome][:count]
    ]
