"""Pastes a cut-out of the cue in. The control fills the same outline with something else."""

from spurlens.experiments.kind import Kind, Tools
from spurlens.experiments.photographs import Arms, LeftOut, Photograph
from spurlens.imaging.alterations import Paste, Piece
from spurlens.imaging.placement import Room, snapped, widened


def paste(photo: Photograph, tools: Tools) -> Arms | LeftOut:
    cutout, control = tools.cutout, tools.control
    assert cutout and control
    spared, box, mask = photo.object, cutout.shape.box, cutout.shape.mask
    proportion = (box[2] - box[0]) * cutout.width / ((box[3] - box[1]) * cutout.height)
    place = Room(spared, tools.folder).place_for(box, proportion * photo.height / photo.width)
    if place is None:
        return LeftOut("there is no room beside the object")
    other_box = widened(snapped(control.box or box), proportion * control.height / control.width)
    cue = Piece(cutout.image, cutout.content_hash, box)
    other = Piece(control.image, control.content_hash, other_box)
    return Arms(
        with_cue=[Paste(cue, place, spared, mask)],
        without_cue=[Paste(other, place, spared, mask)],
        donors=[cutout.image, control.image],
        cutout_id=cutout.cutout_id,
    )


KIND = Kind(
    name="paste",
    verb="Pasting in",
    side="bottom",
    captions={"with": "Cue pasted in", "without": "Control: something else"},
    edit=paste,
    needs="cutouts",
)
