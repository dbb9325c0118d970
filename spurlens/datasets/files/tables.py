"""Users' tables (CSV, TSV, JSON Lines, Parquet, data frames) as rows of text."""

import csv
import io
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from spurlens.datasets.files.layout import PICTURES
from spurlens.datasets.files.text_files import MAX_BYTES, read_text
from spurlens.errors import SpurlensError, first_line

# A file's path, or a pandas, polars or Arrow table.
Source = Any
# A row's number in its file, and its cells.
_Row = tuple[int, Sequence[str | None]]

_Aliases = Mapping[str, Sequence[str]]

_HEADER_WITHIN_LINES = 50  # a title or an export's details may stand above it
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
        """A row's place in the file, for messages."""
        return f"{'line' if self.delimiter else 'row'} {self.numbers[index]}"

    def error(self, index: int, cause: str) -> SpurlensError:
        return SpurlensError(f"{self.name}, {self.place(index)}: {cause}")


def read_table(
    source: Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    others: bool = False,
    aliases: _Aliases | None = None,
    default_header: Sequence[str] = (),
) -> UserTable:
    """The named columns, found whatever their order and case. Empty rows are dropped.

    `others` keeps the other columns too. `default_header` is for a CSV that has no header.
    """
    name = str(source) if is_path(source) else "The table"
    delimiter = None
    if (text := _csv_text(source)) is None:
        names, rows = _structured_rows(name, source)
        header = _header(names, aliases)
    else:
        lines = io.StringIO(text, newline=None).readlines()
        header, delimiter, skipped = _find_header(lines, required, aliases)
        if default_header and not set(required) <= set(header):
            header, delimiter, skipped = list(default_header), ",", 0
        rows = _csv_rows(name, lines, skipped, delimiter)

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


def _csv_text(source: Source) -> str | None:
    """None for the kinds of table that DuckDB reads."""
    if not is_path(source):
        return None
    path = Path(source)
    if not path.is_file():
        raise SpurlensError(f"There is no file {path}.")
    if (suffix := path.suffix.lower()) in (".xlsx", ".xls", ".ods", ".numbers"):
        raise SpurlensError(f"{path} is a workbook. Save the sheet as CSV UTF-8.")
    text = None if suffix == ".parquet" else read_text(path)  # also checks JSON's encoding
    return None if suffix in _STRUCTURED else text


def _structured_rows(name: str, source: Source) -> tuple[list[str], Iterator[_Row]]:
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
            db.execute("set enable_progress_bar = false")
            if is_path(source):
                path = Path(source)
                # DuckDB reads a path as a glob, so its special characters are escaped.
                given = {"path": re.sub(r"([*?\[])", r"[\1]", str(path.absolute()))}
                reader = _STRUCTURED[path.suffix.lower()]
            else:
                given, reader = {}, "frame"
                db.register(reader, _as_arrow(source))
            as_text = "columns(*)->>'$'" if reader == _JSON else "columns(*)::varchar"
            names = db.execute(f"describe from {reader}", given).fetchall()
            cells = db.execute(f"select {as_text} from {reader}", given).fetchall()
    except duckdb.Error as error:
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


def _header(cells: Sequence[str], aliases: _Aliases | None) -> list[str]:
    """The column names in lower case. An alias is renamed, unless the table has both names."""
    names = [cell.strip().lower() for cell in cells]
    while names and not names[-1]:
        names.pop()
    for name, others in (aliases or {}).items():
        if found := next((each for each in (name, *others) if each in names), None):
            names[names.index(found)] = name
    return names


def _find_header(
    lines: list[str], required: Sequence[str], aliases: _Aliases | None
) -> tuple[list[str], str, int]:
    """The first line with the most required names: its columns, its delimiter and its number.

    DuckDB's sniffer cannot do this: it may take a title for the header, or a line of spaces for
    proof that there is only one column.
    """
    candidates = [
        (_header(next(csv.reader([line], delimiter=d, skipinitialspace=True)), aliases), d, number)
        for d in ",;\t"
        for number, line in enumerate(lines[:_HEADER_WITHIN_LINES], 1)
        if line.strip()
    ]
    return max(candidates, key=lambda each: len({*required} & {*each[0]}), default=([], ",", 0))


def _csv_rows(name: str, lines: list[str], skipped: int, delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True, strict=True)
    # Two stray quotes are valid CSV, and would swallow the rows between them into one cell.
    endings = "|".join(map(re.escape, PICTURES))
    swallowed_row = re.compile(
        rf"\n(?=.*{delimiter}).*(?:{endings})\s*(?:{delimiter}|$)", re.I | re.M
    )
    number = skipped + 1
    try:
        for cells in reader:
            if any("\n" in cell and swallowed_row.search(cell) for cell in cells):
                raise csv.Error
            yield number, cells
            number = skipped + reader.line_num + 1
    except csv.Error:
        raise SpurlensError(
            f"{name}, line {number}: a quote is not closed at the end of its cell. Put quotes "
            "round the whole cell, with no space after them, and write a quote inside it twice."
        ) from None
