"""Hands out a cue's cut-outs in turn, each with a control of its own."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from spurlens.datasets.files.layout import relative
from spurlens.defaults import FEWEST_CUTOUTS
from spurlens.experiments.kind import Cutout, Tools
from spurlens.experiments.photographs import LeftOut
from spurlens.imaging.pictures import is_intact
from spurlens.stages.cutouts.files import intact, path_of, shape_of
from spurlens.store import Session, Store, cutouts, probes
from spurlens.store.cutouts import StoredCutout, Wanted
from spurlens.store.ingest import datasets


class Supply:
    """`used` lists the cut-outs that were pasted before, each as often as it was."""

    def __init__(self, store: Store, db: Session, wanted: Wanted, used: Iterable[int] = ()) -> None:
        self._folder = folder = store.located(datasets.folders(db)[wanted.dataset])
        usable = [
            each
            for each in cutouts.listed(db, wanted.cue, wanted.dataset, wanted.class_)
            if not each.went_out
        ]
        self._cutouts = [to_paste(store, each, folder) for each in intact(store, usable)]
        self._some_are_lost = len(self._cutouts) < len(usable)
        self._controls = [
            each
            for each in probes.controls(db, wanted)
            if is_intact(folder / each.image, each.content_hash)
        ]
        self._uses = Counter(used)

    def take(self) -> Tools | LeftOut:
        """The cut-out that has been used least."""
        if len(self._cutouts) < FEWEST_CUTOUTS and self._some_are_lost:
            return LeftOut("the files of some cut-outs have moved or changed", try_again=True)
        if len(self._cutouts) < FEWEST_CUTOUTS:
            return LeftOut(f"the cue has under {FEWEST_CUTOUTS} checked cut-outs", try_again=True)
        if len(self._controls) < FEWEST_CUTOUTS:
            return LeftOut(
                f"under {FEWEST_CUTOUTS} pictures lack both cue and class, to cut controls from",
                try_again=True,
            )
        pairs = zip(self._cutouts, self._controls, strict=False)
        cutout, control = min(pairs, key=lambda pair: self._uses[pair[0].cutout_id])
        self._uses[cutout.cutout_id] += 1
        return Tools(self._folder, cutout, control)


def to_paste(store: Store, stored: StoredCutout, folder: Path) -> Cutout:
    """`folder` is that of the pictures which it goes into."""
    return Cutout(
        relative(path_of(store, stored), folder),
        *(stored.content_hash, stored.width, stored.height, stored.cutout_id, shape_of(stored)),
    )
