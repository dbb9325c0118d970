"""Hugging Face image folders, with a `metadata.csv` or `.jsonl`, and Parquet with pictures."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from spurlens.datasets import shapes
from spurlens.datasets.files import layout
from spurlens.datasets.files.tables import read_table
from spurlens.datasets.files.text_files import MAX_SMALL_BYTES, read_text
from spurlens.datasets.formats import embedded
from spurlens.datasets.formats.recognition import files_of
from spurlens.datasets.records import MAX_FRACTION, UNIT_FRAME, Label, Listing, Record
from spurlens.datasets.splits import split_of_file
from spurlens.errors import SpurlensError
from spurlens.names import class_name

_LABEL_COLUMNS = (
    "label",
    "labels",
    "class",
    "classes",
    "category",
    "categories",
    "category_id",
    "fine_label",
)


def read(source: Path, images: Path | None, listing: Listing) -> Iterator[Record]:
    paths = files_of(source, "huggingface")
    for path in paths:
        if not listing.wants(split := split_of_file(path)):
            continue
        if path.suffix.lower() == ".parquet":
            listing.folder = images or listing.unpack_to
            folder = listing.folder / path.parent.absolute().name / path.stem
            features = embedded.stated_features(path) or _dataset_card(path)
            records = _records(path, embedded.unpacked_rows(path, folder), features, split, listing)
            for record in records:
                record.image = layout.relative(folder / record.image, listing.folder)
            yield from records
        else:
            table = read_table(path, ["file_name"], others=True)
            records = _records(path, table.rows, _dataset_card(path), split, listing)
            yield from listing.locate(path, images, records, only_file=len(paths) == 1)


def _records(
    path: Path, rows: Iterable[dict[str, Any]], features: Any, split: str | None, listing: Listing
) -> list[Record]:
    records = []
    for number, row in enumerate(rows, 1):
        record = Record(layout.listed_path(row["file_name"]), [], split=split)
        try:
            if "objects" in row:
                _add_objects(record, _parsed(row["objects"]), features, listing)
            else:
                column = _label_column(path, row)
                stated = _parsed(row[column])
                names = _names(stated if isinstance(stated, list) else [stated], features, column)
                record.labels = [Label(name) for name in names if name]
        except (LookupError, TypeError, ValueError) as error:
            raise SpurlensError(
                f"{path}, row {number}: its labels are damaged ({error})."
            ) from error
        listing.classes.update({label.name: None for label in record.labels})
        records.append(record)
    return records


def _add_objects(record: Record, objects: Any, features: Any, listing: Listing) -> None:
    """Boxes are left, top, width and height, as in COCO."""
    if objects in (None, ""):
        return
    if isinstance(objects, list):
        objects = {key: [each[key] for each in objects] for key in (objects[0] if objects else ())}
    record.exhaustive = True
    if objects:
        column = _label_column(record.image, objects)
        names = _names(objects[column], features, column)
        stated = objects.get("bbox") or [None] * len(names)
        boxes = [[float(number) for number in box or ()] for box in stated]
        if all(box and max(box) <= MAX_FRACTION for box in boxes):
            record.frame = UNIT_FRAME
        found = zip(names, map(shapes.instance, boxes), strict=True)
        record.labels = listing.labels_of(record.image, (each for each in found if each[0]))


def _label_column(where: object, row: dict[str, Any]) -> str:
    if found := [name for name in _LABEL_COLUMNS if name in row]:
        return found[0]
    raise SpurlensError(f"{where} has no column 'label' or 'objects'; found {', '.join(row)}.")


def _parsed(cell: Any) -> Any:
    """A table gives lists and objects as text, in JSON or as Python prints them."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        with suppress(ValueError):
            return json.loads(cell)
        with suppress(yaml.YAMLError):
            return yaml.safe_load(cell)
    return cell


def _names(stated: list[Any], features: Any, column: str) -> list[str]:
    """The class names. A name is empty for None or -1, which mark an unlabelled picture."""
    known = _names_in(features, column) or {}
    texts = ["" if each is None else str(each) for each in stated]
    return ["" if text == "-1" else class_name(str(known.get(text, text))) for text in texts]


def _names_in(features: Any, column: str, inside: bool = False) -> dict[str, Any] | None:
    """The class name for each number in a column, from a Parquet file's or a README's features."""
    if isinstance(features, list):
        features = dict(enumerate(features))
    if not isinstance(features, dict):
        return None
    inside = inside or features.get("name") == column
    if inside and (names := features.get("names")):
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return {str(number): name for number, name in pairs}
    found = (_names_in(each, column, inside or key == column) for key, each in features.items())
    return next(filter(None, found), None)


def _dataset_card(path: Path) -> Any:
    """The settings at the top of the dataset's README."""
    for folder in path.absolute().parents[:3]:
        if (card := folder / "README.md").is_file():
            with suppress(SpurlensError, yaml.YAMLError, StopIteration):
                return next(yaml.safe_load_all(read_text(card, MAX_SMALL_BYTES)))
    return None
