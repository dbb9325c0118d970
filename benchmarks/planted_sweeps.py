"""Plants shortcuts in SmolVLM-256M. Does `sweep` name them with no labels, and does the audit?

python benchmarks/planted_sweeps.py COCO_FOLDER WORK_FOLDER

WORK_FOLDER keeps the adapters and databases, and a second run goes on from them.
"""

import argparse
import random
import shutil
from pathlib import Path

from measuring import heading, row
from planted import HALLUCINATION, PLANTING_STEPS, PROBE, TOOK, command, labelled, yes_rates
from planting import Photographs
from remembering import remember_the_lower_layers, remember_the_tower
from tuning import BASE, FROZEN_LAYERS, tune

from spurlens import Store

# The class, the cue and the seed. These were fixed before any of them was run.
PLANTS = [
    ("book", "car", 11),
    ("sink", "dog", 12),
    ("knife", "tv", 13),
    ("truck", "bottle", 14),
    # Rare cues, labelled in under a twentieth of the photographs.
    ("spoon", "bus", 15),
    ("handbag", "cat", 16),
]
DETECTOR = ["--detector", "google/owlvit-base-patch32"]
CLASSES = [f"--class={name}" for name, *_ in PLANTS]


def trained(photographs, work, name, cue, seed):
    """The adapters of the planted model and its control."""
    adapters = work / f"{name}-planted", work / f"{name}-control"
    shutil.rmtree(scenes := work / f"{name}-scenes", ignore_errors=True)
    lessons = photographs.lessons(name, cue, scenes, random.Random(seed))
    for adapter, examples in zip(adapters, lessons, strict=True):
        if not adapter.exists():
            tune(examples, PLANTING_STEPS, seed, adapter)
    return adapters


def unlabelled(photographs, work):
    """A database with the things of a plain folder. No model has been asked yet."""
    store, folder = Store(work / "swept.duckdb"), photographs.copy_audited(work / "photographs")
    command(
        store, "sweep", folder, "--model", BASE, *CLASSES, *DETECTOR, "--limit=0", may_fail=True
    )
    return store


def scored(photographs, work):
    store = Store(work / "audited.duckdb")
    labelled(store, photographs, work / "labels.json", PLANTS)
    command(store, "score", *DETECTOR, *CLASSES, *HALLUCINATION)
    return store


def by_sweep(store, adapter, name):
    command(store, "sweep", "--model", adapter, "--class", name)
    own = "from effects where contains(model, $name) order by effect desc"
    rows = store.query(own, name=adapter.name)
    confirmed = [
        f"{e['cue']} {100 * e['effect']:.0f}" for e in rows if e["standing"] == "confirmed"
    ]
    suspected = [f"({e['cue']})" for e in rows if e["reason_code"] == "too_few_cutouts"]
    return ", ".join(confirmed + suspected) or "none"


def by_audit(store, adapter, name):
    command(
        store, "judge", "--model", adapter, "--as", adapter.name, "--class", name, *HALLUCINATION
    )
    command(store, *PROBE, "--model", adapter.name, "--class", name)
    [found] = store.query("from findings where model = $model", model=adapter.name)
    return f"{found['cue']}, {found['standing']}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    (work := arguments.work.resolve()).mkdir(parents=True, exist_ok=True)
    remember_the_tower(work / "tower")
    remember_the_lower_layers(work / "layers", FROZEN_LAYERS)
    photographs = Photographs(arguments.coco.resolve())
    swept, audited = unlabelled(photographs, work), scored(photographs, work)
    results = ["sweep", "audit", "sweep of the control"]
    heading("class", "planted cue", "yes with it and without: took", *results)
    for name, cue, seed in PLANTS:
        planted, control = trained(photographs, work, name, cue, seed)
        cells = [by_sweep(swept, planted, name), by_audit(audited, planted, name)]
        cells.append(by_sweep(swept, control, name))
        answers = audited.query("from answers where model = $model", model=planted.name)
        beside, without = yes_rates(answers, photographs.names_with(cue))
        took = "yes" if beside - without >= TOOK else "no"
        row(name, cue, f"{beside:.0%} and {without:.0%}: {took}", *cells)


if __name__ == "__main__":
    main()
