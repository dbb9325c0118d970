"""One image's YOLO label file: a line per object, in fractions of the picture."""

from collections.abc import Iterator
from pathlib import Path

from spurlens.datasets import shapes
from spurlens.datasets.text_files import MAX_SMALL_BYTES, read_lines
from spurlens.datasets.yolo_settings import Settings
from spurlens.errors import SpurlensError
from spurlens.imaging.regions import Instance

# Tools let a shape overhang the picture, but not this far.
_OVERHANG = 0.5


def read_objects(path: Path, settings: Settings) -> Iterator[tuple[str, Instance | None]]:
    for number, line in enumerate(read_lines(path, MAX_SMALL_BYTES), 1):
        if line and not line.startswith("#"):
            try:
                yield _object(line.split(), settings)
            except ValueError as error:
                raise SpurlensError(f"{path}, line {number}: {error}") from error


def _object(words: list[str], settings: Settings) -> tuple[str, Instance | None]:
    kind, *values = map(_number, words[:5] if settings.keypoints else words)
    if not kind.is_integer() or int(kind) not in settings.names:
        raise ValueError(f"class {words[0]} is not among the {len(settings.names)} named ones.")
    if len(values) < 4 or len(values) % 2:
        raise ValueError(
            f"{len(values)} numbers follow the class. A box has 4, and a polygon 2 for each corner."
        )
    if far := [value for value in values if not -_OVERHANG <= value <= 1 + _OVERHANG]:
        raise ValueError(f"{far[0]:g} is not a fraction of the picture, from 0 to 1.")
    name = settings.names[int(kind)]
    if len(values) > 4:
        return name, shapes.instance(None, [values] if shapes.encloses_something(values) else None)
    x, y, width, height = values
    return name, shapes.instance((x - width / 2, y - height / 2, width, height))


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise ValueError(f"'{word[:40]}' is not a number.") from None
