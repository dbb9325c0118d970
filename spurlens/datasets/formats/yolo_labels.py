"""One image's YOLO label file: a line per object, in fractions of the picture."""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from spurlens.datasets import shapes
from spurlens.datasets.files.text_files import MAX_SMALL_BYTES, NUMBER, read_lines
from spurlens.datasets.formats.yolo_settings import Settings
from spurlens.datasets.records import MAX_FRACTION
from spurlens.errors import SpurlensError
from spurlens.imaging.regions import Instance

_OVERHANG = MAX_FRACTION - 1


def read_objects(path: Path, settings: Settings) -> Iterator[tuple[str, Instance | None]]:
    for number, line in enumerate(read_lines(path, MAX_SMALL_BYTES), 1):
        if words := line.partition("#")[0].split():
            try:
                yield _object(_without_extras(words), settings)
            except ValueError as error:
                raise SpurlensError(f"{path}, line {number}: {error}") from error


def _without_extras(words: list[str]) -> list[str]:
    """Drop what tools add after the shape: a confidence, a track id, a name or key points."""
    box, rest = words[:5], list(takewhile(NUMBER.fullmatch, words[5:]))
    if any(float(each).is_integer() and float(each) > MAX_FRACTION for each in rest):
        return box
    return box + rest[: len(rest) // 2 * 2]


def _object(words: list[str], settings: Settings) -> tuple[str, Instance | None]:
    kind, *values = map(_number, words[:5] if settings.keypoints else words)
    if not kind.is_integer() or int(kind) not in settings.names:
        raise ValueError(f"class {words[0]} is not among the {len(settings.names)} named ones.")
    if len(values) < 4 or len(values) % 2:
        raise ValueError(
            f"{len(values)} numbers follow the class. A box has 4, and a polygon 2 for each corner."
        )
    if far := [value for value in values if not -_OVERHANG <= value <= MAX_FRACTION]:
        raise ValueError(f"{far[0]:g} is not a fraction of the picture, from 0 to 1.")
    name = settings.names[int(kind)]
    return name, shapes.polygon(values) if len(values) > 4 else shapes.centred_box(*values)


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise ValueError(f"'{word[:40]}' is not a number.") from None
