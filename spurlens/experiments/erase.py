"""Fills the cue in from its surroundings. The control fills as much in somewhere else."""

from spurlens.experiments.kind import Kind, Target, Tools
from spurlens.experiments.photographs import Arms, LeftOut
from spurlens.imaging.alterations import Fill
from spurlens.imaging.placement import Room, snapped
from spurlens.imaging.regions import Box

_MOST_BOXES = 6  # a cue that survives this many fills is given up
# With less of its box left to fill, what the detector has found is the object or an earlier fill.
_LEAST_NEW_SHARE = 0.1


def _erase(target: Target, tools: Tools) -> Arms | LeftOut:
    """Fill in the cue's best box, and look again until the cue is gone."""
    assert tools.picture and tools.look
    spared = target.object
    room = Room(spared, tools.folder)
    boxes: list[Box] = []
    found = snapped(target.box) if target.box else None
    while found and len(boxes) < _MOST_BOXES and room.new_share(found, boxes) >= _LEAST_NEW_SHARE:
        boxes = [*boxes, found]
        shifts = room.control_shifts(boxes)
        if shifts is None:
            return LeftOut("there is no room for a control")
        erased = Fill(boxes, [(0.0, 0.0)] * len(boxes), spared)
        score, box = tools.look(erased.apply(tools.picture, tools.folder))
        if score <= target.gone_below:
            return Arms(with_cue=[Fill(boxes, shifts, spared)], without_cue=[erased])
        found = snapped(box) if box else None
    return LeftOut("the cue cannot be removed")


KIND = Kind(
    name="erase",
    verb="Erasing",
    side="top",
    captions={"without": "Cue erased", "with": "Control: erased elsewhere"},
    edit=_erase,
    needs="detector",
)
