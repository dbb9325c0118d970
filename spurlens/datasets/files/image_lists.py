"""A list of images: a path on each line, or a table with an `image` column."""

from collections.abc import Collection
from pathlib import Path

from spurlens.datasets.files.tables import MissingColumn, read_table
from spurlens.datasets.files.text_files import read_lines
from spurlens.errors import unknown
from spurlens.names import class_name


def read_image_list(path: Path, name: str, classes: Collection[str]) -> list[str]:
    """The listed images. Of a table that also has a `class` column, only those of this class."""
    try:
        table = read_table(path, ["image"], ["class"])
    except MissingColumn:
        if path.suffix.lower() in (".parquet", ".json", ".jsonl"):
            raise
        return [line for line in read_lines(path) if line]
    # A row with no class is taken to be about this one.
    named = [class_name(row.get("class") or name) for row in table.rows]
    for index, each in enumerate(named):
        if each not in classes and each != class_name(name):
            raise table.error(index, str(unknown("class", each, classes, "Nothing was changed.")))
    pairs = zip(table.rows, named, strict=True)
    return [row["image"] for row, each in pairs if each == class_name(name)]
