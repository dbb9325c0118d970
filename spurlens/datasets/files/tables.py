"""Users' tables (CSV, TSV, JSON Lines, Parquet, data frames) as rows of text."""

import csv
import io
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

from spurlens.datasets.files.layout import PICTURES
from spurlens.datasets.files.text_files import (
    MAX_BYTES,
    not_utf8,
    read_bytes,
    read_text,
    refuse_zero_bytes,
)
from spurlens.errors import SpurlensError, first_line

# A file's path, or a pandas, polars or Arrow table.
Source = Any
# A row's number in its file, and its cells.
_Row = tuple[int, Sequence[str | None]]

_ROWS_ABOVE_HEADER = 50
_JSON = "read_json($path, maximum_depth = 1, sample_size = -1)"
_STRUCTURED = {".parquet": "read_parquet($path)", ".json": _JSON, ".jsonl": _JSON, ".ndjson": _JSON}

csv.field_size_limit(MAX_BYTES)


class MissingColumn(SpurlensError):
    """A table lacks a column that is required."""


@dataclass(frozen=True)
class UserTable:
    """Cells are stripped text, '' when empty. `numbers` holds each row's place in the file."""

    name: str
    columns: list[str]
    rows: list[dict[str, str]]
    numbers: list[int]
    delimiter: str | None = None

    def place(self, index: int) -> str:
        """Where a row is, as its author would look for it."""
        return f"{'line' if self.delimiter else 'row'} {self.numbers[index]}"

    def error(self, index: int, cause: str) -> SpurlensError:
        return SpurlensError(f"{self.name}, {self.place(index)}: {cause}")


@dataclass(frozen=True)
class _Wanted:
    required: Sequence[str]
    aliases: Mapping[str, Sequence[str]]

    def header(self, cells: Sequence[str | None]) -> list[str]:
        """An alias takes its column's name, unless the table has that name too."""
        names = [(cell or "").strip().lower() for cell in cells]
        while names and not names[-1]:
            names.pop()
        for name, others in self.aliases.items():
            if found := next((each for each in (name, *others) if each in names), None):
                names[names.index(found)] = name
        return names


def read_table(
    source: Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    others: bool = False,
    aliases: Mapping[str, Sequence[str]] | None = None,
    headless: Sequence[str] = (),
) -> UserTable:
    """The named columns, found whatever their order and case. Empty rows are dropped.

    `headless` names the columns of a delimited file that has no header.
    """
    wanted, delimiter = _Wanted(required, aliases or {}), None
    name = str(source) if is_path(source) else "The table"
    if is_path(source) and _is_delimited(Path(source)):
        text = read_text(Path(source))
        delimiter, header, rows = _delimited(name, text, wanted, headless)
    else:
        names, rows = _structured(name, source)
        header = wanted.header(names)

    if missing := [each for each in required if each not in header]:
        found = ", ".join(filter(None, header))[:200] or "nothing"
        raise MissingColumn(
            f"{name} has no column '{missing[0]}'. It needs a header with {', '.join(required)}; "
            f"found {found}."
        )
    named = [*required, *optional]
    if twice := [each for each in named if header.count(each) > 1]:
        raise SpurlensError(f"{name} has two columns named '{twice[0]}'. Keep one.")
    places = {each: header.index(each) for each in header if others or each in named}
    table = UserTable(name, header, [], [], delimiter)
    for number, row in rows:
        texts = [(cell or "").strip() for cell in row] + [""] * (len(header) - len(row))
        if any(texts):
            table.rows.append({each: texts[place] for each, place in places.items()})
            table.numbers.append(number)
            if any(texts[len(header) :]):
                cause = f"more cells than the header. Put quotes round text with {delimiter!r}."
                raise table.error(-1, cause)
    return table


def is_path(source: Source) -> bool:
    return isinstance(source, str | os.PathLike)


def _is_delimited(path: Path) -> bool:
    if not path.is_file():
        raise SpurlensError(f"There is no file {path}.")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise SpurlensError(f"{path} is a workbook. Save the sheet as CSV UTF-8.")
    if path.suffix.lower() != ".parquet":
        refuse_zero_bytes(path, read_bytes(path, most=1000))
    return path.suffix.lower() not in _STRUCTURED


def _structured(name: str, source: Source) -> tuple[list[str], Iterator[_Row]]:
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
            db.execute("set enable_progress_bar = false")
            if is_path(source):
                path = Path(source)
                # DuckDB takes a path as a pattern, in which brackets make a character literal.
                given = {"path": re.sub(r"([*?\[])", r"[\1]", str(path.absolute()))}
                reader = _STRUCTURED[path.suffix.lower()]
            else:
                given, reader = {}, "frame"
                db.register(reader, _as_arrow(source))
            as_text = "columns(*)->>'$'" if reader == _JSON else "columns(*)::varchar"
            names = db.execute(f"describe from {reader}", given).fetchall()
            cells = db.execute(f"select {as_text} from {reader}", given).fetchall()
    except duckdb.Error as error:
        if re.search("unicode|utf-?(8|16)", str(error).partition("Possible")[0], re.IGNORECASE):
            raise not_utf8(name) from error
        raise SpurlensError(f"{name} cannot be read: {first_line(error)}") from error
    return [each for each, *_ in names], enumerate(cells, 1)


def _as_arrow(frame: Source) -> Any:
    import pyarrow

    try:
        return pyarrow.table(frame)
    except (TypeError, ValueError, pyarrow.ArrowException) as error:
        raise SpurlensError(
            f"Give a file's path, or a pandas, polars or Arrow table: {first_line(error)}"
        ) from error


def _delimited(
    name: str, text: str, wanted: _Wanted, headless: Sequence[str]
) -> tuple[str, list[str], Iterator[_Row]]:
    """The header is the first row that names the required columns, and it fixes the delimiter."""
    required, nearest = set(wanted.required), list[str]()
    lines = io.StringIO(text, newline=None).readlines()
    for delimiter in ",;\t":
        for above, line in enumerate(islice(lines, _ROWS_ABOVE_HEADER), 1):
            header = wanted.header(next(csv.reader([line], **_dialect(delimiter))))
            if required <= set(header):
                return delimiter, header, _rows(name, lines, above, delimiter)
            if not nearest or len(required & {*header}) > len(required & {*nearest}):
                nearest = header
    return (
        (",", list(headless), _rows(name, lines, 0, ",")) if headless else (",", nearest, iter(()))
    )


def _rows(name: str, lines: list[str], above: int, delimiter: str) -> Iterator[_Row]:
    padded = re.compile(rf'(?<=") +(?=$|{delimiter})')
    reader = csv.reader(lines[above:], strict=True, **_dialect(delimiter))
    number = above + 1
    while number <= len(lines):
        try:
            cells = next(reader)
        except csv.Error:
            # Spaces after a closing quote are harmless.
            unpadded = [
                padded.sub("", line) for line in lines[number - 1 : above + reader.line_num]
            ]
            try:
                [cells] = csv.reader(unpadded, strict=True, **_dialect(delimiter))
            except (csv.Error, ValueError):
                raise _stray_quote(name, number) from None
        if any(_holds_a_row(cell, delimiter) for cell in cells if "\n" in cell):
            raise _stray_quote(name, number)
        yield number, cells
        number = above + reader.line_num + 1


def _dialect(delimiter: str) -> dict[str, Any]:
    return {"delimiter": delimiter, "skipinitialspace": True}


def _holds_a_row(cell: str, delimiter: str) -> bool:
    """Two stray quotes make one cell of all that lies between them."""
    parts = (
        part
        for line in cell.splitlines()[1:]
        if delimiter in line
        for part in line.split(delimiter)
    )
    return any(part.strip().lower().endswith(tuple(PICTURES)) for part in parts)


def _stray_quote(name: str, line: int) -> SpurlensError:
    return SpurlensError(
        f"{name}, line {line}: a quote is opened and never closed in its cell. Write a quote in "
        "text twice, and put quotes round the whole cell."
    )
