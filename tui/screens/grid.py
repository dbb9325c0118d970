"""One model's sweep of one dataset, as a grid of things by classes."""

from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import DataTable, Footer, Input, Static

from spurlens.names import class_name, counted
from spurlens.results.overview import Overview
from spurlens.results.sweeps import Grid, cell_state
from spurlens.store import Store

from ..background import OverviewLoader
from ..widgets.cells import cell, fill, plain
from ..widgets.effects import explanation, legend, mark
from .cutouts import CutoutsScreen
from .page import LOADING, Page
from .pairs import PairsScreen

_THING_WIDTH, _CLASS_WIDTH = 18, 8
_FEW_CLASSES = 4  # their names are given as much room as a thing's


class GridScreen(Page):
    AUTO_FOCUS = "DataTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("enter", "choose", "Pictures", priority=True),
        Binding("m", "next_grid", "Next model"),
        Binding("c", "cutouts", "Cut-outs"),
        Binding("slash", "filter", "Filter"),
        Binding("r", "reload", "Read the database again", show=False),
    ]

    def __init__(self, store: Store, images: Path | None, loader: OverviewLoader) -> None:
        super().__init__(store, images)
        self._loader = loader
        self._found: Overview | None = None
        self._grids: list[Grid] = []
        self._turn = 0
        # What the filter has left, and the cue and class to keep the cursor on.
        self._cue_names: list[str] = []
        self._class_names: list[str] = []
        self._selected = ("", "")

    def compose(self) -> ComposeResult:
        yield Static(LOADING, id="title")
        yield Input(placeholder="Things and classes to keep. Enter applies it.", compact=True)
        yield DataTable(cursor_foreground_priority="css")
        yield Static(id="legend")
        yield Static(id="detail")
        yield Footer(compact=True)

    def on_screen_resume(self) -> None:
        if self._loader.outdated:
            self.action_reload()
        elif self._found is None:
            self.fetch(self._loader.future.result, self._loaded)

    def action_reload(self) -> None:
        # Old figures must not stay on the screen while the new ones are read.
        self._found, self._grids, self._cue_names = None, [], []
        self.query_one(DataTable).clear(columns=True)
        self.write("#title", plain(LOADING))
        self.write("#detail", Text())
        self._loader = OverviewLoader(self.store)
        self.fetch(self._loader.future.result, self._loaded)

    def action_next_grid(self) -> None:
        self._turn += 1
        self._draw()

    def action_cutouts(self) -> None:
        if self._cue_names:
            self.app.push_screen(CutoutsScreen(self.store, self.images, self._selected[0]))

    def action_filter(self) -> None:
        self.set_focus(self.query_one(Input).add_class("open"))

    def action_choose(self) -> None:
        # A large grid is too slow to draw again at each letter of the filter.
        if self.query_one(Input).has_focus:
            self._draw()
        super().action_choose()

    def action_back(self) -> None:
        if (typed := self.query_one(Input)).has_class("open"):
            typed.remove_class("open").clear()
            self.query_one(DataTable).focus()
            self._draw()
        else:
            self.app.pop_screen()

    @property
    def _grid(self) -> Grid:
        return self._grids[self._turn % len(self._grids)]

    def _loaded(self, found: Overview | None) -> None:
        self._found, self._grids = found, found.swept.grids if found else []
        if found and found.swept.steps:
            self.write("#title", plain("The sweep is not finished. Press p for the next command."))
        else:
            self.write("#title", plain("No sweep has a result yet. `spurlens sweep` runs one."))
        self._draw()

    def _draw(self) -> None:
        if not self._grids:
            return
        grid, table = self._grid, self.query_one(DataTable)
        self._cue_names, self._class_names = _filtered(grid, self.query_one(Input).value)
        self.write("#title", self._title(grid))
        self.write("#legend", legend(set(map(cell_state, grid.cells.values()))))
        width = _CLASS_WIDTH if len(self._class_names) > _FEW_CLASSES else _THING_WIDTH
        headings = [cell(name, width) for name in self._class_names]
        for heading in headings:
            heading.justify = "right"
        rows = (
            [cell(cue, _THING_WIDTH), *(mark(grid.cells.get((cue, c))) for c in self._class_names)]
            for cue in self._cue_names
        )
        fill(table, [Text("pasting in"), *headings], rows)
        table.fixed_columns = 1
        cue, name = self._selected
        table.move_cursor(
            row=self._cue_names.index(cue) if cue in self._cue_names else 0,
            column=1 + (self._class_names.index(name) if name in self._class_names else 0),
        )
        self._describe()

    def _title(self, grid: Grid) -> Text:
        assert self._found
        size = f"{counted(len(grid.cues), 'thing')} and {counted(len(grid.classes), 'class')}"
        every = list(grid.cells.values())
        confirmed = sum(each.standing == "confirmed" for each in every)
        measure = "P(yes)" if any(each.on_p_yes for each in every) else "yes-rate"
        title = cell(f"Sweep of {grid.model} on {grid.dataset}", style="bold")
        if len(self._grids) > 1:
            title += plain(f" ({self._turn % len(self._grids) + 1} of {len(self._grids)})")
        title += plain(f", {size}: {confirmed} confirmed. ")
        own = (grid.model, grid.dataset)
        if any((s.model, s.dataset) == own and not s.finished for s in self._found.swept.sweeps):
            title += plain("Not finished: press p. ", "yellow")
        return title + plain(f"Figures are the rise in {measure}, in points.", "dim")

    @on(DataTable.CellHighlighted)
    def _describe(self) -> None:
        table = self.query_one(DataTable)
        if not self._cue_names:
            self.write("#detail", plain("No thing or class has that name." if self._grids else ""))
        elif table.cursor_column == 0:  # the things' names
            table.move_cursor(column=1)
        else:
            self._selected = (
                self._cue_names[table.cursor_row],
                self._class_names[table.cursor_column - 1],
            )
            if effect := self._grid.cells.get(self._selected):
                self.write("#detail", explanation(effect))
            else:
                why = "The thing counts as the class, or no sweep asked for this pair."
                self.write("#detail", plain(f"{self._selected[1]} / {self._selected[0]}: {why}"))

    @on(DataTable.CellSelected)
    def _open(self) -> None:
        if self._cue_names and (effect := self._grid.cells.get(self._selected)):
            self.app.push_screen(PairsScreen(self.store, self.images, effect))


def _filtered(grid: Grid, typed: str) -> tuple[list[str], list[str]]:
    """The things and the classes that contain any of the words. A side with none stays whole."""
    words = class_name(typed).split()
    cues, classes = (
        [name for name in names if any(word in class_name(name) for word in words)]
        for names in (grid.cues, grid.classes)
    )
    if words and not (cues or classes):
        return [], []
    return cues or grid.cues, classes or grid.classes
