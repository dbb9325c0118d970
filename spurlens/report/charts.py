"""The geometry of the charts. The templates draw them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spurlens.store import Row

BIN = 5  # points


@dataclass(frozen=True)
class Axis:
    """A range of gaps, in points. Charts that stand side by side share one."""

    low: int
    high: int

    @classmethod
    def over(cls, rows: Sequence[Row], *columns: str) -> "Axis":
        ends = [0, 0.2, *(row[column] for row in rows for column in columns)]
        ends = [round(10 * end, 6) for end in ends if end is not None]
        return cls(10 * math.floor(min(ends)), 10 * math.ceil(max(ends)))

    @property
    def ticks(self) -> list[int]:
        span = self.high - self.low
        step = 10 if span <= 60 else 20 if span <= 140 else 50
        return [tick for tick in range(self.low, self.high + 1) if tick % step == 0]

    def at(self, fraction: float) -> float:
        """Where a gap lies, in percent of the width."""
        return round(100 * (100 * fraction - self.low) / (self.high - self.low), 1)


class Bin(NamedTuple):
    start: int  # in points
    classes: int
    significant: int


def histogram(best: Sequence[Row], axis: Axis) -> list[Bin]:
    """The bins that hold a class. The last one includes its upper end."""
    starts = [min(BIN * math.floor(round(100 * r["gap"] / BIN, 6)), axis.high - BIN) for r in best]
    significant = Counter(
        start for start, row in zip(starts, best, strict=True) if row["verdict"] == "significant"
    )
    return [Bin(start, n, significant[start]) for start, n in sorted(Counter(starts).items())]
