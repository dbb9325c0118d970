"""Finds room in a picture for a control shape or a cut-out, on a coarse grid."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ImageFilter

from spurlens.imaging.regions import Box, Regions, in_pixels, pixels_of
from spurlens.imaging.shapes import Shape

Cells = NDArray[np.bool_]

_SIDE = 128  # cells along each side of the grid
_SAMPLES_PER_CELL = 4
# A cut-out covers between these shares of the picture, or down to the third if there is no room.
_MIN_SHARE, _MAX_SHARE, _SMALLEST_SHARE = 0.06, 0.30, 0.02


class Room:
    """The free space in a picture: everything but the object and a margin round it."""

    def __init__(self, regions: Regions | None, folder: Path) -> None:
        self._object = self._taken = np.zeros((_SIDE, _SIDE), bool)
        if regions:
            fine = _SIDE * _SAMPLES_PER_CELL
            cover = pixels_of(regions, (fine, fine), folder).reduce(_SAMPLES_PER_CELL)
            self._object = np.asarray(cover) == 255
            self._taken = np.asarray(cover.filter(ImageFilter.MaxFilter(3))) > 0

    def new_share(self, shape: Shape, earlier: Sequence[Shape]) -> float:
        """How much of the shape is neither the object nor one of the earlier shapes."""
        cells = _covered([shape])
        return float((cells & ~self._object & ~_covered(earlier)).sum() / max(1, cells.sum()))

    def control_shifts(self, shapes: Sequence[Shape]) -> list[tuple[float, float]] | None:
        """Where to move each shape so that it covers neither object nor cue; None if one does not
        fit. It stays about as far from the object, or else the middle, as it was."""
        anchor = _centre(self._object) if self._object.any() else np.full(2, _SIDE / 2)
        taken, shifts = self._taken | _covered(shapes), []
        for number, shape in enumerate(shapes):
            cells = _covered([shape]) & ~self._object & ~_covered(shapes[:number])
            if not cells.any():
                shifts.append((0.0, 0.0))
                continue
            moves = _free_moves(cells, taken)
            if not len(moves):
                return None
            away = _centre(cells) - anchor
            misfit = abs(np.linalg.norm(away + moves, axis=1) - np.linalg.norm(away))
            down, across = moves[misfit.round(6).argmin()].tolist()
            taken = taken | np.roll(cells, (down, across), axis=(0, 1))
            shifts.append((across / _SIDE, down / _SIDE))
        return shifts

    def place_for(self, box: Box, proportion: float) -> Box | None:
        """A free place for this box of a donor, near where and about as large as it was there.

        `proportion` is the place's width over its height, both in fractions of the picture.
        """
        width, height = box[2] - box[0], box[3] - box[1]
        centre = _centre(_cells(box))
        share = min(max(width * height, _MIN_SHARE), _MAX_SHARE)
        while share >= _SMALLEST_SHARE:
            across = max(1, round(_SIDE * math.sqrt(share * proportion)))
            down = max(1, round(_SIDE * math.sqrt(share / proportion)))
            if max(across, down) <= _SIDE:
                shape = _cells((0, 0, across / _SIDE, down / _SIDE))
                if len(moves := _free_moves(shape, self._taken)):
                    distances = np.linalg.norm(_centre(shape) + moves - centre, axis=1)
                    top, left = moves[distances.round(6).argmin()].tolist()
                    return left / _SIDE, top / _SIDE, (left + across) / _SIDE, (top + down) / _SIDE
            share *= 0.8
        return None


def snapped(box: Sequence[float]) -> Box:
    """The box on the grid and a cell larger, since a detector's boxes cut things close."""
    left, top, right, bottom = in_pixels(box, (_SIDE, _SIDE))
    grown = max(0, left - 1), max(0, top - 1), min(_SIDE, right + 1), min(_SIDE, bottom + 1)
    return grown[0] / _SIDE, grown[1] / _SIDE, grown[2] / _SIDE, grown[3] / _SIDE


def widened(box: Box, proportion: float) -> Box:
    """The box grown to this width over height as far as the picture allows, so that nothing of
    what it holds has to be cut off."""
    width, height = box[2] - box[0], box[3] - box[1]
    width, height = min(1, max(width, height * proportion)), min(1, max(height, width / proportion))
    left = min(max(0, (box[0] + box[2] - width) / 2), 1 - width)
    top = min(max(0, (box[1] + box[3] - height) / 2), 1 - height)
    return round(left, 4), round(top, 4), round(left + width, 4), round(top + height, 4)


def _cells(box: Box) -> Cells:
    cells = np.zeros((_SIDE, _SIDE), bool)
    left, top, right, bottom = in_pixels(box, (_SIDE, _SIDE))
    cells[top:bottom, left:right] = True
    return cells


def _covered(shapes: Sequence[Shape]) -> Cells:
    """With a cell to spare all round, for the rim that is erased with a shape."""
    cells = np.zeros((_SIDE, _SIDE), bool)
    for shape in shapes:
        cells |= np.asarray(shape.pixels((_SIDE, _SIDE)).filter(ImageFilter.MaxFilter(3))) > 0
    return cells


def _centre(cells: Cells) -> NDArray[np.float64]:
    centre: NDArray[np.float64] = np.argwhere(cells).mean(axis=0) + 0.5
    return centre


def _free_moves(shape: Cells, taken: Cells) -> NDArray[np.intp]:
    """Each (down, across) that moves the shape onto free cells within the picture."""
    cells = np.argwhere(shape)
    corner, (height, width) = cells.min(axis=0), np.ptp(cells, axis=0) + 1
    cropped = shape[corner[0] :, corner[1] :]
    # The overlap at every offset is a cross-correlation.
    spectrum = np.fft.rfft2(taken) * np.fft.rfft2(cropped, taken.shape).conj()
    overlaps = np.fft.irfft2(spectrum, taken.shape)[: _SIDE - height + 1, : _SIDE - width + 1]
    moves: NDArray[np.intp] = np.argwhere(overlaps < 0.5) - corner
    return moves
