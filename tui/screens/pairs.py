"""The pictures of one cell of a sweep: each background with the thing and without it."""

from functools import partial
from pathlib import Path, PurePosixPath
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import DataTable, Footer, Static

from spurlens.names import counted
from spurlens.results.evidence import Exchange
from spurlens.results.sweeps import swept_in
from spurlens.results.trials import SWEEP_CAPTIONS, SweptTrial, swept_trials
from spurlens.scope import Scope
from spurlens.store import Store
from spurlens.store.effects import Effect

from ..widgets.cells import cell, fill, number, plain
from ..widgets.effects import explanation
from ..widgets.frame import LONGEST_SIDE, Frame
from .cutouts import CutoutsScreen
from .page import LOADING, Page


class PairsScreen(Page):
    BINDINGS: ClassVar[list[BindingType]] = [*Page.BINDINGS, Binding("c", "cutouts", "Cut-outs")]

    def __init__(self, store: Store, images: Path | None, effect: Effect) -> None:
        super().__init__(store, images)
        self._effect = effect
        self._trials: list[SweptTrial] = []

    def compose(self) -> ComposeResult:
        yield Static(LOADING, id="title")
        yield Static(id="detail")
        with Horizontal():
            yield from (Frame(), Frame())
        yield DataTable(cursor_type="row", cursor_foreground_priority="css")
        yield Footer(compact=True)

    def on_screen_resume(self) -> None:
        self.fetch(self._read, self._show)

    def action_cutouts(self) -> None:
        row = self.query_one(DataTable).cursor_row
        shown = self._trials[row].cutout_id if self._trials else None
        self.app.push_screen(CutoutsScreen(self.store, self.images, self._effect.cue, shown))

    def _read(self) -> tuple[Effect, list[SweptTrial]]:
        """The effect is read again, because rejecting a cut-out changes it."""
        old = self._effect
        with self.store.read() as db:
            found = swept_in(db, Scope([old.class_], dataset=old.dataset), [old.judge_id])
        effect = next((each for each in found.effects if each.cue == old.cue), old)
        return effect, swept_trials(self.store, [effect], self.images)[0].first

    def _show(self, read: tuple[Effect, list[SweptTrial]]) -> None:
        self._effect, self._trials = effect, trials = read
        pairs = f"{counted(len(trials), 'pair')} of pictures"
        about = f"  {effect.model} on {effect.dataset}: {pairs}, in the order made"
        self.write("#title", cell(f"{effect.class_} / {effect.cue}", style="bold") + plain(about))
        self.write("#detail", explanation(effect))
        table = self.query_one(DataTable)
        place = table.cursor_row
        captions = [each.lower() for each in SWEEP_CAPTIONS[effect.stage]]
        fill(table, map(Text, [*captions, "cut-out", "image"]), map(_row, trials))
        table.move_cursor(row=place)
        self.query_one(Horizontal).display = table.display = bool(trials)

    @on(DataTable.RowHighlighted)
    def _choose(self) -> None:
        if not self._trials:
            return
        trial = self._trials[self.query_one(DataTable).cursor_row]
        captions = SWEEP_CAPTIONS[self._effect.stage]
        for frame, caption, shown in zip(self.query(Frame), captions, trial.pictures, strict=True):
            frame.border_title = Text(caption)
            frame.border_subtitle = cell(shown.exchange.response.strip(), style="bold")
            frame.show(partial(shown.picture, LONGEST_SIDE), [], [str(shown.path)])


def _row(trial: SweptTrial) -> list[Text]:
    return [
        *(_answer(each.exchange) for each in trial.pictures),
        number(trial.cutout_id),
        cell(PurePosixPath(trial.with_cue.image).name, 20),
    ]


def _answer(said: Exchange) -> Text:
    answer = plain(said.answer.ljust(3), "bold" if said.answer == "yes" else "")
    return answer + plain("" if said.p_yes is None else f" P(yes) {said.p_yes:.2f}")
