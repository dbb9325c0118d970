"""A read-only query and its table, beside a list of the views and their columns."""

import threading
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import DataTable, Footer, Input, OptionList, Static

from spurlens.names import counted
from spurlens.results.export import VIEWS
from spurlens.results.formats import shown
from spurlens.store import Store, Table
from spurlens.store.database import adhoc

from ..widgets.cells import cell, fill, number, plain
from ..workers import fetch
from .page import Page

_MAX_ROWS = 500


class QueryScreen(Page):
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        *Page.BINDINGS,
        Binding("tab", "app.focus_next", "Query, views, rows"),
    ]

    def __init__(self, store: Store, images: Path | None) -> None:
        super().__init__(store, images)
        self._views: list[adhoc.View] = []
        self._cancelled = threading.Event()

    def compose(self) -> ComposeResult:
        yield Input("select class, task, cue, gap, verdict from best_cues order by gap desc")
        with Horizontal():
            yield OptionList(compact=True)
            with Vertical():
                yield Static("Enter runs the query, or shows the chosen view.", id="outcome")
                yield DataTable(zebra_stripes=True)
                with VerticalScroll(id="about"):
                    yield Static(id="columns")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        def show(views: list[adhoc.View]) -> None:
            self._views = views
            self.query_one(OptionList).add_options(
                [cell(view.name) for view in views]
            ).highlighted = 0

        self.fetch(lambda: adhoc.views(self.store, VIEWS), show, group="views")

    def on_unmount(self) -> None:
        self._cancelled.set()

    @on(OptionList.OptionHighlighted)
    def _describe(self, event: OptionList.OptionHighlighted) -> None:
        view = self._views[event.option_index]
        about = plain(view.name, "bold") + plain(f"  {view.comment or ''}")
        for name, comment in view.columns:
            about += plain(f"\n{name}", "cyan") + plain(f"  {comment or ''}")
        self.write("#columns", about)

    @on(OptionList.OptionSelected)
    def _select_all(self, event: OptionList.OptionSelected) -> None:
        self.query_one(Input).value = self._views[event.option_index].query
        self._run()

    @on(Input.Submitted)
    def _run(self) -> None:
        def fail(message: str) -> None:
            self.query_one(DataTable).clear(columns=True)
            self.write("#outcome", plain(message, "red"))

        sql = self.query_one(Input).value
        self.write("#outcome", plain("Running... Stages wait for it; Esc cancels it."))
        self._cancelled.set()
        self._cancelled = threading.Event()
        run = partial(adhoc.query, self.store, sql, _MAX_ROWS + 1, self._cancelled)
        fetch(self, run, self._show, fail, "rows")

    def _show(self, result: Table) -> None:
        rows = result.rows[:_MAX_ROWS]
        cells = (list(map(_value, row)) for row in rows)
        fill(self.query_one(DataTable), map(cell, result.columns), cells)
        count = counted(len(rows), "row")
        self.write(
            "#outcome", plain(f"The first {count}" if len(result.rows) > len(rows) else count)
        )


def _value(value: Any) -> Text:
    return number(shown(value)) if type(value) in (int, float) else cell(shown(value), 60)
