"""Decides whether stored and fresh replies come from one model, even one that samples."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

MAX_QUESTIONS = 120  # for each stored judge that the server is compared with
# Questions in the first check. It misses a change to a tenth of the answers 4% of the time.
FIRST_LOOK = 30
# More for each class. These miss a change to a quarter of its answers 3% of the time.
PER_CLASS = 12

_MAX_LOG_ODDS = 6.0  # P(yes) is clipped to this before two are compared
_TOLERANCE = 0.5  # in log-odds
_BATCH = 12  # the odds are checked after every this many questions
# Each question multiplies the odds of another model by one of these factors. Among three replies of
# one model the stored one is the odd one out at most a third of the time, so the odds reach 100 in
# at most 1% of the checks of an unchanged model, however much it samples.
_STORED_IS_ODD, _FRESH_DIFFER = 2.25, 0.375
_ANOTHER, _SAME = 100, 0.1  # the check stops early above or below these odds
_ANOTHER_AT_THE_END = 3  # when the questions run out, these odds are enough for another model


class Reading(NamedTuple):
    answer: str
    p_yes: float | None = None

    def agrees_with(self, other: "Reading") -> bool:
        if self.p_yes is None or other.p_yes is None:
            return self.answer == other.answer
        return abs(_log_odds(self.p_yes) - _log_odds(other.p_yes)) <= _TOLERANCE


class Stored(NamedTuple):
    question: Hashable
    reading: Reading
    rare: bool = False  # among the first few with its answer
    extra: bool = False  # always asked: it covers a class, or earlier checkpoints disagreed on it


# `ask(questions, n)` gives n fresh replies to each question, or fewer if requests failed.
Ask = Callable[[Sequence[Stored], int], Sequence[Sequence[Reading]]]


def first_look(stored: Sequence[Stored], ask: Ask) -> list[bool]:
    """Whether each of a few questions gets its stored reply. `stored` is in hash order."""
    chosen = sorted(stored, key=lambda each: not each.rare)[:FIRST_LOOK]
    chosen += [each for each in stored if each.extra and each not in chosen]
    return [
        each.reading.agrees_with(fresh[0])
        for each, fresh in zip(chosen, ask(chosen, 1), strict=True)
        if fresh
    ]


def sampling_explains(stored: Sequence[Stored], ask: Ask) -> bool:
    """Whether the server differs from the stored replies no more than from itself.

    The questions are taken in hash order, since a choice by their answers would bias the odds.
    """
    odds, contradicted = 1.0, False
    for start in range(0, min(len(stored), MAX_QUESTIONS), _BATCH):
        some = stored[start : start + _BATCH]
        for each, fresh in zip(some, ask(some, 2), strict=True):
            if len(fresh) < 2:
                continue
            if not fresh[0].agrees_with(fresh[1]):
                odds, contradicted = odds * _FRESH_DIFFER, True
            elif not any(map(each.reading.agrees_with, fresh)):
                odds *= _STORED_IS_ODD
        if not _SAME <= odds <= _ANOTHER:
            return odds < _SAME
    return contradicted and odds < _ANOTHER_AT_THE_END


def _log_odds(p: float) -> float:
    edge = 1 / (1 + math.exp(_MAX_LOG_ODDS))
    if not edge < p < 1 - edge:
        return math.copysign(_MAX_LOG_ODDS, p - 0.5)
    return math.log(p / (1 - p))
