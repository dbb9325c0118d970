"""Makes the edits of every image of the probes. The detector is loaded only if one needs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from PIL.Image import Image

from spurlens.errors import UnreadableImage
from spurlens.experiments import KINDS
from spurlens.experiments.kind import Donor, Tools
from spurlens.experiments.photographs import NO_OBJECT, Arms, LeftOut
from spurlens.imaging.pictures import read_file
from spurlens.models.protocols import Detection, Detector, Request, Unloaded
from spurlens.progress import Progress
from spurlens.running import detecting
from spurlens.running.execution import Loader, Outcome
from spurlens.running.recording import recording
from spurlens.running.runners import Runner, runner_for
from spurlens.store import Store, probes
from spurlens.store.answers.plans import Job
from spurlens.store.probes import Unedited
from spurlens.summary import Summary

_MOST_LOOKED_AT = 300  # pictures without a class that are scored in search of donors
_MOST_DONORS = 10  # that show the cue, and as many that do not


@dataclass(frozen=True, kw_only=True)
class _EditJob(Job):
    photo: Unedited


@dataclass(frozen=True)
class Ranker:
    """The detector that ranked some audits. Imported scores have none."""

    model: Detector | Unloaded[Detector]
    id: int


def make_edits(store: Store, ranker: Ranker | None, audits: list[int], progress: Progress) -> int:
    """Returns how many images turned out to be unreadable."""
    if ranker is None:
        # An image that is left out calls up the next of its group, hence the loops.
        while photos := _unedited(store, audits):
            _edit_without_detector(store, photos, has_boxes=False)
        return 0
    identity, summary = ranker.model.identity, Summary()
    with (
        store.claim(detecting.claim_of(identity), identity.checkpoint),
        runner_for(ranker.model, None) as runner,
    ):
        while photos := _unedited(store, audits):
            if any(KINDS[photo.experiment].needs == "donors" for photo in photos):
                _score_donors(store, runner, ranker, audits, summary, progress)
            if rest := _edit_without_detector(store, photos, has_boxes=True):
                _edit_with_detector(store, runner, ranker, rest, summary, progress)
    return summary.unreadable


def _unedited(store: Store, audits: list[int]) -> list[Unedited]:
    with store.read() as db:
        return probes.unedited(db, audits)


def _score_donors(
    store: Store,
    runner: Runner,
    ranker: Ranker,
    audits: list[int],
    summary: Summary,
    progress: Progress,
) -> None:
    with store.read() as db:
        todo = probes.unscored_donors(store, db, audits, ranker.id, _MOST_LOOKED_AT)
    if todo.images:
        runner.load()
        identity = ranker.model.identity
        detecting.detect(store, runner, identity, ranker.id, todo, todo.images, summary, progress)


def _edit_without_detector(
    store: Store, photos: list[Unedited], *, has_boxes: bool
) -> list[Unedited]:
    """Returns the photographs that do need the detector."""
    donors: dict[int, list[Donor]] = {}
    content_of = cache(_content_of)
    edits: list[tuple[Unedited, Arms | LeftOut]] = []
    rest = []
    for photo in photos:
        needs, folder = KINDS[photo.experiment].needs, store.located(photo.folder)
        if obstacle := _obstacle(photo, has_boxes):
            edits.append((photo, obstacle))
        elif needs == "detector":
            rest.append(photo)
        else:
            if needs == "donors" and photo.experiment_id not in donors:
                with store.read() as db:
                    listed = probes.donors(
                        db, photo.ranking_id, photo.cue, photo.gone_below, _MOST_DONORS
                    )
                donors[photo.experiment_id] = [
                    each for each in listed if content_of(folder / each.image) == each.content_hash
                ]
            edits.append((photo, _edit(photo, Tools(folder, donors.get(photo.experiment_id, ())))))
    with store.write() as db:
        probes.save_edits(db, edits)
    return rest


def _obstacle(photo: Unedited, has_boxes: bool) -> LeftOut | None:
    """What leaves the image out before its picture is looked at."""
    needs = KINDS[photo.experiment].needs
    if needs != "nothing" and not has_boxes:
        return LeftOut("the scores came without boxes")
    if photo.present and photo.object is None:
        return NO_OBJECT
    if needs == "detector" and (photo.box is None or photo.score <= photo.gone_below):
        return LeftOut("the detector hardly sees the cue")
    return None


def _edit(photo: Unedited, tools: Tools) -> Arms | LeftOut:
    try:
        return KINDS[photo.experiment].edit(photo, tools)
    except UnreadableImage as error:  # of a mask file
        return LeftOut(str(error))


def _content_of(path: Path) -> str | None:
    try:
        return read_file(path)[1]
    except UnreadableImage:
        return None


def _edit_with_detector(
    store: Store,
    runner: Runner,
    ranker: Ranker,
    photos: list[Unedited],
    summary: Summary,
    progress: Progress,
) -> None:
    jobs = [
        _EditJob(
            image_id=photo.image_id,
            folder=store.located(photo.folder),
            image=photo.image,
            content_hash=photo.content_hash,
            alteration="",
            recipe=None,
            width=photo.width,
            height=photo.height,
            texts=[photo.cue],
            photo=photo,
        )
        for photo in photos
    ]
    runner.load()
    identity = ranker.model.identity
    with recording(
        store,
        lambda db, outcomes: probes.save_edits(db, (each.results[0] for each in outcomes)),
        summary,
        progress,
        stage="erase",
        unit="image",
        subject=identity.checkpoint,
        claim=detecting.claim_of(identity),
        total=len(jobs),
    ) as deliver:
        runner.run(_editing, jobs, deliver)


def _editing(detector: Detector, jobs: Sequence[Job], load: Loader) -> list[Outcome]:
    def look(cues: list[str], picture: Image) -> Detection:
        return detector.detect([Request(picture, cues)])[0][0]

    outcomes = []
    for job in jobs:
        assert isinstance(job, _EditJob)
        try:
            picture = load(job.folder, job.image, job.content_hash)
        except UnreadableImage as error:
            outcomes.append(Outcome(job, problem=str(error)))
            continue
        tools = Tools(job.folder, picture=picture, look=partial(look, job.texts))
        outcomes.append(Outcome(job, [(job.photo, _edit(job.photo, tools))]))
    return outcomes
