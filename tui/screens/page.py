"""The base classes of the full-size screens."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import DataTable, Static

from spurlens.store import Store
from spurlens.store.rows import SizedAudit

from ..background import Result
from ..widgets.cells import cell, plain
from ..workers import fetch
from .commands import ProbeScreen

LOADING = "Reading the database..."


class Page(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "app.pop_screen", "Back")]

    def __init__(self, store: Store, images: Path | None) -> None:
        super().__init__()
        self.store, self.images = store, images

    def fetch(
        self, work: Callable[[], Result], show: Callable[[Result], Any], group: str = "rows"
    ) -> None:
        fetch(self, work, show, self.show_error, group)

    def show_error(self, message: str) -> None:
        self.notify(message, severity="error", timeout=10, markup=False)

    def write(self, selector: str, text: Text) -> None:
        self.query_one(selector, Static).update(text)

    def action_choose(self) -> None:
        """Open the selected row of the table. If the focus is elsewhere, move it to the table."""
        table = self.query_one(DataTable)
        if table.has_focus:
            table.action_select_cursor()
        table.focus()


class AuditPage(Page):
    """A screen about one audit. `cue` is the cue that is shown or selected, if there is one."""

    def __init__(self, store: Store, images: Path | None, audit: SizedAudit, cue: str = "") -> None:
        super().__init__(store, images)
        self.audit, self.cue = audit, cue

    def title_bar(self) -> Static:
        subject = f"{self.audit.class_} / {self.cue}" if self.cue else self.audit.class_
        return Static(cell(subject, style="bold") + plain(f"  {self.audit.title}"), id="title")

    def action_probe(self) -> None:
        if self.cue:
            self.app.push_screen(ProbeScreen(self.store, self.images, self.audit, self.cue))
