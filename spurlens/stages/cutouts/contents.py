"""Has the detector look for a class inside a cut-out: a desk may come with its mouse."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import ImageOps

from spurlens.errors import SpurlensError, UnreadableImage
from spurlens.imaging.shapes import PLAIN_FIELD, on_plain_field
from spurlens.models.protocols import Detection, Detector, Request
from spurlens.running import detecting
from spurlens.running.execution import Loader, Outcome
from spurlens.running.recording import recording
from spurlens.running.runners import runner_for
from spurlens.stages.cutouts.files import path_of, shape_of
from spurlens.stages.cutouts.ranked_boxes import BoxChecker
from spurlens.stages.cutouts.search import Finder
from spurlens.store import Session, Store, sweeps
from spurlens.store.answers.plans import Job
from spurlens.store.cutouts import StoredCutout
from spurlens.store.sweeps import SweptClass

_MARGIN = 0.15  # of the cut-out's longer side, all round


@dataclass(frozen=True, kw_only=True)
class _CutoutJob(Job):
    cutout: StoredCutout
    classes: list[SweptClass]


def look_inside(
    checker: BoxChecker, detector: Finder | None, wanted: Sequence[tuple[StoredCutout, SweptClass]]
) -> None:
    if not detector:
        if unchecked := [each for cutout, each in wanted if cutout.checked_by != "user"]:
            raise SpurlensError(
                f"No label says whether the cut-outs hold the class '{unchecked[0].name}', so this "
                "sweep needs a detector. Name one with --detector."
            )
        return
    if not (jobs := _jobs(checker.store, wanted)):
        return
    store, identity, claim = checker.store, detector.identity, detecting.claim_of(detector.identity)
    with store.claim(claim, identity.checkpoint), runner_for(detector, None) as runner:
        runner.load()
        with recording(
            store,
            _save,
            checker.summary,
            checker.progress,
            stage="check",
            unit="image",
            subject=identity.checkpoint,
            claim=claim,
            total=len(jobs),
        ) as deliver:
            runner.run(_looking, jobs, deliver)


def _jobs(store: Store, wanted: Sequence[tuple[StoredCutout, SweptClass]]) -> list[_CutoutJob]:
    cutouts, classes = {each.cutout_id: each for each, _ in wanted}, defaultdict(list)
    for cutout, swept in wanted:
        classes[cutout.cutout_id].append(swept)
    return [
        _CutoutJob(
            image_id=each.image_id or 0,
            folder=path_of(store, each).parent,
            image=path_of(store, each).name,
            content_hash=each.content_hash,
            alteration="",
            recipe=None,
            width=each.width,
            height=each.height,
            texts=[swept.word for swept in classes[number]],
            cutout=each,
            classes=classes[number],
        )
        for number, each in cutouts.items()
    ]


def _looking(detector: Detector, jobs: Sequence[Job], load: Loader) -> list[Outcome]:
    requests, areas = [], []
    for job in jobs:
        assert isinstance(job, _CutoutJob)
        try:
            piece = shape_of(job.cutout).cut_from(load(job.folder, job.image, job.content_hash))
        except UnreadableImage as error:
            raise SpurlensError(f"{job.folder / job.image} is {error}. Run it again.") from error
        field = ImageOps.expand(
            on_plain_field(piece), round(_MARGIN * max(piece.size)), PLAIN_FIELD
        )
        requests.append(Request(field, job.texts))
        areas.append(piece.width * piece.height / (field.width * field.height))
    return [
        Outcome(job, [(float(each.score), _area(each) / area) for each in found])
        for job, area, found in zip(jobs, areas, detector.detect(requests), strict=True)
    ]


def _area(found: Detection) -> float:
    left, top, right, bottom = found.box or (0, 0, 0, 0)
    return float((right - left) * (bottom - top))


def _save(db: Session, outcomes: list[Outcome]) -> None:
    sweeps.save_contents(
        db,
        (
            (each.job.cutout.cutout_id, swept.name, score, share)
            for each in outcomes
            if isinstance(each.job, _CutoutJob)
            for swept, (score, share) in zip(each.job.classes, each.results, strict=True)
        ),
    )
