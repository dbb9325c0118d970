"""A CSV or TSV manifest: one row per image and class. A missing row is unknown."""

from pathlib import Path

from spurlens.datasets.records import Label, Listing, Record
from spurlens.datasets.tables import read_table
from spurlens.names import class_name

TRUTHS = {
    **dict.fromkeys(("yes", "y", "true", "1", "1.0", "present"), True),
    **dict.fromkeys(("no", "n", "false", "0", "0.0", "absent"), False),
}


def read(source: Path, images: Path | None) -> Listing:
    table = read_table(source, ("image", "class"), ("present", "split", "group", "url"))
    records = []
    for index, row in enumerate(table.rows):
        name = class_name(row["class"])
        if not (row["image"] and name):
            raise table.error(index, f"the {'class' if row['image'] else 'image'} is empty.")
        stated = row.get("present", "yes")
        if stated.lower() not in TRUTHS:
            raise table.error(
                index,
                f"'present' is '{stated}'. Write yes or no, or delete the row if it is unknown.",
            )
        records.append(
            Record(
                row["image"].replace("\\", "/"),
                [Label(name, TRUTHS[stated.lower()])],
                url=row.get("url") or None,
                split=row.get("split") or None,
                group=row.get("group") or None,
            )
        )
    classes = dict.fromkeys(record.labels[0].name for record in records)
    return Listing("manifest", images or source.parent, classes, records)
