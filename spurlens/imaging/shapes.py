"""The outline of one thing in a picture, small enough to be stored in every recipe that uses it."""

from collections.abc import Sequence

import msgspec
import numpy as np
from PIL import Image, ImageFilter, ImageOps

from spurlens.imaging.regions import Box, RunLengths, decoded, in_pixels

_LONGEST_SIDE = 256  # of a stored mask
_SPECK = 3  # pixels of a stored mask; anything thinner that a segmenter gives is dropped
PLAIN_FIELD = (128, 128, 128)


class Shape(msgspec.Struct):
    """A box in fractions of the upright picture, and a mask that is stretched over that box."""

    box: Box
    mask: RunLengths

    @classmethod
    def of(cls, mask: Image.Image) -> "Shape | None":
        """From a mask of a whole picture. None if it is empty, or too thin to keep."""
        mask = mask.convert("L").point([0] + [255] * 255)
        if not (pixels := mask.getbbox()):
            return None
        small = mask.crop(pixels)
        small.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), Image.Resampling.BOX)
        left, top, right, bottom = np.divide(pixels, mask.size * 2).round(4).tolist()
        inside = np.asarray(small) > 127
        return cls((left, top, right, bottom), _encoded(inside)) if inside.any() else None

    def tidied(self) -> "Shape":
        """Without specks, and with its holes filled, so that a bowl keeps its soup."""
        mask = self.alpha(self.mask.size[::-1])
        opened = mask.filter(ImageFilter.MinFilter(_SPECK)).filter(ImageFilter.MaxFilter(_SPECK))
        whole, cleaned = np.asarray(mask) > 0, np.asarray(opened) > 0
        # A fork may be as thin as a speck all along.
        is_thin = cleaned.sum() < 0.75 * whole.sum()
        return Shape(self.box, _encoded(_without_holes(whole if is_thin else cleaned)))

    def alpha(self, size: tuple[int, int]) -> Image.Image:
        """The mask alone, at this size."""
        return decoded(self.mask).convert("L").resize(size, Image.Resampling.BILINEAR)

    def pixels(self, size: tuple[int, int]) -> Image.Image:
        """The mask in its place, for a picture of this size."""
        left, top, right, bottom = in_pixels(self.box, size)
        whole = Image.new("L", size)
        whole.paste(self.alpha((right - left, bottom - top)), (left, top))
        return whole

    def cut_from(self, picture: Image.Image) -> Image.Image:
        """The thing, on a transparent ground."""
        piece = cropped(picture, self.box)
        piece.putalpha(self.alpha(piece.size))
        return piece


def cropped(picture: Image.Image, box: Sequence[float]) -> Image.Image:
    return picture.crop(in_pixels(box, picture.size))


def on_plain_field(piece: Image.Image) -> Image.Image:
    """A cut-out in the middle of a grey square."""
    field = Image.new("RGB", piece.size, PLAIN_FIELD)
    field.paste(piece, mask=piece)
    return ImageOps.pad(field, (max(piece.size),) * 2, color=PLAIN_FIELD)


def grown(mask: Image.Image, pixels: float) -> Image.Image:
    # Pillow's blur is a far quicker way to grow a mask than its maximum filter.
    return mask.filter(ImageFilter.BoxBlur(pixels)).point([0] + [255] * 255)


def _encoded(inside: np.ndarray) -> RunLengths:
    from pycocotools import mask

    counts = mask.encode(np.asfortranarray(inside, np.uint8))["counts"].decode()
    return RunLengths((inside.shape[0], inside.shape[1]), counts)


def _without_holes(inside: np.ndarray) -> np.ndarray:
    """All but the pixels that can be reached from the edge without crossing the shape."""
    free = np.pad(~inside, 1, constant_values=True)
    reached = np.pad(np.zeros_like(inside), 1, constant_values=True)
    while True:
        steps = [np.roll(reached, step, axis) for step in (1, -1) for axis in (0, 1)]
        further = free & np.logical_or.reduce([reached, *steps])
        if np.array_equal(further, reached):
            return ~reached[1:-1, 1:-1]
        reached = further
