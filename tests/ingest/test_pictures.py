"""The one loader gives upright RGB, whatever the file holds."""

import json

import numpy as np
import pytest
from PIL import ExifTags, Image
from standins import ScriptedJudge, SeededDetector

import spurlens
from spurlens.errors import UnreadableImage
from spurlens.imaging import pictures
from spurlens.imaging.pictures import load_picture


@pytest.mark.parametrize(
    ("name", "mode", "stored", "seen"),
    [
        ("a.JPG", "CMYK", (0, 255, 255, 0), (255, 0, 0)),
        ("a.png", "L", 90, (90, 90, 90)),
        ("a.gif", "P", (0, 128, 0), (0, 128, 0)),
        ("a.png", "RGBA", (0, 0, 0, 0), (255, 255, 255)),
        ("a.png", "LA", (0, 128), (127, 127, 127)),
        ("a.png", "I;16", 0x8000, (128, 128, 128)),
        ("a.webp", "RGB", (0, 0, 255), (0, 0, 255)),
    ],
)
def test_every_mode_becomes_rgb(tmp_path, name, mode, stored, seen):
    Image.new(mode, (8, 8), stored).save(tmp_path / name)
    assert load_picture(tmp_path / name).getpixel((4, 4)) == pytest.approx(seen, abs=3)


def test_the_rotated_sample_loads_upright(sample):
    upright, turned = (
        np.asarray(load_picture(sample / f"exif/Portrait_{n}.jpg"), float) for n in (1, 6)
    )
    assert np.abs(upright - turned).mean() < 10


def test_a_box_from_a_tool_that_ignores_exif_is_turned(store, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    for number in range(10):
        Image.new("RGB", (32, 24), (1, number, 1)).save(tmp_path / f"{number}.png", exif=exif)
    content = {
        "images": [
            {"id": n, "file_name": f"{n}.png", "width": 32, "height": 24} for n in range(10)
        ],
        "categories": [{"id": 1, "name": "cup"}],
        "annotations": [{"image_id": n, "category_id": 1, "bbox": [0, 0, 8, 4]} for n in range(10)],
    }
    (tmp_path / "turned.json").write_text(json.dumps(content))
    spurlens.ingest(store, "turned.json")
    judge = ScriptedJudge()
    spurlens.audit(store, SeededDetector(), judge, spurlens.Scope(tasks=["masked"]))
    black = Image.fromarray(np.asarray(judge.pictures[256]).sum(axis=2) == 0)
    assert (black.size, black.getbbox()) == ((24, 32), (20, 0, 24, 8))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_too_many_pixels_are_refused(tmp_path):
    Image.new("1", (pictures.MAX_PIXELS // 1000 + 1, 1000)).save(tmp_path / "a.png")
    with pytest.raises(UnreadableImage, match="over the limit of 160,000,000 pixels"):
        load_picture(tmp_path / "a.png")
