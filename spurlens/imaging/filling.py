"""Fills a hole in a picture with a smooth blend of what surrounds it. It invents no detail."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Plane = NDArray[np.float32]

# A smooth fill has no fine detail, so it is computed small.
_LONGEST_SIDE = 256
_GREY = 128


def filled_in(picture: Image.Image, hole: Image.Image, ignored: Image.Image) -> Image.Image:
    """No colour is taken from the `ignored` pixels, so object and cue do not bleed in."""
    factor = max(1, max(picture.size) // _LONGEST_SIDE)
    unknown = np.maximum(np.asarray(hole.reduce(factor)), np.asarray(ignored.reduce(factor)))
    known = (unknown == 0).astype(np.float32)
    small = np.asarray(picture.reduce(factor), np.float32)
    colours = np.dstack([_spread(small[..., band] * known, known) for band in range(3)])
    blend = Image.fromarray(colours.round().clip(0, 255).astype(np.uint8))
    return Image.composite(blend.resize(picture.size, Image.Resampling.BILINEAR), picture, hole)


def _spread(weighted: Plane, weights: Plane) -> Plane:
    """Values where the weight is 1, and elsewhere those of ever coarser averages."""
    if max(weights.shape) == 1:
        return weighted / weights if weights.any() else np.full_like(weighted, _GREY)
    height, width = weights.shape
    half = ((width + 1) // 2, (height + 1) // 2)
    sums, coverage = _resized(weighted, half), _resized(weights, half)
    # A coarser cell counts as known once half of it is.
    trust = np.minimum(1, 2 * coverage)
    coarse = _spread((sums * trust / np.maximum(coverage, 1e-9)).astype(np.float32), trust)
    blended: Plane = weighted + (1 - weights) * _resized(coarse, (width, height))
    return blended


def _resized(plane: Plane, size: tuple[int, int]) -> Plane:
    return np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.BILINEAR))
