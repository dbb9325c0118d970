"""Runs slow work off the interface's thread, so that keys still answer."""

import asyncio
from collections.abc import Callable

from textual.dom import DOMNode

from spurlens.errors import SpurlensError
from spurlens.names import printable

from .background import Result, start_thread


def fetch(
    node: DOMNode,
    work: Callable[[], Result],
    show: Callable[[Result], object],
    fail: Callable[[str], object],
    group: str,
) -> None:
    """Do the work on a thread and show its result. A later fetch in the same group cancels it."""

    async def wait() -> None:
        try:
            result = await asyncio.wrap_future(start_thread(work))
        except (SpurlensError, OSError) as error:
            node.call_later(fail, printable(str(error)))
        else:
            # call_later posts a message, which is dropped if the screen is closing.
            node.call_later(show, result)

    node.run_worker(wait, group=group, exclusive=True)  # type: ignore[arg-type]
