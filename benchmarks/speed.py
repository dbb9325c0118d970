"""`score` and `judge` on the CPU beside the plain loops, with the same models and photographs.

python benchmarks/speed.py COCO_FOLDER   (holding instances.json and images/)
"""

import argparse
import json
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import torch
from measuring import heading, machine, median_seconds, row, spurlens_command, timed
from plain_loops import CarefulDetector, CarefulJudge, PlainDetector
from torch.utils import flop_counter

import spurlens
from spurlens import Request, Scope, read_answer
from spurlens.defaults import DEFAULT_QUERY
from spurlens.imaging.pictures import load_picture
from spurlens.language.prompts import PromptSet, filled
from spurlens.language.vocabulary import builtin_cues
from spurlens.running.threads import batches

DETECTOR = "google/owlvit-base-patch32"
JUDGE, OPTIONS = "HuggingFaceTB/SmolVLM-500M-Instruct", {"do_image_splitting": False}
CLASSES = ["cup", "bottle", "chair", "bowl", "car"]
TASKS = ["recognition", "hallucination"]
FIVE, CUPS = Scope(CLASSES, TASKS), Scope(["cup"], TASKS)


class ClockedStore(spurlens.Store):
    """Adds up the time for which the file is open, on any thread."""

    seconds = 0.0

    def read(self):
        return self._clocked(super().read())

    def write(self, **settings):
        return self._clocked(super().write(**settings))

    @contextmanager
    def _clocked(self, opening):
        began = time.perf_counter()
        with opening as db:
            yield db
        self.seconds += time.perf_counter() - began

    def copy(self, name):
        return ClockedStore(shutil.copy(self.path, self.path.with_name(f"{name}.duckdb")))


def matrix_rate(dtype):
    """The best rate of large products of several shapes, in operations a second."""
    rates = []
    for rows, inner, columns in [(1920, 1920, 1920), (2304, 768, 3072), (1152, 3072, 768)]:
        left, right = (torch.randn(n, inner, dtype=getattr(torch, dtype)) for n in (rows, columns))
        best = min(timed(torch.mm, left, right.T)[0] for _ in range(30))
        rates.append(2 * rows * inner * columns / best)
    return max(rates)


def operations(method, request):
    """How many multiplications and additions the matrix products of one call hold."""

    def attention(query, key, value, *_, **__):
        return flop_counter.sdpa_flop_count(query, key, value)

    def linear(inputs, *_, out_shape, **__):
        return 2 * inputs[-1] * torch.Size(out_shape).numel()

    formulas = {
        torch.ops.aten._scaled_dot_product_flash_attention_for_cpu: attention,
        torch.ops.mkldnn._linear_pointwise: linear,
    }
    with flop_counter.FlopCounterMode(display=False, custom_mapping=formulas) as counter:
        method([request])
    return counter.get_total_flops()


def at_its_best(work, items, batch_sizes):
    """The seconds an item, warmed up and at the batch size that suits the machine."""
    work(items[:2])
    passes = (timed(list, map(work, batches(items, size)))[0] for size in batch_sizes)
    return min(passes) / len(items)


class Bench:
    def __init__(self, coco, folder, arguments):
        self.images, self.folder, self.sizes = coco / "images", folder, arguments
        self.labels = json.loads((coco / "instances.json").read_text("utf-8"))
        # Those with most of the classes come first, so that answers are of both kinds.
        wanted = {each["id"] for each in self.labels["categories"] if each["name"] in CLASSES}
        held = {(a["image_id"], a["category_id"]) for a in self.labels["annotations"]}
        self.labels["images"].sort(key=lambda i: -sum((i["id"], c) in held for c in wanted))
        self.paths = [self.images / image["file_name"] for image in self.labels["images"]]
        self.picture = load_picture(self.paths[0])
        self.store = ClockedStore(folder / "scored.duckdb")
        self.stages, self.rates, self.notes = [], [], []

    def ingest(self, count):
        images = self.labels["images"][:count]
        ids = {image["id"] for image in images}
        annotations = [each for each in self.labels["annotations"] if each["image_id"] in ids]
        source = self.folder / "photographs.json"
        source.write_text(json.dumps(self.labels | {"images": images, "annotations": annotations}))
        spurlens.ingest(self.store, source, self.images)
        return ["ingest", source, "--images", self.images]

    def stage(self, name, stage, store, model, baselines, work, *arguments, **settings):
        self.dtype, store.seconds = model.identity.dtype, 0
        # A shared machine has slow spells, and a rate taken in one would flatter every stage.
        self.rates.append(matrix_rate(self.dtype))
        seconds, summary = timed(stage, store, model, *arguments, **settings)
        self.rates.append(matrix_rate(self.dtype))
        each = seconds / summary.images
        cells = name, summary.images, f"{each:.3f}", *(f"{own / each:.1f}" for own in baselines)
        self.stages.append((cells, work / each, store.seconds / seconds))
        return summary

    def print_stages(self):
        slowest, rate = min(self.rates), max(self.rates)
        print(f"{machine()}; {self.dtype} products at {slowest / 1e9:.0f}-{rate / 1e9:.0f} GFLOP/s")
        heading(
            "work",
            "images",
            "s/image",
            "times the plain loop",
            "times the careful one",
            "of best rate",
            "database",
        )
        for cells, own_rate, database in self.stages:
            row(*cells, f"{own_rate / rate:.0%}", f"{database:.1%}")

    def score(self):
        self.ingest(self.sizes.scored)
        loading, detector = timed(spurlens.open_detector(self.store, DETECTOR, device="cpu").load)
        lists = {name: builtin_cues(name) for name in CLASSES}
        plain, expected = PlainDetector(DETECTOR), {}
        plain.scores(self.paths[0], ["warming up"])
        began = time.perf_counter()
        for path in self.paths[: self.sizes.plain]:
            for cues in lists.values():
                scores = plain.scores(path, [filled(DEFAULT_QUERY, "cue", cue) for cue in cues])
                expected |= {(path.name, cue): s for cue, s in zip(cues, scores, strict=True)}
        plain_seconds = (time.perf_counter() - began) / self.sizes.plain

        careful = CarefulDetector(DETECTOR, detector.identity.dtype)
        queries = sorted({filled(DEFAULT_QUERY, "cue", c) for cues in lists.values() for c in cues})
        careful_seconds = at_its_best(
            lambda paths: careful.scores_of(paths, queries), self.paths[:16], (2, 8)
        )

        detector.detect([request := Request(self.picture, ["warming up"])])
        work = operations(detector.detect, request)
        self.stage(
            "`score`, 5 classes",
            spurlens.score,
            self.store,
            detector,
            (plain_seconds, careful_seconds),
            work,
            FIVE,
        )
        scores = scores_in(self.store)
        worst = max(abs(scores[key] - value) for key, value in expected.items())
        assert worst < (0.001 if detector.identity.dtype == "float32" else 0.06), worst
        self.notes += [
            f"{len(expected)} scores are within {worst:.1g} of the plain loop's.",
            f"The detector loads in {loading:.1f} s.",
        ]
        return detector

    def new_cue(self, detector):
        kept, bare = self.store.copy("kept"), self.store.copy("bare")
        spurlens.score(kept, detector, CUPS, keep_features=10**10)
        seconds = []
        # The cache goes first, so it is the one that pays for the text embedding.
        for store in (kept, bare):
            spurlens.add_cues(store, "cup", ["cutting mat"])
            seconds.append(timed(spurlens.score, store, detector, CUPS)[0])
        cached, fresh = scores_in(kept), scores_in(bare)
        worst = max(abs(cached[key] - value) for key, value in fresh.items())
        assert worst < 0.005, worst
        self.notes.append(
            f"A new cue takes {seconds[0]:.2f} s from kept features and {seconds[1]:.1f} s "
            f"without: {seconds[1] / seconds[0]:.0f} times. Scores are within {worst:.1g}."
        )

    def judge(self):
        ingest = self.ingest(self.sizes.judged)
        unloaded = spurlens.open_judge(self.store, JUDGE, options=OPTIONS, device="cpu")
        loading, model = timed(unloaded.load)
        prompts = PromptSet.of([])
        questions = [question for name in CLASSES for question in prompts.questions(name)]
        # Where bfloat16 is emulated, it would slow the plain loop and flatter the ratio.
        plain = CarefulJudge(JUDGE, model.identity.dtype, OPTIONS)
        plain.response(self.paths[0], "Warming up?")
        pairs = [(path, text) for path in self.paths[: self.sizes.plain] for text in questions]
        seconds, responses = timed(lambda: [plain.response(*pair) for pair in pairs])
        careful = at_its_best(plain.responses, pairs[:12], (3, 6))

        for name, scope, store in [
            ("`judge`, 3 questions an image", CUPS, self.store.copy("cups")),
            ("`judge --all`, 15 questions an image", FIVE, self.store),
        ]:
            asked = questions[: 3 * len(scope.classes)]
            work = operations(model.ask, Request(self.picture, asked))
            baselines = seconds / len(pairs) * len(asked), careful * len(asked)
            done = self.stage(
                name, spurlens.judge, store, model, baselines, work, scope, whole_pool=True
            )
            assert done.done == len(asked) * self.sizes.judged

        rows = self.store.query("from answers")
        answers = {(each["image"], each["prompt"]): each for each in rows}
        ours = [answers[path.name, text] for path, text in pairs]
        theirs = [read_answer(said, text) for said, (_, text) in zip(responses, pairs, strict=True)]
        differing = [own for own, other in zip(ours, theirs, strict=True) if own["answer"] != other]
        # Rounding may tip an answer that the model itself is torn about, and no other.
        assert all(abs(own["p_yes"] - 0.5) < 0.07 for own in differing), differing
        self.notes += [
            f"{len(pairs) - len(differing)} of {len(pairs)} answers are the plain loop's, which "
            f"says yes {theirs.count('yes')} times.",
            f"The judge loads in {loading:.1f} s.",
        ]
        return ingest

    def idle(self, ingest):
        scope = [f"--class={name}" for name in CLASSES] + [f"--task={task}" for task in TASKS]
        database = ["--db", self.store.path]
        heading("with nothing to do", "seconds")
        for words in (
            ["--help"],
            [*ingest, *database],
            ["score", "--detector", DETECTOR, *scope, *database],
            ["judge", "--model", JUDGE, "--option=do_image_splitting=false", *scope, *database],
        ):
            row(f"`{words[0]}`", f"{median_seconds(lambda w=words: spurlens_command(*w), 5):.2f}")


def scores_in(store):
    return {(each["image"], each["cue"]): each["score"] for each in store.query("from cue_scores")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("--scored", type=int, default=600, help="images for `score`, at most")
    parser.add_argument("--judged", type=int, default=128, help="of those, images for `judge`")
    parser.add_argument("--plain", type=int, default=3, help="of those, images for the plain loops")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.coco.resolve(), Path(folder), arguments)
        bench.new_cue(bench.score())
        ingest = bench.judge()
        bench.print_stages()
        bench.idle(ingest)
    print("", *bench.notes, sep="\n")


if __name__ == "__main__":
    main()
