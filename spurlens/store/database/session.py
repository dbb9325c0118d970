"""An open connection, for the length of one `with` block."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

from spurlens.sql import FOLDER

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Row = dict[str, Any]
Typed = TypeVar("Typed", bound="DataclassInstance")


@dataclass(frozen=True)
class Table:
    """A result with its columns, which are known even when there is no row."""

    columns: list[str]
    rows: list[tuple[Any, ...]]

    def records(self) -> list[Row]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def typed(self, kind: type[Typed]) -> list[Typed]:
        """The rows as a dataclass, whose fields name columns. `class_` is the column `class`."""
        places = [self.columns.index(field.name.removesuffix("_")) for field in fields(kind)]
        return [kind(*(row[place] for place in places)) for row in self.rows]


@cache
def statement(name: str) -> str:
    """The text of a file under sql/, such as `scores/unscored`."""
    text: str = (FOLDER / f"{name}.sql").read_text("utf-8")
    return text


class Session:
    """Runs SQL with `$named` parameters. Of several statements, the last gives the result."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self.discarded = False
        self._kept = 0

    def run(self, sql: str, /, **parameters: Any) -> None:
        for parsed in self.connection.extract_statements(sql):
            used = {name: parameters[name] for name in parsed.named_parameters}
            self.connection.execute(parsed, used)

    def table(self, sql: str, /, **parameters: Any) -> Table:
        self.run(sql, **parameters)
        columns = [column[0] for column in self.connection.description]
        return Table(columns, self.connection.fetchall())

    def rows(self, sql: str, /, **parameters: Any) -> list[Row]:
        return self.table(sql, **parameters).records()

    def fetch(self, kind: type[Typed], sql: str, /, **parameters: Any) -> list[Typed]:
        return self.table(sql, **parameters).typed(kind)

    def column(self, sql: str, /, **parameters: Any) -> list[Any]:
        return [row[0] for row in self.table(sql, **parameters).rows]

    def value(self, sql: str, /, **parameters: Any) -> Any:
        return next(iter(self.column(sql, **parameters)), None)

    def keep(self, query: str, /, **parameters: Any) -> str:
        """Run a costly query once, and return the name of a temporary table of its rows.

        Pass that name to a statement as a parameter. It reads the rows with `query_table($name)`.
        """
        self._kept += 1
        self.run(f"create temp table kept_{self._kept} as {query}", **parameters)
        return f"kept_{self._kept}"

    def offer(self, name: str, types: Mapping[str, str], rows: Iterable[Sequence[Any]]) -> None:
        """Make rows visible to SQL as a table. Through Arrow this is far faster than inserts."""
        import pyarrow

        columns = list(zip(*rows, strict=True)) or [()] * len(types)
        lists = {"list<string>": pyarrow.list_(pyarrow.string())}
        arrays = map(pyarrow.array, columns, [lists.get(kind, kind) for kind in types.values()])
        self.connection.register(name, pyarrow.table(dict(zip(types, arrays, strict=True))))

    def discard(self) -> None:
        """Roll this write back instead of committing it."""
        self.discarded = True


def quoted(text: object) -> str:
    """A string literal, for ATTACH and COMMENT ON, which take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")
