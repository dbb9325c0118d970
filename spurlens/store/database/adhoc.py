"""Runs users' own SQL, and refuses any statement that writes."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb

from spurlens.errors import SpurlensError
from spurlens.store.database import Store
from spurlens.store.database.session import Table, statement

_EXPLAIN = re.compile(
    r"^.*?\bexplain\s*(?:analy[sz]e\b|\((?!\s*(?:select|from))[^)]*\))?", re.I | re.S
)


@dataclass(frozen=True)
class View:
    name: str
    comment: str | None
    columns: list[tuple[str, str | None]]

    @property
    def query(self) -> str:
        quoted = self.name.replace('"', '""')
        return f'from "{quoted}"'


def views(store: Store, first: Sequence[str]) -> list[View]:
    """What there is to query, with the comments."""
    with store.read() as db:
        return db.fetch(View, statement("sharing/described_views"), first=list(first))


def query(
    store: Store, sql: str, limit: int | None = None, abandoned: threading.Event | None = None
) -> Table:
    """The result of a query, or its first `limit` rows. Setting `abandoned` interrupts it."""
    with store.read() as db, _interrupted_by(abandoned or threading.Event(), db.connection):
        try:
            statements = db.connection.extract_statements(sql)
            if not statements:
                raise SpurlensError('The query is empty. Try "select * from best_cues".')
            # A read-only connection still lets statements such as COPY write other files.
            if not all(_only_reads(db.connection, each) for each in statements):
                raise SpurlensError(
                    "Only queries are allowed here, such as SELECT, DESCRIBE and SUMMARIZE. "
                    "To save rows, use --format csv."
                )
            result = db.connection.execute(sql)
            columns = [column[0] for column in result.description]
            return Table(columns, result.fetchall() if limit is None else result.fetchmany(limit))
        except duckdb.Error as error:
            raise SpurlensError(str(error).strip()) from error
        except (ArithmeticError, ValueError) as error:
            raise SpurlensError(f"A value cannot be shown: {error}. Cast it to varchar.") from error


@contextmanager
def _interrupted_by(
    event: threading.Event, connection: duckdb.DuckDBPyConnection
) -> Iterator[None]:
    def watch() -> None:
        # Repeated, as an interrupt that comes before the query begins is lost.
        while not ended.wait(0.05):
            if event.is_set():
                connection.interrupt()

    ended = threading.Event()
    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()


def _only_reads(connection: duckdb.DuckDBPyConnection, parsed: duckdb.Statement) -> bool:
    kind = parsed.type.name
    if kind == "EXPLAIN":
        explained = connection.extract_statements(_EXPLAIN.sub("", parsed.query, count=1))
        return all(each.type.name == "SELECT" for each in explained)
    # DuckDB expands a query with a PIVOT into several statements.
    pivots = kind == "MULTI" and re.match(r"\s*(pivot|select|from|with)\b", parsed.query, re.I)
    return kind == "SELECT" or bool(pivots)
