"""Drafts the two arms of one image of each experiment."""

from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from PIL.Image import Image

from spurlens.errors import UnreadableImage
from spurlens.imaging.alterations import Alteration, BlackOut, CutOut, Edit, Fill, Isolate, Paste
from spurlens.imaging.placement import Room, snapped, widened
from spurlens.imaging.regions import Box, Regions
from spurlens.models.protocols import Detection
from spurlens.store.probes import NO_DONOR, Arms, Donor, Draft, Trial

NO_BOX = "the scores came without boxes"
NO_OBJECT = "the object has no box"
NOT_SEEN = "the detector hardly sees the cue"
STAYS = "the cue cannot be removed"
NO_CONTROL = "there is no room for a control"
NO_ROOM = "there is no room beside the object"

_MOST_BOXES = 6
# With less of its box left to fill, what the detector has found is the object or an earlier fill.
_LEAST_NEW_SHARE = 0.1


def erase(trial: Trial, folder: Path, picture: Image, look: Callable[[Image], Detection]) -> Draft:
    """Fill in the cue's best box, and look again until the cue is gone."""
    subject = _Subject(trial, folder)
    found = Detection(trial.score, trial.box)
    boxes: list[Box] = []
    while found.box and len(boxes) < _MOST_BOXES:
        box = snapped(found.box)
        if subject.room.new_share(box, boxes) < _LEAST_NEW_SHARE:
            break
        boxes = [*boxes, box]
        shifts = subject.room.control_shifts(boxes)
        if shifts is None:
            return NO_CONTROL
        treatment = Fill(boxes, [(0.0, 0.0)] * len(boxes), subject.regions)
        found = look(treatment.apply(picture, folder))
        if found.score <= trial.gone_below:
            control = Fill(boxes, shifts, subject.regions)
            return Arms(with_cue=subject.shown(control), without_cue=subject.shown(treatment))
    return STAYS


def paste(trial: Trial, folder: Path, donors: Sequence[Donor]) -> Draft:
    """The group's images take the donors in turn."""
    showing = [donor for donor in donors if donor.shows_cue]
    lacking = [donor for donor in donors if not donor.shows_cue]
    if not (showing and lacking):
        return NO_DONOR
    donor, other = (each[(trial.rank - 1) % len(each)] for each in (showing, lacking))
    assert donor.box
    subject, box = _Subject(trial, folder), snapped(donor.box)
    shape = (box[2] - box[0]) * donor.width / ((box[3] - box[1]) * donor.height)
    place = subject.room.place_for(box, shape * trial.height / trial.width)
    if place is None:
        return NO_ROOM
    other_box = widened(snapped(other.box or box), shape * other.height / other.width)
    treatment = Paste(CutOut(donor.image, donor.content_hash, box), place, subject.regions)
    control = Paste(CutOut(other.image, other.content_hash, other_box), place, subject.regions)
    return Arms(subject.shown(treatment), subject.shown(control), [donor.image, other.image])


def isolate(trial: Trial) -> Draft:
    regions = _object_in(trial)
    assert regions
    return Arms(with_cue=Alteration(), without_cue=Alteration.of([Isolate(regions)]))


def obstacle(trial: Trial, has_boxes: bool) -> str | None:
    """What leaves the image out before its picture is looked at."""
    if trial.experiment != "isolate" and not has_boxes:
        return NO_BOX
    if trial.present and _object_in(trial) is None:
        return NO_OBJECT
    if trial.experiment == "erase" and (trial.box is None or trial.score <= trial.gone_below):
        return NOT_SEEN
    return None


def or_reason(draft: Callable[[], Draft]) -> Draft:
    """A mask file that cannot be read leaves its image out."""
    try:
        return draft()
    except UnreadableImage as error:
        return str(error)


class _Subject:
    """The picture's object, which no edit may touch and the task may black out afterwards."""

    def __init__(self, trial: Trial, folder: Path) -> None:
        self.regions = _object_in(trial)
        self.room = Room(self.regions, folder)
        self._afterwards = [BlackOut(self.regions)] if trial.blacks_out and self.regions else []

    def shown(self, edit: Edit) -> Alteration:
        return Alteration.of([edit, *self._afterwards])


def _object_in(trial: Trial) -> Regions | None:
    """By its label, or else by the detector's best box for the class."""
    if trial.present and trial.regions:
        return msgspec.json.decode(trial.regions, type=Regions)
    if trial.present and trial.object_box:
        return Regions.of_box(snapped(trial.object_box))
    return None
