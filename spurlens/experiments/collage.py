"""Pastes several cut-outs into one picture, each in a quarter of its own."""

from collections.abc import Sequence

from spurlens.experiments.kind import Cutout, Donor
from spurlens.imaging.alterations import Paste, Piece

# The top left corner of each quarter.
QUARTERS = ((0.0, 0.0), (0.5, 0.0), (0.0, 0.5), (0.5, 0.5))
_SIDE = 0.46  # of the picture; the rest of a quarter keeps the things apart


def collage(
    background: Donor, cutouts: Sequence[Cutout], quarters: Sequence[tuple[float, float]]
) -> list[Paste]:
    return [_in_quarter(background, *each) for each in zip(cutouts, quarters, strict=False)]


def _in_quarter(background: Donor, cutout: Cutout, corner: tuple[float, float]) -> Paste:
    left, top, right, bottom = box = cutout.shape.box
    width = (right - left) * cutout.width / background.width
    height = (bottom - top) * cutout.height / background.height
    across, down = (_SIDE / 2 * side / max(width, height) for side in (width, height))
    x, y = corner[0] + 0.25, corner[1] + 0.25
    x0, y0, x1, y1 = (round(edge, 4) for edge in (x - across, y - down, x + across, y + down))
    piece = Piece(cutout.image, cutout.content_hash, box)
    return Paste(piece, (x0, y0, x1, y1), None, cutout.shape.mask)
