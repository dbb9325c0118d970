"""A list of images: a path on each line, or a table with an `image` column."""

import re
from pathlib import Path

from spurlens.datasets.tables import not_utf8, read_table
from spurlens.names import class_name


def read_image_list(path: Path, name: str) -> list[str]:
    """The listed images. Of a table that also has a `class` column, only those of this class."""
    if path.suffix.lower() not in (".parquet", ".json", ".jsonl"):
        try:
            lines = [line.strip() for line in path.read_text("utf-8-sig").splitlines()]
        except UnicodeDecodeError as error:
            raise not_utf8(path) from error
        if not any(re.search(r'(^|[,;\t])[ "]*image[ "]*($|[,;\t])', line, re.I) for line in lines):
            return [line for line in lines if line]
    rows = read_table(path, ["image"], ["class"]).rows
    return [row["image"] for row in rows if class_name(row.get("class", name)) == class_name(name)]
