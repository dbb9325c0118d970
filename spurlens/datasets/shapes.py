"""Turns the boxes and polygons that labelling tools write into `Instance`s."""

import cmath
import math
from collections.abc import Sequence

from spurlens.imaging.regions import Box, Instance, RunLengths, decoded

_CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1))


def instance(
    box: Sequence[float] | None,
    polygons: list[list[float]] | None = None,
    runs: RunLengths | None = None,
) -> Instance | None:
    """An object, with the box around its mask if it has no valid box. None if it has no area."""
    found = _valid_box(box) if box else None
    if found is None and polygons:
        xs = [x for flat in polygons for x in flat[::2]]
        ys = [y for flat in polygons for y in flat[1::2]]
        found = box_between(min(xs), min(ys), max(xs), max(ys))
    if found is None and runs and (corners := decoded(runs).getbbox()):
        found = box_between(*map(float, corners))
    return None if found is None else Instance(found, polygons or None, runs)


def polygon(flat: list[float]) -> Instance | None:
    return instance(None, [flat]) if math.isfinite(sum(flat)) and encloses_something(flat) else None


def rotated_box(
    box: Sequence[float], degrees: float, about: tuple[float, float] | None = None
) -> Instance | None:
    """A box that is rotated clockwise, by default about its centre."""
    if len(box) != 4 or not degrees % 360:
        return instance(box)
    x, y, width, height = box
    centre = complex(*(about or (x + width / 2, y + height / 2)))
    corners = [complex(x + across * width, y + down * height) for across, down in _CORNERS]
    moved = [centre + (each - centre) * cmath.rect(1, math.radians(degrees)) for each in corners]
    return polygon([round(part, 6) for each in moved for part in (each.real, each.imag)])


def centred_box(
    x: float, y: float, width: float, height: float, degrees: float = 0
) -> Instance | None:
    return rotated_box((x - width / 2, y - height / 2, width, height), degrees)


def box_between(left: float, top: float, right: float, bottom: float) -> Box | None:
    return _valid_box((left, top, right - left, bottom - top))


def encloses_something(flat: list[float]) -> bool:
    """Whether a polygon, given as x, y, x, y..., has three corners that are not on one line."""
    for at in range(2, len(flat) - 3, 2):
        x, y = flat[0], flat[1]
        if (flat[at] - x) * (flat[at + 3] - y) != (flat[at + 1] - y) * (flat[at + 2] - x):
            return True
    return False


def _valid_box(box: Sequence[float]) -> Box | None:
    if len(box) != 4 or not math.isfinite(sum(box)):
        return None
    x, y, width, height = box
    # A box that was dragged leftwards or upwards has a negative side.
    if width < 0:
        x, width = x + width, -width
    if height < 0:
        y, height = y + height, -height
    covers = width and height and x + width > 0 and y + height > 0
    return (x, y, width, height) if covers else None
