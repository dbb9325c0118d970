"""The rows of the Classes table."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from spurlens.results.formats import flagged, interval, points
from spurlens.store.rows import BestCue, SizedAudit, StudyMeans

from . import charts
from .cells import cell, figure

_HEADINGS = ["class", "cue", "Acc_s", "Acc_c", "Gap", "held", "verdict"]
_WIDE_HEADINGS = [*_HEADINGS, "K", "95% CI", "chance", "warnings"]


@dataclass(frozen=True)
class ClassRow:
    audit: SizedAudit
    best: BestCue | None  # once it is finished

    @property
    def cue(self) -> str:
        return self.best.cue if self.best else ""


class ClassRows:
    """The columns that fit a terminal of this width."""

    def __init__(self, rows: list[ClassRow], width: int, full_bar: float) -> None:
        wide = width >= 130
        self.headings = _WIDE_HEADINGS if wide else _HEADINGS
        self._names = 24 if wide else 12 + max(0, width - 80) // 4
        self._full_bar = full_bar
        longest = max(len(r.audit.class_) for r in rows), max(len(r.cue) for r in rows)
        used = sum(min(self._names, length) for length in longest)
        self._bar = width // 6 if wide else max(4, width - max(used, 22) - 52)

    def average(self, means: StudyMeans) -> list[Text]:
        verdict = cell(f"{means.classes_significant} significant", style="bold")
        more = [Text(), Text(), figure(points(means.chance_gap), "bold")]
        figures = self._figures(means, "bold", "bold")
        return self._fitted(["average", f"of {means.classes}"], "bold", [*figures, verdict, *more])

    def of_class(self, row: ClassRow) -> list[Text]:
        if not (best := row.best):
            state = cell(row.audit.skipped or "pending", style="dim")
            return self._fitted([row.audit.class_, ""], "dim", [*[Text()] * 4, state])
        accent = "yellow" if best.significant else ""
        cells = [
            *self._figures(best, "", accent or "cyan"),
            cell(
                flagged(
                    f"{best.verdict[:3]}. adaptive" if best.adaptive else best.verdict,
                    best.warnings,
                ),
                style=accent,
            ),
            *map(figure, (best.k, interval(best), points(best.chance_gap))),
            cell("; ".join(best.warnings), 60),
        ]
        return self._fitted([best.class_, best.cue], "", cells)

    def _figures(self, row: BestCue | StudyMeans, style: str, bar_style: str) -> list[Text]:
        gap = Text(f"{points(row.gap):>5} ", style)
        gap.append(charts.bar(row.gap or 0, self._full_bar, self._bar), bar_style)
        rates = (figure(points(rate), style) for rate in (row.rate_with, row.rate_without))
        return [*rates, gap, figure(points(row.held_out_gap), style)]

    def _fitted(self, names: Sequence[str], style: str, rest: list[Text]) -> list[Text]:
        """One cell for each heading."""
        cells = [*(cell(name, self._names, style) for name in names), *rest]
        blanks = [Text()] * len(self.headings)
        return (cells + blanks)[: len(self.headings)]
