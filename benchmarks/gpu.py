"""`score` and `judge` on a GPU beside the baselines, with the same models and photographs.

python benchmarks/gpu.py COCO_FOLDER [--random-weights]   (holding instances.json and images/)
"""

import argparse
import tempfile
from pathlib import Path

import random_weights
import torch
from measuring import heading, machine, row, timed
from plain_loops import CarefulDetector, CarefulJudge, PlainDetector
from speed import (
    CLASSES,
    CUPS,
    DETECTOR,
    FIVE,
    JUDGE,
    OPTIONS,
    ClockedStore,
    at_its_best,
    scores_in,
)

import spurlens
from spurlens import Request, read_answer
from spurlens.defaults import DEFAULT_DETECTOR, DEFAULT_QUERY
from spurlens.imaging.pictures import load_picture
from spurlens.language.prompts import PromptSet, filled
from spurlens.language.vocabulary import builtin_cues

DEVICE = "cuda"
PLAIN, BATCHED = 8, 128  # pictures for the plain loop, and pictures or questions for the other


def measure(name, stage, store, model, scope, baselines, agreement, **settings):
    """`baselines` are seconds a picture. `agreement()` compares the results with the plain ones."""
    seconds, summary = timed(stage, store, model, scope, **settings)
    each = seconds / summary.images
    ratios = (f"{own / each:.1f}" for own in baselines)
    row(name, summary.images, f"{1 / each:.0f}", *ratios, agreement())


def score(name, store, checkpoint, paths):
    detector = spurlens.open_detector(store, checkpoint, device=DEVICE).load()
    detector.detect([Request(load_picture(paths[0]), ["warming up"])])
    queries = [{c: filled(DEFAULT_QUERY, "cue", c) for c in builtin_cues(own)} for own in CLASSES]
    plain = PlainDetector(checkpoint, DEVICE)
    plain.scores(paths[0], ["warming up"])

    def plain_scores():
        return {
            (path.name, cue): value
            for path in paths[:PLAIN]
            for own in queries
            for cue, value in zip(own, plain.scores(path, list(own.values())), strict=True)
        }

    def agreement():
        ours = scores_in(store)
        return f"scores within {max(abs(ours[key] - own) for key, own in expected.items()):.1g}"

    seconds, expected = timed(plain_scores)
    careful = CarefulDetector(checkpoint, detector.identity.dtype, DEVICE)
    every = sorted({query for own in queries for query in own.values()})
    batched = at_its_best(lambda some: careful.scores_of(some, every), paths[:BATCHED], (8, 32))
    baselines = batched, seconds / PLAIN
    measure(f"`score`, {name}", spurlens.score, store, detector, FIVE, baselines, agreement)


def judge(scored, checkpoint, paths, scope):
    store = scored.copy(f"{len(scope.classes)} classes")
    model = spurlens.open_judge(store, checkpoint, options=OPTIONS, device=DEVICE).load()
    model.ask([Request(load_picture(paths[0]), ["Warming up?"])])
    asked = [text for name in scope.classes for text in PromptSet.of([]).questions(name)]
    pairs = [(path, text) for path in paths for text in asked]
    plain, compared = CarefulJudge(checkpoint, model.identity.dtype, OPTIONS, DEVICE), pairs[:45]
    plain.response(paths[0], "Warming up?")

    def agreement():
        ours = {(e["image"], e["prompt"]): e["answer"] for e in store.query("from answers")}
        theirs = [read_answer(own, text) for own, (_, text) in zip(said, compared, strict=True)]
        same = sum(ours[p.name, t] == own for (p, t), own in zip(compared, theirs, strict=True))
        return f"{same} of {len(compared)} answers the same, {theirs.count('yes')} of them yes"

    seconds, said = timed(lambda: [plain.response(*pair) for pair in compared])
    batched = at_its_best(plain.responses, pairs[:BATCHED], (8, 32))
    baselines = batched * len(asked), seconds / len(compared) * len(asked)
    name = f"`judge`, {len(asked)} questions an image"
    measure(name, spurlens.judge, store, model, scope, baselines, agreement, whole_pool=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("--random-weights", action="store_true", help="download no weights")
    arguments = parser.parse_args()
    paths = sorted((arguments.coco / "images").iterdir())
    with tempfile.TemporaryDirectory() as name:
        folder, owl_vit, owlv2, smolvlm = Path(name), DETECTOR, DEFAULT_DETECTOR, JUDGE
        if arguments.random_weights:
            owl_vit = random_weights.save_detector(DETECTOR, folder / "owl-vit")
            owlv2 = random_weights.save_owlv2(DETECTOR, folder / "owlv2")
            smolvlm = random_weights.save_smolvlm(JUDGE, folder / "smolvlm")
        store = ClockedStore(folder / "ingested.duckdb")
        spurlens.ingest(store, arguments.coco / "instances.json", arguments.coco / "images")
        print(f"{machine()}, {torch.cuda.get_device_name()}, torch {torch.__version__}")
        heading("work", "images", "a second", "times batched", "times plain", "against plain")
        score("OWLv2", store.copy("owlv2"), owlv2, paths)
        score("OWL-ViT", store, owl_vit, paths)
        for scope in (CUPS, FIVE):
            judge(store, smolvlm, paths, scope)


if __name__ == "__main__":
    main()
