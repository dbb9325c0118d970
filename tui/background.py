"""Work on a thread. This imports no Textual, so that a query can run while Textual loads."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

from spurlens.results.overview import overview
from spurlens.store import Store

Result = TypeVar("Result")


def begin(work: Callable[[], Result]) -> Future[Result]:
    """The thread is a daemon, so quitting never waits for a query or for a lock."""
    future: Future[Result] = Future()

    def compute() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(None, compute, "spurlens-worker", daemon=True).start()
    return future


class Reading:
    """The overview of a database, under way. There are none while it does not exist."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._began_at = self._modified()
        self.found = begin(lambda: overview(store, findings=True) if store.exists else None)

    @property
    def outdated(self) -> bool:
        return self._began_at != self._modified()

    def _modified(self) -> list[int]:
        """A small write may reach only the database's log."""
        path = self._store.path
        stamps = []
        for file in (path, path.with_name(f"{path.name}.wal")):
            with suppress(FileNotFoundError):
                stamps += [(found := file.stat()).st_mtime_ns, found.st_size]
        return stamps
