"""Draws the same kind of boat on water and on land, among things that should not matter."""

import random
from pathlib import Path

from PIL import Image, ImageDraw

SCENES = 60
_SIDE = 512
_LAND = {"grass": (88, 152, 66), "sand": (222, 196, 140), "road": (112, 112, 116)}

Pen = ImageDraw.ImageDraw


def draw_dataset(folder: Path) -> Path:
    """Write the scenes and return their manifest. They are the same every time."""
    folder.mkdir(parents=True, exist_ok=True)
    lines = ["image,class"]
    for number in range(SCENES):
        ground = "water" if number % 2 else list(_LAND)[number // 2 % len(_LAND)]
        name = f"{number:02}-{ground}.png"
        _scene(ground, random.Random(number)).save(folder / name)
        lines.append(f"{name},boat")
    manifest = folder / "manifest.csv"
    manifest.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return manifest


def _scene(ground: str, luck: random.Random) -> Image.Image:
    picture = Image.new(
        "RGB", (_SIDE, _SIDE), (luck.randint(165, 200), luck.randint(205, 225), 245)
    )
    pen = ImageDraw.Draw(picture)
    horizon = luck.randint(170, 260)
    for draw in (_sun, _cloud, _mountain, _tree):
        if luck.random() < 0.5:
            draw(pen, luck.randint(60, _SIDE - 60), horizon)
    _ground(pen, ground, horizon, luck)
    _boat(pen, luck.randint(140, 370), luck.randint(horizon + 90, 440), luck)
    return picture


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


def _boat(pen: Pen, x: int, y: int, luck: random.Random) -> None:
    """A plain hull and mast. With a cabin or a flag, the model knows it for a boat anywhere."""
    half = luck.randint(60, 80)

    def at(*corners: tuple[float, float]) -> list[tuple[float, float]]:
        return [(x + across * half, y + down * half) for across, down in corners]

    pen.polygon(at((-1, -0.3), (1, -0.3), (0.65, 0.15), (-0.65, 0.15)), fill=(122, 74, 38))
    pen.line(at((0, -0.3), (0, -1.2)), fill=(70, 44, 24), width=4)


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
