"""`spurlens tui`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from spurlens.cli import options
from spurlens.cli.terminal import leave

if TYPE_CHECKING:
    from spurlens.store import Store


@click.command()
@click.option(
    "--images",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where the pictures are, if their folder has moved.",
)
@options.database
def tui(store: "Store", images: Path | None) -> None:
    """Browse the progress, the gaps and the pictures behind them."""
    from spurlens.tui.app import Browser

    if store.exists:
        # A file that cannot be read is refused in plain words, before the screen is taken over.
        store.query("select 1")
    browser = Browser(store.path, images)
    browser.run()
    leave(browser.return_code or 0)
