"""The pictures of a probe: each original beside its treatment and its control."""

from itertools import zip_longest
from pathlib import Path, PurePosixPath
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import DataTable, Footer, Static

from spurlens.results.evidence import evidence
from spurlens.results.sentences import experiment_summary
from spurlens.results.trials import Trial, trials
from spurlens.store import Store, probes
from spurlens.store.rows import Probe, SizedAudit

from ..widgets.cells import cell, fill, plain
from ..widgets.frame import Frame
from ..widgets.group import answer_mark
from .cutouts import CutoutsScreen
from .page import LOADING, AuditPage


class ExperimentScreen(AuditPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        *AuditPage.BINDINGS,
        Binding("b", "probe", "Probe"),
        Binding("c", "cutouts", "Cut-outs"),
    ]

    def __init__(self, store: Store, images: Path | None, audit: SizedAudit, cue: str) -> None:
        super().__init__(store, images, audit, cue)
        self._trials: list[Trial] = []
        self._probes: dict[str, Probe] = {}

    def compose(self) -> ComposeResult:
        yield self.title_bar()
        yield Static(LOADING, id="summary")
        with Horizontal():
            yield from (Frame() for _ in range(3))
        yield DataTable(cursor_type="row", cursor_foreground_priority="css")
        yield Footer(compact=True)

    def on_screen_resume(self) -> None:
        self.fetch(self._read, self._show)

    def action_cutouts(self) -> None:
        self.app.push_screen(CutoutsScreen(self.store, self.images, self.cue))

    def _read(self) -> tuple[list[Trial], list[Probe]]:
        key = (self.audit.audit_id, self.cue)
        found = trials(self.store, evidence(self.store, [key], self.images))[key]
        with self.store.read() as db:
            return found, probes.of_audits(db, [self.audit.audit_id])

    def _show(self, read: tuple[list[Trial], list[Probe]]) -> None:
        self._trials = read[0]
        self._probes = {each.experiment: each for each in read[1] if each.cue == self.cue}
        rows = [
            [
                Text(trial.experiment),
                *[*map(answer_mark, trial.pictures.values()), Text()][:3],
                cell(PurePosixPath(trial.original.image).name, 20),
            ]
            for trial in self._trials
        ]
        headings = ["experiment", "original", "treatment", "control", "image"]
        fill(self.query_one(DataTable), map(Text, headings), rows)
        if not rows:
            said = " ".join(dict.fromkeys(map(experiment_summary, self._probes.values())))
            self.write(
                "#summary", plain(said or "This cue has not been probed. Press b to do that.")
            )

    @on(DataTable.RowHighlighted)
    def _choose(self, event: DataTable.RowHighlighted) -> None:
        trial = self._trials[event.cursor_row]
        self.write("#summary", plain(experiment_summary(self._probes[trial.experiment])))
        for frame, shown in zip_longest(self.query(Frame), trial.pictures.items()):
            frame.display = shown is not None
            if shown:
                frame.border_title, frame.border_subtitle = Text(shown[0]), answer_mark(shown[1])
                frame.show_member(shown[1])
