"""Pastes the cue in. The control pastes something else at the same place and size."""

from collections.abc import Sequence
from pathlib import Path

from spurlens.experiments.kind import Donor, Kind
from spurlens.experiments.photographs import Arms, LeftOut, Photograph
from spurlens.imaging.alterations import CutOut, Paste
from spurlens.imaging.placement import Room, snapped, widened


def paste(photo: Photograph, folder: Path, donors: Sequence[Donor], turn: int) -> Arms | LeftOut:
    """Photographs take the donors in `turn`, counted from 1."""
    showing = [donor for donor in donors if donor.shows_cue]
    lacking = [donor for donor in donors if not donor.shows_cue]
    if not (showing and lacking):
        return LeftOut("no picture without the class offers a cut-out", try_again=True)
    donor, other = (each[(turn - 1) % len(each)] for each in (showing, lacking))
    assert donor.box
    spared, box = photo.object, snapped(donor.box)
    shape = (box[2] - box[0]) * donor.width / ((box[3] - box[1]) * donor.height)
    place = Room(spared, folder).place_for(box, shape * photo.height / photo.width)
    if place is None:
        return LeftOut("there is no room beside the object")
    other_box = widened(snapped(other.box or box), shape * other.height / other.width)
    return Arms(
        with_cue=[Paste(CutOut(donor.image, donor.content_hash, box), place, spared)],
        without_cue=[Paste(CutOut(other.image, other.content_hash, other_box), place, spared)],
        donors=[donor.image, other.image],
    )


KIND = Kind(
    name="paste",
    verb="Pasting in",
    side="bottom",
    captions={"with": "Cue pasted in", "without": "Control: something else"},
    edit=lambda target, tools: paste(target, tools.folder, tools.donors, target.rank),
    needs="donors",
)
