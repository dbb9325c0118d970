"""The opening screen: every finding, the strongest first, then the audits that have none yet."""

from pathlib import Path
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import DataTable, Footer, Input, Static

from spurlens.names import class_name, counted
from spurlens.results.formats import flagged, points
from spurlens.results.overview import Overview
from spurlens.results.sentences import advice, explained_warnings, headline, why_no_finding
from spurlens.store import Store
from spurlens.store.rows import Finding, SizedAudit
from spurlens.study import short_names

from ..background import OverviewLoader
from ..widgets.cells import cell, fill, number, plain
from .commands import ProbeScreen
from .cues import CuesScreen
from .cutouts import CutoutsScreen
from .evidence import EvidenceScreen
from .experiment import ExperimentScreen
from .grid import GridScreen
from .page import LOADING, Page
from .progress import ProgressScreen
from .review import ReviewScreen

_HEADINGS = ["standing", "class", "cue", "task", "model", "held", "effect"]
_STYLES = {"confirmed": "bold red", "associated": "yellow"}
_STYLES |= dict.fromkeys(("unseen", "confounded", "unmeasured"), "")


class Row(NamedTuple):
    audit: SizedAudit
    finding: Finding | None

    @property
    def state(self) -> str:
        return self.finding.standing if self.finding else self.audit.skipped or "pending"

    @property
    def cue(self) -> str:
        return self.finding.cue if self.finding else ""


class FindingsScreen(Page):
    AUTO_FOCUS = "DataTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "clear_filter", "Clear the filter", show=False),
        Binding("enter", "choose", "Pictures", priority=True),
        Binding("a", "cues", "All cues"),
        Binding("e", "open_cue('experiment')", "Experiment"),
        Binding("b", "open_cue('probe')", "Probe"),
        Binding("c", "cutouts", "Cut-outs"),
        Binding("slash", "filter", "Filter"),
        Binding("l", "review", "Labels"),
        Binding("r", "reload", "Read the database again", show=False),
        Binding("p", "app.progress", "Progress"),
        Binding("s", "app.sql", "SQL"),
    ]

    def __init__(self, store: Store, images: Path | None, loader: OverviewLoader) -> None:
        super().__init__(store, images)
        self.loader, self._first_load = loader, True
        self._found: Overview | None = None
        self._rows: list[Row] = []
        self._selected_id: int | None = None
        self._excluded: dict[tuple[str, str], list[str]] = {}  # by dataset and class, for undo

    def compose(self) -> ComposeResult:
        yield Static(LOADING, id="title")
        yield Input(placeholder="Filter by standing, class, cue, task or model", compact=True)
        yield DataTable(cursor_type="row", cursor_foreground_priority="css")
        yield Static(id="detail")
        yield Footer(compact=True)

    def on_screen_resume(self) -> None:
        if self.loader.outdated:
            self.action_reload()
        elif self._found is None:
            self.fetch(self.loader.future.result, self._loaded)

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def action_reload(self) -> None:
        # Old figures must not stay on the screen while the new ones are read.
        self._found, self._rows = None, []
        self.query_one(DataTable).clear()
        self.write("#title", plain(LOADING))
        self.write("#detail", Text())
        self.loader = OverviewLoader(self.store)
        self.fetch(self.loader.future.result, self._loaded)

    def _loaded(self, found: Overview | None) -> None:
        self._found = found
        self.write("#title", plain("No audit yet. Press p for the next command.") + _sweeps(found))
        if self._first_load and not (found and found.findings) and self.is_current:
            if found and found.swept.sweeps and not found.audits:
                self.app.push_screen(GridScreen(self.store, self.images, self.loader))
            else:
                self.app.push_screen(ProgressScreen(self.store, self.images))
        self._first_load = False
        self._draw()

    @on(Input.Changed)
    def _draw(self) -> None:
        if not (self._found and self._found.audits):
            return
        audits = {each.audit_id: each for each in self._found.audits}
        rows = [Row(audits[each.audit_id], each) for each in self._found.findings]
        rows += [Row(each, None) for each in (*self._found.pending, *self._found.skipped)]
        states = [row.state for row in rows]
        counts = ", ".join(f"{states.count(name)} {name}" for name in dict.fromkeys(states))
        heading = Text(f"{self._found.heading}  ", "bold")
        self.write("#title", heading + plain(counts) + _sweeps(self._found))

        words = class_name(self.query_one(Input).value).split()
        self._rows = [row for row in rows if _matches(row, words)]
        table = self.query_one(DataTable)
        fill(table, map(Text, _HEADINGS), _cells(self._rows, rows, self.size.width))
        ids = [row.audit.audit_id for row in self._rows]
        table.move_cursor(row=ids.index(self._selected_id) if self._selected_id in ids else 0)
        self._describe()

    @on(DataTable.RowHighlighted)
    def _describe(self) -> None:
        text = Text()
        if self._found and (row := self._selected()):
            self._selected_id = row.audit.audit_id
            if finding := row.finding:
                text = plain(headline(finding), "bold") + plain(
                    f" {finding.model}. {finding.reason}"
                )
                text += plain(f"\nNext: {advice(finding, self._found, self.store.path).text}")
                for warning in explained_warnings(finding):
                    text += plain(f"\n! {warning}", "yellow")
            else:
                text = plain(why_no_finding(row.audit, self._found, self.store.path))
        self.write("#detail", text)

    @on(DataTable.RowSelected)
    def _open(self) -> None:
        if (row := self._selected()) and row.finding:
            excluded = self._excluded.setdefault((row.audit.dataset, row.audit.class_), [])
            self.app.push_screen(
                EvidenceScreen(self.store, self.images, row.audit, row.cue, excluded)
            )
        else:
            self.action_cues()

    def action_open_cue(self, name: str) -> None:
        if (row := self._selected()) and row.finding:
            screen = ProbeScreen if name == "probe" else ExperimentScreen
            self.app.push_screen(screen(self.store, self.images, row.audit, row.cue))

    def action_cutouts(self) -> None:
        if (row := self._selected()) and row.finding:
            self.app.push_screen(CutoutsScreen(self.store, self.images, row.cue))

    def action_cues(self) -> None:
        if row := self._selected():
            self.app.push_screen(CuesScreen(self.store, self.images, row.audit))

    def action_review(self) -> None:
        self.app.push_screen(ReviewScreen(self.store, self.images))

    def action_filter(self) -> None:
        self.set_focus(self.query_one(Input).add_class("open"))

    def action_clear_filter(self) -> None:
        self.query_one(Input).remove_class("open").clear()
        self.query_one(DataTable).focus()

    def _selected(self) -> Row | None:
        return self._rows[self.query_one(DataTable).cursor_row] if self._rows else None


def _sweeps(found: Overview | None) -> Text:
    if not (found and found.swept.sweeps):
        return Text()
    confirmed = counted(len(found.swept.confirmed), "pair")
    return Text(f"  Sweeps have confirmed {confirmed}: press g.")


def _matches(row: Row, words: list[str]) -> bool:
    text = class_name(f"{row.state} {row.audit.class_} {row.cue} {row.audit.title}")
    return all(word in text for word in words)


def _cells(shown: list[Row], every: list[Row], width: int) -> list[list[Text]]:
    """The cells of the shown rows. Widths and labels go by every row, so a filter changes none."""
    name_width, task_width = (24, 13) if width >= 100 else (12, 7)
    longest = max(len(row.audit.class_) for row in every), max(len(row.cue) for row in every)
    # The standing, the two figures and the padding take 40 columns.
    model_width = max(8, width - sum(min(name_width, each) for each in longest) - task_width - 40)
    studies = list({row.audit.study for row in every})
    titles = {each: ", ".join([each.model, *each.differences(studies)]) for each in studies}
    labels = short_names(set(titles.values()), model_width)

    def cells(row: Row) -> list[Text]:
        audit, finding = row
        state = flagged(row.state, finding.warnings if finding else [])
        return [
            Text(state, _STYLES.get(row.state, "dim")),
            cell(audit.class_, name_width),
            cell(row.cue, name_width, "" if finding and finding.beyond_luck else "dim"),
            cell(audit.task, task_width),
            cell(labels[titles[audit.study]], model_width),
            number(points(finding.held_out_gap if finding else None), "bold"),
            number(points(finding.effect if finding else None)),
        ]

    return list(map(cells, shown))
