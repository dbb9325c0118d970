"""The cut-outs of a cue. One key rejects a cut-out that does not show it."""

from functools import partial
from pathlib import Path, PurePosixPath
from typing import ClassVar

from PIL.Image import Image
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import DataTable, Footer, Static

from spurlens.imaging.shapes import on_plain_field
from spurlens.names import counted
from spurlens.stages.cutouts.files import picture_of, reject_cutouts
from spurlens.store import Store, cutouts
from spurlens.store.cutouts import StoredCutout

from ..widgets.cells import cell, fill, number, plain
from ..widgets.frame import Frame
from .page import LOADING, Page

_HEADINGS = ["cut-out", "checked by", "the witness saw", "image"]


class CutoutsScreen(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        *Page.BINDINGS,
        Binding("x", "reject(False)", "Reject"),
        Binding("u", "reject(True)", "Put back"),
    ]

    def __init__(
        self, store: Store, images: Path | None, cue: str, first_selected: int | None = None
    ) -> None:
        super().__init__(store, images)
        self._cue, self._first_selected = cue, first_selected
        self._cutouts: list[StoredCutout] = []

    def compose(self) -> ComposeResult:
        yield Static(LOADING, id="title")
        yield Frame()
        yield DataTable(cursor_type="row", cursor_foreground_priority="css")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.fetch(self._read, self._show)

    def action_reject(self, undo: bool) -> None:
        if not self._cutouts:
            return
        chosen = self._cutouts[self.query_one(DataTable).cursor_row].cutout_id
        change = partial(reject_cutouts, self.store, [chosen], undo=undo)
        self.fetch(change, lambda _: self.fetch(self._read, self._show), f"cut-out {chosen}")

    def _read(self) -> list[StoredCutout]:
        with self.store.read() as db:
            made = cutouts.listed(db, self._cue)
        shown = [each for each in made if each.checked_by or (each.rejected and each.mask)]
        return sorted(shown, key=lambda each: each.cutout_id)

    def _show(self, read: list[StoredCutout]) -> None:
        table = self.query_one(DataTable)
        place, ids = table.cursor_row, [each.cutout_id for each in read]
        if not self._cutouts and self._first_selected in ids:
            place = ids.index(self._first_selected)
        self._cutouts = read
        checked = counted(sum(not each.rejected for each in read), "checked cut-out")
        self.write("#title", cell(self._cue, style="bold") + plain(f"  {checked}"))
        fill(table, map(Text, _HEADINGS), map(_row, read))
        table.move_cursor(row=place)
        if not read:
            self.query_one(Frame).place(None, "None yet. `spurlens cutouts make` makes them.")

    @on(DataTable.RowHighlighted)
    def _choose(self, event: DataTable.RowHighlighted) -> None:
        chosen = self._cutouts[event.cursor_row]

        def load() -> Image:
            return on_plain_field(picture_of(self.store, chosen, self.images))

        self.query_one(Frame).show(load, [], [])


def _row(cutout: StoredCutout) -> list[Text]:
    return [
        number(str(cutout.cutout_id)),
        Text(cutout.checked_by) if cutout.checked_by else Text("rejected", "red"),
        cell(cutout.witness_name or "", 20),
        cell(PurePosixPath(cutout.image).name, 24),
    ]
