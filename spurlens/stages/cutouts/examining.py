"""What is done with one box: the witness names it, and if it is to be cut out, it is outlined and
named again with nothing around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from PIL.Image import Image

from spurlens.errors import UnreadableImage
from spurlens.imaging.regions import Instance, Regions, RunLengths, pixels_of
from spurlens.imaging.shapes import Shape, cropped, on_plain_field
from spurlens.language.naming import Naming
from spurlens.running.examiner import Examiner
from spurlens.running.execution import Loader, Outcome
from spurlens.store.answers.plans import Job
from spurlens.store.cutouts import BoxInPicture, Candidate


@dataclass(frozen=True, kw_only=True)
class BoxJob(Job):
    """Its one text is the cue. A Candidate is cut out, and any other box is only checked."""

    found: BoxInPicture

    @property
    def cue(self) -> str:
        return self.texts[0]

    @property
    def candidate(self) -> Candidate | None:
        return self.found if isinstance(self.found, Candidate) else None

    @property
    def needs_witness(self) -> bool:
        return not (self.candidate and self.candidate.is_ready)

    @property
    def needs_segmenter(self) -> bool:
        own = self.candidate
        return own is not None and not (own.has_mask or own.mask or own.box_shows is False)


@dataclass
class Examined:
    box: Naming | None = None  # if the witness looked at the box in this run
    shape: Shape | None = None
    alone: Naming | None = None  # of the cut-out
    passed: bool = False


def examine(examiner: Examiner, jobs: Sequence[Job], load: Loader) -> list[Outcome]:
    ready: list[tuple[BoxJob, Image, Examined]] = []
    lost = []
    for job in jobs:
        assert isinstance(job, BoxJob)
        try:
            ready.append((job, load(job.folder, job.image, job.content_hash), Examined()))
        except UnreadableImage as error:
            lost.append(Outcome(job, problem=str(error)))

    unnamed = [each for each in ready if _box_verdict(each[0]) is None]
    crops = [(cropped(picture, job.found.box or ()), job.cue) for job, picture, _ in unnamed]
    for (_, _, result), name in zip(unnamed, examiner.name(crops), strict=True):
        result.box = name

    to_name_again = []
    for job, picture, result in ready:
        result.passed = result.box.shows_cue if result.box else bool(_box_verdict(job))
        if result.passed and job.candidate:
            result.shape = _outline(examiner, job.candidate, picture, job.folder)
            result.passed = result.shape is not None
            if result.shape and job.needs_witness:
                to_name_again.append((result, on_plain_field(result.shape.cut_from(picture)), job))

    names = examiner.name([(alone, job.cue) for _, alone, job in to_name_again])
    for (result, _, _), name in zip(to_name_again, names, strict=True):
        result.alone, result.passed = name, name.shows_cue
    return lost + [Outcome(job, [result]) for job, _, result in ready]


def labelled_shape(
    examiner: Examiner, regions: Regions, instance: Instance, picture: Image, folder: Path
) -> Shape | None:
    """One instance of a label: by its mask, or else outlined within its box."""
    alone = Regions(regions.frame, regions.orientation, [instance])
    try:
        shape = Shape.of(pixels_of(alone, picture.size, folder))
    except UnreadableImage:  # of a mask file
        return None
    return shape if instance.has_mask or not shape else examiner.outline(picture, shape.box)


def stored_shape(box: Sequence[float], mask: str) -> Shape:
    left, top, right, bottom = box
    return Shape((left, top, right, bottom), msgspec.json.decode(mask, type=RunLengths))


def _box_verdict(job: BoxJob) -> bool | None:
    """What is known of the box without asking the witness."""
    own = job.candidate
    return None if own is None else True if own.instance else own.box_shows


def _outline(examiner: Examiner, own: Candidate, picture: Image, folder: Path) -> Shape | None:
    assert own.box
    if own.mask:
        return stored_shape(own.box, own.mask)
    if own.instance and own.cue_regions:
        regions = msgspec.json.decode(own.cue_regions, type=Regions)
        instance = msgspec.json.decode(own.instance, type=Instance)
        return labelled_shape(examiner, regions, instance, picture, folder)
    return examiner.outline(picture, own.box)
