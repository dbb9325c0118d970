"""Steps through the suspect labels.

It shows neither the label nor why it is suspect. Either would give away a model's answer, and the
user might then change labels to agree with the model.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Footer, Static

from spurlens.imaging.pictures import load_picture
from spurlens.language.prompts import filled
from spurlens.stages.labels import exclude, relabel
from spurlens.store import Store, groups
from spurlens.store.groups import SuspectLabel

from ..widgets.cells import plain
from ..widgets.frame import LONGEST_SIDE, OBJECT_COLOUR, Frame
from .page import LOADING, Page


class ReviewScreen(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        *Page.BINDINGS,
        Binding("y", "decide('present')", "Present"),
        Binding("n", "decide('absent')", "Absent"),
        Binding("x", "decide('exclude')", "Exclude"),
        Binding("space", "decide('skip')", "Skip"),
        Binding("u", "undo", "Undo"),
    ]

    def __init__(self, store: Store, images: Path | None) -> None:
        super().__init__(store, images)
        self._labels: list[SuspectLabel] = []
        self._decisions: list[str] = []
        self._saving = False

    def compose(self) -> ComposeResult:
        yield Static(LOADING, id="title")
        yield Frame()
        yield Footer(compact=True)

    def on_mount(self) -> None:
        def read() -> list[SuspectLabel]:
            with self.store.read() as db:
                return groups.suspect_labels(db)

        def show(labels: list[SuspectLabel]) -> None:
            self._labels = labels
            self._draw()

        self.fetch(read, show)

    def action_decide(self, decision: str) -> None:
        if len(self._decisions) < len(self._labels):
            label = self._labels[len(self._decisions)]
            self._save(label, decision, partial(self._decisions.append, decision), undo=False)

    def action_undo(self) -> None:
        if self._decisions:
            label = self._labels[len(self._decisions) - 1]
            self._save(label, self._decisions[-1], self._decisions.pop, undo=True)

    def show_error(self, message: str) -> None:
        self._saving = False
        super().show_error(message)

    def _save(
        self, label: SuspectLabel, decision: str, on_saved: Callable[[], object], *, undo: bool
    ) -> None:
        def write() -> None:
            if decision == "exclude":
                exclude(self.store, label.class_, [label.image], dataset=label.dataset, undo=undo)
            elif decision != "skip":
                present = None if undo else decision == "present"
                relabel(self.store, label.class_, [label.image], present, dataset=label.dataset)

        def done(_: None) -> None:
            self._saving = False
            on_saved()
            self._draw()

        # Keys are ignored while saving, as they would decide about a picture not yet shown.
        if not self._saving:
            self._saving = True
            self.fetch(write, done, group="saving")

    def _draw(self) -> None:
        place, frame = len(self._decisions), self.query_one(Frame)
        if place == len(self._labels):
            self.write("#title", plain("No suspect label is left.", "bold"))
            frame.place(None, "Esc goes back. Progress (p) names any command that is now needed.")
            return
        label = self._labels[place]
        question = plain(filled("Is there a {object} here?", "object", label.class_), "bold")
        self.write(
            "#title", question + plain(f"  {place + 1} of {len(self._labels)}: {label.image}")
        )
        path = (self.images or self.store.located(label.folder)) / label.image
        load = partial(load_picture, path, label.content_hash, LONGEST_SIDE)
        frame.show(load, [(box, OBJECT_COLOUR) for box in label.objects[:1]], [str(path)])
