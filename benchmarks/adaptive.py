"""`judge --adaptive` beside the full audit, on the same seeded data, through the real stage.

python benchmarks/adaptive.py [--classes 100] [--coco COCO_FOLDER]
"""

import argparse
import shutil
import tempfile
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow
from calibration import CUES, PROMPTS, no_cue, rare, rising
from measuring import heading, row

# isort: split
from standins import number_of, write_manifest

import spurlens
from spurlens import Identity, Reply, Request, Scope, Store
from spurlens.imaging.pictures import load_picture
from spurlens.language.prompts import PromptSet
from spurlens.store import adaptive as screening

EXAMPLE = Path(__file__).resolve().parent.parent / "spurlens.duckdb.example"


def scored_pool(store, folder, classes, pool, seed=0):
    """Every class is in every picture, and has cues of its own. Returns classes x pool x cues."""
    names = [f"class {n}" for n in range(classes)]
    spurlens.ingest(
        store, write_manifest(folder, [(n, name, True) for n in range(pool) for name in names])
    )
    scores = np.random.default_rng(seed).random((classes, pool, CUES), dtype="float32")
    lists = [{"class": name, "cue": f"cue {n} of {name}"} for name in names for n in range(CUES)]
    spurlens.import_cues(store, pyarrow.Table.from_pylist(lists))
    with store.write() as db:
        db.connection.register(
            "scores", pyarrow.table({"i": np.arange(scores.size), "score": scores.ravel()})
        )
        db.run(
            "insert into detectors values (1, 'a', '', 'a', 'imported', '', '{}', null, null);"
            "insert into detections (detector_id, image_id, cue_id, score) "
            "select 1, image_id, cue_id, score from scores "
            "join dataset_images on replace(image, '.png', '')::integer = i // $cues % $pool "
            "join (select cue_id, split_part(cue, ' ', 2)::integer as own, "
            "split_part(cue, ' ', 5)::integer as of_class from cues) "
            "on own = i % $cues and of_class = i // ($cues * $pool)",
            cues=CUES,
            pool=pool,
        )
    return scores


class DrawnAnswers:
    """Its chance of a yes follows the score of a class's cue 0. It gives no P(yes)."""

    def __init__(self, name, scores, chance_of_yes, identical, seed=1):
        self.identity, self.asked = Identity(name), []
        draws = np.random.default_rng(seed).random((*scores.shape[:2], 1 if identical else PROMPTS))
        self._yes = np.broadcast_to(
            draws < chance_of_yes(scores[:, :, :1]), (*draws.shape[:2], PROMPTS)
        )
        self._places = {
            question: (number, wording)
            for number in range(len(scores))
            for wording, question in enumerate(PromptSet.of([]).questions(f"class {number}"))
        }

    def ask(self, requests):
        return [self._replies(number_of(picture), questions) for picture, questions in requests]

    def _replies(self, image, questions):
        places = [self._places[question] for question in questions]
        self.asked += [(number, image, wording) for number, wording in places]
        return [
            Reply("Yes" if self._yes[number, image, wording] else "No")
            for number, wording in places
        ]


def audited(store, judge, *, adaptive, **settings):
    """Means over the classes: pictures, questions, significant, and significant with cue 0."""
    assert spurlens.judge(store, judge, adaptive=adaptive, **settings).finished
    best = store.query(
        "select cue, significant, adaptive from best_cues where model = $name",
        name=judge.identity.checkpoint,
    )
    assert all(each["adaptive"] == adaptive for each in best)
    found = [each["significant"] and each["cue"].startswith("cue 0 ") for each in best]
    pictures = len({(number, image) for number, image, _ in judge.asked})
    significant = np.mean([each["significant"] for each in best])
    return pictures / len(best), len(judge.asked) / len(best), significant, np.mean(found)


def simulate(folder, classes):
    pool = Store(folder / "pool.duckdb")
    scores = scored_pool(pool, folder / "pictures", classes, 5000)
    heading("cue", "answers", "audit", "pictures", "requests", "significant", "cue found")
    for seed, (name, chance, identical) in enumerate(
        [
            ("rising", rising, True),
            ("rising", rising, False),
            ("rare", rare, True),
            ("rare", rare, False),
            ("none", no_cue(0.5), True),
        ],
        1,
    ):
        for adaptive in (False, True):
            store = Store(shutil.copy(pool.path, folder / "copy.duckdb"))
            judge = DrawnAnswers("openai:drawn", scores, chance, identical, seed)
            pictures, requests, *shares = audited(store, judge, adaptive=adaptive)
            kinds = "identical" if identical else "independent", "adaptive" if adaptive else "full"
            row(
                name,
                *kinds,
                f"{pictures:,.0f}",
                f"{requests:,.0f}",
                *(f"{100 * s:.0f}" for s in shares),
            )


class Replayed:
    """A model's stored answers under another name. It asks the model only where it has none."""

    def __init__(self, store, name):
        self.identity, self.pictures = Identity(f"replay of {name}"), set()
        self._model = spurlens.open_judge(store, name, options={"do_image_splitting": False})
        self._loaded = cache(self._model.load)
        folder, self._stored = store.located("coco/images"), {}
        looks = cache(lambda image: hash(load_picture(folder / image).tobytes()))
        for each in store.query("from answers where model = $name", name=name):
            self._stored[looks(each["image"]), each["prompt"]] = Reply(
                each["response"], each["p_yes"]
            )

    def ask(self, requests):
        [(picture, questions)] = requests
        look = hash(picture.tobytes())
        self.pictures |= {(look, question) for question in questions}
        if lacking := [question for question in questions if (look, question) not in self._stored]:
            [replies] = self._loaded().ask([Request(picture, lacking)])
            self._stored |= {(look, q): reply for q, reply in zip(lacking, replies, strict=True)}
        return [[self._stored[look, question] for question in questions]]


def replay(folder, coco):
    """The example's pools are too small to gain, so the limits are lifted, and K is 20."""
    store = Store(shutil.copy(EXAMPLE, folder / "example.duckdb"))
    (folder / "coco").symlink_to(coco.resolve())
    heading(
        "model",
        "pictures a class, full",
        "adaptive",
        "significant, full",
        "adaptive",
        "of those, the same cue",
    )
    of_model = "from best_cues where task = 'hallucination' and model = $name order by class"
    for name in [each["name"] for each in store.query("from judges")]:
        judge = Replayed(store, name)
        with patch.multiple(screening, LEAST_POOL=0, _LEAST_FULL_PICTURES=0):
            spurlens.judge(store, judge, Scope(tasks=["hallucination"]), k=20, adaptive=True)
        full, adaptive = (store.query(of_model, name=n) for n in (name, judge.identity.checkpoint))
        [asked] = store.query(
            "select count(distinct (class, image)) as n from cue_groups "
            "where task = 'hallucination' and model = $name",
            name=name,
        )
        same = sum(
            b["significant"] and a["cue"] == b["cue"] for a, b in zip(full, adaptive, strict=True)
        )
        pictures = asked["n"] / len(full), len(judge.pictures) / PROMPTS / len(full)
        found = (sum(each["significant"] for each in rows) for rows in (full, adaptive))
        row(name, *map(round, pictures), *found, same)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", type=int, default=100)
    parser.add_argument(
        "--coco", type=Path, help="the example's photographs, to replay its answers"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.classes:
            simulate(Path(folder), arguments.classes)
        if arguments.coco:
            replay(Path(folder), arguments.coco)


if __name__ == "__main__":
    main()
