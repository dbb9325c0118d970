"""The photographs that are edited, and the two pictures that an edit gives."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from spurlens.imaging.alterations import Alteration, BlackOut, Edit
from spurlens.imaging.placement import snapped
from spurlens.imaging.regions import Regions


@dataclass(frozen=True)
class Photograph:
    """A picture of a dataset, and where the class is in it. No edit may touch that object."""

    image_id: int
    folder: str
    image: str
    content_hash: str
    width: int
    height: int
    present: bool
    regions: str | None  # the label's boxes and masks, as JSON
    object_box: list[float] | None  # the detector's best box for the class

    @property
    def object(self) -> Regions | None:
        if self.present and self.regions:
            return msgspec.json.decode(self.regions, type=Regions)
        if self.present and self.object_box:
            return Regions.of_box(snapped(self.object_box))
        return None


@dataclass(frozen=True)
class Arms:
    """The edits that make the picture with the cue, and those that make the one without."""

    with_cue: Sequence[Edit]
    without_cue: Sequence[Edit]
    donors: Sequence[str] = ()  # the images that anything was cut from
    cutout_id: int | None = None  # pictures that share a cut-out count as one

    def alterations(self, blacked_out: Regions | None = None) -> tuple[Alteration, Alteration]:
        last = [BlackOut(blacked_out)] if blacked_out else []
        return Alteration.of([*self.with_cue, *last]), Alteration.of([*self.without_cue, *last])


@dataclass(frozen=True)
class LeftOut:
    """Why a photograph cannot be edited."""

    problem: str
    try_again: bool = False  # on the next run


NO_OBJECT = LeftOut("the object has no box")
