"""One reader per dataset format, all yielding the same records."""

from dataclasses import replace
from pathlib import Path

from spurlens.datasets.formats import (
    class_folders,
    coco,
    cvat,
    hard_imagenet,
    hugging_face,
    label_studio,
    labelme,
    lvis,
    manifest,
    pictures,
    pope,
    roboflow_csv,
    voc,
    yolo,
)
from spurlens.datasets.formats.recognition import recognise
from spurlens.datasets.records import Listing
from spurlens.errors import SpurlensError, unknown

_READERS = {
    "coco": coco.read,
    "lvis": lvis.read,
    "voc": voc.read,
    "yolo": yolo.read,
    "folders": class_folders.read,
    "hard-imagenet": hard_imagenet.read,
    "manifest": manifest.read,
    "pope": pope.read,
    "cvat": cvat.read,
    "labelme": labelme.read,
    "label-studio": label_studio.read,
    "roboflow-csv": roboflow_csv.read,
    "huggingface": hugging_face.read,
    "pictures": pictures.read,
}
# --exhaustive applies only to these. The other formats state which classes are absent.
_MAY_BE_EXHAUSTIVE = ("folders", "hard-imagenet", "manifest", "huggingface", "label-studio")


def read(
    source: Path, images: Path | None = None, format: str | None = None, exhaustive: bool = False
) -> Listing:
    if not source.exists():
        raise SpurlensError(f"There is no file or folder {source}.")
    detected = format is None
    if format is None:
        format, source = recognise(source)
    elif (format := format.lower()) not in _READERS:
        raise unknown("format", format, _READERS)
    listing = Listing(format, images or (source if source.is_dir() else source.parent), detected)
    records = _READERS[format](source, images, listing)
    if exhaustive and format in _MAY_BE_EXHAUSTIVE:
        records = (replace(record, exhaustive=True) for record in records)
    elif exhaustive and not listing.labelled:
        listing.remark("--exhaustive has no effect on a format without labels", format)
    elif exhaustive:
        listing.remark("--exhaustive has no effect on a format that says what is absent", format)
    listing.records = records
    return listing
