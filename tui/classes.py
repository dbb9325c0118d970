"""Each class with its best cue. The opening screen."""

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
from spurlens.results.overview import STUDY, Findings
from spurlens.store import Row, Store

from . import charts
from .background import Reading
from .cells import cell, fill, plain
from .class_rows import ClassRows
from .cues import CuesScreen
from .page import Page
from .progress import ProgressScreen

# By a column's heading. Figures go largest first, and classes without a result last.
_ORDERS: dict[str, Callable[[Row], Any]] = {
    "Gap": lambda row: -row.get("gap", -2),
    "held": lambda row: -(row.get("held_out_gap") or 0) if "gap" in row else 2,
    "verdict": lambda row: row.get("p_adjusted", 2),
    "class": lambda row: row["class"],
    "cue": lambda row: ("cue" not in row, row.get("cue")),
    "Acc_s": lambda row: -row.get("rate_with", -1),
    "Acc_c": lambda row: -row.get("rate_without", -1),
}
_VARIANT = ("detector", "negatives", "prompt_set")


class ClassesScreen(Page):
    AUTO_FOCUS = "DataTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Clear the filter", show=False),
        Binding("enter", "choose", "Cues", priority=True),
        Binding("slash", "filter", "Filter"),
        Binding("o", "sort", "Sort"),
        Binding("d", "switch('dataset')", "Next dataset", show=False),
        Binding("t", "switch('task')", "Task"),
        Binding("m", "switch('model')", "Model"),
        Binding("v", "switch('variant')", "Next detector, negatives or prompts", show=False),
        Binding("r", "reload", "Read the database again", show=False),
        Binding("p", "app.progress", "Progress"),
        Binding("s", "app.sql", "SQL"),
    ]

    def __init__(self, store: Store, images: Path | None, reading: Reading) -> None:
        super().__init__(store, images)
        self._found: Findings | None = None
        self._study: Row | None = None
        self._order = "Gap"
        self._shown: list[Row] = []
        self._reading = reading
        self._opened = False

    def compose(self) -> ComposeResult:
        yield Static("Reading the database...", id="title")
        yield Input(placeholder="Filter by class or cue", compact=True)
        yield DataTable(cursor_type="row", cursor_foreground_priority="css")
        yield Static(id="detail")
        yield Static(id="histogram")
        yield Footer(compact=True)

    def on_screen_resume(self) -> None:
        if not self._opened:
            self._opened = True
            self._show_when_read(opening=True)
        elif self._reading.outdated:
            self.action_reload()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def action_reload(self) -> None:
        self._reading = Reading(self.store)
        self._show_when_read(opening=False)

    def _show_when_read(self, *, opening: bool) -> None:
        def show(found: Findings | None) -> None:
            self._found = found
            studies = found.summary if found else []
            finished = [study for study in studies if study["classes"]]
            self._study = _nearest(finished or studies, self._study or {"task": "recognition"})
            self.write("#title", plain("No audit yet. Press p for the next command."))
            self._draw()
            if opening and not finished and self.is_current:
                self.app.push_screen(ProgressScreen(self.store, self.images))

        self.fetch(self._reading.found.result, show)

    def action_switch(self, part: str) -> None:
        if not (self._found and self._study):
            return
        parts = _VARIANT if part == "variant" else (part,)
        studies = self._found.summary
        values = sorted({_values(study, parts) for study in studies})
        wanted = values[(values.index(_values(self._study, parts)) + 1) % len(values)]
        self._study = _nearest([s for s in studies if _values(s, parts) == wanted], self._study)
        self._draw()

    def action_sort(self) -> None:
        orders = list(_ORDERS)
        self._order = orders[(orders.index(self._order) + 1) % len(orders)]
        self._draw()

    def action_filter(self) -> None:
        self.set_focus(self.query_one(Input).add_class("open"))

    def action_back(self) -> None:
        self.query_one(Input).remove_class("open").clear()
        self.query_one(DataTable).focus()

    @on(Input.Changed)
    def _filtered(self) -> None:
        self._draw()

    @on(DataTable.HeaderSelected)
    def _sort_by_heading(self, event: DataTable.HeaderSelected) -> None:
        if event.label.plain in _ORDERS:
            self._order = event.label.plain
            self._draw()

    @on(DataTable.RowSelected)
    def _open(self, event: DataTable.RowSelected) -> None:
        if row := self._row_at(event.cursor_row):
            self.app.push_screen(CuesScreen(self.store, self.images, row))

    @on(DataTable.RowHighlighted)
    def _describe(self) -> None:
        row = self._row_at(self.query_one(DataTable).cursor_row)
        lines = []
        if row and "gap" in row:
            luck = f"95% CI {interval(row)}, chance {points(row['chance_gap'])}"
            lines = ["; ".join([f"K={row['k']}, {luck}", *remarks(row)])]
            lines += [f"! {'; '.join(row['warnings'])}"] if row["warnings"] else []
        elif row and self._found:
            lines = ["No result yet. Next:", *self._found.commands[:1]]
            lines = [f"Skipped: {row['skipped']}."] if row["skipped"] else lines
        self.write("#detail", plain("\n".join(lines)))

    def _row_at(self, index: int) -> Row | None:
        # The first row is the average.
        return self._shown[index - 1] if 0 < index <= len(self._shown) else None

    def _draw(self) -> None:
        found, study = self._found, self._study
        if not (found and study):
            return
        self.write("#title", _title(study, found.summary))
        best = {row["audit_id"]: row for row in found.best.records()}
        own = [a for a in found.audits if _values(a, STUDY) == _values(study, STUDY)]
        rows = [{**audit, **best.get(audit["audit_id"], {})} for audit in own]
        sought = class_name(self.query_one(Input).value)
        table = self.query_one(DataTable)
        before = self._row_at(table.cursor_row)
        matching = [
            r for r in rows if sought in r["class"] or sought in class_name(r.get("cue", ""))
        ]
        self._shown = sorted(matching, key=_ORDERS[self._order])

        gaps = [row["gap"] for row in rows if "gap" in row]
        cells = ClassRows(rows, self.size.width, max([0.1, *gaps]))
        headings = (Text(each + "▾" * (each == self._order)) for each in cells.headings)
        fill(table, headings, [cells.average(study), *map(cells.of_class, self._shown)])
        table.fixed_rows = 1
        names = [row["class"] for row in self._shown]
        table.move_cursor(
            row=1 + (names.index(before["class"]) if before and before["class"] in names else 0)
        )
        self._describe()
        size = self.query_one("#histogram").content_size
        chart = charts.histogram(gaps, study["chance_gap"], *size) if gaps else Text()
        self.write("#histogram", chart)


def _values(row: Row, parts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(row[part] for part in parts)


def _nearest(studies: list[Row], like: Row) -> Row | None:
    return max(
        studies, key=lambda s: sum(s[part] == like.get(part) for part in STUDY), default=None
    )


def _title(study: Row, studies: list[Row]) -> Text:
    title = Text()
    differing = [part for part in _VARIANT if len({other[part] for other in studies}) > 1]
    shown = {"d": study["dataset"], "t": study["task"], "m": study["model"]}
    shown |= {"v": ", ".join(study[part] for part in differing)} if differing else {}
    for (key, value), part in zip(
        shown.items(), ("dataset", "task", "model", "variant"), strict=False
    ):
        switch = Text.assemble((f" {key} ", "reverse"), " ", cell(value, style="bold"), "  ")
        title.append(switch.on(click=f"screen.switch('{part}')"))
    return title
