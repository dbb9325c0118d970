"""Turns a listing's labels into rows, with their regions laid over the pictures."""

import math
from collections.abc import Iterator
from typing import Any

import msgspec

from spurlens.datasets.records import UNIT_FRAME, Listing, Record
from spurlens.imaging.pictures import SIDEWAYS
from spurlens.imaging.regions import Packed
from spurlens.store.ingest.files import KnownFile

_MISFIT = "The labels state another shape than the picture has, so boxes and masks are not used"


class Stated(msgspec.Struct, gc=False):
    """A label while it waits for its picture to be read."""

    name: str
    present: bool
    instances: Packed | None


def take_labels(record: Record) -> list[Stated]:
    """Move the labels out of a record. As text, polygons take a quarter of the memory."""
    labels, record.labels = record.labels, []
    return [
        Stated(each.name, each.present, Packed.of(each.instances) if each.instances else None)
        for each in labels
    ]


def label_rows(
    usable: list[tuple[Record, list[Stated], KnownFile]], listing: Listing
) -> Iterator[tuple[Any, ...]]:
    """The rows of `new_labels`. Each label is let go as its row is made."""
    number = 0
    for index, (record, labels, file) in enumerate(usable):
        frame = record.frame or (float(file.width), float(file.height))
        orientation = _fit(frame, file)
        for label in labels:
            located: tuple[Any, ...] = (None,) * 4
            if label.instances and orientation:
                located = label.instances.placed(frame, orientation)
            elif label.instances:
                listing.remark(_MISFIT, record.image)
            number += 1
            yield number, index, label.name, label.present, *located
        labels.clear()


def _fit(frame: tuple[float, float], file: KnownFile) -> int | None:
    """The orientation that lays the labels' frame over the upright picture, if any does.

    A frame of the same shape was resized. One that is on its side, in a file that is stored on
    its side, was drawn by a tool that ignores EXIF.
    """
    shape = file.width / file.height
    # Resizing rounds each side to whole pixels.
    tolerance = 0.005 + 1 / min(file.width, file.height)
    if frame == UNIT_FRAME or math.isclose(frame[0] / frame[1], shape, rel_tol=tolerance):
        return 1
    turned = math.isclose(frame[1] / frame[0], shape, rel_tol=tolerance)
    return file.orientation if turned and file.orientation in SIDEWAYS else None
