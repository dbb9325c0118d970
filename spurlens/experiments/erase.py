"""Fills the cue in from its surroundings. The control fills as much in somewhere else."""

from spurlens.experiments.kind import Kind, Target, Tools
from spurlens.experiments.photographs import Arms, LeftOut
from spurlens.imaging.alterations import Fill
from spurlens.imaging.placement import Room

_MOST_INSTANCES = 10  # a cue that survives this many fills is given up
# With less of it left to fill, what was found is the object or an earlier fill.
_LEAST_NEW_SHARE = 0.1


def _erase(target: Target, tools: Tools) -> Arms | LeftOut:
    """Fill in the cue's known instances, and look again until no other passes the check."""
    assert tools.picture
    spared, shapes = target.object, list(tools.instances)
    room = Room(spared, tools.folder)
    if all(room.new_share(each, []) < _LEAST_NEW_SHARE for each in shapes):
        return LeftOut("the cue lies on the object")
    while len(shapes) <= _MOST_INSTANCES:
        shifts = room.control_shifts(shapes)
        if shifts is None:
            return LeftOut("there is no room for a control")
        boxes, masks = [each.box for each in shapes], [each.mask for each in shapes]
        erased = Fill(boxes, [(0.0, 0.0)] * len(boxes), spared, masks)
        another = tools.look(erased.apply(tools.picture, tools.folder))
        if another is None or room.new_share(another, shapes) < _LEAST_NEW_SHARE:
            return Arms(with_cue=[Fill(boxes, shifts, spared, masks)], without_cue=[erased])
        shapes.append(another)
    return LeftOut("the cue cannot be removed")


KIND = Kind(
    name="erase",
    verb="Erasing",
    side="top",
    captions={"without": "Cue erased", "with": "Control: erased elsewhere"},
    edit=_erase,
    needs="outlines",
)
