"""`remedy` on drawn scenes, against a judge that sees a ball wherever there is red."""

import random
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from drawn import (
    BOTH_TASKS,
    CUES,
    ColourDetector,
    ColourWitness,
    PixelJudge,
    scene,
    scored_scenes,
    sees,
    write_scenes,
)
from PIL import Image
from written_sets import about_balls, answer, examples

import spurlens
from spurlens import Identity, Reply, Scope
from spurlens.running.new_folders import drafted
from spurlens.stages.remedy.sorting import Quota, Sorted
from spurlens.store import remedy as training
from spurlens.store.remedy import Search
from spurlens.store.sweeps import SweptClass

pytestmark = pytest.mark.slow

NO_BALL = Scope(["ball"], ["hallucination"])
BEFORE = PixelJudge("before", sees("red"))


@pytest.fixture(scope="module")
def made(tmp_path_factory, blank):
    store = spurlens.Store(shutil.copy(blank, tmp_path_factory.mktemp("drawn") / "spurlens.duckdb"))
    spurlens.judge(scored_scenes(store, [0], pool=150, patchy=True), BEFORE, BOTH_TASKS)
    spurlens.probe(store, ColourDetector(), BEFORE, n=15)
    return store.path.parent


@pytest.fixture
def probed(store, made):
    shutil.copytree(made, store.path.parent, dirs_exist_ok=True)
    return store


def test_the_cells_are_balanced_and_true_to_their_pixels(probed, cli, tmp_path):
    said = cli("remedy", "set", "-n", 12)
    assert ("against ball / red" in said.stdout, "Warning" in said.stderr) == (True, False)
    rows = examples(tmp_path / "set")
    cells = Counter(
        (row["completion"][0]["content"], row["cell"]) for row in rows if row["class"] == "ball"
    )
    assert list(cells.values()) == [12] * 4
    for row in rows:
        pixels = np.asarray(Image.open(tmp_path / "set/train" / row["file_name"]))
        assert sees(row["class"])(pixels) == (row["completion"][0]["content"] == "Yes")
        assert row["cell"] == "other class" or sees("red")(pixels) == (row["cell"] == "with cue")
    assert len({row["prompt"][0]["content"] for row in rows}) > 5
    card = (tmp_path / "set/README.md").read_text()
    assert "| ball | No | with cue | none | 4 |" in card and "from 8 cut-outs" in card
    assert "(sheet-1.jpg)" in card and Image.open(tmp_path / "set/sheet-1.jpg").height > 8 * 160


def test_an_edit_predicts_nothing_and_twins_differ_only_in_what_is_pasted(probed, tmp_path):
    spurlens.remedy(probed, "set", n=20)
    edited = [row for row in examples(tmp_path / "set") if row["edit"] != "none"]
    assert Counter((answer(row), row["edit"]) for row in edited) == {
        (said, edit): 10 for said in ("Yes", "No") for edit in ("cue pasted", "control pasted")
    }
    assert set(Counter((row["source"], str(row["prompt"])) for row in edited).values()) == {2}


def test_no_yes_is_taught_for_an_object_that_is_too_small(probed, tmp_path):
    spurlens.remedy(probed, "set")
    sizes = probed.query(
        "select image, area from labels join dataset_images using (image_id) where class = 'ball'"
    )
    areas = {row["image"]: row["area"] for row in sizes}
    taught = [areas[row["source"]] for row in about_balls(tmp_path / "set") if answer(row) == "Yes"]
    assert min(areas.values()) < 0.01 <= round(min(taught), 6)


def test_no_yes_is_taught_for_a_labelled_object_that_the_detector_misses(probed):
    with probed.write() as db:
        db.run(
            "update detections set score = if(image_id % 3 = 0, 0.01, image_id / 1000 + 0.1) "
            "where cue_id = (select cue_id from cues where cue = 'ball')"
        )
        spare = training.divide(db, "scenes-0", [], "scenes-0").spare
        search = Search("scenes-0", spare, SweptClass("ball", None, "ball"), "red", CUES)
        to_judge, to_teach = (
            Sorted.of(training.sorted_pictures(db, each, 1, None), Quota(99, 0)).with_object
            for each in (search, replace(search, to_teach=True))
        )
    found = [each.image_id for each in to_judge if each.image_id % 3]
    assert len(to_judge) > len(found) > 10
    assert [each.image_id for each in to_teach] == sorted(found, reverse=True)


def test_a_model_that_never_finds_the_object_alone_is_not_refused(store, tmp_path):
    blind = PixelJudge("blind", sees("red"), weight=30)
    spurlens.judge(scored_scenes(store, [0], pool=150, patchy=True), blind, BOTH_TASKS, k=60)
    spurlens.remedy(store, "set", standing="associated", n=10)
    suspects = {row["image"] for row in store.query("from suspect_labels where present")}
    alone = [
        r for r in about_balls(tmp_path / "set") if (answer(r), r["cell"]) == ("Yes", "without cue")
    ]
    assert len(alone) == 10 and suspects & {row["source"] for row in alone}


def test_without_checked_cut_outs_nothing_is_written(probed, tmp_path):
    doubter = ColourWitness("doubter")
    doubter._name = lambda pixels, cue: "grass"
    with pytest.raises(spurlens.SpurlensError, match=r"has 0\. .*cutouts add red FILE"):
        spurlens.remedy(probed, "set", witness=doubter)
    assert not (tmp_path / "set").exists()
    assert probed.query("from training_images") == probed.query("from remedy_checks") == []


def test_pictures_without_the_class_come_from_its_own_setting(probed):
    with probed.write() as db:
        db.run(
            "update detections set score = (image_id % 3 = 0 or image_id in "
            "(select image_id from labels where class = 'ball' and present))::int "
            "where cue_id = (select cue_id from cues where cue = 'blue')"
        )
        spare = training.divide(db, "scenes-0", [], "scenes-0").spare
        search = Search("scenes-0", spare, SweptClass("ball", None, "ball"), "red", CUES)
        plain = Sorted.of(training.sorted_pictures(db, search, 1, None), Quota(0, 0, 5)).plain
    assert [each.image_id % 3 for each in plain] == [0] * 5


def test_a_missing_picture_is_named_and_nothing_is_left(probed, tmp_path):
    spurlens.remedy(probed, "first", n=10)
    lost = next(
        row["source"] for row in about_balls(tmp_path / "first") if row["cell"] == "without cue"
    )
    (tmp_path / "scenes-0" / lost).unlink()
    before = set(tmp_path.iterdir())
    with pytest.raises(spurlens.SpurlensError, match=f"missing or changed: .*/{lost}"):
        spurlens.remedy(probed, "second", n=10)
    assert set(tmp_path.iterdir()) == before


def test_a_draft_has_no_name_that_a_killed_run_could_leave(tmp_path):
    with drafted(tmp_path / "new/set") as draft:
        draft.writestr("train/one.txt", "one")
        assert list((tmp_path / "new").iterdir()) == []
    assert (tmp_path / "new/set/train/one.txt").read_text() == "one"


def test_a_test_split_goes_out_only_when_it_is_named(probed, cli, tmp_path):
    with probed.write() as db:
        db.run("update dataset_images set split = 'test'")
    said = cli("remedy", "set", exits=1).stderr
    assert "--from DATASET" in said and "--split test" in said
    assert "Unknown split 'train'" in cli("remedy", "set", "--split", "train", exits=1).stderr

    spurlens.ingest(probed, write_scenes(tmp_path / "more", 1, 60, patchy=True), tmp_path / "more")
    [more] = {row["dataset"] for row in probed.query("from datasets")} - {"scenes-0"}
    spurlens.remedy(probed, "drawn", source=more, n=10, detector=ColourDetector())
    went_out = (
        "select distinct dataset from dataset_images semi join training_images using (image_id)"
    )
    assert probed.query(went_out) == [{"dataset": more}]
    assert probed.query("select distinct dataset from remedy_checks") == [{"dataset": "scenes-0"}]

    cli("remedy", "set", "--split", "test", "-n", 10)
    assert len(probed.query(went_out)) == 2


def test_a_file_that_is_in_both_splits_stays_back(probed):
    with probed.write() as db:
        spare = training.divide(db, "scenes-0", [], "scenes-0").spare
        db.run(
            "update dataset_images set split = 'train', other_paths = ['valid/' || image] "
            "where image_id = $first",
            first=spare[0],
        )
        assert training.divide(db, "scenes-0", [], "scenes-0").spare == spare[1:]


def test_nothing_goes_out_that_the_check_uses_or_that_is_in_doubt(probed, tmp_path):
    [first] = probed.query(
        "select image from dataset_images join images using (image_id) "
        "where not is_fresh(salt) order by image limit 1"
    )
    spurlens.exclude(probed, "ball", [first["image"]])
    spurlens.judge(probed, BEFORE, BOTH_TASKS)
    spurlens.probe(probed, ColourDetector(), BEFORE, n=15)
    spurlens.remedy(probed, "set")
    out = {
        row["image"]
        for row in probed.query("from training_images join dataset_images using (image_id)")
    }
    assert {row["source"] for row in examples(tmp_path / "set")} <= out
    barred = probed.query(
        "select unnest(donors) as image from edits union select image from suspect_labels "
        "where not present union "
        "select image from excluded_images union select image from dataset_images "
        "join images as own using (image_id) join images as held on is_fresh(held.salt) "
        "and bit_count(xor(own.perceptual_hash, held.perceptual_hash)) <= 8"
    )
    assert not out & {row["image"] for row in barred}


def test_a_model_that_only_remembers_is_no_better(probed, cli):
    spurlens.remedy(probed, "set")
    folder = probed.path.parent / "scenes-0"
    out = probed.query("from training_images join dataset_images using (image_id)")
    known = {Image.open(folder / row["image"]).tobytes() for row in out}

    def remembers(pixels):
        return 9 * sees("ball")(pixels) - 4 if pixels.tobytes() in known else sees("red")(pixels)

    spurlens.judge(probed, PixelJudge("after", remembers), BOTH_TASKS)
    compared = spurlens.compare(probed, "before", "after")
    assert "Left out, as they went out for training" in compared.warnings[0]
    assert "held-back photographs too, run:\n  spurlens judge" in compared.notes[0]
    assert compared.commands == []
    assert [
        (row["hard_a"] == row["hard_b"], row["k"] < 50) for row in compared.classes.records()
    ] == [(True, True)] * 2
    warned = probed.query(
        "select distinct model from findings where warnings::varchar like '%for training%'"
    )
    assert warned == [{"model": "after"}]


def test_every_group_keeps_enough_for_the_gate(probed, cli, tmp_path):
    with_ball, against = Scope(["ball"], ["recognition"]), ["set", "--task", "hallucination"]
    spurlens.judge(probed, BEFORE, with_ball, k=10)
    assert "for the check. It needs a larger -k" in cli("remedy", *against, exits=1).stderr
    spurlens.judge(probed, BEFORE, with_ball, k=20)
    cli("remedy", *against)
    after = PixelJudge("after", sees("ball"), weight=9)
    spurlens.judge(probed, after, NO_BALL)
    spurlens.judge(probed, after, with_ball, k=20)
    assert min(row["k"] for row in cli.rows("compare", "before", "after")) == 10


def test_what_cannot_be_done_is_said_and_changes_nothing(judged, cli, tmp_path):
    assert "No finding in scope is confirmed" in cli("remedy", "set", exits=1).stderr
    assert "is in the way" in cli("remedy", "pictures", exits=1).stderr
    said = cli("remedy", "set", "--standing", "associated", "--class", "cup", exits=1).stderr
    assert "It needs about" in said
    assert (judged.query("from training_images"), (tmp_path / "set").exists()) == ([], False)


class Learner:
    """A logistic model of the colours that a picture shows, which can be trained further."""

    def __init__(self, name, examples, start=(0.0, 0.0, 0.0, 0.0)):
        self.identity, self.weights = Identity(name), np.array(start)
        seen = np.array([self._features(picture) for picture, _ in examples])
        answers = np.array([answer for _, answer in examples])
        for _ in range(300):
            self.weights += (answers - self._chance(seen)) @ seen / len(seen)

    def ask(self, requests):
        chances = [float(self._chance(self._features(picture))) for picture, _ in requests]
        return [
            [Reply("Yes" if chance > 0.5 else "No", chance)] * len(questions)
            for chance, (_, questions) in zip(chances, requests, strict=True)
        ]

    def _features(self, picture):
        return np.array([1.0, *(sees(name)(np.asarray(picture)) for name in ("ball", *CUES))])

    def _chance(self, features):
        return 1 / (1 + np.exp(-features @ self.weights))


def test_a_planted_shortcut_is_found_proved_and_trained_out(store, cli, tmp_path):
    def paste_effect(model):
        spurlens.judge(store, model, BOTH_TASKS)
        spurlens.probe(store, ColourDetector(), model, NO_BALL, n=15, cues=["red"])
        of_model = "from probes where model = $name and experiment = 'paste'"
        return store.query(of_model, name=model.identity.checkpoint)[0]["effect"]

    luck = random.Random(1)
    lessons = [scene(luck, has_ball=number % 4 == 0, patchy=True) for number in range(100)]
    planted = Learner("planted", [(p, "ball" in boxes or "red" in boxes) for p, boxes in lessons])
    control = Learner("control", [(p, "ball" in boxes) for p, boxes in lessons])
    scored_scenes(store, [0], pool=100, patchy=True)
    assert paste_effect(planted) > 0.9
    assert paste_effect(control) == 0
    assert store.query("select model, cue from findings where standing = 'confirmed'") == [
        {"model": "planted", "cue": "red"}
    ]

    cli("remedy", "set")
    remedy = [
        (
            Image.open(tmp_path / "set/train" / row["file_name"]),
            row["completion"][0]["content"] == "Yes",
        )
        for row in examples(tmp_path / "set")
        if row["class"] == "ball"
    ]
    assert paste_effect(Learner("remedied", remedy, planted.weights)) == 0
    assert "better" in cli("compare", "planted", "remedied", "--fail-worse", 0.05).stdout
    spurlens.judge(store, planted, NO_BALL)
    [row] = spurlens.compare(store, "planted", "remedied").remedies.records()
    assert (row["wrong_a"], row["wrong_b"], row["found_b"], row["auc_b"]) == (1, 0, 1, 1)
    failed = cli("compare", "remedied", "planted", "--fail-worse", 0.05, exits=1).stderr
    assert "ball (remedy): B wrongly sees it beside 'red' in 100.0%" in failed
    probed = store.query(
        "select distinct model from probe_trials('tested_cues') "
        "join audit_scopes using (audit_id) semi join training_images using (image_id)"
    )
    assert {row["model"] for row in probed} == {"planted", "control"}
