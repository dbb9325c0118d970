"""What the screens have in common: slow work runs off the interface's thread."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import DataTable, Static

from spurlens.errors import SpurlensError
from spurlens.names import printable
from spurlens.store import Store

from .background import Result, begin


def fetch(
    node: DOMNode,
    work: Callable[[], Result],
    show: Callable[[Result], object],
    fail: Callable[[str], object],
    group: str,
) -> None:
    """Do the work on a thread and show its result. A later fetch of the group replaces it."""

    async def wait() -> None:
        try:
            result = await asyncio.wrap_future(begin(work))
        except (SpurlensError, OSError) as error:
            node.call_later(fail, printable(str(error)))
        else:
            # As a message, it is dropped if the screen is already being taken apart.
            node.call_later(show, result)

    node.run_worker(wait, group=group, exclusive=True)  # type: ignore[arg-type]


class Page(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "back", "Back")]

    def __init__(self, store: Store, images: Path | None) -> None:
        super().__init__()
        self.store = store
        self.images = images

    def fetch(
        self, work: Callable[[], Result], show: Callable[[Result], Any], group: str = "rows"
    ) -> None:
        fetch(self, work, show, self.complain, group)

    def complain(self, message: str) -> None:
        self.notify(message, severity="error", timeout=10, markup=False)

    def write(self, selector: str, text: Text) -> None:
        self.query_one(selector, Static).update(text)

    def action_choose(self) -> None:
        """Open the table's row, or from elsewhere go to the table."""
        table = self.query_one(DataTable)
        if table.has_focus:
            table.action_select_cursor()
        table.focus()

    def action_back(self) -> None:
        self.app.pop_screen()
