"""Sweeps SmolVLM-500M for the shortcuts that it came with.

python benchmarks/real_shortcuts.py WORK_FOLDER COCO_FOLDER...

spurlens gets the photographs as one plain folder. WORK_FOLDER keeps everything, and a second run
goes on from it.
"""

import argparse
import shutil
from pathlib import Path

from remembering import remember_the_tower

from spurlens import Store
from spurlens.cli import main as spurlens
from spurlens.language.vocabulary import words_in

MODEL, OPTION = "HuggingFaceTB/SmolVLM-500M-Instruct", "--option=do_image_splitting=false"
DETECTOR = "--detector=google/owlvit-base-patch32"
CLASSES = words_in(
    "bench, book, bottle, car, chair, computer mouse, cup, dining table, fork, knife, "
    "remote control, sink, spoon, traffic light"
)


def command(store, *words):
    """Run in this process, where the image tower's outputs are remembered. True if it exits 0."""
    return not spurlens([*map(str, words), f"--db={store.path}"], standalone_mode=False)


def sweep(store, *words):
    classes = [f"--class={name}" for name in CLASSES]
    command(store, "sweep", *words, OPTION, DETECTOR, *classes)


def start(parser):
    """The parsed arguments, and the database in the work folder."""
    parser.add_argument("work", type=Path)
    parser.add_argument("coco", type=Path, nargs="+")
    arguments = parser.parse_args()
    (work := arguments.work.resolve()).mkdir(parents=True, exist_ok=True)
    remember_the_tower(work / "tower")
    return arguments, Store(work / "spurlens.duckdb")


def gather_photographs(store, folders):
    if not (photos := store.path.with_name("photos")).exists():
        for folder in folders:
            shutil.copytree(folder / "images", photos, dirs_exist_ok=True)
    return photos


def main():
    arguments, store = start(argparse.ArgumentParser(description=__doc__))
    sweep(store, gather_photographs(store, arguments.coco), "--model", MODEL)


if __name__ == "__main__":
    main()
