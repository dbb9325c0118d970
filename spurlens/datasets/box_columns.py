"""Finds the columns of a table that hold a box, whichever of the common names they have."""

import re
from dataclasses import dataclass

from spurlens.datasets import shapes
from spurlens.datasets.files.tables import UserTable
from spurlens.datasets.files.text_files import NUMBER
from spurlens.datasets.records import MAX_FRACTION, UNIT_FRAME, Listing
from spurlens.imaging.regions import Instance

# Column names, without `_`, spaces or a leading `box` or `bbox`. Corners are tried first: in a
# table that has them, `width` and `height` are the picture's size.
_SPELLINGS = {
    "corners": (
        "xmin ymin xmax ymax",
        "x1 y1 x2 y2",
        "x0 y0 x1 y1",
        "left top right bottom",
        "xtl ytl xbr ybr",
    ),
    "centred": (
        "xcenter ycenter width height",
        "xcenter ycenter w h",
        "cx cy w h",
        "cx cy width height",
    ),
    "sized": (
        "x y w h",
        "x y width height",
        "left top width height",
        "xmin ymin width height",
        "xmin ymin w h",
    ),
}
_LIKE_A_BOX = re.compile(r"b?box|^[xy][-_ ]?(\d|min|max|cent.*)?$")
_COORDINATE = re.compile(rf"({NUMBER.pattern})(?:px)?", re.IGNORECASE)
_BETWEEN_NUMBERS = re.compile(r"""[\s,;()\[\]'"]+""")


@dataclass
class BoxColumns:
    kind: str
    columns: list[str]
    size_columns: list[str]
    decimal_comma: bool
    in_fractions: bool = False

    @classmethod
    def of(cls, table: UserTable, listing: Listing) -> "BoxColumns | None":
        """None if the table has no boxes."""
        plain = {re.sub(r"^b?box(?=.)|[-_ ]", "", each): each for each in table.columns}
        plain = {name.replace("centre", "center"): column for name, column in plain.items()}
        found = [
            (kind, [plain[name] for name in spelling.split()])
            for kind, spellings in _SPELLINGS.items()
            for spelling in spellings
            if plain.keys() >= set(spelling.split())
        ]
        found += [("sized", [name]) for name in ("bbox", "box") if name in table.columns]
        if not found:
            for column in filter(_LIKE_A_BOX.search, table.columns):
                listing.remark(
                    "Not read as a box, whose columns are xmin, ymin, xmax, ymax", column
                )
            return None
        kind, columns = found[0]
        sizes = [
            [plain.get(f"{of}{side}") for side in ("width", "height")]
            for of in ("image", "img", "")
        ]
        stated = [[c for c in pair if c and c not in columns] for pair in sizes]
        decimal_comma = table.delimiter in (";", "\t") and len(columns) > 1
        boxes = cls(kind, columns, max(stated, key=len), decimal_comma)
        boxes.in_fractions = all(
            n <= MAX_FRACTION for row in table.rows for n in boxes._numbers(row, columns)
        )
        return boxes

    def frame(self, row: dict[str, str]) -> tuple[float, float] | None:
        if self.in_fractions:
            return UNIT_FRAME
        sides = self._numbers(row, self.size_columns)
        return (sides[0], sides[1]) if len(sides) == 2 and min(sides) > 0 else None

    def instance(self, row: dict[str, str]) -> Instance | None:
        if len(numbers := self._numbers(row, self.columns)) != 4:
            return None
        x, y, third, fourth = numbers
        if self.kind == "corners":
            return shapes.instance((x, y, third - x, fourth - y))
        if self.kind == "centred":
            return shapes.centred_box(x, y, third, fourth)
        return shapes.instance(numbers)

    def _numbers(self, row: dict[str, str], columns: list[str]) -> list[float]:
        """Only whole words count, or a spreadsheet's `#DIV/0!` would be read as 0."""
        text = " ".join(row[column] for column in columns)
        if self.decimal_comma:
            text = text.replace(",", ".")
        matches = map(_COORDINATE.fullmatch, _BETWEEN_NUMBERS.split(text))
        return [float(match[1]) for match in matches if match]
