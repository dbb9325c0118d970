"""Works through a stream in batches and on threads, without reading ahead."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")

# How long an interrupted run waits for what is already under way.
GRACE_SECONDS = 10


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def batches_within(
    items: Iterable[Item], size: int, weight: Callable[[Item], float], most: float
) -> Iterator[list[Item]]:
    """Batches that weigh no more than `most`, unless one item does."""
    batch: list[Item] = []
    for item in items:
        if batch and sum(map(weight, [*batch, item])) > most:
            yield batch
            batch = []
        batch.append(item)
        if len(batch) == size:
            yield batch
            batch = []
    if batch:
        yield batch


class SharedBudget:
    """A budget that threads share. A thread that needs more than all of it runs alone."""

    def __init__(self, most: float) -> None:
        self.most, self._taken = most, 0
        self._freed = threading.Condition()

    @contextmanager
    def taken(self, amount: int) -> Iterator[None]:
        with self._freed:
            self._freed.wait_for(lambda: not self._taken or self._taken + amount <= self.most)
            self._taken += amount
        try:
            yield
        finally:
            with self._freed:
                self._taken -= amount
                self._freed.notify_all()


def in_threads(
    work: Callable[[Item], None],
    items: Iterable[Item],
    threads: int,
    stop: Callable[[], None] | None = None,
) -> None:
    """Call `work` on each item. The first error or Ctrl-C stops new work, and calls `stop`."""
    # Work with a `stop` always gets a thread, so that Ctrl-C does not drop the reply under way.
    if threads == 1 and not stop:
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
        # A thread that was only stopped may have ended before the one with the cause.
        causes = (each for each in errors if isinstance(each, Exception | KeyboardInterrupt))
        raise next(causes, errors[0])
