"""Text for the screens, and tables filled with it."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich.cells import cell_len
from rich.text import Text
from textual.widgets import DataTable

from spurlens.names import printable


def plain(value: object, style: str = "") -> Text:
    """Text from outside, shown literally: markup and terminal escapes have no effect."""
    return Text.assemble((printable("" if value is None else str(value)), style))


def cell(value: object, width: int | None = None, style: str = "") -> Text:
    """Like `plain`, but on one line and cut to a width."""
    text = plain(value, style)
    text.plain = text.plain.replace("\n", " ")
    if width:
        text.truncate(width, overflow="ellipsis")
    return text


def number(value: object, style: str = "") -> Text:
    return Text(str(value), style, justify="right")


def fill(
    table: DataTable[Any],
    headings: Iterable[Text],
    rows: Iterable[Sequence[Text]],
    height: int = 1,
) -> None:
    """Replace a table's content.

    The widths are set here, because DataTable measures columns late and does not redraw its rows.
    """
    rows = list(rows)
    table.clear(columns=True)
    for heading, *cells in zip(headings, *rows, strict=True):
        lines = (line for text in (heading, *cells) for line in text.plain.split("\n"))
        table.add_column(heading, width=max(map(cell_len, lines)))
    for row in rows:
        table.add_row(*row, height=height)
