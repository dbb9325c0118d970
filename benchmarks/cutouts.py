"""Are the cut-outs right, with the labels hidden? And what does an audit's check cost?

python benchmarks/cutouts.py right COCO_FOLDER [--work FOLDER]
python benchmarks/cutouts.py time COCO_FOLDER     the folder that the example was made from
"""

import argparse
import json
import shutil
import tempfile
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import numpy as np
from measuring import heading, machine, row
from PIL import Image, ImageDraw, ImageOps

import spurlens
from spurlens import Progress, Scope, Store, Summary
from spurlens.defaults import FEWEST_CUTOUTS
from spurlens.imaging.shapes import on_plain_field
from spurlens.running.examiner import Examiners
from spurlens.stages.cutouts.files import picture_of, shape_of
from spurlens.stages.cutouts.leading_cues import check_leading_cues
from spurlens.stages.cutouts.ranked_boxes import BoxChecker
from spurlens.stages.cutouts.search import scan
from spurlens.store import cutouts
from spurlens.store.cues import intern

DETECTOR = "google/owlvit-base-patch32"
EXAMPLE = Path(__file__).resolve().parent.parent / "spurlens.duckdb.example"
LABELLED_IN = 30  # pictures, at least, for a class to be a cue here
UNLABELLED = ["grass", "plate", "road", "sidewalk", "snow"]  # judged on the sheet, by eye
TIMED = 48  # pictures that are scored to time the detector
TILE = 96


def labelled_boxes(content):
    """By class and file name, the boxes in pixels."""
    names = {each["id"]: each["name"] for each in content["categories"]}
    files = {each["id"]: each["file_name"] for each in content["images"]}
    boxes = defaultdict(lambda: defaultdict(list))
    for each in content["annotations"]:
        boxes[names[each["category_id"]]][files[each["image_id"]]].append(each["bbox"])
    return boxes


def is_right(cutout, boxes):
    """Whether two thirds of its pixels lie in the cue's labelled boxes."""
    own = np.asarray(shape_of(cutout).pixels((cutout.width, cutout.height))) > 127
    labelled = np.zeros_like(own)
    for x, y, width, height in boxes:
        labelled[round(y) : round(y + height), round(x) : round(x + width)] = True
    return (own & labelled).sum() >= 2 / 3 * own.sum()


def sheet(store, made, marked=()):
    """A row of cut-outs for each cue. The `marked` ones have a red frame."""
    rows = [list(own) for _, own in groupby(made, lambda each: each.cue)]
    page = Image.new("RGB", (TILE * (1 + max(map(len, rows))), TILE * len(rows)), "white")
    pen = ImageDraw.Draw(page)
    for down, own in enumerate(rows):
        pen.text((2, TILE * down + TILE // 2), own[0].cue, fill="black")
        for across, each in enumerate(own, 1):
            tile = on_plain_field(picture_of(store, each)).resize((TILE - 6, TILE - 6))
            frame = "red" if each in marked else "white"
            page.paste(ImageOps.expand(tile, 3, frame), (TILE * across, TILE * down))
    return page


def _checker(store):
    return BoxChecker(store, Examiners(store, None), Progress(), None, Summary())


def measure_rightness(coco, work):
    content = json.loads((coco / "instances.json").read_text())
    truth = labelled_boxes(content)
    cues = sorted(name for name in truth if len(truth[name]) >= LABELLED_IN and name != "person")
    work.mkdir(parents=True, exist_ok=True)
    files = sorted(each["file_name"] for each in content["images"])
    (work / "hidden.csv").write_text("image,class\n" + "".join(f"{f},photograph\n" for f in files))
    store = Store(work / "hidden.duckdb")
    spurlens.ingest(store, work / "hidden.csv", coco / "images")
    detector = spurlens.open_detector(store, DETECTOR)
    with store.write() as db:
        intern(db, cues + UNLABELLED)
    # Some of so many cues are rare, so the search would go through every picture anyway.
    scan(_checker(store), detector, "hidden", cues + UNLABELLED, len(files))
    spurlens.make_cutouts(store, detector, cues + UNLABELLED)
    with store.read() as db:
        made = [each for each in cutouts.listed(db) if each.checked_by]
        scanned = db.value("select count(distinct image_id) from detections")
    wrong = [e for e in made if e.cue in cues and not is_right(e, truth[e.cue][e.image])]
    counts = {cue: sum(each.cue == cue for each in made) for cue in cues + UNLABELLED}
    heading("cue", "labelled in", "accepted", "wrong")
    for cue, accepted in counts.items():
        row(cue, len(truth[cue]), accepted, sum(each.cue == cue for each in wrong))
    accepted = sum(counts[cue] for cue in cues)
    enough = sum(counts[cue] >= FEWEST_CUTOUTS for cue in cues)
    print(f"\nFrom {scanned:,} pictures, {accepted - len(wrong)} of {accepted} are right.")
    print(f"{enough} of {len(cues)} cues have {FEWEST_CUTOUTS} or more.")
    sheet(store, made, wrong).save(work / "sheet.png")


def measure_time(coco):
    """The example's checks are made again, and a part of its scores."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "coco").symlink_to(coco.resolve())
        store = Store(shutil.copy(EXAMPLE, Path(folder, "example.duckdb")))
        with store.write() as db:
            db.run("delete from box_checks; delete from probed_cues")
            audits = db.column("select audit_id from audits")
            pictures = db.value("select count(distinct image_id) from detections")
        checker = _checker(store)
        check_leading_cues(checker, audits)
        both = Scope(
            sorted({r["class"] for r in store.query("from rankings")}),
            ["recognition", "hallucination"],
        )
        detector = spurlens.open_detector(store, DETECTOR).load()
        for last in (8, TIMED):  # the first pass embeds the cues, which a whole run does only once
            with store.write() as db:
                db.run("delete from detections where image_id <= $last", last=last)
            scored = spurlens.score(store, detector, both)
    whole, checked = scored.seconds / scored.images * pictures, checker.summary
    print(f"{machine()}: {checked.done} boxes of {len(audits)} audits in {checked.seconds:.0f} s.")
    print(f"`score` takes {whole:.0f} s, so the check is {checked.seconds / whole:.0%} of it.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["right", "time"])
    parser.add_argument("coco", type=Path)
    parser.add_argument("--work", type=Path, default=Path("build/cutouts"))
    arguments = parser.parse_args()
    if arguments.what == "right":
        measure_rightness(arguments.coco, arguments.work)
    else:
        measure_time(arguments.coco)
