"""Makes the edits of every image of the probes. A model is loaded only if one needs it."""

from collections.abc import Iterator
from dataclasses import dataclass

from spurlens.defaults import FEWEST_CUTOUTS
from spurlens.experiments import KINDS
from spurlens.experiments.kind import Tools
from spurlens.experiments.photographs import NO_OBJECT, Arms, LeftOut
from spurlens.models.protocols import Detector, Unloaded
from spurlens.running import detecting
from spurlens.running.runners import runner_for
from spurlens.stages.cutouts.leading_cues import check_leading_cues
from spurlens.stages.cutouts.pasting import Supply
from spurlens.stages.cutouts.ranked_boxes import CLAIM, BoxChecker
from spurlens.stages.cutouts.search import cut_out
from spurlens.stages.probes.outlining import edit, edit_with_outlines
from spurlens.store import Session, Store, probes
from spurlens.store.cutouts import Wanted
from spurlens.store.probes import Unedited

_MOST_LOOKED_AT = 300  # pictures without a class that are scored in search of cut-outs and controls


@dataclass(frozen=True)
class Ranker:
    """The detector that ranked some audits. Imported scores have none."""

    model: Detector | Unloaded[Detector]
    id: int


def prepare_cues(checker: BoxChecker, ranker: Ranker | None, audits: list[int]) -> None:
    """Check the probed cues' pictures, and make the cut-outs that the probes will paste."""
    check_leading_cues(checker, audits)
    if ranker:
        _score_donors(checker, ranker, audits)
    with checker.store.read() as db:
        pairs = probes.pairs(db, audits)
    wanted = [Wanted(each.dataset, each.cue, each.detector_id, each.class_) for each in pairs]
    earlier = [
        own._replace(among=each.earlier_donors)
        for each, own in zip(pairs, wanted, strict=True)
        if each.earlier_donors
    ]
    cut_out(checker, earlier)
    cut_out(checker, wanted)


def make_edits(checker: BoxChecker, ranker: Ranker | None, audits: list[int]) -> None:
    store = checker.store
    with store.claim(CLAIM, "the witness"):
        # An image that is left out calls up the next of its group, hence the loop.
        while True:
            with store.read() as db:
                if not (photos := probes.unedited(db, audits)):
                    return
                edits = list(_edits_without_models(store, db, photos, audits))
            with store.write() as db:
                probes.save_edits(db, [(photo, made) for photo, made in edits if made])
            if rest := [photo for photo, made in edits if made is None]:
                edit_with_outlines(checker, ranker.model if ranker else None, rest)


def _score_donors(checker: BoxChecker, ranker: Ranker, audits: list[int]) -> None:
    store, identity = checker.store, ranker.model.identity
    with (
        store.claim(detecting.claim_of(identity), identity.checkpoint),
        runner_for(ranker.model, None) as runner,
    ):
        with store.read() as db:
            todo = probes.unscored_donors(store, db, audits, ranker.id, _MOST_LOOKED_AT)
        if todo.images:
            runner.load()
            summary, progress = checker.summary, checker.progress
            detecting.detect(
                store, runner, identity, ranker.id, todo, todo.images, summary, progress
            )


def _edits_without_models(
    store: Store, db: Session, photos: list[Unedited], audits: list[int]
) -> Iterator[tuple[Unedited, Arms | LeftOut | None]]:
    """Each photograph's edit, or None if that needs the cue's outline."""
    supplies: dict[int, Supply] = {}
    showing = probes.pictures_to_erase(db, audits)
    for photo in photos:
        needs, experiment = KINDS[photo.experiment].needs, photo.experiment_id
        if obstacle := _obstacle(photo, showing.get(experiment)):
            yield photo, obstacle
        elif needs == "outlines":
            yield photo, None
        elif needs == "cutouts":
            if experiment not in supplies:
                wanted = Wanted(photo.dataset, photo.cue, photo.detector_id, photo.class_)
                supplies[experiment] = Supply(
                    store, db, wanted, probes.cutouts_used(db, experiment)
                )
            tools = supplies[experiment].take()
            yield photo, tools if isinstance(tools, LeftOut) else edit(photo, tools)
        else:
            yield photo, edit(photo, Tools(store.located(photo.folder)))


def _obstacle(photo: Unedited, showing: int | None) -> LeftOut | None:
    """What leaves the image out before its picture is looked at.

    In an experiment on the top group, `showing` of its pictures were checked to show the cue.
    """
    needs = KINDS[photo.experiment].needs
    if photo.box is None and (needs == "boxes" or (needs == "outlines" and not photo.cue_regions)):
        return LeftOut("the scores came without boxes")
    if photo.present and photo.object is None:
        return NO_OBJECT
    if showing is not None and showing < FEWEST_CUTOUTS:
        return LeftOut(
            f"under {FEWEST_CUTOUTS} pictures were checked to show the cue", try_again=True
        )
    if showing is not None and (photo.is_rejected or not photo.shows):
        return LeftOut("the picture was not checked to show the cue", try_again=True)
    return None
