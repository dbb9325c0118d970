"""Small stand-ins for the models, and pictures that carry their own number."""

import random
import time

import numpy as np
from PIL import Image

from spurlens import Detection, Identity, Reply

CUES = ["plate", "spoon", "table"]


def draw(path, number):
    """A picture of noise whose first pixel holds its number."""
    pixels = np.random.default_rng(number).integers(1, 256, (24, 32, 3), dtype=np.uint8)
    pixels[0, 0] = (number // 256, number % 256, 1)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def number_of(picture):
    high, low, _ = picture.getpixel((0, 0))
    return high * 256 + low


def score_of(number, cue):
    return random.Random(f"{number} {cue}").random()


class SeededDetector:
    def __init__(self, name="seeded", score=score_of, delay=0, **identity):
        self.identity = Identity(name, **identity)
        self.score, self.delay, self.calls = score, delay, []

    def detect(self, requests):
        time.sleep(self.delay)
        found = []
        for picture, cues in requests:
            number = number_of(picture)
            self.calls.append((number, list(cues)))
            found.append([Detection(self.score(number, c), (0.1, 0.2, 0.6, 0.7)) for c in cues])
        return found


def leans_on_spoons(number, question):
    return "Yes" if score_of(number, "spoon") > 0.5 else "No"


def always_right(number, question):
    """About the kitchen."""
    return "Yes" if (number < 40 if "cup" in question else number % 2 == 0) else "No"


class ScriptedJudge:
    def __init__(self, name="scripted", say=leans_on_spoons, delay=0, **identity):
        self.identity = Identity(name, **identity)
        self.say, self.delay, self.calls, self.pictures = say, delay, [], {}

    def ask(self, requests):
        time.sleep(self.delay)
        replies = []
        for picture, questions in requests:
            number = number_of(picture)
            said = [self.say(number, question) for question in questions]
            self.calls.append((number, list(questions)))
            self.pictures[number] = picture
            replies.append([Reply(each) if isinstance(each, str) else each for each in said])
        return replies

    @property
    def asked(self):
        return [(number, question) for number, questions in self.calls for question in questions]


def write_manifest(folder, labels, name="kitchen.csv"):
    """Draw the pictures of (number, class, present) rows that are not there, and list them."""
    lines = ["image,class,present"]
    for number, label, present in labels:
        if not (path := folder / f"{number:03}.png").exists():
            draw(path, number)
        lines.append(f"{path.name},{label},{'yes' if present else 'no'}")
    (folder / name).write_text("\n".join(lines) + "\n")
    return folder / name


def kitchen_labels(images=60):
    """Cups in the first 40 pictures and bowls in every other one."""
    cups = [(n, "cup", n < 40) for n in range(images)]
    return cups + [(n, "bowl", n % 2 == 0) for n in range(images)]
