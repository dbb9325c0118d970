"""Every cue of one audit, with its interval against the chance gap."""

from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import DataTable, Footer, Static

from spurlens.results.formats import flagged, interval, points, remarks
from spurlens.results.overview import Overview, overview
from spurlens.results.sentences import cautions
from spurlens.scope import Scope
from spurlens.store import Store
from spurlens.store.rows import Audit, Gap

from . import charts
from .cells import cell, figure, fill, plain
from .commands import NewCueScreen, ProbeScreen
from .evidence import EvidenceScreen
from .page import Page


class CuesScreen(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        *Page.BINDINGS,
        Binding("enter", "choose", "Pictures", priority=True),
        Binding("n", "new_cue", "Try a new cue"),
        Binding("b", "probe", "Probe"),
    ]

    def __init__(self, store: Store, images: Path | None, audit: Audit) -> None:
        super().__init__(store, images)
        self._audit = audit
        self._cues: list[Gap] = []
        self._chosen: str | None = None
        self._excluded: list[str] = []

    def compose(self) -> ComposeResult:
        title = cell(self._audit.class_, style="bold")
        yield Static(title + plain(f"  {self._audit.title}"), id="title")
        yield Static("Reading the database...", id="verdict")
        yield DataTable(cursor_type="row", cursor_foreground_priority="css")
        yield Static(id="detail")
        yield Footer(compact=True)

    def on_screen_resume(self) -> None:
        audit = self._audit
        scope = Scope([audit.class_], [audit.task], audit.dataset, audit.negatives)
        self.fetch(
            lambda: overview(
                self.store, scope, model=audit.model, detector=audit.detector, every_cue=True
            ),
            self._show,
        )

    def on_resize(self) -> None:
        self._draw()

    def action_new_cue(self) -> None:
        def choose(cue: str | None) -> None:
            self._chosen = cue or self._chosen

        self.app.push_screen(NewCueScreen(self.store, self.images, self._audit), choose)

    def action_probe(self) -> None:
        if self._chosen:
            self.app.push_screen(ProbeScreen(self.store, self.images, self._audit, self._chosen))

    def _show(self, found: Overview) -> None:
        self._cues = [gap for gap in found.gaps if gap.audit_id == self._audit.audit_id]
        self.write("#verdict", plain(self._verdict(found)))
        self._draw()

    def _verdict(self, found: Overview) -> str:
        for best in found.best:
            if best.audit_id == self._audit.audit_id:
                figures = (
                    f"{best.cue}: {best.verdict} at K={best.k}; gap {points(best.gap)}, "
                    f"chance {points(best.chance_gap)}, held-out {points(best.held_out_gap)}"
                )
                return "; ".join([figures, *remarks(best)])
        for audit in found.skipped:
            if audit.audit_id == self._audit.audit_id:
                return f"Skipped: {audit.skipped}. The pool holds {audit.pool_size:,}."
        if found.steps:
            return f"No result yet. Next: {found.steps[0].line(self.store.path)}"
        return "No result yet."

    def _draw(self) -> None:
        table = self.query_one(DataTable).clear(columns=True)
        if not self._cues:
            return
        names = min(30 if self.size.width >= 130 else 15, max(len(row.cue) for row in self._cues))
        width = max(12, self.size.width - max(names, 3) - 48)
        ends = [end or 0 for r in self._cues for end in (r.ci_low, r.ci_high, r.chance_gap)]
        span = (min(0, *ends), max(0.01, *ends))
        legend = "●gap │0 ┊chance"
        rows = []
        for row in self._cues:
            plot = "pending"
            if row.ci_low is not None and row.gap is not None and row.ci_high is not None:
                plot = charts.strip((row.ci_low, row.gap, row.ci_high), row.chance_gap, span, width)
            p = "" if row.p_adjusted is None else f"{row.p_adjusted:.3f}"
            accent = "yellow" if row.significant else ""
            rows.append(
                [
                    cell(row.cue, names),
                    *(figure(points(each)) for each in (row.rate_with, row.rate_without, row.gap)),
                    figure(interval(row)),
                    Text(plot, accent or "cyan"),
                    Text(flagged(p, row.warnings), accent),
                ]
            )
        fill(table, map(Text, ["cue", "Acc_s", "Acc_c", "Gap", "95% CI", legend, "p adj"]), rows)
        listed = [row.cue for row in self._cues]
        table.move_cursor(row=listed.index(self._chosen) if self._chosen in listed else 0)

    @on(DataTable.RowHighlighted)
    def _describe(self) -> None:
        if not self._cues:
            return
        row = self._cues[self.query_one(DataTable).cursor_row]
        self._chosen = row.cue
        lines = [f"! {caution}" for caution in cautions(row.warnings)]
        if row.score_without is not None:
            scores = f"{row.score_with:.3f} at the top, {row.score_without:.3f} at the bottom"
            lines.insert(0, f"{row.cue}: median score {scores}")
        self.write("#detail", plain("\n".join(lines)))

    @on(DataTable.RowSelected)
    def _open(self, event: DataTable.RowSelected) -> None:
        gap = self._cues[event.cursor_row]
        self.app.push_screen(
            EvidenceScreen(self.store, self.images, self._audit, gap.cue, self._excluded)
        )
