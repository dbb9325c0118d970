"""Every cue of one audit, with its interval against the chance gap."""

from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import DataTable, Footer, Static

from spurlens.results.formats import interval, points, remarks
from spurlens.results.overview import Findings, findings, study_name
from spurlens.scope import Scope
from spurlens.store import Row, Store

from . import charts
from .cells import cell, figure, fill, plain
from .evidence import EvidenceScreen
from .new_cue import NewCueScreen
from .page import Page


class CuesScreen(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        *Page.BINDINGS,
        Binding("enter", "choose", "Pictures", priority=True),
        Binding("n", "new_cue", "Try a new cue"),
    ]

    def __init__(self, store: Store, images: Path | None, audit: Row) -> None:
        super().__init__(store, images)
        self._audit = audit
        self._cues: list[Row] = []
        self._chosen: str | None = None
        self._excluded: list[str] = []

    def compose(self) -> ComposeResult:
        title = cell(self._audit["class"], style="bold")
        yield Static(title + plain(f"  {study_name(self._audit)}"), id="title")
        yield Static("Reading the database...", id="verdict")
        yield DataTable(cursor_type="row", cursor_foreground_priority="css")
        yield Static(id="detail")
        yield Footer(compact=True)

    def on_screen_resume(self) -> None:
        audit = self._audit
        scope = Scope([audit["class"]], [audit["task"]], audit["dataset"], audit["negatives"])
        names = {"model": audit["model"], "detector": audit["detector"]}
        self.fetch(lambda: findings(self.store, scope, **names, every_cue=True), self._show)

    def on_resize(self) -> None:
        self._draw()

    def action_new_cue(self) -> None:
        def choose(cue: str | None) -> None:
            self._chosen = cue or self._chosen

        self.app.push_screen(NewCueScreen(self.store, self._audit), choose)

    def _show(self, found: Findings) -> None:
        def own(rows: list[Row]) -> list[Row]:
            return [row for row in rows if row["audit_id"] == self._audit["audit_id"]]

        self._cues = own(found.cues.records() if found.cues else [])
        verdict = "No result yet. " + " ".join(f"Next: {line}" for line in found.commands[:1])
        for audit in own(found.skipped):
            verdict = f"Skipped: {audit['skipped']}. The pool holds {audit['pool_size']:,}."
        for best in own(found.best.records()):
            figures = (
                f"{best['cue']}: {best['verdict']} at K={best['k']}; gap {points(best['gap'])}, "
                f"chance {points(best['chance_gap'])}, held-out {points(best['held_out_gap'])}"
            )
            verdict = "; ".join([figures, *remarks(best)])
        self.write("#verdict", plain(verdict))
        self._draw()

    def _draw(self) -> None:
        table = self.query_one(DataTable).clear(columns=True)
        if not self._cues:
            return
        names = min(
            30 if self.size.width >= 130 else 15, max(len(row["cue"]) for row in self._cues)
        )
        width = max(12, self.size.width - max(names, 3) - 48)
        ends = [row[end] or 0 for row in self._cues for end in ("ci_low", "ci_high", "chance_gap")]
        span = (min(0, *ends), max(0.01, *ends))
        legend = "●gap │0 ┊chance"
        rows = []
        for row in self._cues:
            plot, p, accent = "pending", "", ""
            if row["complete"]:
                plot = charts.strip(
                    (row["ci_low"], row["gap"], row["ci_high"]), row["chance_gap"], span, width
                )
            if row["p_adjusted"] is not None:
                p, accent = f"{row['p_adjusted']:.3f}", "yellow" * (row["p_adjusted"] < 0.05)
            rows.append(
                [
                    cell(row["cue"], names),
                    *(
                        figure(points(row[column]))
                        for column in ("rate_with", "rate_without", "gap")
                    ),
                    figure(interval(row)),
                    Text(plot, accent or "cyan"),
                    Text(p + " !" * bool(row["warnings"]), accent),
                ]
            )
        fill(table, map(Text, ["cue", "Acc_s", "Acc_c", "Gap", "95% CI", legend, "p adj"]), rows)
        listed = [row["cue"] for row in self._cues]
        table.move_cursor(row=listed.index(self._chosen) if self._chosen in listed else 0)

    @on(DataTable.RowHighlighted)
    def _describe(self) -> None:
        if not self._cues:
            return
        row = self._cues[self.query_one(DataTable).cursor_row]
        self._chosen = row["cue"]
        lines = [f"! {warning}" for warning in row["warnings"]]
        if row["score_without"] is not None:
            scores = f"{row['score_with']:.3f} at the top, {row['score_without']:.3f} at the bottom"
            lines.insert(0, f"{row['cue']}: median score {scores}")
        self.write("#detail", plain("\n".join(lines)))

    @on(DataTable.RowSelected)
    def _open(self, event: DataTable.RowSelected) -> None:
        gap = self._cues[event.cursor_row]
        self.app.push_screen(EvidenceScreen(self.store, self.images, gap, self._excluded))
