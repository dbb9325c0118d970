"""How sharp is `check`? It is run on simulated models, with 24 things and 14 classes.

python benchmarks/suites.py [--checks 100] [-n 24] [--no-p-yes]
"""

import argparse
import json
import os
import random
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from click.testing import CliRunner
from measuring import heading, row
from sweeping import PULLS

# isort: split
from harness import write_answers
from tiles import CLASSES, THINGS, Checkpoint, TileDetector, TileWitness, write_photographs

import spurlens
from spurlens import Scope, Store, read_answer
from spurlens.cli import main

PINS = 4  # suites, each pinned on another draw of the model


def pinned_suites(folder, n, p_yes):
    write_photographs(folder / "photos", empty=3 * n, classes=CLASSES * 60)
    prepared, detector, scope = Store(folder / "cut.duckdb"), TileDetector(), Scope(CLASSES)
    spurlens.ingest(prepared, folder / "photos")
    spurlens.sweep(
        prepared, detector, Checkpoint("first"), scope, THINGS, n=n, limit=0, witness=TileWitness()
    )
    for number in range(PINS):
        store = Store(shutil.copy(prepared.path, folder / "one.duckdb"))
        model, suite = Checkpoint(f"pinned {number}", tells_p_yes=p_yes), folder / f"suite-{number}"
        spurlens.sweep(store, detector, model, scope, THINGS, n=n, witness=TileWitness())
        spurlens.pin(store, suite, model, detector=detector, witness=TileWitness())
        yield suite


def changes(luck, p_yes):
    """By name, the settings of a model, and the cue and class that a failure must name."""
    thing, name = luck.choice(THINGS), luck.choice(CLASSES)
    return {
        "none": ({}, None),
        "one new 25-point shortcut": ({"pulls": {(thing, name): PULLS[p_yes]}}, (thing, name)),
        "10 points of recognition lost": ({"lost": {"all": 0.1}}, None),
    }


def checked(suite, model):
    file = write_answers(suite, model, suite.with_name("answers.csv"))
    words = ["check", str(suite), "--answers", str(file), "--format", "json"]
    return json.loads(CliRunner().invoke(main, words, catch_exceptions=False).stdout)


def agreement(suite):
    """Of the latest answers with the pinned ones."""
    lines = suite.with_name("answers.csv").read_text().splitlines()
    said = dict(line.split(",")[:2] for line in lines)
    trials = json.loads((suite / "pinned.json").read_text())["trials"]
    return mean(read_answer(said[each[0]]) == each[-2] for each in trials)


def simulate(folder, checks, n, p_yes):
    outcomes, agreed, effects, luck = defaultdict(Counter), [], [], random.Random(0)
    for suite in pinned_suites(folder, n, p_yes):
        for _ in range(checks // PINS):
            for change, (settings, pair) in changes(luck, p_yes).items():
                found = checked(
                    suite, Checkpoint(str(luck.random()), tells_p_yes=p_yes, **settings)
                )
                own = [e for e in found["results"] if (e["cue"], e["class"]) == pair]
                outcome = found["outcome"]
                if pair and outcome == "fail" and all(each["outcome"] != "fail" for each in own):
                    outcome = "fail for another reason"
                outcomes[change][outcome] += 1
                effects += [each["figure"] for each in own]
                agreed += [] if settings else [agreement(suite)]
    kinds = ["pass", "undecided", "fail", "fail for another reason"]
    heading("the change", *kinds)
    for change, counts in outcomes.items():
        row(change, *(counts[kind] for kind in kinds))
    print(f"Equal models agree on {mean(agreed):.1%}. The shortcut: {100 * mean(effects):.1f}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", type=int, default=100)
    parser.add_argument("-n", type=int, default=24, help="of the sweep")
    parser.add_argument("--no-p-yes", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_CACHE_HOME"] = name
        simulate(Path(name), arguments.checks, arguments.n, not arguments.no_p_yes)
