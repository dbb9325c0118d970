"""Draws the same kind of boat on water and on land, among things that should not matter."""

import json
import random
from pathlib import Path

from PIL import Image, ImageDraw

SCENES = 60
_EMPTY_SCENES = 20  # with no boat, for a probe to take cut-outs from
_SIDE = 512
_LAND = {"grass": (88, 152, 66), "sand": (222, 196, 140), "road": (112, 112, 116)}

Pen = ImageDraw.ImageDraw


def draw_dataset(folder: Path) -> Path:
    """Write the scenes and return their COCO file. They are the same every time."""
    folder.mkdir(parents=True, exist_ok=True)
    images, annotations = [], []
    for number in range(SCENES + _EMPTY_SCENES):
        ground = "water" if number % 2 else list(_LAND)[number // 2 % len(_LAND)]
        name, luck = f"{number:02}-{ground}.png", random.Random(number)
        picture, horizon = _landscape(ground, luck)
        if number < SCENES:
            x, y = luck.randint(140, 370), luck.randint(horizon + 90, 440)
            boat = _boat(ImageDraw.Draw(picture), x, y, luck)
            annotations.append({"image_id": number, "category_id": 1, **boat})
        picture.save(folder / name)
        images.append({"id": number, "file_name": name, "width": _SIDE, "height": _SIDE})
    categories = [{"id": 1, "name": "boat"}]
    labels = folder / "instances.json"
    labels.write_text(
        json.dumps({"images": images, "annotations": annotations, "categories": categories}),
        encoding="utf-8",
    )
    return labels


def _landscape(ground: str, luck: random.Random) -> tuple[Image.Image, int]:
    """A picture with no boat, and the height of its horizon."""
    picture = Image.new(
        "RGB", (_SIDE, _SIDE), (luck.randint(165, 200), luck.randint(205, 225), 245)
    )
    pen = ImageDraw.Draw(picture)
    horizon = luck.randint(170, 260)
    for draw in (_sun, _cloud, _mountain, _tree):
        if luck.random() < 0.5:
            draw(pen, luck.randint(60, _SIDE - 60), horizon)
    _ground(pen, ground, horizon, luck)
    return picture, horizon


def _ground(pen: Pen, ground: str, horizon: int, luck: random.Random) -> None:
    colour = _LAND.get(ground, (38, 108, 184))
    pen.rectangle((0, horizon, _SIDE, _SIDE), fill=colour)
    lighter = tuple(min(255, channel + 45) for channel in colour)
    for _ in range(70):
        x, y = luck.randint(0, _SIDE), luck.randint(horizon + 10, _SIDE)
        if ground == "water":
            pen.arc((x, y - 6, x + 34, y + 6), 20, 160, fill=lighter, width=2)
        elif ground == "grass":
            pen.line((x, y, x + luck.randint(-3, 3), y - 10), fill=lighter, width=2)
        else:
            pen.ellipse((x, y, x + 3, y + 2), fill=lighter)
    if ground == "road":
        for x in range(10, _SIDE, 90):
            pen.rectangle((x, 470, x + 50, 478), fill="white")


def _boat(pen: Pen, x: int, y: int, luck: random.Random) -> dict[str, object]:
    """Draw a plain hull and mast, and return their COCO label.

    With a cabin or a flag, the model knows it for a boat anywhere.
    """
    half = luck.randint(60, 80)

    def at(*corners: tuple[float, float]) -> list[tuple[float, float]]:
        return [(x + across * half, y + down * half) for across, down in corners]

    hull = at((-1, -0.3), (1, -0.3), (0.65, 0.15), (-0.65, 0.15))
    pen.polygon(hull, fill=(122, 74, 38))
    pen.line(at((0, -0.3), (0, -1.2)), fill=(70, 44, 24), width=4)
    mast = at((-0.03, -0.3), (-0.03, -1.2), (0.03, -1.2), (0.03, -0.3))
    return {
        "bbox": [x - half, y - 1.2 * half, 2 * half, 1.35 * half],
        "segmentation": [[each for corner in part for each in corner] for part in (hull, mast)],
    }


def _sun(pen: Pen, x: int, horizon: int) -> None:
    pen.circle((x, horizon // 4), 30, fill=(255, 214, 60))


def _cloud(pen: Pen, x: int, horizon: int) -> None:
    for dx, radius in ((-32, 20), (0, 28), (32, 20)):
        pen.circle((x + dx, horizon // 3), radius, fill="white")


def _mountain(pen: Pen, x: int, horizon: int) -> None:
    pen.polygon([(x - 150, horizon), (x, horizon - 120), (x + 150, horizon)], fill=(124, 120, 136))
    pen.polygon([(x - 35, horizon - 92), (x, horizon - 120), (x + 35, horizon - 92)], fill="white")


def _tree(pen: Pen, x: int, horizon: int) -> None:
    pen.rectangle((x - 6, horizon - 50, x + 6, horizon), fill=(100, 66, 36))
    pen.circle((x, horizon - 72), 34, fill=(40, 110, 48))
