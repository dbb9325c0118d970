"""`spurlens sql`."""

from typing import TYPE_CHECKING

import click

from spurlens.cli import options
from spurlens.cli.terminal import note, show_table

if TYPE_CHECKING:
    from spurlens.store import Store

_MOST_IN_A_TABLE = 10_000


@click.command()
@click.argument("query")
@options.output_format
@options.database
def sql(store: "Store", query: str, style: str) -> None:
    """Run a read-only query, such as "from best_cues"."""
    from spurlens.store.database import adhoc

    table = adhoc.query(store, query, _MOST_IN_A_TABLE + 1 if style == "table" else None)
    if style == "table" and len(table.rows) > _MOST_IN_A_TABLE:
        table.rows.pop()
        note(f"Showing the first {_MOST_IN_A_TABLE:,} rows. --format csv gives them all.")
    show_table(table, style)
