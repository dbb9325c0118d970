"""What a model is shown in place of a picture. An alteration is stored as a recipe, in JSON."""

from pathlib import Path

import msgspec
from PIL import Image

from spurlens.imaging.regions import Regions, pixels_of


class BlackOut(msgspec.Struct, tag_field="edit", tag="black_out"):
    regions: Regions

    def apply(self, picture: Image.Image, folder: Path) -> Image.Image:
        erased = picture.copy()
        erased.paste((0, 0, 0), mask=pixels_of(self.regions, picture.size, folder))
        return erased


Alteration = BlackOut


def altered(picture: Image.Image, recipe: str | None, folder: Path) -> Image.Image:
    """The picture as the recipe has it, at any size. Raises UnreadableImage for a file it needs."""
    if recipe is None:
        return picture
    alteration: Alteration = msgspec.json.decode(recipe, type=Alteration)
    return alteration.apply(picture, folder)
