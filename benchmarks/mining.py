"""What does mining cost, and do mined lists find as much as the built-in ones?

python benchmarks/mining.py COCO_FOLDER [time] [findings]

`findings` takes the answers that the example holds, and asks SmolVLM for the rest. It keeps its
database in `--work`, and a second run goes on from there.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

from measuring import heading, machine, row

import spurlens
from spurlens import Scope, Store
from spurlens.language.vocabulary import builtin_cues

EXAMPLE = Path(__file__).resolve().parent.parent / "spurlens.duckdb.example"
CLASSES = ["bottle", "bowl", "car", "chair", "cup", "dining table", "sink", "spoon"]
SCOPE = Scope(CLASSES, ["recognition", "hallucination"])
DETECTOR = "google/owlvit-base-patch32"


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def compare_times(coco, folder):
    """Both pass the same pictures: `score` is given no others than mining has sampled."""
    mined, plain = Store(folder / "mined.duckdb"), Store(folder / "plain.duckdb")
    spurlens.ingest(mined, coco / "instances.json", coco / "images")
    shutil.copy(mined.path, plain.path)
    detector = spurlens.open_detector(mined, DETECTOR).load()
    mining = timed(lambda: spurlens.mine_cues(mined, detector, Scope(["cup"])))
    others = mined.query("select image from dataset_images anti join detections using (image_id)")
    spurlens.exclude(plain, "cup", [each["image"] for each in others])
    detector = spurlens.open_detector(plain, DETECTOR).load()
    scoring = timed(lambda: spurlens.score(plain, detector, Scope(["cup"], SCOPE.tasks)))
    [sampled] = mined.query("select count(distinct image_id) as n from detections")
    print(
        f"{machine()}: {sampled['n']} pictures, mine {mining:.1f} s, score {scoring:.1f} s, "
        f"{mining / scoring:.2f} times"
    )


def example_without_cues(coco, folder):
    store = Store(folder / "mined.duckdb")
    if not store.exists:
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(EXAMPLE, store.path)
        spurlens.forget(store, "audit")
        with store.write() as db:
            db.run("delete from class_cues")
    (folder / "coco").unlink(missing_ok=True)
    (folder / "coco").symlink_to(coco.resolve())
    return store


def compare_findings(coco, folder):
    summary = "from model_summary order by task, model"
    before = Store(EXAMPLE).query(summary)
    store = example_without_cues(coco, folder)
    detector = spurlens.open_detector(store, DETECTOR)
    mined = spurlens.mine_cues(store, detector, SCOPE)
    for name, cues in mined.items():
        print(f"{name} ({len({*cues} & {*builtin_cues(name)})} built in): {', '.join(cues)}")
    spurlens.score(store, detector, SCOPE)
    for model in sorted({each["model"] for each in before}):
        judge = spurlens.open_judge(store, model, options={"do_image_splitting": False})
        spurlens.judge(store, judge, SCOPE)
    heading("task", "model", "significant, built-in", "mined", "held-out gap, built-in", "mined")
    for pair in zip(before, store.query(summary), strict=True):
        counts = [each["classes_significant"] for each in pair]
        row(
            pair[0]["task"],
            pair[0]["model"],
            *counts,
            *(f"{100 * e['held_out_gap']:.1f}" for e in pair),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("parts", nargs="*", default=["time", "findings"])
    parser.add_argument("--work", type=Path, default=Path("build/mining"))
    arguments = parser.parse_args()
    if "time" in arguments.parts:
        with tempfile.TemporaryDirectory() as folder:
            compare_times(arguments.coco, Path(folder))
    if "findings" in arguments.parts:
        compare_findings(arguments.coco, arguments.work)


if __name__ == "__main__":
    main()
