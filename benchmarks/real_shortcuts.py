"""Sweeps SmolVLM-500M for the shortcuts that it came with, and trains one out.

python benchmarks/real_shortcuts.py WORK_FOLDER COCO_FOLDER...
python benchmarks/real_shortcuts.py WORK_FOLDER COCO_FOLDER... --remedy CLASS CUE

spurlens gets the photographs as one plain folder. Their labels serve to check its answers, and to
cut out more of a cue for a remedy.
WORK_FOLDER keeps everything, and a second run goes on from it.
"""

import argparse
import json
import runpy
import shutil
import sys
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from measuring import heading, row
from remembering import remember_the_tower

from spurlens import Store
from spurlens.cli import main as spurlens
from spurlens.language.vocabulary import class_aliases, words_in

MODEL, OPTION = "HuggingFaceTB/SmolVLM-500M-Instruct", "--option=do_image_splitting=false"
CLASSES = words_in(
    "bench, book, bottle, car, chair, computer mouse, cup, dining table, fork, knife, "
    "remote control, sink, spoon, traffic light"
)


def command(store, *words):
    """Run in this process, where the image tower's outputs are remembered. True if it exits 0."""
    return not spurlens([*map(str, words), f"--db={store.path}"], standalone_mode=False)


def sweep(store, folders):
    photos = store.path.with_name("photos")
    if not photos.exists():
        for folder in folders:
            shutil.copytree(folder / "images", photos, dirs_exist_ok=True)
    classes = [f"--class={name}" for name in CLASSES]
    detector = "--detector=google/owlvit-base-patch32"
    command(store, "sweep", photos, "--model", MODEL, OPTION, detector, *classes)


def remedy(store, folders, name, cue):
    folder, adapter = (store.path.with_name(f"{name}-{part}") for part in ("set", "after"))
    pair = ["--class", name, "--cue", cue]
    if not folder.exists():
        command(store, "sweep", "--model", MODEL, OPTION, *pair)
        _supply_cutouts(store, folders, cue)
        command(store, "remedy", folder, "--class", name)
    _check_answers(store, folder, name, _labelled(folders, name))
    if not adapter.exists():
        with patch.object(sys, "argv", ["tune.py", MODEL, str(adapter), OPTION]):
            runpy.run_path(str(folder / "tune.py"), run_name="__main__")
    command(store, "sweep", "--model", MODEL, OPTION, *pair)
    command(store, "sweep", "--model", adapter, "--as", adapter.name, OPTION, *pair)
    command(store, "compare", MODEL, adapter.name, "--class", name)


def _supply_cutouts(store, folders, cue):
    """The detector finds too few to spare any for training, so more come from COCO's masks."""
    labelled = Store(store.path.with_name("labelled.duckdb"))
    for folder in folders:
        command(labelled, "ingest", folder / "instances.json", "--name", folder.name)
    command(labelled, "cutouts", "make", "--cue", cue)
    shutil.rmtree(exported := store.path.with_name("cutouts"), ignore_errors=True)
    command(labelled, "cutouts", "export", exported)
    command(store, "cutouts", "add", cue, *sorted((exported / cue).iterdir()))


def _check_answers(store, folder, name, labelled):
    """How often the answer that two models agreed on differs from the hidden label."""
    lines = (folder / "train/metadata.jsonl").read_text("utf-8").splitlines()
    taught = {(r["source"], r["completion"][0]["content"] == "Yes") for r in map(json.loads, lines)}
    checks = store.query(
        "from remedy_checks join dataset_images using (dataset, image_id) where class = $name",
        name=name,
    )
    pictures = taught | {(each["image"], each["present"]) for each in checks}
    counts = Counter((said, image in labelled) for image, said in pictures)
    heading("answer", "photographs", "against the label")
    for said in (True, False):
        row(
            "yes" if said else "no",
            counts[said, True] + counts[said, False],
            counts[said, not said],
        )


def _labelled(folders, name):
    images = set()
    for folder in folders:
        coco = json.loads((folder / "instances.json").read_text("utf-8"))
        ids = {c["id"] for c in coco["categories"] if c["name"] == class_aliases().get(name, name)}
        holding = {each["image_id"] for each in coco["annotations"] if each["category_id"] in ids}
        images |= {each["file_name"] for each in coco["images"] if each["id"] in holding}
    return images


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("coco", type=Path, nargs="+")
    parser.add_argument("--remedy", nargs=2, metavar=("CLASS", "CUE"), help="after the sweep")
    arguments = parser.parse_args()
    (work := arguments.work.resolve()).mkdir(parents=True, exist_ok=True)
    remember_the_tower(work / "tower")
    store = Store(work / "spurlens.duckdb")
    if arguments.remedy:
        remedy(store, arguments.coco, *arguments.remedy)
    else:
        sweep(store, arguments.coco)


if __name__ == "__main__":
    main()
