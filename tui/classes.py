"""Each class with its best cue."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import DataTable, Footer, Input, Static

from spurlens.names import class_name
from spurlens.results.formats import interval, points, remarks
from spurlens.results.sentences import cautions
from spurlens.store import Store
from spurlens.store.rows import BestCue, StudyMeans
from spurlens.study import VARIANT, Study

from . import charts
from .background import Reading
from .cells import cell, fill, plain
from .class_rows import ClassRow, ClassRows
from .cues import CuesScreen
from .overview_page import OverviewPage

# By a column's heading. Figures go largest first.
_ORDERS: dict[str, Callable[[BestCue], Any]] = {
    "Gap": lambda best: -best.gap,
    "held": lambda best: -(best.held_out_gap or 0),
    "verdict": lambda best: best.p_adjusted,
    "class": lambda best: best.class_,
    "cue": lambda best: best.cue,
    "Acc_s": lambda best: -best.rate_with,
    "Acc_c": lambda best: -best.rate_without,
}
_OPENING = Study(dataset="", task="recognition", negatives="", model="", detector="", prompt_set="")


class ClassesScreen(OverviewPage):
    AUTO_FOCUS = "DataTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("enter", "choose", "Cues", priority=True),
        Binding("slash", "filter", "Filter"),
        Binding("o", "sort", "Sort"),
        Binding("d", "switch('dataset')", "Next dataset", show=False),
        Binding("t", "switch('task')", "Task"),
        Binding("m", "switch('model')", "Model"),
        Binding("v", "switch('variant')", "Next detector, negatives or prompts", show=False),
        *OverviewPage.BINDINGS,
    ]

    def __init__(
        self, store: Store, images: Path | None, reading: Reading, like: Study | None
    ) -> None:
        super().__init__(store, images, reading)
        self._like = like or _OPENING
        self._study: StudyMeans | None = None
        self._order = "Gap"
        self._shown: list[ClassRow] = []

    def compose(self) -> ComposeResult:
        yield Static("Reading the database...", id="title")
        yield Input(placeholder="Filter by class or cue", compact=True)
        yield DataTable(cursor_type="row", cursor_foreground_priority="css")
        yield Static(id="detail")
        yield Static(id="histogram")
        yield Footer(compact=True)

    def arrived(self) -> None:
        studies = self.found.means if self.found else []
        finished = [study for study in studies if study.classes or study.classes_adaptive]
        self._study = _nearest(finished or studies, self._study or self._like)

    def action_switch(self, part: str) -> None:
        if not (self.found and self._study):
            return
        parts = VARIANT if part == "variant" else (part,)
        studies = self.found.means
        values = sorted({study.parts(parts) for study in studies})
        wanted = values[(values.index(self._study.parts(parts)) + 1) % len(values)]
        self._study = _nearest([s for s in studies if s.parts(parts) == wanted], self._study)
        self.draw()

    def action_sort(self) -> None:
        orders = list(_ORDERS)
        self._order = orders[(orders.index(self._order) + 1) % len(orders)]
        self.draw()

    def action_filter(self) -> None:
        self.set_focus(self.query_one(Input).add_class("open"))

    def action_back(self) -> None:
        if not self.query_one(Input).has_class("open"):
            self.app.pop_screen()
            return
        self.query_one(Input).remove_class("open").clear()
        self.query_one(DataTable).focus()

    @on(Input.Changed)
    def _filtered(self) -> None:
        self.draw()

    @on(DataTable.HeaderSelected)
    def _sort_by_heading(self, event: DataTable.HeaderSelected) -> None:
        if event.label.plain in _ORDERS:
            self._order = event.label.plain
            self.draw()

    @on(DataTable.RowSelected)
    def _open(self, event: DataTable.RowSelected) -> None:
        if row := self._row_at(event.cursor_row):
            self.app.push_screen(CuesScreen(self.store, self.images, row.audit))

    @on(DataTable.RowHighlighted)
    def _describe(self) -> None:
        row = self._row_at(self.query_one(DataTable).cursor_row)
        lines = []
        if row and (best := row.best):
            luck = f"95% CI {interval(best)}, chance {points(best.chance_gap)}"
            lines = ["; ".join([f"K={best.k}, {luck}", *remarks(best)])]
            if best.warnings:
                lines.append(f"! {' '.join(cautions(best.warnings))}")
        elif row and row.audit.skipped:
            lines = [f"Skipped: {row.audit.skipped}."]
        elif row and self.found:
            steps = self.found.steps[:1]
            lines = ["No result yet. Next:", *(step.line(self.store.path) for step in steps)]
        self.write("#detail", plain("\n".join(lines)))

    def _row_at(self, index: int) -> ClassRow | None:
        # The first row is the average.
        return self._shown[index - 1] if 0 < index <= len(self._shown) else None

    def draw(self) -> None:
        found, study = self.found, self._study
        if not (found and study):
            return
        self.write("#title", _title(study, found.means))
        best = {row.audit_id: row for row in found.best}
        rows = [ClassRow(a, best.get(a.audit_id)) for a in found.audits if a.study == study.study]
        sought = class_name(self.query_one(Input).value)
        table = self.query_one(DataTable)
        before = self._row_at(table.cursor_row)
        matching = [r for r in rows if sought in r.audit.class_ or sought in class_name(r.cue)]
        self._shown = _sorted(matching, self._order)

        gaps = [row.best.gap for row in rows if row.best and not row.best.adaptive]
        cells = ClassRows(rows, self.size.width, max([0.1, *gaps]))
        headings = (Text(f"{each}▾" if each == self._order else each) for each in cells.headings)
        fill(table, headings, [cells.average(study), *map(cells.of_class, self._shown)])
        table.fixed_rows = 1
        names = [row.audit.class_ for row in self._shown]
        kept = before.audit.class_ if before else ""
        table.move_cursor(row=1 + (names.index(kept) if kept in names else 0))
        self._describe()
        size = self.query_one("#histogram").content_size
        chart = charts.histogram(gaps, study.chance_gap or 0, *size) if gaps else Text()
        self.write("#histogram", chart)


def _sorted(rows: list[ClassRow], heading: str) -> list[ClassRow]:
    """Classes without a result go last, unless the order is by class."""
    if heading == "class":
        return sorted(rows, key=lambda row: row.audit.class_)
    return sorted(rows, key=lambda row: (0, _ORDERS[heading](row.best)) if row.best else (1, 0))


def _nearest(studies: list[StudyMeans], like: Study) -> StudyMeans | None:
    def parts_in_common(study: Study) -> int:
        names = ("dataset", "task", "model", *VARIANT)
        return sum(a == b for a, b in zip(study.parts(names), like.parts(names), strict=True))

    return max(studies, key=parts_in_common, default=None)


def _title(study: StudyMeans, studies: list[StudyMeans]) -> Text:
    shown = {"dataset": study.dataset, "task": study.task, "model": study.model}
    if variant := study.differences(studies):
        shown["variant"] = ", ".join(variant)
    title = Text()
    for part, value in shown.items():
        switch = Text.assemble((f" {part[0]} ", "reverse"), " ", cell(value, style="bold"), "  ")
        title.append(switch.on(click=f"screen.switch('{part}')"))
    return title
