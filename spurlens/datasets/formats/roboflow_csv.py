"""Roboflow's `_annotations.csv`, a row per box, and `_classes.csv`, a column per class."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from spurlens.datasets.files import layout
from spurlens.datasets.files.tables import read_table
from spurlens.datasets.formats import manifest
from spurlens.datasets.formats.recognition import ALIASES, files_of
from spurlens.datasets.records import Label, Listing, Record
from spurlens.datasets.splits import split_of_file
from spurlens.names import class_name

# Roboflow's export for RetinaNet has these columns and no header.
_RETINANET = ("image", "xmin", "ymin", "xmax", "ymax", "class")


def read(source: Path, images: Path | None, listing: Listing) -> Iterator[Record]:
    paths = files_of(source, "roboflow-csv")
    for path in paths:
        records = _classes(path) if path.name.lower() == "_classes.csv" else _boxes(path, listing)
        yield from listing.locate(path, images, records, only_file=len(paths) == 1)


def _boxes(path: Path, listing: Listing) -> list[Record]:
    table = read_table(
        path, ("image", "class"), others=True, aliases=ALIASES, default_header=_RETINANET
    )
    empty = [row["image"] for row in table.rows if not _has_object(row)]
    kept = [index for index, row in enumerate(table.rows) if _has_object(row)]
    table = replace(
        table, rows=[table.rows[n] for n in kept], numbers=[table.numbers[n] for n in kept]
    )
    records = manifest.records_of(table, listing, split_of_file(path))
    records += [Record(layout.listed_path(image), [], split=split_of_file(path)) for image in empty]
    return [replace(record, exhaustive=True) for record in records]


def _has_object(row: dict[str, str]) -> bool:
    """A picture with no object has a row with neither a class nor a box."""
    return bool(row["class"]) or row.get("xmax", "") not in ("", "0")


def _classes(path: Path) -> list[Record]:
    table = read_table(path, ["image"], others=True, aliases={"image": ALIASES["image"]})
    classes = [each for each in table.columns if each not in ("image", "unlabeled", "")]
    records = []
    for index, row in enumerate(table.rows):
        unlabelled = "unlabeled" in row and manifest.yes_or_no(table, index, "unlabeled")
        known = [] if unlabelled else classes
        labels = [Label(class_name(each), manifest.yes_or_no(table, index, each)) for each in known]
        records.append(Record(layout.listed_path(row["image"]), labels, split=split_of_file(path)))
    return records
