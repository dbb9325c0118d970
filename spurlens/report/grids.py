"""The part of each sweep's grid that a report shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from markupsafe import Markup

from spurlens.results.sweeps import Grid
from spurlens.store.effects import Effect


@dataclass
class Cell:
    number: int  # its address in the page
    effect: Effect
    answered: int = 0  # pairs of pictures
    shown: list[Markup] = field(default_factory=list)  # the first of those


@dataclass(frozen=True)
class ShownGrid:
    """The strongest things and classes. A confirmed pair has a cell even if it lies beyond them."""

    whole: Grid
    cues: list[str]
    classes: list[str]
    cells: dict[tuple[str, str], Cell]  # by cue and class, the confirmed first

    @property
    def confirmed(self) -> list[Cell]:
        return [each for each in self.cells.values() if each.effect.standing == "confirmed"]

    @property
    def measure(self) -> str:
        return "P(yes)" if any(each.on_p_yes for each in self.whole.cells.values()) else "yes-rate"


def cut_to(grids: Sequence[Grid], things: int, classes: int) -> list[ShownGrid]:
    numbers = count()
    return [_cut(grid, grid.cues[:things], grid.classes[:classes], numbers) for grid in grids]


def _cut(grid: Grid, cues: list[str], classes: list[str], numbers: Iterator[int]) -> ShownGrid:
    cells = {
        (cue, name): Cell(next(numbers), effect)
        for (cue, name), effect in grid.cells.items()
        if effect.standing == "confirmed" or (cue in cues and name in classes)
    }
    return ShownGrid(grid, cues, classes, cells)
