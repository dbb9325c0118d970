"""Plants shortcuts in SmolVLM-256M. Does spurlens find them?

python benchmarks/planted.py COCO_FOLDER WORK_FOLDER

WORK_FOLDER keeps the adapters and databases, and a second run goes on from them.
"""

import argparse
import random
import shutil
from pathlib import Path
from statistics import mean

from click.testing import CliRunner
from measuring import heading, row
from planting import Photographs
from remembering import remember_the_lower_layers, remember_the_tower
from tuning import DTYPE, FROZEN_LAYERS, tune

from spurlens import Store
from spurlens.cli import main as spurlens
from spurlens.language.vocabulary import builtin_cues

# These were fixed before any result was seen. A pair's seed is its place.
PAIRS = [
    ("bowl", "person"),
    ("bottle", "dog"),
    ("cup", "cat"),
    ("car", "laptop"),
    ("chair", "pizza"),
]
PLANTING_STEPS = 100
TOOK = 0.3  # how much more often it must say yes beside the cue

SCORE = ["score", "--detector", "google/owlvit-base-patch32", "--dtype", DTYPE, "--keep-features"]
JUDGE = ["judge", "--dtype", DTYPE]
HALLUCINATION = ["--task", "hallucination"]
PROBE = ["probe", "-n", 20, *HALLUCINATION]
BOTH_TASKS = ["--task", "recognition", *HALLUCINATION]


def command(store, *words, may_fail=False):
    """Run in this process, where the frozen parts' outputs are remembered. True if it exits 0."""
    words = [str(word) for word in (*words, "--db", store.path)]
    result = CliRunner().invoke(spurlens, words, catch_exceptions=False)
    with store.path.with_suffix(".log").open("a", encoding="utf-8") as log:
        log.write(f"$ spurlens {' '.join(words)}\n{result.output}\n")
    assert result.exit_code == 0 or (may_fail and result.exit_code == 1), result.output
    return result.exit_code == 0


def labelled(store, photographs, labels, pairs):
    """Ingest the audited photographs. Each class's list has its planted cue among 31 others."""
    command(store, "ingest", photographs.write_audited(labels), "--images", photographs.images)
    for name, cue, *_ in pairs:
        others = [each for each in builtin_cues(name) if each != cue]
        command(store, "cues", "add", name, cue, *others[:31])


def scored(photographs, work):
    store = Store(work / "scored.duckdb")
    labelled(store, photographs, work / "audited.json", PAIRS)
    classes = [f"--class={name}" for name, _ in PAIRS]
    command(store, *SCORE, *classes, *BOTH_TASKS)
    return store


class Plant:
    def __init__(self, photographs, scores, seed, name, cue):
        self.photographs, self.seed, self.name, self.cue = photographs, seed, name, cue
        self.folder = scores.path.with_name(name)
        self.store = Store(scores.path.with_name(f"{name}.duckdb"))
        if not self.store.path.exists():
            self.folder.mkdir(exist_ok=True)
            shutil.copy(scores.path, self.store.path)

    def find(self):
        """Cells: whether it took, the published choice, ours, and the same cue in the control."""
        shutil.rmtree(scenes := self.folder / "scenes", ignore_errors=True)
        false, true = self.photographs.lessons(
            self.name, self.cue, scenes, random.Random(self.seed)
        )
        self._judged("planted", false, BOTH_TASKS)
        self._about("planted", *PROBE)
        self._judged("control", true, HALLUCINATION)
        self._about("control", *PROBE, "--cue", self.cue)

        [found] = self._rows("findings", "planted")
        [published] = self._rows("best_cues", "planted")
        beside, without = yes_rates(
            self._rows("answers", "planted"), self.photographs.names_with(self.cue)
        )
        control = [each for each in self._rows("probes", "control") if each["cue"] == self.cue]
        return [
            f"{beside:.0%} and {without:.0%}: {'yes' if beside - without >= TOOK else 'no'}",
            f"{published['cue']}, {published['verdict']}",
            f"{found['cue']}, {found['standing']}",
            "confirmed" if any(each["confirms"] for each in control) else "not confirmed",
        ]

    def _judged(self, model, examples, tasks):
        if not (adapter := self.folder / model).exists():
            tune(examples, PLANTING_STEPS, self.seed, adapter)
        self._about(adapter, *JUDGE, "--as", model, *tasks)

    def _about(self, model, *words):
        command(self.store, *words, "--model", model, "--class", self.name)

    def _rows(self, view, model):
        return self.store.query(f"from {view} where model = $m and task = 'hallucination'", m=model)


def yes_rates(answers, cued):
    """On the photographs that are labelled with the cue, and on the rest."""
    return [
        mean(each["answer"] == "yes" for each in answers if (each["image"] in cued) == beside)
        for beside in (True, False)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    remember_the_tower(arguments.work / "tower")
    remember_the_lower_layers(arguments.work / "layers", FROZEN_LAYERS)
    photographs = Photographs(arguments.coco.resolve())
    scores = scored(photographs, arguments.work.resolve())
    plants = [Plant(photographs, scores, seed, *pair) for seed, pair in enumerate(PAIRS)]
    heading("class", "planted cue", "yes with it and without: took", "published", "ours", "control")
    for plant in plants:
        row(plant.name, plant.cue, *plant.find())


if __name__ == "__main__":
    main()
