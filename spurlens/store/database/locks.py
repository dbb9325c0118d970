"""Lock files, in a folder beside the database. The system releases them when their holder dies."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from spurlens.errors import SpurlensError

_QUEUE_SECONDS = 5


@contextmanager
def queued(database: Path) -> Iterator[None]:
    """Take turns at opening the file, so that a stream of readers cannot starve a writer.

    This is only for fairness: DuckDB's own lock keeps the file safe. So after a time-out, or in a
    read-only folder, the caller goes ahead without it.
    """
    lock = FileLock(_lock_file(database, "queue"))
    with suppress(OSError):
        lock.acquire(_QUEUE_SECONDS, poll_interval=0.005)
    try:
        yield
    finally:
        lock.release()


@contextmanager
def claimed(database: Path, claim: str, on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold the lock for one kind of work, waiting for any other run that has it."""
    lock = FileLock(_lock_file(database, claim))
    try:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            on_wait()
            lock.acquire()
    except OSError as error:
        raise cannot_write(database, error.strerror) from error
    try:
        yield
    finally:
        lock.release()


def is_claimed(database: Path, claim: str) -> bool:
    path = _lock_file(database, claim)
    if not path.exists():
        return False
    try:
        with FileLock(path, timeout=0):
            return False
    except OSError as error:
        return isinstance(error, Timeout)


def cannot_write(database: Path, cause: str | None) -> SpurlensError:
    return SpurlensError(
        f"Cannot write to {database}: {cause}. What it already holds is safe. Free some space or "
        "name a writable place with --db, and run the command again."
    )


def _lock_file(database: Path, name: str) -> Path:
    return database.with_name(f"{database.name}.locks") / f"{name}.lock"
