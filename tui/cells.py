"""Text for the screens, and tables filled with it."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich.cells import cell_len
from rich.text import Text
from textual.widgets import DataTable

from spurlens.names import printable


def plain(value: object, style: str = "") -> Text:
    """Users' text as it is: never markup, never a terminal escape."""
    return Text.assemble((printable("" if value is None else str(value)), style))


def cell(value: object, width: int | None = None, style: str = "") -> Text:
    """Users' text on one line, cut short if need be."""
    text = plain(value, style)
    text.plain = text.plain.replace("\n", " ")
    if width:
        text.truncate(width, overflow="ellipsis")
    return text


def figure(value: object, style: str = "") -> Text:
    return Text(str(value), style, justify="right")


def fill(
    table: DataTable[Any],
    headings: Iterable[Text],
    rows: Iterable[Sequence[Text]],
    height: int = 1,
) -> None:
    """Replace a table's content.

    Left to itself it measures its columns later, and keeps whatever it has drawn by then.
    """
    rows = list(rows)
    table.clear(columns=True)
    for heading, *cells in zip(headings, *rows, strict=True):
        lines = (line for text in (heading, *cells) for line in text.plain.split("\n"))
        table.add_column(heading, width=max(map(cell_len, lines)))
    for row in rows:
        table.add_row(*row, height=height)
