"""A CSV or TSV manifest: one row per image and class. A missing row is unknown."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from spurlens.datasets.box_columns import BoxColumns
from spurlens.datasets.files import layout
from spurlens.datasets.files.tables import MissingColumn, UserTable, read_table
from spurlens.datasets.formats.recognition import ALIASES, files_of
from spurlens.datasets.records import FORMATS, Label, Listing, Record
from spurlens.datasets.splits import split_name, split_of_file
from spurlens.errors import SpurlensError
from spurlens.names import class_name

_YES_NO = {
    **dict.fromkeys(("yes", "y", "true", "1", "1.0", "present"), True),
    **dict.fromkeys(("no", "n", "false", "0", "0.0", "absent"), False),
}
_REQUIRED, _OPTIONAL = ("image", "class"), ("present", "split", "group", "url")
_LIKE_PRESENT = re.compile(r"presen|absen|exist|contain|label|answer|value|target|truth")


def read(source: Path, images: Path | None, listing: Listing) -> Iterator[Record]:
    paths = files_of(source, "manifest")
    for path in paths:
        try:
            table = read_table(path, _REQUIRED, _OPTIONAL, others=True, aliases=ALIASES)
        except MissingColumn as error:
            raise SpurlensError(f"{error} spurlens reads {FORMATS}.") from error
        split = split_of_file(path) if len(paths) > 1 else None
        records = records_of(table, listing, split)
        yield from listing.locate(path, images, records, only_file=len(paths) == 1)


def records_of(table: UserTable, listing: Listing, split: str | None) -> list[Record]:
    """One record per image, because --exhaustive marks every class that a record lacks absent."""
    if table.rows and "present" not in table.columns:
        _look_for_present(table, listing)
    boxes = BoxColumns.of(table, listing)
    records: dict[tuple[str, str | None], Record] = {}
    objects = defaultdict(list)
    for index, row in enumerate(table.rows):
        name = class_name(row["class"])
        if not (row["image"] and name):
            raise table.error(index, f"the {'class' if row['image'] else 'image'} is empty.")
        key = layout.listed_path(row["image"]), split_name(row.get("split", "")) or split
        record = records.setdefault(key, Record(key[0], [], split=key[1]))
        record.url = record.url or row.get("url") or None
        record.group = record.group or row.get("group") or None
        present = "present" not in row or yes_or_no(table, index, "present")
        if present and boxes:
            record.frame = record.frame or boxes.frame(row)
            objects[key].append((name, boxes.instance(row)))
        else:
            record.labels.append(Label(name, present))
    for key, found in objects.items():
        records[key].labels += listing.labels_of(key[0], found)
    return list(records.values())


def yes_or_no(table: UserTable, index: int, column: str) -> bool:
    stated = table.rows[index][column]
    if stated.lower() not in _YES_NO:
        raise table.error(
            index, f"'{column}' is '{stated}'. Write yes or no, or delete the row if it is unknown."
        )
    return _YES_NO[stated.lower()]


def _look_for_present(table: UserTable, listing: Listing) -> None:
    """Catch a yes/no column under another name. Ignoring it would make every label present."""
    for column in sorted(table.rows[0].keys() - {*_REQUIRED, *_OPTIONAL}):
        values = {_YES_NO.get(row[column].lower()) for row in table.rows if row[column]}
        if values in ({False}, {False, True}):
            if _LIKE_PRESENT.search(column):
                raise SpurlensError(
                    f"{table.name} has no column 'present', and '{column}' looks like it. Rename "
                    "that column, or remove it if every row is present."
                )
            listing.remark("Every row counts as present, unless you rename to 'present'", column)
