"""The application, and the keys that work on every screen."""

from pathlib import Path
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from spurlens.names import printable
from spurlens.store import Store

from .background import OverviewLoader
from .screens.findings import FindingsScreen
from .screens.grid import GridScreen
from .screens.keys import KeysScreen
from .screens.page import Page
from .screens.progress import ProgressScreen
from .screens.query import QueryScreen


class Browser(App[None]):
    TITLE = "spurlens"
    CSS_PATH = "spurlens.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (130, "wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "short"), (36, "tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("g", "grid", "Grid of a sweep", show=False),
        Binding("p", "progress", "Progress", show=False),
        Binding("s", "sql", "SQL", show=False),
        Binding("question_mark", "keys", "Keys"),
        Binding("q", "quit", "Quit"),
    ]

    def __init__(
        self, database: Path, images: Path | None = None, loader: OverviewLoader | None = None
    ) -> None:
        super().__init__()
        self.store = Store(database, on_wait=self._say_waiting)
        self.images = images
        self._loader = loader

    def on_mount(self) -> None:
        loader = self._loader or OverviewLoader(self.store)
        self._findings = FindingsScreen(self.store, self.images, loader)
        self.push_screen(self._findings)

    def action_grid(self) -> None:
        if not isinstance(self.screen, GridScreen):
            self.push_screen(GridScreen(self.store, self.images, self._findings.loader))

    def action_progress(self) -> None:
        self._visit(ProgressScreen)

    def action_sql(self) -> None:
        self._visit(QueryScreen)

    def action_keys(self) -> None:
        if not isinstance(self.screen, KeysScreen):
            self.push_screen(KeysScreen([*self.screen.BINDINGS, *self.BINDINGS]))

    def _visit(self, page: type[Page]) -> None:
        if not isinstance(self.screen, page):
            self.push_screen(page(self.store, self.images))

    def _say_waiting(self, message: str) -> None:
        self.notify(printable(message), severity="warning", markup=False)
