"""The findings of all models and tasks, the strongest first. The opening screen."""

from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import DataTable, Footer, Static

from spurlens.results.formats import flagged, points
from spurlens.results.sentences import advice, cautions, headline
from spurlens.store import Store
from spurlens.store.rows import Audit, Finding
from spurlens.study import VARIANT

from .background import Reading
from .cells import cell, figure, fill, plain
from .classes import ClassesScreen
from .commands import ProbeScreen
from .cues import CuesScreen
from .evidence import EvidenceScreen
from .experiment import ExperimentScreen
from .overview_page import OverviewPage
from .progress import ProgressScreen
from .review import ReviewScreen

_STYLES = {"confirmed": "bold red", "associated": "yellow", "inconclusive": "dim"}


class FindingsScreen(OverviewPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "app.bell", "Nothing lies behind this screen", show=False),
        Binding("enter", "choose", "Pictures", priority=True),
        Binding("e", "experiment", "Experiment"),
        Binding("b", "probe", "Probe"),
        Binding("a", "cues", "All cues of this audit", show=False),
        Binding("c", "classes", "Classes"),
        Binding("l", "review", "Labels"),
        *OverviewPage.BINDINGS,
    ]

    def __init__(self, store: Store, images: Path | None, reading: Reading) -> None:
        super().__init__(store, images, reading)
        self._opening = True
        self._chosen_id: int | None = None
        self._excluded: dict[tuple[str, str], list[str]] = {}

    def compose(self) -> ComposeResult:
        yield Static("Reading the database...", id="title")
        yield DataTable(cursor_type="row", cursor_foreground_priority="css")
        yield Static(id="detail")
        yield Footer(compact=True)

    def arrived(self) -> None:
        if self._opening and not (self.found and self.found.findings) and self.is_current:
            self.app.push_screen(ProgressScreen(self.store, self.images))
        self._opening = False

    def draw(self) -> None:
        if not (self.found and (findings := self.found.findings)):
            return
        standings = [each.standing for each in findings]
        counts = [f"{standings.count(name)} {name}" for name in dict.fromkeys(standings)]
        if self.found.pending:
            counts.append(f"{len(self.found.pending)} pending")
        self.write("#title", Text("Findings  ", "bold") + plain(", ".join(counts)))
        table, rows = self.query_one(DataTable), _rows(findings, self.size.width)
        fill(
            table, map(Text, ["standing", "class", "cue", "task", "model", "held", "effect"]), rows
        )
        ids = [each.audit_id for each in findings]
        table.move_cursor(row=ids.index(self._chosen_id) if self._chosen_id in ids else 0)
        self._describe()

    @on(DataTable.RowHighlighted)
    def _describe(self) -> None:
        if self.found and (chosen := self._chosen()):
            finding, self._chosen_id = chosen[1], chosen[1].audit_id
            text = plain(headline(finding), "bold") + plain(f" {finding.reason}")
            text += plain(f"\nNext: {advice(finding, self.found, self.store.path)}")
            for caution in cautions(finding.warnings):
                text += plain(f"\n! {caution}", "yellow")
            self.write("#detail", text)

    @on(DataTable.RowSelected)
    def _open(self) -> None:
        if chosen := self._chosen():
            audit, finding = chosen
            excluded = self._excluded.setdefault((audit.dataset, audit.class_), [])
            self.app.push_screen(
                EvidenceScreen(self.store, self.images, audit, finding.cue, excluded)
            )

    def action_experiment(self) -> None:
        if chosen := self._chosen():
            self.app.push_screen(
                ExperimentScreen(self.store, self.images, chosen[0], chosen[1].cue)
            )

    def action_probe(self) -> None:
        if chosen := self._chosen():
            self.app.push_screen(ProbeScreen(self.store, self.images, chosen[0], chosen[1].cue))

    def action_cues(self) -> None:
        if chosen := self._chosen():
            self.app.push_screen(CuesScreen(self.store, self.images, chosen[0]))

    def action_classes(self) -> None:
        like = chosen[0].study if (chosen := self._chosen()) else None
        self.app.push_screen(ClassesScreen(self.store, self.images, self.reading, like))

    def action_review(self) -> None:
        self.app.push_screen(ReviewScreen(self.store, self.images))

    def _chosen(self) -> tuple[Audit, Finding] | None:
        if not (self.found and self.found.findings):
            return None
        finding = self.found.findings[self.query_one(DataTable).cursor_row]
        return next(a for a in self.found.audits if a.audit_id == finding.audit_id), finding


def _rows(findings: list[Finding], width: int) -> list[list[Text]]:
    names, task = (24, 13) if width >= 100 else (12, 7)
    longest = max(len(each.class_) for each in findings), max(len(each.cue) for each in findings)
    room = max(8, width - sum(min(names, each) for each in longest) - task - 40)
    studies = list({each.study for each in findings})
    short = {study.model: study.model.rpartition("/")[2] for study in studies}
    shortened = len(set(short.values())) == len(short) and max(map(len, short)) > room
    labels = {
        study: [
            short[study.model] if shortened else study.model,
            *study.differences(studies, ("dataset", *VARIANT)),
        ]
        for study in studies
    }
    return [
        [
            Text(flagged(each.standing, each.warnings), _STYLES.get(each.standing, "")),
            cell(each.class_, names),
            cell(each.cue, names, "" if each.beyond_luck else "dim"),
            cell(each.task, task),
            cell(", ".join(labels[each.study]), room),
            figure(points(each.held_out_gap), "bold"),
            figure(points(each.effect)),
        ]
        for each in findings
    ]
