"""Makes a suite's picture files, as faithfully as its size allows."""

import io
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from spurlens.errors import SpurlensError, UnreadableImage
from spurlens.imaging.alterations import Alteration, Shrink, altered
from spurlens.imaging.pictures import load_picture
from spurlens.store import Store
from spurlens.store.suites.trials import Picture

_BYTES_A_CLASS = 1_700_000  # with room for the questions, 14 classes stay under 30 MB
_FEWEST_CLASSES = 14  # fewer get as much room
_SAMPLED = 50  # pictures, from which the size of all is estimated


class Encoding(NamedTuple):
    side: int  # the longest, in pixels
    quality: int | None  # of a JPEG; None for a PNG

    @property
    def suffix(self) -> str:
        return ".jpg" if self.quality else ".png"

    def shrunk(self, picture: Picture) -> Alteration | None:
        """None if it is small enough as it is."""
        if max(picture.width, picture.height) <= self.side:
            return None
        return Alteration.after(picture.recipe, Shrink(self.side))

    def encoded(self, picture: Image.Image) -> bytes:
        """Only the pixels, since a photograph's metadata can say who took it and where."""
        bare = Shrink(self.side).of(picture)
        bare.info = {}
        file = io.BytesIO()
        if self.quality:
            bare.save(file, "JPEG", quality=self.quality, optimize=True)
        else:
            bare.save(file, "PNG")
        return file.getvalue()


# Quality goes before size, as the model has to be asked again about a shrunk picture.
_BEST_FIRST = [
    Encoding(1024, None),
    *(Encoding(side, quality) for side in (1024, 640) for quality in (90, 75)),
    *(Encoding(side, 60) for side in (640, 512, 384, 256)),
]


def best_encoding(store: Store, pictures: Sequence[Picture], classes: int) -> Encoding:
    room = _BYTES_A_CLASS * max(_FEWEST_CLASSES, classes) / len(pictures)
    step = max(1, len(pictures) // _SAMPLED)
    sample = [Shrink(_BEST_FIRST[0].side).of(made(store, each)) for each in pictures[::step]]
    for encoding in _BEST_FIRST:
        if sum(len(encoding.encoded(each)) for each in sample) <= room * len(sample):
            break
    return encoding


def made(store: Store, picture: Picture) -> Image.Image:
    folder = store.located(picture.folder)
    try:
        original = load_picture(folder / picture.image, picture.content_hash)
        return altered(original, picture.recipe, folder)
    except UnreadableImage as error:
        raise SpurlensError(
            f"Nothing was written. {folder / picture.image}: {error}. Restore it, or say with "
            "--images where the pictures are."
        ) from error
