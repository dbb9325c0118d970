"""The database file. No connection to it is kept open.

DuckDB allows one writing process or many readers, and even an idle reader locks a writer out.
So every use opens the file, does one thing and closes it.
"""

import os
import re
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from spurlens.errors import SpurlensError, first_line
from spurlens.store.database import locks, schema
from spurlens.store.database.session import Row, Session, log_of

_SETTINGS: dict[str, Any] = {
    "storage_compatibility_version": "v1.4.0",
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
}
_QUIET_SECONDS = 2  # a shorter wait for the file is not worth a message

# Connections of one process share a database, so DuckDB's file lock does not keep them apart.
_ONE_WRITER = threading.Lock()


class Store:
    """A spurlens database. `on_wait` is told when something else keeps it waiting."""

    def __init__(
        self, path: str | os.PathLike[str], on_wait: Callable[[str], None] = lambda message: None
    ) -> None:
        self.path = Path(path).expanduser().resolve()
        self.on_wait = on_wait
        # For pictures that have moved: each recorded folder, and the folder to use instead.
        self.moved: dict[str, Path] = {}
        self._upgraded: tuple[int, TemporaryDirectory[str]] | None = None

    @property
    def exists(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    @property
    def is_example(self) -> bool:
        return self.path.suffix == ".example"

    def query(self, sql: str, /, **parameters: Any) -> list[Row]:
        """The rows of a read-only query, as dictionaries."""
        with self.read() as db:
            return db.rows(sql, **parameters)

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A read-only session. An older file is read through an upgraded temporary copy."""
        self._require_file()
        with locks.queued(self.path):
            connection = self._open(read_only=True)
        with closing(connection):
            if schema.is_current(db := Session(connection), self.path):
                yield db
                return
        with self._upgraded_copy().read() as db:
            yield db

    @contextmanager
    def write(self, *, create: bool = False) -> Iterator[Session]:
        """One transaction, committed if the block ends normally."""
        self.require_writable(create=create)
        try:
            with _ONE_WRITER, locks.queued(self.path):
                if not self.exists:
                    self._create()
                with closing(self._open(read_only=False)) as connection:
                    if not schema.is_current(db := Session(connection), self.path):
                        schema.upgrade(db)
                    db.run("begin")
                    yield db
                    db.run("rollback" if db.discarded else "commit")
        except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise locks.cannot_write(self.path, first_line(error)) from error

    def claim(self, claim: str, subject: str) -> AbstractContextManager[None]:
        """Wait until no other run does the same work, so that none of it is done twice."""
        self.require_writable(create=True)
        message = f"Waiting for another run of {subject} to end."
        return locks.claimed(self.path, claim, lambda: self.on_wait(message))

    def require_writable(self, *, create: bool = False) -> None:
        if self.is_example:
            raise SpurlensError(
                f"{self.path.name} is only for browsing. Copy it to a name that ends in .duckdb "
                "to change it."
            )
        if not create:
            self._require_file()
        elif not self.path.parent.is_dir():
            raise SpurlensError(f"There is no folder {self.path.parent}. Check --db.")

    def portable(self, path: os.PathLike[str]) -> str:
        """A path as it is stored: relative if under the database's folder, so both can move."""
        whole = Path(os.path.abspath(path))  # noqa: PTH100 - resolve() would follow links
        near = whole.is_relative_to(self.path.parent)
        return (whole.relative_to(self.path.parent) if near else whole).as_posix()

    def located(self, recorded: str) -> Path:
        return self.moved.get(recorded) or self.path.parent / recorded

    def _require_file(self) -> None:
        if not self.exists:
            raise SpurlensError(
                f"There is no database at {self.path}. Make one with `spurlens ingest SOURCE`, or "
                "name another with --db."
            )

    def _open(self, *, read_only: bool) -> duckdb.DuckDBPyConnection:
        """The one place where the file is opened. Waits for as long as another holds it."""
        tell_at: float | None = time.monotonic() + _QUIET_SECONDS
        while True:
            try:
                connection = duckdb.connect(self.path, read_only=read_only, config=_SETTINGS)
            except duckdb.Error as error:
                holder = self._holder(error)
                if tell_at and time.monotonic() > tell_at:
                    self.on_wait(f"Waiting for {holder} to close {self.path}.")
                    tell_at = None
                time.sleep(0.01 if tell_at else 0.2)
            else:
                connection.execute("set enable_progress_bar = false")
                return connection

    def _holder(self, error: duckdb.Error) -> str:
        """Who has the file open. Raises if that is not why it failed to open."""
        message = str(error)
        if pid := re.search(r"\(PID (\d+)\)", message):
            return f"the program with PID {pid[1]}"
        if "set lock on file" in message and "not supported" not in message:
            return "another program"
        if "different configuration" in message or "file handle conflict" in message:
            return f"another connection in this program (PID {os.getpid()})"
        if re.search("not a valid DuckDB|Is a directory|sqlite|in-memory", message):
            raise schema.foreign_file(self.path) from error
        raise SpurlensError(f"Cannot open {self.path}: {first_line(error)}") from error

    def _create(self) -> None:
        """Build the file under another name, so that no reader sees a half-made one."""
        draft = self.path.with_name(f"{self.path.name}.new")
        try:
            for stale in (draft, log_of(draft), log_of(self.path)):
                stale.unlink(missing_ok=True)
            with closing(Store(draft)._open(read_only=False)) as connection:
                schema.create(Session(connection))
                connection.execute("checkpoint")
            draft.replace(self.path)
        except OSError as error:
            raise locks.cannot_write(self.path, error.strerror) from error

    def _upgraded_copy(self) -> "Store":
        with _ONE_WRITER, locks.queued(self.path):
            modified = self.path.stat().st_mtime_ns
            if self._upgraded is None or self._upgraded[0] != modified:
                folder = TemporaryDirectory(prefix="spurlens-")
                copy = Store(Path(folder.name, "copy.duckdb"))
                shutil.copyfile(self.path, copy.path)
                with suppress(FileNotFoundError):
                    shutil.copyfile(log_of(self.path), log_of(copy.path))
                with closing(copy._open(read_only=False)) as connection:
                    schema.upgrade(Session(connection))
                self._upgraded = (modified, folder)
            return Store(Path(self._upgraded[1].name, "copy.duckdb"))
