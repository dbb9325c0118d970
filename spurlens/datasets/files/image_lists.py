"""A list of images: a path on each line, or a table with an `image` column."""

import re
from collections.abc import Collection
from pathlib import Path

from spurlens.datasets.files.tables import read_table
from spurlens.datasets.files.text_files import read_lines
from spurlens.errors import unknown
from spurlens.names import class_name


def read_image_list(path: Path, name: str, classes: Collection[str]) -> list[str]:
    """The listed images. Of a table that also has a `class` column, only those of this class."""
    if path.suffix.lower() not in (".parquet", ".json", ".jsonl"):
        lines = read_lines(path)
        if not any(re.search(r'(^|[,;\t])[ "]*image[ "]*($|[,;\t])', line, re.I) for line in lines):
            return [line for line in lines if line]
    table = read_table(path, ["image"], ["class"])
    # A row with no class is taken to be about this one.
    named = [class_name(row.get("class") or name) for row in table.rows]
    for index, each in enumerate(named):
        if each not in classes and each != class_name(name):
            raise table.error(index, str(unknown("class", each, classes, "Nothing was changed.")))
    pairs = zip(table.rows, named, strict=True)
    return [row["image"] for row, each in pairs if each == class_name(name)]
