"""`spurlens tui`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spurlens.cli import options
from spurlens.cli.terminal import leave
from spurlens.errors import SpurlensError

if TYPE_CHECKING:
    from spurlens.store import Store


@click.command()
@options.images
@options.database
def tui(store: "Store", images: Path | None) -> None:
    """Browse the progress, the gaps and the pictures behind them."""
    from spurlens.store import Store
    from spurlens.tui.background import OverviewLoader

    if os.isatty(1) and 0 in os.get_terminal_size(1):
        raise SpurlensError("The terminal reports no size. Try `stty rows 24 cols 80`.")
    if store.exists:
        # Report an unreadable file now, before the browser takes over the screen.
        with store.read():
            pass
    # Start reading while Textual loads. This second store prints no notes over the screen.
    loader = OverviewLoader(Store(store.path))
    from spurlens.tui.app import Browser

    browser = Browser(store.path, images, loader)
    browser.run()
    leave(browser.return_code or 0)
