"""Users' tables (CSV, TSV, JSON Lines, Parquet), read by DuckDB as rows of text."""

import csv
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

from spurlens.datasets.text_files import not_utf8, read_bytes, read_text, refuse_zero_bytes
from spurlens.errors import SpurlensError, first_line

MAX_COLUMNS = 256
_ROWS_ABOVE_HEADER = 50
_JSON = "read_json($path, maximum_depth = 1, sample_size = -1)"
_STRUCTURED = {".parquet": "read_parquet($path)", ".json": _JSON, ".jsonl": _JSON, ".ndjson": _JSON}
_DELIMITED = """
    from read_csv($path, columns = $columns, delim = $delimiter, quote = '"', escape = '"',
        header = false, auto_detect = false, null_padding = true, parallel = false,
        strict_mode = $strict)
    limit $rows
"""


@dataclass(frozen=True)
class UserTable:
    """Cells are stripped text, '' when empty. `numbers` holds each row's place in the file."""

    path: Path
    rows: list[dict[str, str]]
    numbers: list[int]
    delimiter: str | None = None

    def place(self, index: int) -> str:
        """Where a row is, as its author would look for it."""
        number = self.numbers[index]
        if self.delimiter is None:
            return f"row {number}"
        # DuckDB gives no line numbers, and passes over blank lines.
        with self.path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, delimiter=self.delimiter)
            next(islice(filter(None, reader), number - 1, None), None)
            return f"line {reader.line_num}"

    def error(self, index: int, cause: str) -> SpurlensError:
        return SpurlensError(f"{self.path}, {self.place(index)}: {cause}")


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), *, others: bool = False
) -> UserTable:
    """The named columns, found whatever their order and case. Empty rows are dropped."""
    if not path.is_file():
        raise SpurlensError(f"There is no file {path}.")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise SpurlensError(f"{path} is a workbook. Save the sheet as CSV UTF-8.")
    reader = _STRUCTURED.get(path.suffix.lower())
    start = read_bytes(path, most=1000)
    if path.suffix.lower() != ".parquet":
        refuse_zero_bytes(path, start)
    delimiter = None
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
            db.execute("set enable_progress_bar = false")
            if reader:
                header, cells = _structured(db, reader, _literal(path))
                above = 0
            else:
                # DuckDB refuses a file that mixes line ends, as one does once it is appended to.
                with tempfile.TemporaryDirectory() as folder:
                    copy = Path(folder, "table.csv")
                    copy.write_bytes(re.sub("\r\n?", "\n", read_text(path)).encode())
                    delimiter, header, above, cells = _delimited(db, _literal(copy), required)
    except duckdb.Error as error:
        raise _unreadable(path, error) from error

    if missing := [name for name in required if name not in header]:
        found = ", ".join(filter(None, header))[:200] or "nothing"
        raise SpurlensError(
            f"{path} has no column '{missing[0]}'. It needs a header with {', '.join(required)}; "
            f"found {found}."
        )
    wanted = [*required, *optional]
    if twice := [name for name in wanted if header.count(name) > 1]:
        raise SpurlensError(f"{path} has two columns named '{twice[0]}'. Keep one.")
    places = {name: header.index(name) for name in header if others or name in wanted}
    table = UserTable(path, [], [], delimiter)
    for number, row in enumerate(cells, above + 1):
        texts = [(cell or "").strip() for cell in row]
        if any(texts):
            table.rows.append({name: texts[place] for name, place in places.items()})
            table.numbers.append(number)
            if any(texts[len(header) :]):
                cause = f"more cells than the header. Put quotes round text with {delimiter!r}."
                raise table.error(-1, cause)
    return table


def _literal(path: Path) -> str:
    """DuckDB takes a path as a pattern, in which brackets make a character literal."""
    return re.sub(r"([*?\[])", r"[\1]", str(path.absolute()))


def _structured(
    db: duckdb.DuckDBPyConnection, reader: str, path: str
) -> tuple[list[str], list[tuple[Any, ...]]]:
    as_text = "columns(*)->>'$'" if "json" in reader else "columns(*)::varchar"
    names = db.execute(f"describe from {reader}", {"path": path}).fetchall()
    cells = db.execute(f"select {as_text} from {reader}", {"path": path}).fetchall()
    return _header([name for name, *_ in names]), cells


def _delimited(
    db: duckdb.DuckDBPyConnection, path: str, required: Sequence[str]
) -> tuple[str, list[str], int, list[tuple[Any, ...]]]:
    """The header is the first row that names the required columns, and it fixes the delimiter.

    DuckDB's sniffer is not used: a title above the header makes it read each line as one cell.
    """

    def read(delimiter: str, width: int, rows: int | None = None) -> list[tuple[Any, ...]]:
        columns = {f"c{place}": "varchar" for place in range(width)}
        dialect = {"columns": columns, "delimiter": delimiter, "strict": rows is None}
        return db.execute(_DELIMITED, {"path": path, "rows": rows, **dialect}).fetchall()

    nearest: list[str] = []
    for delimiter in ",;\t":
        top = read(delimiter, MAX_COLUMNS, _ROWS_ABOVE_HEADER)
        for above, header in enumerate(map(_header, top), 1):
            if set(required) <= set(header):
                width = max(len(_header(row)) for row in top) + 8
                return delimiter, header, above, read(delimiter, width)[above:]
            if not nearest or len({*header} & {*required}) > len({*nearest} & {*required}):
                nearest = header
    return ",", nearest, 0, []


def _header(cells: Sequence[str | None]) -> list[str]:
    names = [(cell or "").strip().lower() for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _unreadable(path: Path, error: duckdb.Error) -> SpurlensError:
    message = str(error)
    line = re.search(r"Error on Line: (\d+)", message)
    where = f"{path}, line {line[1]}" if line else str(path)
    if re.search("unicode|utf-?(8|16)", message.partition("Possible")[0], re.IGNORECASE):
        return not_utf8(where)
    if "unterminated quote" in message:
        return SpurlensError(f"{where}: a quote is opened and never closed.")
    return SpurlensError(f"{where} cannot be read: {first_line(error)}")
