"""The one loader of pictures: whatever the file holds, it gives upright RGB."""

import hashlib
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from spurlens.errors import UnreadableImage, first_line

MAX_PIXELS = 160_000_000

# The transpose that turns stored pixels upright, by EXIF orientation.
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
SIDEWAYS = (5, 6, 7, 8)

# MAX_PIXELS is checked before decoding, so Pillow's earlier warning is only noise.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@dataclass(frozen=True)
class Examined:
    """What ingest keeps of a picture. The size is the upright one."""

    width: int
    height: int
    orientation: int
    perceptual_hash: int


def read_file(path: Path) -> tuple[bytes, str]:
    """A file's bytes and their hash."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise unreachable(error) from error
    return data, hash_of(data)


def hash_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def suffix_for(path: Path) -> str:
    """The ending that a file's content calls for; empty if it is no picture."""
    try:
        with Image.open(path) as picture:
            return f".{picture.format}".lower().replace(".mpo", ".jpg")
    except (OSError, ValueError, Image.DecompressionBombError):
        return ""


def unreachable(error: OSError) -> UnreadableImage:
    missing = isinstance(error, FileNotFoundError)
    return UnreadableImage("missing" if missing else f"unreadable: {error.strerror}")


def is_intact(path: Path, content_hash: str) -> bool:
    try:
        return read_file(path)[1] == content_hash
    except UnreadableImage:
        return False


def load_picture(path: Path, content_hash: str | None = None, at_least: int = 0) -> Image.Image:
    """The picture in a file, refused if the file is no longer the one with this hash.

    With `at_least`, a JPEG may be decoded smaller, down to that many pixels a side.
    """
    data, found = read_file(path)
    if content_hash not in (None, found):
        raise UnreadableImage("changed since ingest")
    with _opened(data) as picture:
        return _upright_rgb(picture, at_least)


def examine(data: bytes) -> Examined:
    """Decode a file to its end, which is the only way to know that it is whole."""
    with _opened(data) as picture:
        orientation = _orientation(picture)
        width, height = picture.size[::-1] if orientation in SIDEWAYS else picture.size
        return Examined(width, height, orientation, _perceptual_hash(_upright_rgb(picture, 64)))


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    too_large = UnreadableImage(f"over the limit of {MAX_PIXELS:,} pixels")
    try:
        picture = Image.open(io.BytesIO(data))
        if picture.width * picture.height > MAX_PIXELS:
            raise too_large
        yield picture
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise UnreadableImage("not a picture in a known format") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise UnreadableImage(f"damaged: {first_line(error)}") from error


def _orientation(picture: Image.Image) -> int:
    # Pillow turns a TIFF upright by itself.
    stated = 1 if picture.format == "TIFF" else picture.getexif().get(ExifTags.Base.Orientation)
    return int(stated) if stated in UPRIGHT else 1


def _upright_rgb(picture: Image.Image, at_least: int) -> Image.Image:
    turn = UPRIGHT.get(_orientation(picture))
    if at_least:
        picture.draft("RGB", (at_least, at_least))
    if picture.mode.startswith(("I", "F")):
        picture = _in_eight_bits(picture)
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    rgb = picture.convert("RGB")
    return rgb if turn is None else rgb.transpose(turn)


def _in_eight_bits(picture: Image.Image) -> Image.Image:
    """Pillow's own conversion clips. A file does not say how many of its bits the sensor used."""
    values = np.nan_to_num(np.asarray(picture, np.float64), posinf=0, neginf=0)
    low, high = values.min(), values.max()
    ranges = (1, 256, 65536) if picture.mode == "F" else (256, 1024, 4096, 16384, 65536)
    if low >= 0 and (usual := [each for each in ranges if high < each or high == each == 1]):
        low, high = 0, usual[0]
    return Image.fromarray(((values - low) * 256 / (high - low or 1)).clip(0, 255).astype(np.uint8))


_COSINES = np.cos(np.pi / 32 * np.outer(np.arange(1, 9), np.arange(32) + 0.5))


def _perceptual_hash(picture: Image.Image) -> int:
    """The signs of the 64 lowest spatial frequencies, which survive resizing and re-encoding."""
    grey = np.asarray(picture.convert("L").resize((32, 32), Image.Resampling.BOX), np.float64)
    frequencies = (_COSINES @ grey @ _COSINES.T).round(3)
    return int.from_bytes(np.packbits(frequencies > np.median(frequencies)).tobytes())
