"""Works through a stream in batches and on threads, without reading ahead."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")

# How long an interrupted run waits for what is already under way.
GRACE_SECONDS = 10


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def in_threads(
    work: Callable[[Item], None],
    items: Iterable[Item],
    threads: int,
    stop: Callable[[], None] | None = None,
) -> None:
    """The first error or Ctrl-C stops new work."""
    if threads == 1:
        for item in items:
            work(item)
        return

    stream, taking = iter(items), threading.Lock()
    errors: list[BaseException] = []
    ended = [threading.Event() for _ in range(threads)]
    started: list[threading.Thread] = []

    def worker(end: threading.Event) -> None:
        try:
            while not errors:
                with taking:
                    taken = list(islice(stream, 1))
                if not taken:
                    break
                work(taken[0])
        except BaseException as error:
            errors.append(error)
        finally:
            end.set()

    try:
        for end in ended:
            thread = threading.Thread(None, worker, "spurlens-worker", (end,), daemon=True)
            thread.start()
            started.append(thread)
        for end in ended:
            while not end.wait(0.1) and not errors:
                pass
    except KeyboardInterrupt as interrupt:
        errors.insert(0, interrupt)
    if errors and stop:
        stop()
    deadline = time.monotonic() + GRACE_SECONDS
    for thread in started:
        thread.join(max(0, deadline - time.monotonic()))
    if errors:
        raise errors[0]
