"""Label Studio's JSON. Only annotations count: not predictions, drafts or skipped tasks."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec

from spurlens.datasets import shapes
from spurlens.datasets.files import layout
from spurlens.datasets.files.text_files import read_json
from spurlens.datasets.formats.recognition import files_of
from spurlens.datasets.records import Listing, Record, add_missing
from spurlens.datasets.splits import split_of_file
from spurlens.errors import SpurlensError
from spurlens.imaging.regions import Instance
from spurlens.names import class_name

_UPLOAD_PREFIX = re.compile(r"(?<=/)[0-9a-f]{8}-(?=[^/]+$)")
_KINDS = (
    "rectanglelabels",
    "polygonlabels",
    "ellipselabels",
    "brushlabels",
    "keypointlabels",
    "labels",
)


class _Result(msgspec.Struct):
    value: dict[str, Any] = {}
    original_width: float | None = None
    original_height: float | None = None


class _Annotation(msgspec.Struct):
    result: list[_Result] = []
    was_cancelled: bool = False


class _Task(msgspec.Struct):
    data: dict[str, Any]
    annotations: list[_Annotation] = []


def read(source: Path, images: Path | None, listing: Listing) -> Iterator[Record]:
    paths = files_of(source, "label-studio")
    for path in paths:
        tasks = read_json(path, list[_Task], "Label Studio's JSON")
        has_shapes = any(
            result.value.keys() & _KINDS
            for task in tasks
            for annotation in task.annotations
            for result in annotation.result
        )
        records = []
        for task, image in zip(tasks, _images(path, images, tasks), strict=True):
            done = [each for each in task.annotations if not each.was_cancelled]
            try:
                labelled = [_record(image, each, has_shapes, listing) for each in done]
            except (LookupError, TypeError, ValueError) as error:
                raise SpurlensError(f"{path}: a shape of {image} is damaged.") from error
            records += labelled or [Record(image, [])]
        for record in records:
            record.split = split_of_file(path)
        yield from listing.locate(path, images, records, only_file=len(paths) == 1)


def _images(path: Path, images: Path | None, tasks: list[_Task]) -> list[str]:
    """Each task's picture. Label Studio adds a prefix to uploads, which the user's copies lack."""
    names = []
    for task in tasks:
        texts = [str(each) for each in (task.data.get("image"), *task.data.values()) if each]
        paths = [unquote(text.rpartition("?d=")[2].partition("?")[0]) for text in texts]
        pictures = [each for each in paths if Path(each).suffix.lower() in layout.PICTURES]
        names.append(layout.listed_path(next(iter(pictures or paths), "")))
    spellings = [names, [_UPLOAD_PREFIX.sub("", name) for name in names]]
    return max(
        spellings, key=lambda each: layout.count_found(*layout.find_images(path, images, each))
    )


def _record(image: str, annotation: _Annotation, has_shapes: bool, listing: Listing) -> Record:
    """In a project with shapes, a class with no shape is absent. With choices it is unknown."""
    record, objects, chosen = Record(image, [], exhaustive=has_shapes), [], set()
    for result in annotation.result:
        size = (result.original_width or 100, result.original_height or 100)
        for name in (name for kind in _KINDS for name in result.value.get(kind, ())):
            record.frame = size if result.original_width else None
            located = result.original_width and _instance(result.value, *size)
            objects.append((class_name(str(name)), located or None))
        chosen |= {class_name(str(name)) for name in result.value.get("choices", ())}
    record.labels = listing.labels_of(image, objects)
    add_missing(record.labels, chosen, present=True)
    return record


def _instance(value: dict[str, Any], width: float, height: float) -> Instance | None:
    """Coordinates are in percent, and a shape is rotated about its own x and y."""
    scale_x, scale_y = width / 100, height / 100
    if "points" in value:
        return shapes.polygon([n for x, y in value["points"] for n in (x * scale_x, y * scale_y)])
    if "height" not in value and "radiusY" not in value:
        return None
    x, y, degrees = value["x"] * scale_x, value["y"] * scale_y, value.get("rotation") or 0
    if "radiusY" in value:
        radius_x, radius_y = value["radiusX"] * scale_x, value["radiusY"] * scale_y
        return shapes.centred_box(x, y, 2 * radius_x, 2 * radius_y, degrees)
    return shapes.rotated_box(
        (x, y, value["width"] * scale_x, value["height"] * scale_y), degrees, (x, y)
    )
