"""The rows of the Classes table."""

from typing import Any

from rich.text import Text

from spurlens.results.formats import interval, points
from spurlens.store import Row

from . import charts
from .cells import cell, figure


class ClassRows:
    """The columns that fit a terminal of this width."""

    def __init__(self, rows: list[Row], width: int, full_bar: float) -> None:
        wide = width >= 130
        self.headings = ["class", "cue", "Acc_s", "Acc_c", "Gap", "held", "verdict"]
        self.headings += ["K", "95% CI", "chance", "warnings"] * wide
        self._names = 24 if wide else 12 + max(0, width - 80) // 4
        self._full_bar = full_bar
        used = sum(min(self._names, max(len(r.get(c, "")) for r in rows)) for c in ("class", "cue"))
        self._bar = width // 6 if wide else max(4, width - max(used, 22) - 52)

    def average(self, study: Row) -> list[Text]:
        verdict = f"{study['classes_significant']} significant"
        row = {**study, "class": "average", "cue": f"of {study['classes']}", "verdict": verdict}
        return self._cells(row, "bold", ["", "", points(study["chance_gap"]), ""])

    def of_class(self, row: Row) -> list[Text]:
        if "gap" not in row:
            return self._cells(
                {"class": row["class"], "verdict": row["skipped"] or "pending"}, "dim", [""] * 4
            )
        marked = {**row, "verdict": row["verdict"] + " !" * bool(row["warnings"])}
        more = [row["k"], interval(row), points(row["chance_gap"]), "; ".join(row["warnings"])]
        return self._cells(marked, "", more)

    def _cells(self, row: Row, style: str, more: list[Any]) -> list[Text]:
        accent = "yellow" if row["verdict"].startswith("significant") else style
        gap = Text(f"{points(row.get('gap')):>5} ", style)
        gap.append(charts.bar(row.get("gap") or 0, self._full_bar, self._bar), accent or "cyan")
        return [
            *(cell(row.get(column), self._names, style) for column in ("class", "cue")),
            *(figure(points(row.get(column)), style) for column in ("rate_with", "rate_without")),
            gap,
            figure(points(row.get("held_out_gap")), style),
            cell(row["verdict"], style=accent),
            *(figure(value, style) for value in more[:3]),
            cell(more[3], 60),
        ][: len(self.headings)]
