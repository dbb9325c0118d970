"""How far each stage is, live while it runs in another terminal."""

from datetime import timedelta
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import DataTable, Footer, Static

from spurlens.results.status import Status, status
from spurlens.steps import lines
from spurlens.store import Store
from spurlens.store.database.runs import RecordedRun, latest_runs

from ..widgets import charts
from ..widgets.cells import cell, fill, number, plain
from .page import Page

POLL_SECONDS = 1.0
_STAGES = ("ingest", "score", "judge")
# These are shown once they have run.
_LATER_STAGES = ("mine", "check", "cut", "erase", "probe", "screen", "confirm", "outside")


class ProgressScreen(Page):
    def __init__(self, store: Store, images: Path | None) -> None:
        super().__init__(store, images)
        self._states: list[tuple[int, str]] | None = None

    def compose(self) -> ComposeResult:
        yield Static(Text("Progress  ", "bold") + plain(self.store.path.name), id="title")
        yield DataTable(cursor_type="none")
        yield Static(id="next")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._poll()

    def _poll(self) -> None:
        self.fetch(lambda: latest_runs(self.store) if self.store.exists else [], self._show)

    def _show(self, runs: list[RecordedRun]) -> None:
        self.set_timer(POLL_SECONDS, self._poll)
        room = self.size.width - 58
        rows = []
        begun = {run.stage for run in runs}
        for stage in [*_STAGES, *(each for each in _LATER_STAGES if each in begun)]:
            own = [_cells(run, min(room, 80)) for run in runs if run.stage == stage]
            rows += own or [[Text(stage, "bold"), Text("not run", "dim"), *[Text()] * 5]]
        counts = map(number, ("done", "to do", "failed", "a second", "left"))
        fill(self.query_one(DataTable), [Text("stage"), Text("state"), *counts], rows, height=3)
        # Finding the next command is slow, so it is done only when a run ends.
        states = [(run.run_id, run.state) for run in runs]
        if any(state == "running" for _, state in states):
            self.write("#next", Text())
        elif states != self._states:
            self.fetch(lambda: status(self.store), self._show_next, group="next")
        self._states = states

    def _show_next(self, state: Status) -> None:
        commands = lines(state.next, self.store.path)[:4]
        self.write("#next", Text("Next\n", "bold") + plain("\n".join(commands)))


def _cells(run: RecordedRun, width: int) -> list[Text]:
    left = run.total - run.done - run.failed
    live = run.state == "running"
    subject = run.subject if len(run.subject) < width else run.subject.split("/")[-1]
    bar = charts.bar(run.done, max(1, run.total), width).replace(" ", "·")
    return [
        Text.assemble((f"{run.stage} ", "bold"), cell(subject, width - 7), "\n", (bar, "cyan")),
        Text(run.state),
        *(number(f"{count:,}") for count in (run.done, left, run.failed)),
        number(f"{run.rate:,.1f}" if run.rate else ""),
        number(timedelta(seconds=round(left / run.rate)) if live and run.rate else ""),
    ]
