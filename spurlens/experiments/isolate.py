"""Paints out all but the object, in both groups. A gap that stays lies in the objects."""

from spurlens.experiments.kind import Kind, Target, Tools
from spurlens.experiments.photographs import Arms
from spurlens.imaging.alterations import Isolate


def _isolate(target: Target, tools: Tools) -> Arms:
    assert target.object
    return Arms(with_cue=[], without_cue=[Isolate(target.object)])


KIND = Kind(
    name="isolate",
    verb="Isolating",
    side="both",
    captions={"without": "The object alone"},
    edit=_isolate,
    needs="nothing",
)
