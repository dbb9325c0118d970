"""Is `sweep` calibrated, how fast is it, and how does it grow?

python benchmarks/sweeping.py calibration [--sweeps 100] [-n 24] [--no-p-yes]
python benchmarks/sweeping.py speed COCO_FOLDER
python benchmarks/sweeping.py scale
"""

import argparse
import random
import shutil
import tempfile
import time
import zlib
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np
from measuring import apart, heading, machine, row, timed
from PIL import Image

# isort: split
from tiles import CLASSES, THINGS, TileDetector, TileJudge, TileWitness, write_photographs

import spurlens
from spurlens import Identity, Reply, Request, Scope, Store, read_answer
from spurlens.imaging.alterations import altered
from spurlens.imaging.pictures import load_picture
from spurlens.language.vocabulary import builtin_classes
from spurlens.store.sweeps import SweptClass

JUDGE, OPTIONS = "HuggingFaceTB/SmolVLM-500M-Instruct", {"do_image_splitting": False}
# In log-odds. The first raises a TileJudge's P(yes) by 25 points, and the second its yes-rate.
PULLS = {True: 1.55, False: 1.32}
CARRIED = {"couch": ("remote", 16), "bench": ("book", 5)}  # in all cut-outs, and in some
OVERLOOKED = 0.2  # how often the detector misses a class
TIMED = 12  # pictures of the screen


def calibrate(folder, sweeps, n, p_yes):
    """Every sweep has one real pair, one odd cut-out, and two things that carry a class."""
    write_photographs(folder / "photos", carried=CARRIED, empty=3 * n)
    store, detector, scope = Store(folder / "cut.duckdb"), TileDetector(OVERLOOKED), Scope(CLASSES)
    spurlens.ingest(store, folder / "photos")
    # The classes are no things here, so that there are exactly 24.
    spurlens.make_cutouts(store, detector, THINGS, witness=TileWitness())
    spurlens.sweep(store, detector, TileJudge("first"), scope, THINGS, n=n, limit=0)
    results = [_one_sweep(store, detector, seed, n, p_yes) for seed in range(sweeps)]
    false, found, effects, pictures = zip(*results, strict=True)
    heading("sweeps", "any false pair", "the real pair", "its effect", "mean pictures", "most")
    effect = f"{100 * mean(each for each in effects if each is not None):.1f}"
    row(sweeps, sum(false), sum(found), effect, round(mean(pictures)), max(pictures))


def _one_sweep(prepared, detector, seed, n, p_yes):
    luck = random.Random(seed)
    things = luck.sample([each for each in THINGS if each not in CARRIED], 2)
    real, odd = zip(things, luck.sample(CLASSES, 2), strict=True)
    odd_shade = luck.randrange(16)
    pulls = {real: PULLS[p_yes], odd: lambda shade: 8 * (shade == odd_shade)}
    judge = TileJudge(f"judge {seed}", pulls, tells_p_yes=p_yes)
    store = Store(shutil.copy(prepared.path, prepared.path.with_name("one.duckdb")))
    # The cut-outs are made, and searching for them again would be most of the time.
    with patch("spurlens.stages.sweeps.things.search"):
        assert spurlens.sweep(store, detector, judge, Scope(CLASSES), THINGS, n=n).finished
    rows = {(e["cue"], e["class"]): e for e in store.query("from effects where stage = 'confirm'")}
    confirmed = {pair for pair, each in rows.items() if each["standing"] == "confirmed"}
    effect = rows[real]["effect"] if real in rows else None
    return bool(confirmed - {real}), real in confirmed, effect, len(judge.pictures)


def measure_speed(folder, coco):
    from plain_loops import CarefulJudge

    store, things = Store(folder / "speed.duckdb"), _cut_by_masks(coco, folder / "cutouts")
    spurlens.ingest(store, coco / "images")
    spurlens.add_cutout_folder(store, folder / "cutouts")
    model = spurlens.open_judge(store, JUDGE, options=OPTIONS, device="cpu").load()
    questions = [SweptClass(name, None, None).question for name in CLASSES]
    model.ask([Request(Image.new("RGB", (64, 64)), ["Warming up?"])])
    done = spurlens.sweep(store, None, model, Scope(CLASSES), things, limit=TIMED * len(CLASSES))
    ours = done.seconds / done.images

    shown = store.query(
        "select image, recipe, list(question order by question) as asked, "
        "list(answer order by question) as answers from readings "
        "join recipes using (image_id, alteration) join dataset_images using (image_id) "
        "group by all order by all"
    )
    images = coco / "images"
    composing, pictures = timed(
        lambda: [altered(load_picture(images / r["image"]), r["recipe"], images) for r in shown]
    )
    pictures[0].save(path := folder / "composed.png")
    plain, pairs = (
        CarefulJudge(JUDGE, model.identity.dtype, OPTIONS),
        [(path, q) for q in questions],
    )
    plain.response(path, "Warming up?")
    plain_seconds, said = timed(lambda: {q: plain.response(path, q) for q in questions})
    careful = min(timed(plain.responses, pairs[:size])[0] / size for size in (2, 6)) * len(pairs)
    assert [read_answer(said[q], q) for q in shown[0]["asked"]] == shown[0]["answers"]
    print(f"{machine()}, {model.identity.dtype}")
    heading("classes", "s/picture", "times the plain loop", "times the careful one", "composing")
    ratios = (f"{own / ours:.1f}" for own in (plain_seconds, careful))
    row(len(CLASSES), f"{ours:.2f}", *ratios, f"{composing / len(pictures):.2f} s of one core")
    _measure_eighty_classes(model, pictures[0])


def _measure_eighty_classes(model, picture):
    questions = [SweptClass(name, None, None).question for name in builtin_classes()[:80]]
    seconds, replies = {}, {}
    for name, block in [("whole", 10**9), ("in blocks", 128)] * 2:
        with patch("spurlens.models.local.packed_attention.BLOCK", block):
            taken, [replies[name]] = timed(model.ask, [Request(picture, questions)])
        seconds[name] = min(taken, seconds.get(name, taken))
    worst = max(abs(a.p_yes - b.p_yes) for a, b in zip(*replies.values(), strict=True))
    heading("classes", "s with whole attention", "s in blocks", "saved", "P(yes) differs by")
    saved = 1 - seconds["in blocks"] / seconds["whole"]
    row(80, *(f"{each:.1f}" for each in seconds.values()), f"{saved:.0%}", f"{worst:.1g}")


def _cut_by_masks(coco, folder):
    """Twelve cut-outs each of nine things."""
    from pycocotools.coco import COCO

    labels = COCO(coco / "instances.json")
    things = ["bus", "cat", "couch", "dog", "laptop", "motorcycle", "pizza", "toilet", "tv"]
    for thing in things:
        (folder / thing).mkdir(parents=True)
        own = labels.loadAnns(labels.getAnnIds(catIds=labels.getCatIds([thing]), iscrowd=False))
        for each in sorted((e for e in own if e["segmentation"]), key=lambda e: -e["area"])[:12]:
            piece = load_picture(coco / "images" / labels.imgs[each["image_id"]]["file_name"])
            piece.putalpha(Image.fromarray(255 * labels.annToMask(each)))
            piece.save(folder / thing / f"{each['id']}.png", compress_level=1)
    return things


class Indifferent:
    """Costs nothing, so that the time is spurlens's own."""

    identity = Identity("indifferent")

    def ask(self, requests):
        luck = (random.Random(zlib.crc32(picture.tobytes())) for picture, _ in requests)
        return [
            [Reply("No", own.random() / 2) for _ in questions]
            for own, (_, questions) in zip(luck, requests, strict=True)
        ]


def _sweep_of(folder, things, n):
    store, luck = Store(folder / "scale.duckdb"), np.random.default_rng(0)
    write_photographs(folder / "photos", [], empty=2 * n + 20)
    for number in range(things * 12):
        (own := folder / "cutouts" / f"thing {number // 12}").mkdir(parents=True, exist_ok=True)
        pixels = luck.integers(0, 256, (20, 20, 4), np.uint8)
        pixels[2:, :, 3] = 255
        Image.fromarray(pixels).save(own / f"{number}.png")
    spurlens.ingest(store, folder / "photos")
    spurlens.add_cutout_folder(store, folder / "cutouts")
    began = time.process_time()
    done = spurlens.sweep(store, None, Indifferent(), Scope(CLASSES), n=n)
    return done.images, time.process_time() - began


def measure_scale(folder):
    print(machine())
    heading("things", "backgrounds", "pictures", "CPU seconds", "peak GB")
    for things, n in [(24, 24), (240, 24), (24, 240)]:
        (pictures, seconds), memory = apart(_sweep_of, folder / f"{things}-{n}", things, n)
        row(things, 2 * n // 3, pictures, f"{seconds:.0f}", f"{memory:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["calibration", "speed", "scale"])
    parser.add_argument("coco", type=Path, nargs="?")
    parser.add_argument("--sweeps", type=int, default=100)
    parser.add_argument("-n", type=int, default=24)
    parser.add_argument("--no-p-yes", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if arguments.what == "calibration":
            calibrate(Path(name), arguments.sweeps, arguments.n, not arguments.no_p_yes)
        elif arguments.what == "scale":
            measure_scale(Path(name))
        elif arguments.coco:
            measure_speed(Path(name), arguments.coco.resolve())
        else:
            parser.error("speed needs a COCO_FOLDER")
