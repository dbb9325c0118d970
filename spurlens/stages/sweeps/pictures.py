"""Composes the pictures that a sweep lacks. They are recipes, which every judge shares."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import cycle
from math import ceil

import msgspec

from spurlens.datasets.files.layout import relative
from spurlens.defaults import FEWEST_CUTOUTS
from spurlens.errors import SpurlensError
from spurlens.experiments.collage import QUARTERS, collage
from spurlens.experiments.kind import Control, Cutout, Tools
from spurlens.experiments.paste import paste
from spurlens.experiments.photographs import Arms, Photograph
from spurlens.imaging.alterations import Alteration, Paste
from spurlens.imaging.pictures import is_intact
from spurlens.running.threads import batches
from spurlens.stages.cutouts.files import path_of
from spurlens.stages.cutouts.pasting import to_paste
from spurlens.stages.sweeps.things import FEWEST_SCREENED, SCREENING_CUTOUTS, Things
from spurlens.store import Store, answers, sweeps
from spurlens.store.ingest import datasets
from spurlens.store.sweeps import Background, NewPaste, Stage, StoredPaste, Trials

THINGS_A_PICTURE = 3  # in the screen
_FEWEST_BACKGROUNDS = 5  # in the screen
_CONTROLS = 12  # photographs that fill the controls in turn
_SCREENED_SHARE = 0.4  # of a small dataset, at most; the rest is kept for confirming


class Composer:
    """The two stages share no background and no cut-out."""

    def __init__(self, store: Store, trials: Trials, things: Things, detector: int | None) -> None:
        self._store, self._things, self._detector = store, things, detector
        self._db, self._order = trials.db, trials.order
        self._folder = store.located(datasets.folders(self._db)[self._order.dataset])
        self._pastes: dict[Stage, list[StoredPaste]] = {
            "screen": trials.pastes("screen"),
            "confirm": trials.pastes("confirm"),
        }
        self._used = {stage: {p.cutout_id for p in own} for stage, own in self._pastes.items()}

    def cues_at(self, stage: Stage) -> set[str]:
        return {each.cue for each in self._pastes[stage]}

    def cutouts_to_screen(self, cue: str) -> list[Cutout]:
        """Those that it has used, or else a few that confirming can spare."""
        own = self._things[cue]
        used = [each for each in own if each.cutout_id in self._used["screen"]]
        free = [each for each in own if each.cutout_id not in self._used["confirm"]]
        # Confirming keeps half of what is beyond its need, and the first found, which are the best.
        spare = min(SCREENING_CUTOUTS, ceil(max(0, len(own) - FEWEST_CUTOUTS) / 2))
        if not (spare or self._order.cues):
            spare = FEWEST_SCREENED  # more are looked for if the thing leads
        last = list(reversed(free))[:spare]
        return [to_paste(self._store, each, self._folder) for each in used or last]

    def fill_screen(self, cues: Sequence[str]) -> None:
        """Have every cue meet every background once."""
        met = {(each.cue, each.image_id) for each in self._pastes["screen"] if each.counts}
        cutouts, new = {cue: self.cutouts_to_screen(cue) for cue in cues}, []
        for turn, background in enumerate(self._screened_backgrounds()):
            luck = random.Random(background.content_hash)
            quarters = luck.sample(QUARTERS, THINGS_A_PICTURE)
            lacking = sorted(cue for cue in cues if (cue, background.image_id) not in met)
            for some in batches(luck.sample(lacking, len(lacking)), THINGS_A_PICTURE):
                pieces = [cutouts[cue][turn % len(cutouts[cue])] for cue in some]
                picture = Alteration.of(collage(background, pieces, quarters))
                new += [
                    NewPaste(cue, piece.cutout_id, background.image_id, picture)
                    for cue, piece in zip(some, pieces, strict=True)
                ]
        sweeps.save_pastes(self._db, self._order.dataset, "screen", new)

    def fill_confirmation(self, cues: Sequence[str]) -> None:
        """Give every cue its backgrounds, each with one cut-out and again with a control."""
        new = [each for cue in cues for each in self._new_pairs_of_pictures(cue)]
        sweeps.save_pastes(self._db, self._order.dataset, "confirm", new)

    def follow_moved_files(self) -> None:
        """A recipe names its donors by path, and those may have been renamed since."""
        dataset, moved = self._order.dataset, []
        paths = {each.content_hash: each.image for each in sweeps.files(self._db, dataset)}
        for given in (each for own in self._things.values() for each in own if not each.dataset):
            paths[given.content_hash] = relative(path_of(self._store, given), self._folder)
        for image_id, stored in sweeps.recipes(self._db, dataset):
            edits = msgspec.json.decode(stored.recipe or "[]", type=list[Paste])
            for piece in (edit.cut_out for edit in edits):
                piece.image = paths.get(piece.content_hash, piece.image)
            if (now := Alteration.of(edits)) != stored:
                moved.append((dataset, image_id, now))
        answers.add_recipes(self._db, moved)

    def _screened_backgrounds(self) -> list[Background]:
        files = {each.image_id: each for each in sweeps.files(self._db, self._order.dataset)}
        wanted = min(self._order.screened_backgrounds, int(_SCREENED_SHARE * len(files)))
        earlier = [files[each.image_id] for each in self._pastes["screen"] if each.counts]
        chosen = dict.fromkeys(earlier)
        if len(chosen) < wanted:
            chosen |= dict.fromkeys(self._backgrounds(2 * wanted))
        if min(len(chosen), wanted) < _FEWEST_BACKGROUNDS:
            raise SpurlensError(
                f"{self._order.dataset} has too few unused pictures to screen on. Add pictures, or "
                "test each cue with --cue."
            )
        return list(chosen)[:wanted]

    def _new_pairs_of_pictures(self, cue: str) -> Iterator[NewPaste]:
        n, earlier = self._order.n, [each for each in self._pastes["confirm"] if each.cue == cue]
        uses = Counter(each.cutout_id for each in earlier if each.counts)
        fresh = [each for each in self._things[cue] if each.cutout_id not in self._used["screen"]]
        most = self._order.wanted_cutouts
        cutouts = [to_paste(self._store, each, self._folder) for each in fresh[:most]]
        # With too few cut-outs, room is left for those that come later.
        wanted = min(n, len(cutouts) * ceil(n / FEWEST_CUTOUTS))
        if uses.total() >= wanted:
            return
        backgrounds = self._backgrounds(2 * n + len(earlier), cue)
        taken = {each.image_id for each in earlier if each.counts}
        # The first backgrounds are the surest to lack the cue and the classes.
        controls = cycle(backgrounds[1:_CONTROLS] + backgrounds[:1])
        for background, control in zip(backgrounds, controls, strict=False):
            if background.image_id in taken or background == control:
                continue
            least_used_first = sorted(cutouts, key=lambda each: uses[each.cutout_id])
            tries = (self._pasted(cue, each, background, control) for each in least_used_first)
            if made := next(filter(None, tries), None):
                uses[made.cutout_id] += 1
                yield made
            if uses.total() >= wanted:
                return

    def _pasted(
        self, cue: str, cutout: Cutout, background: Background, other: Background
    ) -> NewPaste | None:
        """None if the cut-out does not fit."""
        photograph = Photograph(
            **asdict(background), folder="", present=False, regions=None, object_box=None
        )
        control = Control(other.image, other.content_hash, other.width, other.height, box=None)
        arms = paste(photograph, Tools(self._folder, cutout, control))
        if not isinstance(arms, Arms):
            return None
        with_cue, without_cue = arms.alterations()
        return NewPaste(
            cue, cutout.cutout_id, background.image_id, with_cue, without_cue, other.image_id
        )

    def _backgrounds(self, most: int, cue: str | None = None) -> list[Background]:
        found = sweeps.backgrounds(self._db, self._order, self._detector, most, cue)
        return [each for each in found if is_intact(self._folder / each.image, each.content_hash)]
