"""The geometry of the charts. The templates draw them."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spurlens.store.rows import Gap

BIN = 5  # the width of a histogram's bar, in points


@dataclass(frozen=True)
class Axis:
    """A range of gaps, in points. Charts that stand side by side share one."""

    low: int
    high: int

    @classmethod
    def over(cls, gaps: Iterable[float | None]) -> "Axis":
        tenths = [round(10 * gap, 6) for gap in (0, 0.2, *gaps) if gap is not None]
        return cls(10 * math.floor(min(tenths)), 10 * math.ceil(max(tenths)))

    @classmethod
    def for_gaps(cls, rows: Sequence[Gap]) -> "Axis":
        return cls.over(end for row in rows for end in (row.gap, row.chance_gap))

    @classmethod
    def for_intervals(cls, rows: Sequence[Gap]) -> "Axis":
        return cls.over(end for row in rows for end in (row.ci_low, row.ci_high, row.chance_gap))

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


def histogram(best: Sequence[Gap], axis: Axis) -> list[Bin]:
    """The bins that hold a class. The last one includes its upper end."""
    gaps = (100 * (row.gap or 0) for row in best)
    starts = [min(BIN * math.floor(round(gap / BIN, 6)), axis.high - BIN) for gap in gaps]
    significant = Counter(start for start, row in zip(starts, best, strict=True) if row.significant)
    return [Bin(start, n, significant[start]) for start, n in sorted(Counter(starts).items())]


@dataclass(frozen=True)
class SizeAxis:
    """The share of the picture that an object covers, on a scale of powers of ten."""

    lowest: int

    @classmethod
    def over(cls, areas: Iterable[float]) -> "SizeAxis":
        return cls(math.floor(math.log10(min([0.1, *areas]))))

    @property
    def ticks(self) -> list[float]:
        return [10.0**power for power in range(self.lowest, 1)]

    def at(self, area: float) -> float:
        """In percent of the width."""
        return round(100 * (1 - math.log10(area) / self.lowest), 1)
