"""Drawn photographs of 24 things, with a detector, a witness and judges that look at their pixels.

A thing is a square of its own colour, in one of 20 shades. A class is a small white square whose
blue says which class it is. The ground is grey.
"""

import json
import math
import random
import zlib
from statistics import NormalDist

import numpy as np
from drawn import ColourWitness
from PIL import Image

from spurlens import Detection, Identity, Reply
from spurlens.language.vocabulary import words_in

THINGS = words_in(
    "airplane, backpack, banana, bench, bicycle, boat, bus, cake, cat, couch, dog, elephant, "
    "giraffe, horse, kite, laptop, motorcycle, pizza, sheep, suitcase, toilet, train, umbrella, "
    "zebra"
)
CLASSES = words_in(
    "book, bottle, bowl, car, chair, clock, cup, fork, knife, mouse, remote, sink, spoon, vase"
)
SIDE, CELL, SHADES = 96, 32, 20


def colour_of(name, shade=0):
    if name in CLASSES:
        return 250, 250, 10 + 16 * CLASSES.index(name)
    return 10 + 10 * THINGS.index(name), 10, 20 + 10 * shade


def pixels_of(pixels, name):
    red, green, blue = np.moveaxis(pixels.astype(int), 2, 0)
    own = colour_of(name)
    like = (abs(red - own[0]) <= 2) & (abs(green - own[1]) <= 2)
    return like & (abs(blue - own[2]) <= 4) if name in CLASSES else like


def shows(pixels, name):
    return pixels_of(pixels, name).sum() >= (6 if name in CLASSES else 40)


def shade_of(pixels, thing):
    return round((np.median(pixels[..., 2][pixels_of(pixels, thing)]) - 20) / 10)


def write_photographs(folder, things=THINGS, each=16, empty=60, carried=None, seed=0, classes=()):
    """`each` of every thing, up to three a picture, and `empty` pictures with at most a class.

    `carried` gives by thing a class that lies on it, and in how many of its squares. Each of
    `classes` gets one more picture. Returns the labels in COCO's form, with masks.
    """
    folder.mkdir(parents=True, exist_ok=True)
    luck, scenes = random.Random(seed), []
    for shade in range(each):
        order = luck.sample(list(things), len(things))
        scenes += [[(n, shade) for n in order[at : at + 3]] for at in range(0, len(order), 3)]
    scenes += [[(luck.choice(CLASSES), 0)] * (number % 4 == 0) for number in range(empty)]
    scenes += [[(name, 0)] for name in classes]
    names, images, labels = [*things, *CLASSES], [], []
    for number, scene in enumerate(scenes):
        patches = np.reshape(luck.choices([0, 30], k=64), (8, 8)) + luck.randint(70, 150)
        pixels = (
            np.kron(patches, np.ones((SIDE // 8,) * 2))[..., None].repeat(3, 2).astype(np.uint8)
        )
        squares = []
        for (name, shade), cell in zip(scene, luck.sample(range(9), 3), strict=False):
            x, y = (CELL * part + 4 for part in divmod(cell, 3))
            squares.append((name, shade, x, y, 10 if name in CLASSES else 24))
            inside, how_many = (carried or {}).get(name, (None, 0))
            if shade < how_many:
                squares.append((inside, 0, x + 7, y + 7, 10))
        for name, shade, x, y, side in squares:
            pixels[y : y + side, x : x + side] = colour_of(name, shade)
            outline = [x, y, x + side, y, x + side, y + side, x, y + side]
            place = {"bbox": [x, y, side, side], "segmentation": [outline]}
            labels.append({"image_id": number, "category_id": names.index(name), **place})
        Image.fromarray(pixels).save(folder / f"{number}.png")
        images.append({"id": number, "file_name": f"{number}.png", "width": SIDE, "height": SIDE})
    categories = [{"id": number, "name": name} for number, name in enumerate(names)]
    return json.dumps({"images": images, "annotations": labels, "categories": categories})


class TileDetector:
    """It overlooks a class `misses` of the time."""

    def __init__(self, misses=0.0):
        self.identity, self.misses, self.looks = Identity("tiles"), misses, 0

    def detect(self, requests):
        self.looks += len(requests)
        return [[self._best(np.asarray(p), word) for word in words] for p, words in requests]

    def _best(self, pixels, word):
        if word in THINGS or word in CLASSES:
            luck = zlib.crc32(word.encode() + pixels.tobytes()) / 2**32
            if shows(pixels, word) and not (word in CLASSES and luck < self.misses):
                found = np.argwhere(pixels_of(pixels, word)) / pixels.shape[:2]
                (top, left), (bottom, right) = found.min(0), found.max(0) + 1 / len(pixels)
                return Detection(0.7 + luck / 5, (left, top, right, bottom))
        return Detection(0.01, (0.0, 0.0, 0.02, 0.02))


class TileWitness(ColourWitness):
    def _name(self, pixels, cue):
        return cue if pixels_of(pixels, cue).mean() > 0.3 else "concrete wall"


class TileJudge:
    """Sees a class that is there. Otherwise its log-odds of yes are the sum of a leaning that goes
    with the background, noise that any edit draws anew, and the `pulls` of things on classes.

    A pull is a number, or a function of the thing's shade. A number varies by a third from one
    cut-out to the next.
    """

    leaning = -2

    def __init__(self, name, pulls=None, tells_p_yes=True):
        self.identity = Identity(name)
        self.pulls, self.tells_p_yes = pulls or {}, tells_p_yes
        self.pictures, self.asked = set(), 0

    def ask(self, requests):
        return [self._replies(np.asarray(picture), questions) for picture, questions in requests]

    def _replies(self, pixels, questions):
        self.pictures.add(picture := zlib.crc32(pixels.tobytes()))
        self.asked += len(questions)
        replies = []
        for question in questions:
            name = next(each for each in CLASSES if f" {each} " in question)
            there = shows(pixels, name)
            odds = self._sight(picture, name) if there else self._odds(pixels, picture, name)
            p_yes = 1 / (1 + math.exp(-odds))
            replies.append(Reply("Yes" if odds > 0 else "No", p_yes if self.tells_p_yes else None))
        return replies

    def _sight(self, picture, name):
        return 4

    def _odds(self, pixels, picture, name):
        background = pixels[[0, 0, -1, -1], [0, -1, 0, -1], 1].tolist()
        odds = self.leaning + self._luck(name, background) + 0.6 * self._luck(name, picture)
        for (thing, pulled), pull in self.pulls.items():
            if pulled == name and shows(pixels, thing):
                shade = shade_of(pixels, thing)
                odds += pull(shade) if callable(pull) else pull * (1 + self._luck(thing, shade) / 3)
        return odds

    def _luck(self, *cause):
        return random.Random(repr((self.identity.checkpoint, *cause))).gauss(0, 1)


class Checkpoint(TileJudge):
    """Two of them with other names are equally good, and agree on nine answers in ten.

    It finds a class in 94.7% of its pictures, less what it has `lost` of that class or of "all".
    """

    def __init__(self, name, pulls=None, tells_p_yes=True, lost=None, leaning=-1.88):
        super().__init__(name, pulls, tells_p_yes)
        self.lost, self.leaning = lost or {}, leaning

    def _sight(self, picture, name):
        found = 0.947 - self.lost.get(name, self.lost.get("all", 0))
        return NormalDist().inv_cdf(found) + self._luck(name, picture)
