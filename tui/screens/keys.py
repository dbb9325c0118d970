"""The list of keys."""

from collections.abc import Sequence
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Static


class KeysScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,q", "dismiss", "Close")]

    def __init__(self, bindings: Sequence[BindingType]) -> None:
        super().__init__()
        self._listed = {each.key: each for each in Binding.make_bindings(bindings)}

    def compose(self) -> ComposeResult:
        keys = Table.grid(padding=(0, 2))
        keys.add_row(Text("↑ ↓", "bold"), "Move; or click and scroll")
        for binding in self._listed.values():
            keys.add_row(Text(self.app.get_key_display(binding), "bold"), binding.description)
        yield Static(keys)

    def on_click(self) -> None:
        self.dismiss()
