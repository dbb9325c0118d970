"""A list of images: a path on each line, or a table with an `image` column."""

import re
from pathlib import Path

from spurlens.datasets.tables import read_table
from spurlens.datasets.text_files import read_lines
from spurlens.names import class_name


def read_image_list(path: Path, name: str) -> list[str]:
    """The listed images. Of a table that also has a `class` column, only those of this class."""
    if path.suffix.lower() not in (".parquet", ".json", ".jsonl"):
        lines = read_lines(path)
        if not any(re.search(r'(^|[,;\t])[ "]*image[ "]*($|[,;\t])', line, re.I) for line in lines):
            return [line for line in lines if line]
    rows = read_table(path, ["image"], ["class"]).rows
    return [row["image"] for row in rows if class_name(row.get("class", name)) == class_name(name)]
