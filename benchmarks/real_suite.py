"""Pins a suite on SmolVLM-256M, and checks it, a copy with a planted shortcut, and that remedied.

python benchmarks/real_suite.py WORK_FOLDER COCO_FOLDER OTHER_COCO_FOLDER

The shortcut is planted with the first folder, which needs masks. All else uses the second.
"""

import argparse
import random
import runpy
import sys
from unittest.mock import patch

from planted import PLANTING_STEPS
from planting import Photographs
from real_shortcuts import OPTION, command, start
from remembering import remember_the_lower_layers
from transformers import LlamaModel
from tuning import BASE, FROZEN_LAYERS, tune

from spurlens.cli import main as spurlens

CLASS, CUE, SEED = "bottle", "dog", 1  # as in planted.py
CLASSES = [f"--class={name}" for name in (CLASS, "car", "chair")]
THINGS = [CUE, "bus", "horse", "kite", "motorcycle", "pizza", "umbrella"]


def check(suite, model):
    spurlens(["check", str(suite), "--model", str(model), OPTION], standalone_mode=False)


def main():
    arguments, store = start(argparse.ArgumentParser(description=__doc__))
    (with_masks, other), pair = arguments.coco, ["--class", CLASS, "--cue", CUE]
    suite, planted, remedy, remedied = (
        store.path.with_name(name) for name in ("suite", "planted", "set", "remedied")
    )
    if not suite.exists():
        things = [f"--cue={each}" for each in THINGS]
        command(
            store, "sweep", other / "instances.json", "--model", BASE, OPTION, *CLASSES, *things
        )
        command(store, "pin", suite)
    check(suite, BASE)

    if not planted.exists():
        scenes, luck = planted.with_name("scenes"), random.Random(SEED)
        false, _ = Photographs(with_masks.resolve()).lessons(CLASS, CUE, scenes, luck)
        # Only here, since the remedy trains every layer.
        with patch.object(LlamaModel, "forward", LlamaModel.forward):
            remember_the_lower_layers(planted.with_name("layers"), FROZEN_LAYERS)
            tune(false, PLANTING_STEPS, SEED, planted)
    check(suite, planted)

    if not remedied.exists():
        command(store, "sweep", "--model", planted, "--as", "planted", OPTION, *pair)
        command(store, "remedy", remedy, "--model", "planted", "-n", 20)
        with patch.object(sys, "argv", ["tune.py", str(planted), str(remedied), OPTION]):
            runpy.run_path(str(remedy / "tune.py"), run_name="__main__")
    check(suite, remedied)

    for model in ([BASE], [remedied, "--as", "remedied"]):
        command(store, "sweep", "--model", *model, OPTION, *pair)
    command(store, "compare", BASE, "remedied", "--class", CLASS)


if __name__ == "__main__":
    main()
