"""The standings that need no experiment, and what is said beside them."""

import csv
import io
import json
import re
from pathlib import Path

import msgspec
import numpy as np
import pytest
from conftest import EXAMPLE, ROOT
from gaps.test_gaps import groups
from simulated import place, simulated
from standings import by_size, by_size_and_a_cue, simulate_sizes
from standins import ScriptedJudge, SeededDetector, draw, score_of

import spurlens
from spurlens import Detection, Scope
from spurlens.imaging.regions import Instance, Regions, pixels_of
from spurlens.results.sentences import _CONSEQUENCES

CUP = Scope(["cup"])
NO_CUP = Scope(["cup"], ["hallucination"])


def finding(store):
    [row] = store.query("from findings where class = 'cup'")
    return row


@pytest.mark.slow
def test_size_alone_is_not_called_associated():
    got = simulate_sizes(by_size, classes=100, identical=False)
    assert got["associated"] <= 0.05 + 2 * (0.05 * 0.95 / 100) ** 0.5
    assert got["confounded"] >= 0.85
    assert got["covers"] >= 0.93


@pytest.mark.slow
def test_a_real_cue_is_named_beside_those_that_go_with_size():
    assert simulate_sizes(by_size_and_a_cue, classes=100, identical=False)["named"] >= 0.9


def test_the_same_size_gap_is_a_regression_and_its_p_that_of_free_shuffles(store):
    luck = np.random.default_rng(3)
    areas, k = luck.random(90), 25
    scores = luck.random((90, 4)) + areas[:, None] * [1, 0.5, 0, 0]
    replies = luck.random((90, 3)) < (0.6 * areas + 0.2 * scores[:, 2])[:, None]
    simulated(store.path, scores[None], replies[None, None], k, areas=areas[None])
    signs = np.zeros((90, 4))
    for cue in range(4):
        top, bottom = groups(scores, cue, k)
        signs[top, cue], signs[bottom, cue] = 1, -1
    judged = [image for image in np.argsort(areas) if signs[image].any()]
    count = round(len(judged) / 10)
    strata = [
        judged[s * len(judged) // count : (s + 1) * len(judged) // count] for s in range(count)
    ]
    shares = replies.mean(axis=1)
    shuffled = np.tile(shares, (20_000, 1))
    for stratum in strata:
        shuffled[:, stratum] = luck.permuted(shuffled[:, stratum], axis=1)
    sums = shuffled @ signs
    maxima = ((sums - sums.mean(axis=0)) / sums.std(axis=0)).max(axis=1)

    levels = np.array([[image in stratum for stratum in strata] for image in judged])
    for row in store.query("from gaps"):
        cue = place(row["cue"])[1]
        slope = np.linalg.lstsq(np.c_[signs[judged, cue], levels], shares[judged])[0][0]
        assert row["same_size_gap"] == pytest.approx(2 * slope)
        assert row["same_size_ci_low"] < row["same_size_gap"] < row["same_size_ci_high"]
        z = (shares @ signs[:, cue] - sums[:, cue].mean()) / sums[:, cue].std()
        p = np.mean(maxima >= z)
        assert row["same_size_p"] == pytest.approx(p, abs=4 * (p * (1 - p) / 199) ** 0.5 + 0.01)


def test_a_gap_that_is_all_size_is_confounded(judged, cli):
    with judged.write() as db:
        for number in range(40):
            db.run(
                "update stated_labels as labels set area = $area from dataset_images as listed "
                "where labels.image_id = listed.image_id and image = $image",
                area=score_of(number, "spoon") ** 3,
                image=f"{number:03}.png",
            )
    assert (finding(judged)["cue"], finding(judged)["standing"]) == ("spoon", "confounded")
    said = cli("gaps", "--class", "cup").stdout
    assert said.index("goes with the objects' size") < said.index("Acc_s")
    assert "Next: Do not blame the cue" in said


def test_without_sizes_a_significant_gap_is_associated_and_names_its_probe(judged, cli):
    row = finding(judged)
    assert (row["standing"], row["same_size_gap"], row["effect"]) == ("associated", None, None)
    assert row["reason"] == (
        "The gap of 100 points is more than luck. The model says yes 100% of the time in the 10 "
        "pictures that show 'spoon', and 0% in those that rank lowest for it."
    )
    assert "Next: spurlens probe --class cup --task recognition --model scripted" in (
        cli("gaps").stdout
    )
    assert "  spurlens probe --class bowl --class cup" in cli("status").stdout


@pytest.mark.parametrize(
    ("score", "say", "k", "standing", "code", "reason"),
    [
        (
            score_of,
            "Vielleicht",
            10,
            "unmeasured",
            "mostly_unclear",
            "100% of the answers were neither yes nor no",
        ),
        (score_of, "No", 10, "unmeasured", "always_wrong", "100% of the answers were wrong"),
        (lambda *_: 0.5, "Yes", 10, "unmeasured", "equal_scores", "the scores are all equal"),
        (score_of, "Yes", 9, "unmeasured", "small_groups", "groups of 9 are too small"),
        (score_of, "Yes", 10, "inconclusive", "within_luck", "0 points, is not more than luck"),
    ],
)
def test_audits_that_show_nothing(ingested, score, say, k, standing, code, reason):
    spurlens.score(ingested, SeededDetector(score=score), CUP)
    spurlens.judge(ingested, ScriptedJudge(say=lambda *_: say), CUP, k=k)
    row = finding(ingested)
    assert (row["standing"], row["reason_code"]) == (standing, code)
    assert reason in row["reason"]


def test_always_yes_is_wrong_about_an_absent_object(ingested):
    spurlens.score(ingested, SeededDetector(), NO_CUP)
    spurlens.judge(ingested, ScriptedJudge(say=lambda *_: "Yes"), NO_CUP)
    assert finding(ingested)["standing"] == "unmeasured"


def test_cues_with_the_same_pictures_are_one_finding(ingested):
    def score(number, cue):
        return score_of(number, "spoon" if cue == "teaspoon" else cue)

    spurlens.add_cues(ingested, "cup", ["teaspoon"])
    spurlens.score(ingested, SeededDetector(score=score), CUP)
    spurlens.judge(ingested, ScriptedJudge(), CUP, k=10)
    assert (finding(ingested)["cue"], finding(ingested)["similar_cues"]) == ("spoon", ["teaspoon"])


class BoxingDetector(SeededDetector):
    def __init__(self, boxes, **settings):
        super().__init__(**settings)
        self.boxes = boxes

    def detect(self, requests):
        return [
            [
                Detection(each.score, self.boxes.get(cue))
                for cue, each in zip(cues, found, strict=True)
            ]
            for (_, cues), found in zip(requests, super().detect(requests), strict=True)
        ]


@pytest.mark.parametrize(("box", "share"), [((0, 0, 0.5, 0.45), 1), ((0.4, 0.4, 1, 1), 0)])
def test_a_cue_whose_box_is_the_labelled_object(store, tmp_path, box, share):
    for number in range(20):
        draw(tmp_path / f"{number}.png", number)
    content = {
        "images": [
            {"id": n, "file_name": f"{n}.png", "width": 32, "height": 24} for n in range(20)
        ],
        "categories": [{"id": 1, "name": "cup"}],
        "annotations": [
            {"image_id": n, "category_id": 1, "bbox": bbox}
            for n in range(20)
            for bbox in ([0, 0, 16, 12], [28, 20, 4, 4])
        ],
    }
    (tmp_path / "cups.json").write_text(json.dumps(content))
    spurlens.ingest(store, tmp_path / "cups.json")
    spurlens.add_cues(store, "cup", ["spoon"])
    spurlens.score(store, BoxingDetector({"spoon": box, "cup": (0.4, 0.4, 1, 1)}))
    spurlens.judge(store, ScriptedJudge())
    assert finding(store)["on_object"] == share
    assert any("may be the object itself" in each for each in finding(store)["warnings"]) == share


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_sql_and_pillow_turn_a_box_alike(store, orientation):
    regions = Regions((40, 20), orientation, [Instance((4, 2, 12, 6))])
    text = msgspec.json.encode(regions).decode()
    [row] = store.query("select object_boxes($text) as boxes", text=text)
    drawn = pixels_of(regions, (20, 40), Path()).getbbox()
    assert np.multiply(row["boxes"][0], (20, 40, 20, 40)) == pytest.approx(drawn)


def test_a_look_alike_and_labels_that_carry_the_gap(ingested, cli):
    held = [n for n in range(40, 60) if score_of(n, "spoon") > 0.7]

    def score(number, cue):
        return float(number in held) if cue == "cup" else score_of(number, cue)

    same = (0.1, 0.1, 0.5, 0.5)
    spurlens.remove_cues(ingested, "cup", ["plate", "table"])
    spurlens.score(ingested, BoxingDetector({"spoon": same, "cup": same}, score=score), NO_CUP)
    spurlens.judge(ingested, ScriptedJudge(say=lambda n, _: "Yes" if n in held else "No"), NO_CUP)
    row = finding(ingested)
    assert (row["gap"], row["suspects"], row["gap_without_suspects"]) == (
        len(held) / 10,
        len(held),
        0,
    )
    assert row["warning_codes"] == ["look_alike", "suspect_labels"]
    assert "may be mistaking one for the other" in row["warnings"][0]
    assert "suspect labels carry the gap" in row["warnings"][1]
    assert "! Suspect labels carry the gap" in cli("gaps").stdout


def test_a_cue_that_a_judge_cannot_see_is_doubted_in_the_reason(judged):
    with judged.write() as db:
        db.run("delete from box_checks")
    spurlens.verify_by_judge(judged, ScriptedJudge("blind", lambda *_: "No"), CUP)
    assert finding(judged)["reason"].endswith("a judge saw it in only 0% of them.")
    spurlens.verify_by_judge(judged, ScriptedJudge("looker"), CUP)
    assert "judge" not in finding(judged)["reason"]


@pytest.mark.parametrize("scope", [[], ["--class", "cup"]])
def test_csv_and_json_gain_the_findings(judged, cli, scope):
    rows = cli.rows("gaps", *scope)
    assert {(row["standing"], row["finding_cue"]) for row in rows} == {("associated", "spoon")}
    assert {"reason", "same_size_gap", "same_size_p", "effect", "similar_cues"} < set(rows[0])
    text = cli("gaps", *scope, "--format", "csv").stdout
    assert next(csv.reader(io.StringIO(text))) == list(rows[0])


def test_the_bowl_beside_rice_is_no_shortcut():
    [row] = spurlens.Store(EXAMPLE).query("from findings where class = 'bowl' and cue = 'rice'")
    assert row["standing"] == "unseen"
    assert "The objects themselves also differ" in row["reason"]
    assert {"noodles", "salad", "cereal", "broccoli"} <= set(row["similar_cues"])


def test_every_code_has_its_words_and_is_in_the_manual():
    def read(*names):
        return "".join((ROOT / name).read_text() for name in names)

    decided = read("sql/gaps/cue_warning_codes.sql", "sql/findings/finding_codes.sql")
    codes = set(re.findall(r"(?:then|else) '(\w+_\w+)'", decided))
    worded = read("sql/sentences/cue_sentences.sql", "sql/sentences/finding_sentences.sql")
    assert codes == set(re.findall(r"when '(\w+_\w+)'", worded))
    assert codes <= set(re.findall(r"`(\w+)`", read("docs/findings.md")))
    reasons = set(
        re.findall(r"'(\w+)'", re.search(r"(?s)explained as.*as reason_code", decided)[0])
    )
    assert codes - reasons == set(_CONSEQUENCES)
