"""COCO JSON. A listed class with no annotation on an image is absent from it."""

import codecs
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec

from spurlens.datasets.records import Label, Listing, Record
from spurlens.errors import SpurlensError
from spurlens.names import class_name
from spurlens.regions import Instance, RunLengths


class _Category(msgspec.Struct):
    id: int | str
    name: str
    supercategory: str | None = None


class _Image(msgspec.Struct, gc=False):
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None
    coco_url: str | None = None


class _Annotation(msgspec.Struct, gc=False):
    image_id: int | str
    category_id: int | str
    bbox: list[float] | None = None
    # Left as text until its image comes up: parsed all at once, polygons take gigabytes.
    segmentation: msgspec.Raw = msgspec.Raw(b"null")


class _File(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


_SEGMENTATION = msgspec.json.Decoder(list[list[float]] | RunLengths | None, strict=False)


def read(source: Path, images: Path | None) -> Listing:
    try:
        text = source.read_bytes().removeprefix(codecs.BOM_UTF8)
        file = msgspec.json.decode(text, type=_File, strict=False)
    except msgspec.DecodeError as error:
        raise SpurlensError(f"{source} is not COCO JSON: {error}") from error
    classes = {class_name(each.name): each.supercategory or None for each in file.categories}
    return Listing("coco", images or source.parent, classes, _records(source, file))


def _records(source: Path, file: _File) -> Iterator[Record]:
    names = {str(each.id): class_name(each.name) for each in file.categories}
    by_image = defaultdict(list)
    for annotation in file.annotations:
        if str(annotation.category_id) not in names:
            raise SpurlensError(f"{source}: category {annotation.category_id} is not listed.")
        by_image[str(annotation.image_id)].append(annotation)
    for image in file.images:
        labels: dict[str, Label] = {}
        for annotation in by_image[str(image.id)]:
            name = names[str(annotation.category_id)]
            label = labels.setdefault(name, Label(name))
            if annotation.bbox:
                x, y, width, height = annotation.bbox
                mask = _SEGMENTATION.decode(annotation.segmentation)
                label.instances.append(
                    Instance(
                        (x, y, width, height),
                        polygons=mask if mask and isinstance(mask, list) else None,
                        runs=mask if isinstance(mask, RunLengths) else None,
                    )
                )
        frame = (image.width, image.height) if image.width and image.height else None
        yield Record(image.file_name, list(labels.values()), True, frame, image.coco_url or None)
