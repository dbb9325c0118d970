"""Gives every image of the probes its edits. Only erasing and finding donors need the detector."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from PIL.Image import Image

from spurlens.errors import UnreadableImage
from spurlens.imaging.pictures import read_file
from spurlens.models.protocols import Detection, Detector, Request, Unloaded
from spurlens.progress import Progress
from spurlens.running import detecting
from spurlens.running.execution import Loader, Outcome
from spurlens.running.recording import recording
from spurlens.running.runners import Runner, runner_for
from spurlens.stages.probes import experiments
from spurlens.store import Session, Store, probes
from spurlens.store.answers.plans import Job
from spurlens.store.probes import Donor, Draft, Trial
from spurlens.summary import Summary

_MOST_LOOKED_AT = 300  # pictures without a class, in search of its donors
_MOST_DONORS = 10


@dataclass(frozen=True, kw_only=True)
class _Erasing(Job):
    trial: Trial


@dataclass(frozen=True)
class Ranker:
    """The detector that ranked some audits. Imported scores have none."""

    model: Detector | Unloaded[Detector]
    id: int


def draft_edits(
    store: Store, ranker: Ranker | None, audits: list[int], summary: Summary, progress: Progress
) -> None:
    if ranker is None:
        # An image that is left out calls up the next of its group, hence the loops.
        while trials := _undrafted(store, audits):
            _draft_by_geometry(store, trials, has_boxes=False)
        return
    identity = ranker.model.identity
    looked = Summary()
    with (
        store.claim(detecting.claim_of(identity), identity.checkpoint),
        runner_for(ranker.model, None) as runner,
    ):
        while trials := _undrafted(store, audits):
            if any(trial.experiment == "paste" for trial in trials):
                _score_donors(store, runner, ranker, audits, looked, progress)
            if to_erase := _draft_by_geometry(store, trials, has_boxes=True):
                _draft_erasures(store, runner, ranker, to_erase, looked, progress)
    summary.unreadable += looked.unreadable


def _undrafted(store: Store, audits: list[int]) -> list[Trial]:
    with store.read() as db:
        return probes.undrafted(db, audits)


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


def _draft_by_geometry(store: Store, trials: list[Trial], *, has_boxes: bool) -> list[Trial]:
    """Save the drafts that need no model, and return the trials that do."""
    donors = _readable_donors(store, [t for t in trials if t.experiment == "paste" and has_boxes])
    drafts: list[tuple[Trial, Draft]] = []
    to_erase = []
    for trial in trials:
        if obstacle := experiments.obstacle(trial, has_boxes):
            drafts.append((trial, obstacle))
        elif trial.experiment == "isolate":
            drafts.append((trial, experiments.isolate(trial)))
        elif trial.experiment == "paste":
            own = donors[trial.ranking_id, trial.cue_id]
            paste = partial(experiments.paste, trial, store.located(trial.folder), own)
            drafts.append((trial, experiments.or_reason(paste)))
        else:
            to_erase.append(trial)
    with store.write() as db:
        probes.save_drafts(db, drafts)
    return to_erase


def _readable_donors(store: Store, trials: list[Trial]) -> dict[tuple[int, int], list[Donor]]:
    """By ranking and cue."""

    @cache
    def content_of(path: Path) -> str | None:
        try:
            return read_file(path)[1]
        except UnreadableImage:
            return None

    one_of_each = {(trial.ranking_id, trial.cue_id): trial for trial in trials}
    with store.read() as db:
        listed = {key: probes.donors(db, trial, _MOST_DONORS) for key, trial in one_of_each.items()}
    return {
        key: [
            donor
            for donor in listed[key]
            if content_of(store.located(trial.folder) / donor.image) == donor.content_hash
        ]
        for key, trial in one_of_each.items()
    }


def _draft_erasures(
    store: Store,
    runner: Runner,
    ranker: Ranker,
    trials: list[Trial],
    summary: Summary,
    progress: Progress,
) -> None:
    def save(db: Session, outcomes: list[Outcome]) -> None:
        probes.save_drafts(db, (outcome.results[0] for outcome in outcomes))

    jobs = [
        _Erasing(
            image_id=trial.image_id,
            folder=store.located(trial.folder),
            image=trial.image,
            content_hash=trial.content_hash,
            alteration="",
            recipe=None,
            width=trial.width,
            height=trial.height,
            texts=[trial.cue],
            trial=trial,
        )
        for trial in trials
    ]
    runner.load()
    identity = ranker.model.identity
    with recording(
        store,
        save,
        summary,
        progress,
        stage="erase",
        unit="image",
        subject=identity.checkpoint,
        claim=detecting.claim_of(identity),
        total=len(jobs),
    ) as deliver:
        runner.run(_erasing, jobs, deliver)


def _erasing(detector: Detector, jobs: Sequence[Job], load: Loader) -> list[Outcome]:
    def look(cues: list[str], picture: Image) -> Detection:
        return detector.detect([Request(picture, cues)])[0][0]

    outcomes = []
    for job in jobs:
        assert isinstance(job, _Erasing)
        try:
            picture = load(job.folder, job.image, job.content_hash)
        except UnreadableImage as error:
            outcomes.append(Outcome(job, problem=str(error)))
            continue
        erase = partial(experiments.erase, job.trial, job.folder, picture, partial(look, job.texts))
        outcomes.append(Outcome(job, [(job.trial, experiments.or_reason(erase))]))
    return outcomes
