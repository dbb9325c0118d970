"""Rows as CSV and JSON, and figures as people read them."""

import csv
import json
import math
import re
from decimal import Decimal
from typing import Any, TextIO

from spurlens.store import Row, Table

PUBLIC_VIEWS = ("best_cues", "gaps", "model_summary", "cue_groups", "answers", "cue_scores")

# A spreadsheet runs a cell that begins like this, unless an apostrophe comes first.
FORMULA = r"^(\s*[=+@-]|[\t\r])"


def write_csv(table: Table, stream: TextIO) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerows([_csv_cell(cell) for cell in row] for row in (table.columns, *table.rows))


def as_json(value: Any) -> str:
    return json.dumps(_plain(value))


def points(fraction: float | None) -> str:
    """A rate or a gap in percentage points."""
    return "" if fraction is None else f"{round(100 * fraction, 1) + 0:.1f}"


def interval(row: Row, low: str = "ci_low", high: str = "ci_high") -> str:
    return "" if row[low] is None else f"{round(100 * row[low])} to {round(100 * row[high])}"


def open_question(best: Row) -> str:
    """What an inconclusive audit rules out, and what would settle it."""
    text = (
        f"no cue above {math.ceil(100 * best['gap_at_most'])} points; about K={best['k_to_settle']}"
    )
    needed = 2 * best["k_to_settle"]
    short = f" ({needed:,} images; the pool has {best['pool_size']:,})"
    return f"{text} would settle it{short if needed > best['pool_size'] else ''}"


def remarks(best: Row) -> list[str]:
    """What belongs beside a best cue, other than its warnings."""
    said = [open_question(best)] if best["verdict"] == "inconclusive" else []
    said += [f"{best['excluded']:,} excluded"] if best["excluded"] else []
    return said + ([f"blacked out by {best['erased_by']}"] if best["erased_by"] else [])


def shown(value: Any) -> str:
    """Any cell of a query's result."""
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.1f}"
    return "" if value is None else str(value)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, bool | list | dict):
        return as_json(value)
    if isinstance(value, str) and re.match(FORMULA, value):
        return f"'{value}"
    return value


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)
