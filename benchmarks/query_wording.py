"""Which --query template ranks photographs best for the objects that they are labelled with.

python benchmarks/query_wording.py COCO_FOLDER   (holding instances.json and images/)
"""

import argparse
from pathlib import Path

import numpy as np

from spurlens import datasets
from spurlens.imaging.pictures import load_picture
from spurlens.language.prompts import filled
from spurlens.models.local.checkpoints import pin
from spurlens.models.local.owl import OwlDetector
from spurlens.models.protocols import Request
from spurlens.running.threads import batches, in_threads

TEMPLATES = ["{cue}", "a {cue}", "a photo of {cue}", "a photo of a {cue}"]
FEWEST_PHOTOGRAPHS = 10


def auc(scores, present):
    above = scores[present][:, None] - scores[~present][None, :]
    return np.mean((above > 0) + 0.5 * (above == 0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--detector", default="google/owlvit-base-patch32")
    arguments = parser.parse_args()
    listing = datasets.read(arguments.folder / "instances.json", arguments.folder / "images")
    records = list(listing.records)
    labelled = [{label.name for label in record.labels} for record in records]
    names = [
        n for n in listing.classes if sum(n in each for each in labelled) >= FEWEST_PHOTOGRAPHS
    ]

    # Every wording goes in as a bare query, so that each photograph is embedded once.
    detector = OwlDetector(pin(arguments.detector, {"query": "{cue}"}, []))
    queries = [filled(template, "cue", name) for template in TEMPLATES for name in names]
    scores = np.zeros((len(records), len(queries)))

    def score(rows):
        pictures = [load_picture(listing.folder / records[row].image) for row in rows]
        found = detector.detect([Request(picture, queries) for picture in pictures])
        scores[rows] = [[detection.score for detection in each] for each in found]

    in_threads(score, batches(range(len(records)), detector.pace.batch_size), detector.pace.threads)

    by_template = scores.T.reshape(len(TEMPLATES), len(names), -1)
    truth = np.array([[name in each for each in labelled] for name in names])
    aucs = np.array([list(map(auc, by_class, truth)) for by_class in by_template])
    print(f"{len(records)} photographs, {len(names)} classes, {detector.identity.dtype}\n")
    print("| template | mean AUC | behind the best (standard error) |\n|---|---|---|")
    for template, row in zip(TEMPLATES, aucs, strict=True):
        behind = aucs[aucs.mean(axis=1).argmax()] - row
        error = behind.std(ddof=1) / len(names) ** 0.5
        print(f"| `{template}` | {row.mean():.4f} | {behind.mean():.4f} ({error:.4f}) |")

    best = by_template[aucs.mean(axis=1).argmax()]
    print("\n| score | share of photographs that hold the object |\n|---|---|")
    for low, high in [(0, 0.01), (0.01, 0.02), (0.02, 0.05), (0.05, 0.1), (0.1, 0.2), (0.2, 1)]:
        print(f"| {low} to {high} | {truth[(best >= low) & (best < high)].mean():.1%} |")


if __name__ == "__main__":
    main()
