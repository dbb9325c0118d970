"""A contact sheet, on which a person can see at a glance whether a set's records are true."""

from collections.abc import Mapping, Sequence
from math import ceil

from PIL import Image, ImageDraw, ImageFont

THUMBNAIL = 160
MOST_SHOWN = 60  # pictures of a kind
_COLUMNS, _GAP, _HEADING = 10, 4, 36
_CELL = THUMBNAIL + _GAP


def contact_sheet(kinds: Mapping[str, Sequence[tuple[str, Image.Image]]]) -> Image.Image:
    """`kinds` has, under each heading, thumbnails with the names of their files."""
    heights = [_HEADING + _CELL * ceil(len(own) / _COLUMNS) for own in kinds.values()]
    sheet = Image.new("RGB", (_GAP + _CELL * _COLUMNS, sum(heights)), "white")
    draw, top = ImageDraw.Draw(sheet), 0
    for (heading, own), height in zip(kinds.items(), heights, strict=True):
        draw.text((_GAP, top + 8), heading, "black", ImageFont.load_default(20))
        for place, (name, thumbnail) in enumerate(own):
            row, column = divmod(place, _COLUMNS)
            corner = _GAP + _CELL * column, top + _HEADING + _CELL * row
            sheet.paste(thumbnail, corner)
            draw.text(corner, name, "white", stroke_width=2, stroke_fill="black")
        top += height
    return sheet
