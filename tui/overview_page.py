"""A screen that shows the whole database, and reads it again when it has changed."""

from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import DataTable

from spurlens.results.overview import Overview
from spurlens.store import Store

from .background import Reading
from .cells import plain
from .page import Page


class OverviewPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "reload", "Read the database again", show=False),
        Binding("p", "app.progress", "Progress"),
        Binding("s", "app.sql", "SQL"),
    ]

    def __init__(self, store: Store, images: Path | None, reading: Reading) -> None:
        super().__init__(store, images)
        self.reading = reading
        self.found: Overview | None = None

    def on_screen_resume(self) -> None:
        if self.reading.outdated:
            self.action_reload()
        elif self.found is None:
            self.fetch(self.reading.found.result, self._take)

    def on_resize(self) -> None:
        self.call_after_refresh(self.draw)

    def action_reload(self) -> None:
        # Old figures must not stand while the new ones are read.
        self.found = None
        table = self.query_one(DataTable)
        table.fixed_rows = 0
        table.clear()
        self.write("#title", plain("Reading the database..."))
        self.write("#detail", plain(""))
        self.reading = Reading(self.store)
        self.fetch(self.reading.found.result, self._take)

    def draw(self) -> None:
        raise NotImplementedError

    def arrived(self) -> None:
        """The database has been read."""

    def _take(self, found: Overview | None) -> None:
        self.found = found
        self.write("#title", plain("No audit yet. Press p for the next command."))
        self.arrived()
        self.draw()
