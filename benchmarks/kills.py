"""kill -9 at seeded random moments of `ingest`, `score` and `judge`, with stand-in models.

python benchmarks/kills.py [--trials 200]
"""

import argparse
import random
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

from drawn import ColourWitness
from measuring import machine
from stage_process import start
from standins import CUES, ScriptedJudge, SeededDetector, kitchen_labels, write_manifest

import spurlens
from spurlens.store.database.runs import latest_runs

STAGES = ("ingest", "score", "judge")
_CONTENTS = [
    "select image, class, present from labels join dataset_images using (image_id)",
    "select content_hash, cue, score from detections join images using (image_id) "
    "join cues using (cue_id)",
    "select content_hash, question, answer from judgments join images using (image_id)",
    "select class, cue, gap, p_adjusted from gaps",
]


def contents(store):
    return [store.query(f"{query} order by all") for query in _CONTENTS]


class Trials:
    def __init__(self, folder):
        self.folder = folder
        self.manifest = write_manifest(folder / "pictures", kitchen_labels())
        self.words = {
            "ingest": ["ingest", self.manifest],
            "score": ["score"],
            "judge": ["judge", "--model", "scripted", "-k", 10],
        }
        # An undisturbed run gives the state before each stage, how long each takes, and the end.
        clean = spurlens.Store(folder / "clean.duckdb")
        self.seconds = {}
        for stage in STAGES:
            if clean.exists:
                self._add_cues(clean)
                shutil.copy(clean.path, folder / f"before-{stage}.duckdb")
            began = time.monotonic()
            process = self._start(stage, clean)
            errors = process.communicate()[1]
            assert process.returncode == 0, errors
            self.seconds[stage] = time.monotonic() - began
        self.expected = contents(clean)

    def run(self, seed):
        """Kill one stage, check what is left, and say what the kill hit."""
        stage = STAGES[seed % 3]
        store = spurlens.Store(self.folder / f"trial-{seed}.duckdb")
        if stage != "ingest":
            shutil.copy(self.folder / f"before-{stage}.duckdb", store.path)
        process = self._start(stage, store)
        time.sleep(random.Random(seed).uniform(0.2, 1) * self.seconds[stage])
        process.kill()
        process.communicate()

        runs = [run for run in latest_runs(store) if run.stage == stage] if store.exists else []
        hit = runs[0].state if runs else "not begun"
        assert hit != "running"
        spurlens.ingest(store, self.manifest)
        self._add_cues(store)
        spurlens.score(store, detector := SeededDetector())
        spurlens.judge(store, judge := ScriptedJudge(), k=10, witness=ColourWitness())
        assert contents(store) == self.expected
        if runs and stage != "ingest":
            redone = len(detector.calls if stage == "score" else judge.asked)
            assert redone == runs[0].total - runs[0].done
        store.path.unlink()
        return stage, hit

    def _start(self, stage, store):
        return start(*self.words[stage], "--db", store.path, delay=0.02)

    def _add_cues(self, store):
        for name in ("cup", "bowl"):
            spurlens.add_cues(store, name, CUES)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    count = parser.parse_args().trials
    with tempfile.TemporaryDirectory() as scratch:
        hits = Counter(map(Trials(Path(scratch)).run, range(count)))
    print(machine())
    print(f"All {count} reruns ended in the rows of an undisturbed run. The kills left:")
    for (stage, hit), times in sorted(hits.items()):
        print(f"  {stage}, {hit}: {times}")
