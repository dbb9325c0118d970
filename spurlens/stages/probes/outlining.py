"""Edits that need the cue's outline in the picture itself, such as erasing it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import msgspec
from PIL.Image import Image

from spurlens.errors import UnreadableImage
from spurlens.experiments import KINDS
from spurlens.experiments.kind import Tools
from spurlens.experiments.photographs import Arms, LeftOut
from spurlens.imaging.regions import Regions
from spurlens.imaging.shapes import Shape, cropped, on_plain_field
from spurlens.models.protocols import Detector, Request, Unloaded
from spurlens.running.examiner import Examiner
from spurlens.running.execution import Loader, Outcome
from spurlens.running.recording import recording
from spurlens.running.runners import runner_for
from spurlens.stages.cutouts.examining import labelled_shape, stored_shape
from spurlens.stages.cutouts.ranked_boxes import CLAIM, BoxChecker
from spurlens.store import probes
from spurlens.store.answers.plans import Job, as_it_is
from spurlens.store.probes import Unedited

_NO_OUTLINE = LeftOut("no outline of the cue passed its check")


@dataclass(frozen=True, kw_only=True)
class _EditJob(Job):
    photo: Unedited


def edit(photo: Unedited, tools: Tools) -> Arms | LeftOut:
    try:
        return KINDS[photo.experiment].edit(photo, tools)
    except UnreadableImage as error:  # of a mask file
        return LeftOut(str(error))


def edit_with_outlines(
    checker: BoxChecker, detector: Detector | Unloaded[Detector] | None, photos: Sequence[Unedited]
) -> None:
    """Labelled masks need no model. The caller holds the CLAIM."""
    store, labels = checker.store, [_labelled(photo) for photo in photos]
    searches = None in labels
    outlines = searches or not all(i.has_mask for own in labels if own for i in own.instances)
    model = checker.examiners.opened(
        witness=outlines,
        segmenter=outlines,
        detector=detector if searches else None,
    )
    jobs = [_EditJob(**as_it_is(store, each), texts=[each.cue], photo=each) for each in photos]
    with runner_for(model, None) as runner:
        runner.load()
        with recording(
            store,
            lambda db, outcomes: probes.save_edits(db, (each.results[0] for each in outcomes)),
            checker.summary,
            checker.progress,
            stage="erase",
            unit="image",
            subject=model.identity.checkpoint,
            claim=CLAIM,
            total=len(jobs),
        ) as deliver:
            runner.run(_editing, jobs, deliver)


def _labelled(photo: Unedited) -> Regions | None:
    return msgspec.json.decode(photo.cue_regions, type=Regions) if photo.cue_regions else None


def _editing(examiner: Examiner, jobs: Sequence[Job], load: Loader) -> list[Outcome]:
    outcomes = []
    for job in jobs:
        assert isinstance(job, _EditJob)
        try:
            picture = load(job.folder, job.image, job.content_hash)
        except UnreadableImage as error:
            outcomes.append(Outcome(job, problem=str(error)))
            continue
        tools = _tools(examiner, job, picture)
        made = edit(job.photo, tools) if tools.instances else _NO_OUTLINE
        outcomes.append(Outcome(job, [(job.photo, made)]))
    return outcomes


def _tools(examiner: Examiner, job: _EditJob, picture: Image) -> Tools:
    """A label lists every instance. Without one, the detector looks again after each edit."""
    photo = job.photo
    if regions := _labelled(photo):
        shapes = []
        for each in regions.instances:
            shape = labelled_shape(examiner, regions, each, picture, job.folder)
            if shape and (each.has_mask or _is_cue_alone(examiner, photo.cue, picture, shape)):
                shapes.append(shape)
        return Tools(job.folder, picture=picture, instances=shapes)
    assert photo.box
    if photo.cutout_mask:
        first: Shape | None = stored_shape(photo.cutout_box, photo.cutout_mask)
    else:  # the audit has checked this box
        first = _outline_of_cue(examiner, photo.cue, picture, photo.box)
    look = partial(_another_instance, examiner, photo)
    return Tools(job.folder, picture=picture, instances=[first] if first else [], look=look)


def _another_instance(examiner: Examiner, photo: Unedited, picture: Image) -> Shape | None:
    assert examiner.detector
    [[found]] = examiner.detector.detect([Request(picture, [photo.cue])])
    if found.box is None or found.score <= photo.gone_below:
        return None
    [in_box] = examiner.name([(cropped(picture, found.box), photo.cue)])
    return _outline_of_cue(examiner, photo.cue, picture, found.box) if in_box.shows_cue else None


def _outline_of_cue(
    examiner: Examiner, cue: str, picture: Image, box: Sequence[float]
) -> Shape | None:
    shape = examiner.outline(picture, box)
    return shape if shape and _is_cue_alone(examiner, cue, picture, shape) else None


def _is_cue_alone(examiner: Examiner, cue: str, picture: Image, shape: Shape) -> bool:
    [name] = examiner.name([(on_plain_field(shape.cut_from(picture)), cue)])
    return name.shows_cue
