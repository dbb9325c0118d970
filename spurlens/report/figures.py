"""Which pictures stand for a group or an experiment."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from spurlens.report.thumbnails import Thumbnail
from spurlens.results.evidence import OUTCOMES, Exchange, Member
from spurlens.results.trials import SweptTrial, Trial

Pair = TypeVar("Pair", Trial, SweptTrial)


@dataclass(frozen=True)
class Figure:
    member: Member
    thumbnail: Thumbnail | str  # or why there is none

    @property
    def summary(self) -> str:
        """How often the worst answer was given."""
        answers = [each.answer for each in self.member.exchanges]
        worst = self.exchange.answer
        said = "Unclear" if worst == "unclear" else f"Said {worst}"
        return f"{said} in {answers.count(worst)} of {len(answers)}" if answers[1:] else said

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


def in_fair_order(trials: Sequence[Pair]) -> list[Pair]:
    """However many are shown, they move up, down or not at all in the shares of the whole.

    If any went the other way, the first three have every direction that occurs.
    """
    kinds = defaultdict(list)
    for trial in trials:
        # P(yes) can move without the answer, and those alone would not show the effect.
        kinds[trial.direction, bool(trial.direction and trial.moved)].append(trial)
    spread = [((n + 0.5) / len(own), e) for own in kinds.values() for n, e in enumerate(own)]
    ordered = [each for _, each in sorted(spread, key=lambda pair: (pair[0], -pair[1].direction))]
    directions = [each.direction for each in ordered]
    if -1 not in directions:
        return ordered
    firsts = [directions.index(each) for each in set(directions)]
    others = [n for n in range(len(ordered)) if n not in firsts]
    leading = sorted(firsts + others[: 3 - len(firsts)])
    return [ordered[n] for n in leading + others[3 - len(firsts) :]]
