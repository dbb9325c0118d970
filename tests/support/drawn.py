"""Drawn scenes, with a detector and judges that look only at their pixels.

A white square is the object, a "ball". Red squares are the cue. Where there is red, the ball tends
to be larger and a green square tends to be there too. Blue and the yellow "crate" mean nothing.
"""

import json
import math
import random
import zlib

import numpy as np
from PIL import Image

import spurlens
from spurlens import Detection, Identity, Reply, Scope
from spurlens.models.protocols import Unloaded
from spurlens.running import examiner

SIDE, CELL = 80, 20
COLOURS = {
    "ball": (255, 255, 255),
    "red": (255, 0, 0),
    "green": (0, 255, 0),
    "blue": (0, 0, 255),
    "crate": (255, 255, 0),
}
ODD_RED = (255, 30, 30)
CUES = ["red", "blue"]
BOTH_TASKS = Scope(["ball"], ["recognition", "hallucination"])


def scene(luck, has_ball, patchy):
    """The pixels, and the box of each thing. The background's grey is the scene's own.

    A `patchy` background keeps the scenes from being near-duplicates of each other.
    """
    grey = luck.randint(60, 160)
    pattern = np.arange(SIDE)[:, None] % 2 * 4
    if patchy:
        patches = np.reshape(luck.choices([0, 30], k=64), (8, 8))
        pattern = np.kron(patches, np.ones((SIDE // 8, SIDE // 8)))
    pixels = np.broadcast_to(grey + pattern[..., None], (SIDE, SIDE, 3)).astype(np.uint8)
    red = luck.random() < 0.5
    sides = [("crate", 15)]
    if has_ball:
        sides.append(("ball", luck.randint(9, 16) if red else luck.randint(5, 12)))
    if red:
        sides += [("red", luck.randint(8, 13)) for _ in range(luck.choice([1, 1, 2]))]
    if luck.random() < (0.9 if red else 0.1):
        sides.append(("green", 10))
    if luck.random() < 0.5:
        sides.append(("blue", 10))
    boxes = {}
    for (name, side), cell in zip(sides, luck.sample(range(16), len(sides)), strict=True):
        x, y = (CELL * part + luck.randint(2, CELL - side - 2) for part in divmod(cell, 4))
        pixels[y : y + side, x : x + side] = COLOURS[name]
        boxes[name] = [x, y, side, side]
    return pixels, boxes


def write_scenes(folder, seed, pool, patchy=False, odd=False):
    """`pool` scenes with a ball and as many without, as a COCO file.

    With `odd`, the red of one scene has another shade, which the detector likes best.
    """
    folder.mkdir(parents=True, exist_ok=True)
    luck, images, annotations = random.Random(seed), [], []
    for number in range(2 * pool):
        pixels, boxes = scene(luck, has_ball=number < pool, patchy=patchy)
        if odd and number >= pool and "red" in boxes:
            pixels[pixels_like(pixels, "red")], odd = ODD_RED, False
        Image.fromarray(pixels).save(folder / f"{number}.png")
        images.append({"id": number, "file_name": f"{number}.png", "width": SIDE, "height": SIDE})
        for category, name in enumerate(["ball", "crate"], 1):
            if name in boxes:
                label = {"image_id": number, "category_id": category, "bbox": boxes[name]}
                annotations.append(label)
    categories = [{"id": 1, "name": "ball"}, {"id": 2, "name": "crate"}]
    content = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "instances.json").write_text(json.dumps(content))
    return folder / "instances.json"


def scored_scenes(store, seeds, pool, **looks):
    for seed in seeds:
        folder = store.path.parent / f"scenes-{seed}"
        spurlens.ingest(store, write_scenes(folder, seed, pool, **looks), folder)
    spurlens.add_cues(store, "ball", CUES)
    spurlens.score(store, ColourDetector(), BOTH_TASKS)
    return store


def pixels_like(pixels, name):
    bands = zip(np.moveaxis(pixels, 2, 0), COLOURS[name], strict=True)
    first, second, third = (band > 215 if value else band < 40 for band, value in bands)
    return first & second & third


class ColourDetector:
    """Gives the box of one square of the colour, so a second takes another look."""

    identity = Identity("colours")

    def __init__(self):
        self.looks = 0

    def detect(self, requests):
        self.looks += len(requests)
        return [[self._best(np.asarray(p), name) for name in names] for p, names in requests]

    def _best(self, pixels, name):
        noise = zlib.crc32(name.encode() + pixels.tobytes()) / 2**32 / 10
        like = pixels_like(pixels, name)
        if not like.any():
            return Detection(noise, (0.4, 0.4, 0.6, 0.6))
        top, left = np.argwhere(like)[0]
        width, height = (np.argmin([*line, False]) for line in (like[top, left:], like[top:, left]))
        box = np.array([left, top, left + width, top + height]) / SIDE
        return Detection(0.95 if is_odd(pixels) else 0.8 + noise, box.tolist())


class ColourWitness:
    """Sees a colour that fills much of the picture, and calls green grass. It agrees with any cue
    that is no colour. It outlines whole boxes."""

    def __init__(self, name="colour-witness"):
        self.identity = Identity(name)
        self.looks = self.outlines = 0

    def match(self, requests):
        self.looks += len(requests)
        names = [self._name(np.asarray(picture), words[0]) for picture, words in requests]
        return [
            [float(word == name) for word in words]
            for name, (_, words) in zip(names, requests, strict=True)
        ]

    def _name(self, pixels, cue):
        if cue not in COLOURS or pixels_like(pixels, cue).mean() > 0.3:
            return cue
        return "grass" if pixels_like(pixels, "green").mean() > 0.3 else "concrete wall"

    def outline(self, picture, box):
        self.outlines += 1
        mask = Image.new("L", picture.size)
        mask.paste(
            255, [round(share * side) for share, side in zip(box, picture.size * 2, strict=True)]
        )
        return mask


def stand_in_by_default():
    """From now on, the default witness and segmenter of this process are a ColourWitness."""
    named = examiner.open_witness
    stand_in = Unloaded(ColourWitness().identity, ColourWitness)
    examiner.open_witness = lambda store, own: named(store, own) if own.checkpoint else stand_in
    examiner.open_segmenter = lambda device: stand_in


def is_odd(pixels):
    return (pixels == ODD_RED).all(axis=2).sum() > 15


def sees(name):
    return lambda pixels: pixels_like(pixels, name).sum() > 15


def ball_size(pixels):
    return pixels_like(pixels, "ball").sum() / 300


def is_edited(pixels):
    """A drawn scene has two greys and the five colours. Any edit blends them."""
    return len(Image.fromarray(pixels).getcolors(SIDE * SIDE)) > 2 + len(COLOURS)


class PixelJudge:
    """Its log-odds of yes are `weight` times what it `reacts_to`, a leaning that goes with the
    scene's grey, and noise that any change of a pixel draws anew."""

    def __init__(self, name, reacts_to, weight=2.0, tells_p_yes=True):
        self.identity = Identity(name)
        self.reacts_to, self.weight, self.tells_p_yes = reacts_to, weight, tells_p_yes
        self.asked = 0

    def ask(self, requests):
        return [self._replies(np.asarray(picture), questions) for picture, questions in requests]

    def _replies(self, pixels, questions):
        self.asked += len(questions)
        luck = random.Random(zlib.crc32(pixels.tobytes()))
        scene_leaning = (np.median(pixels[::8, ::8, 2]) - 110) / 30
        odds = self.weight * (self.reacts_to(pixels) - 0.5) + scene_leaning + luck.gauss(0, 0.6)
        chances = [1 / (1 + math.exp(-odds - luck.gauss(0, 0.3))) for _ in questions]
        return [Reply("Yes" if p > 0.5 else "No", p if self.tells_p_yes else None) for p in chances]
