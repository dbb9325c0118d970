"""A CSV or TSV manifest: one row per image and class. A missing row is unknown."""

import re
from collections.abc import Iterator
from pathlib import Path

from spurlens.datasets import layout
from spurlens.datasets.recognition import manifest_file
from spurlens.datasets.records import Label, Listing, Record
from spurlens.datasets.splits import split_name
from spurlens.datasets.tables import UserTable, read_table
from spurlens.errors import SpurlensError
from spurlens.names import class_name

_TRUTHS = {
    **dict.fromkeys(("yes", "y", "true", "1", "1.0", "present"), True),
    **dict.fromkeys(("no", "n", "false", "0", "0.0", "absent"), False),
}
_COLUMNS = ("image", "class", "present", "split", "group", "url")
_LIKE_PRESENT = re.compile(r"presen|absen|exist|contain|label|answer|value|target|truth")


def read(source: Path, images: Path | None, listing: Listing) -> Iterator[Record]:
    path = manifest_file(source)
    table = read_table(path, _COLUMNS[:2], _COLUMNS[2:], others=True)
    if table.rows and "present" not in table.rows[0]:
        _look_for_present(table, listing)
    # An image's rows make one record, as an exhaustive record denies whatever it leaves out.
    records: dict[tuple[str, str], Record] = {}
    for index, row in enumerate(table.rows):
        name = class_name(row["class"])
        if not (row["image"] and name):
            raise table.error(index, f"the {'class' if row['image'] else 'image'} is empty.")
        image, split = layout.listed_path(row["image"]), split_name(row.get("split", ""))
        record = records.setdefault((image, split), Record(image, [], split=split or None))
        record.labels.append(Label(name, "present" not in row or truth(table, index, "present")))
        record.url = record.url or row.get("url") or None
        record.group = record.group or row.get("group") or None
        listing.classes[name] = None
    listing.folder = layout.image_folder(path, images, [image for image, _ in records])
    yield from records.values()


def truth(table: UserTable, index: int, column: str) -> bool:
    stated = table.rows[index][column]
    if stated.lower() not in _TRUTHS:
        raise table.error(
            index, f"'{column}' is '{stated}'. Write yes or no, or delete the row if it is unknown."
        )
    return _TRUTHS[stated.lower()]


def _look_for_present(table: UserTable, listing: Listing) -> None:
    """Passed over, a column of yes and no under another name would make every label present."""
    for column in sorted(table.rows[0].keys() - _COLUMNS):
        truths = {_TRUTHS.get(row[column].lower()) for row in table.rows if row[column]}
        if truths in ({False}, {False, True}):
            if _LIKE_PRESENT.search(column):
                raise SpurlensError(
                    f"{table.path} has no column 'present', and '{column}' looks like it. Rename "
                    "that column, or remove it if every row is present."
                )
            listing.remark("Every row counts as present, unless you rename to 'present'", column)
