"""`spurlens tui`."""

import os
from pathlib import Path

import click

import spurlens
from spurlens.cli import options
from spurlens.cli.terminal import leave


@click.command()
@click.option(
    "--images",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where the pictures are, if their folder has moved.",
)
@options.database
def tui(store: "spurlens.Store", images: Path | None) -> None:
    """Browse the progress, the gaps and the pictures behind them."""
    from spurlens.tui.background import Reading

    if os.isatty(1) and 0 in os.get_terminal_size(1):
        raise spurlens.SpurlensError("The terminal reports no size. Try `stty rows 24 cols 80`.")
    if store.exists:
        # A file that cannot be read is refused in plain words, before the screen is taken over.
        store.query("select 1")
    # It reads while Textual loads, through a store that prints nothing over the screen.
    reading = Reading(spurlens.Store(store.path))
    from spurlens.tui.app import Browser

    browser = Browser(store.path, images, reading)
    browser.run()
    leave(browser.return_code or 0)
