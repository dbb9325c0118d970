"""`gaps` as a release gate: it passes nothing that it has not measured."""

import random
import shlex

import numpy as np
import pytest
from calibration import cue_scores
from conftest import EXAMPLE
from drawn import BOTH_TASKS, ColourDetector, PixelJudge, scored_scenes, sees
from simulated import simulated
from standins import (
    ScriptedJudge,
    SeededDetector,
    always_right,
    kitchen_labels,
    leans_on_spoons,
    score_of,
    write_manifest,
)

import spurlens
from spurlens import Scope

CUP, HALLUCINATION = Scope(["cup"]), Scope(tasks=["hallucination"])
GATE = ["gaps", "--fail-above", 0.1]


def guesses(number, question):
    return random.Random(f"{number}{question}").choice(["Yes", "No"])


def always(reply):
    return lambda *_: reply


@pytest.fixture
def fails(cli):
    return lambda *more: cli(*GATE, *more, exits=1).stderr


@pytest.fixture
def fair(scored):
    spurlens.judge(scored, ScriptedJudge("fair", always_right), k=10)
    return scored


def test_the_gate(judged, cli):
    assert "FAIL cup (recognition, scripted): the gap on 'spoon'" in (
        cli("gaps", "--fail-above", 0.1, exits=1).stderr
    )
    assert "PASS" in cli("gaps", "--fail-above", 1).stderr
    spurlens.judge(judged, ScriptedJudge("fair", guesses), k=10)
    assert "PASS" in cli("gaps", "--fail-above", 0.1, "--model", "fair").stderr


@pytest.mark.parametrize(
    "spoil",
    [
        lambda store: spurlens.judge(store, ScriptedJudge(), k=20, limit=0),
        lambda store: spurlens.add_cues(store, "cup", ["sink"]),
        lambda store: spurlens.score(store, SeededDetector(), Scope(tasks=["hallucination"])),
        lambda store: spurlens.exclude(store, "cup", [f"{n:03}.png" for n in range(35)]),
        lambda store: spurlens.remove_cues(store, "cup", ["plate", "spoon", "table"]),
    ],
    ids=["pending", "a cue not judged", "scored only", "too small", "no cues"],
)
def test_the_gate_fails_on_anything_undone(judged, cli, spoil):
    spoil(judged)
    assert "not everything" in cli("gaps", "--fail-above", 1, exits=1).stderr


def test_the_gate_fails_on_what_was_never_begun(judged, cli):
    gate = ["gaps", "--fail-above", 1, "--task", "recognition"]
    assert "PASS" in cli(*gate).stderr
    said = cli(*gate, "--task", "masked", exits=1).stderr
    assert "FAIL not everything in scope is audited" in said
    assert "spurlens judge --task masked --model scripted" in said


@pytest.mark.parametrize(
    ("reply", "cause"),
    [("Maybe", "neither yes nor no"), ("Oui", "neither yes nor no"), ("No", "were wrong")],
)
def test_answers_that_measure_nothing(scored, fails, reply, cause):
    spurlens.judge(scored, ScriptedJudge(say=always(reply)), k=10)
    assert "FAIL cup (recognition, scripted) is unmeasured" in (said := fails())
    assert cause in said


def test_a_yes_in_another_language_hides_no_hallucination(ingested, fails):
    def spanish(number, question):
        return "Sí" if score_of(number, "spoon") > 0.65 else "No"

    spurlens.score(ingested, SeededDetector(), HALLUCINATION)
    spurlens.judge(ingested, ScriptedJudge(say=spanish), HALLUCINATION, k=10)
    assert "'spoon' (if the unclear answers mean yes)" in fails()


def test_scores_that_rank_nothing(ingested, fails):
    spurlens.score(ingested, SeededDetector(score=always(0.5)))
    spurlens.judge(ingested, ScriptedJudge(), k=10)
    assert "the scores are all equal" in fails()


def test_removing_the_guilty_cue(judged, fails):
    for name in ("cup", "bowl"):
        spurlens.remove_cues(judged, name, ["spoon"])
    assert "'spoon' (judged, then removed) is 100.0 points" in fails()
    spurlens.judge(judged, ScriptedJudge("next"), k=10)
    assert "next) does not cover 'spoon'" in fails("--model", "next")


def test_small_groups(scored, fails):
    spurlens.judge(scored, ScriptedJudge(), k=5)
    assert "groups of 5 are too small" in fails()


@pytest.mark.parametrize("k", [3, 20])
def test_another_k_does_not_undo_a_failure(scored, cli, k):
    spurlens.judge(scored, ScriptedJudge(), CUP, k=15, whole_pool=True)
    spurlens.judge(scored, ScriptedJudge(), CUP, k=k, limit=0)
    with scored.write() as db:
        # Only the first K's groups have a gap over three quarters.
        db.run(
            "update readings set answer = if(answer = 'yes', 'no', 'yes') where image_id in ("
            "select image_id from cue_groups join dataset_images using (image) "
            "where cue = 'spoon' and rank > 15)"
        )
    said = cli("gaps", "--class", "cup", "--fail-above", 0.75, exits=1).stderr
    assert "'spoon' (at the earlier K=15)" in said


def test_an_earlier_look_that_lacks_answers_is_pending(scored, fails):
    spurlens.remove_cues(scored, "cup", ["plate", "table"])
    fair = ScriptedJudge("fair", always_right)
    spurlens.judge(scored, fair, CUP, k=12)
    lowest = min(range(40), key=lambda n: score_of(n, "spoon"))
    spurlens.exclude(scored, "cup", [f"{lowest:03}.png"])
    spurlens.judge(scored, fair, CUP, k=10)
    assert "once finished at K=12" in fails("--class", "cup")


@pytest.mark.parametrize("how", ["judged", "ingested", "excluded"])
def test_a_pool_that_has_lost_its_pictures(scored, fails, tmp_path, how):
    gone = [f"{n:03}.png" for n in range(1, 20, 2)]
    if how == "excluded":
        spurlens.exclude(scored, "cup", gone)
    else:
        for name in gone:
            (tmp_path / "pictures" / name).unlink()
    if how == "ingested":
        spurlens.ingest(scored, "pictures/kitchen.csv")
    spurlens.judge(scored, ScriptedJudge(say=always_right))
    assert "cup (recognition) has lost over a tenth" in fails()


def test_a_class_that_is_renamed(judged, cli, fails, tmp_path):
    renamed = [(n, name.replace("cup", "mug"), present) for n, name, present in kitchen_labels()]
    spurlens.ingest(judged, write_manifest(tmp_path / "pictures", renamed))
    cli("forget", "audit", "--class", "bowl", "--yes")
    said = fails()
    assert "cup was audited, and is no longer a class of kitchen" in said
    [hint] = [line for line in said.splitlines() if "spurlens forget" in line]
    cli(*shlex.split(hint)[1:], "--yes")
    assert "no longer a class" not in fails()


def test_a_class_with_cues_that_was_never_scored(ingested, cli, fails):
    spurlens.score(ingested, SeededDetector(), CUP)
    spurlens.judge(ingested, ScriptedJudge("fair", always_right), k=10)
    assert "never scored, though given cues: bowl" in (said := fails())
    assert "spurlens score --class bowl --detector seeded" in said
    assert "spurlens judge --class bowl --model fair -k 10" in said
    cli(*GATE, "--class", "cup")


def test_a_newer_model_with_fewer_classes(fair, fails):
    spurlens.judge(fair, ScriptedJudge("newer", always_right), CUP, k=10)
    for narrowed in ([], ["--model", "newer"]):
        said = fails(*narrowed)
        assert "newer was not judged on what an earlier model was: bowl (recognition)" in said


def test_a_pass_says_how_blunt_it_is(fair, cli):
    said = cli(*GATE).stderr
    assert "would have caught a gap of 69 points in a typical audit" in said


def test_a_finding_fails_by_its_estimate_and_not_by_a_bound(judged, cli):
    said = cli("gaps", "--fail-above", 0.9, exits=1).stderr
    assert "the gap on 'spoon' is 100.0 points, and 100.0 held out, over 90.0" in said


def one_gap_among(path, classes, with_cue, without_cue, k):
    """So many yeses in the groups of the first class's first cue, and guesses in the others."""
    luck = np.random.default_rng(0)
    scores, replies = cue_scores(luck, classes, 2 * k), luck.random((1, classes, 2 * k, 1)) < 0.5
    scores[0, :, 0] = np.linspace(1, 0, 2 * k)
    replies[0, 0, :, 0] = np.r_[np.arange(k) < with_cue, np.arange(k) < without_cue]
    return simulated(path, scores, replies.repeat(3, axis=3), k)


def test_a_large_gap_in_a_small_pool(store, fails):
    one_gap_among(store.path, 1, with_cue=9, without_cue=1, k=11)
    assert store.query("select significant from best_cues") == [{"significant": True}]
    assert "the gap on 'cue 0 of 0' is 72.7 points" in fails()


def test_luck_is_corrected_for_all_that_is_in_scope(store, cli, fails):
    one_gap_among(store.path, 40, with_cue=34, without_cue=16, k=50)
    assert "the gap on 'cue 0 of 0' is 36.0 points" in fails("--class", "class 0")
    assert "which may be luck among 40 audits" in cli(*GATE).stderr


@pytest.mark.slow
def test_the_example_fails_on_its_findings_with_the_confirmed_first(cli, fails):
    chair = ["--db", EXAMPLE, "--model", "HuggingFaceTB/SmolVLM-500M-Instruct", "--class", "chair"]
    confirmed, confounded, _ = fails(*chair).splitlines()
    assert "'couch' is confirmed. The effect of paste is 50.0 points, over 10.0." in confirmed
    assert "Its finding is confounded, so the gap is unexplained." in confounded
    assert "PASS" in cli("gaps", "--fail-above", 0.51, *chair).stderr


@pytest.mark.slow
def test_a_small_effect_does_not_excuse_a_large_gap(store, cli):
    class Mixed(PixelJudge):
        """Red sways one wording of the three. Green, which comes with it, sways them all."""

        def _replies(self, pixels, questions):
            red, green = sees("red")(pixels), sees("green")(pixels)
            yes = [green or (red and each.startswith("Do")) for each in questions]
            return [spurlens.Reply("Yes" if each else "No") for each in yes]

    judge = Mixed("mixed", None)
    spurlens.judge(scored_scenes(store, [0], pool=60), judge, HALLUCINATION, k=25)
    spurlens.probe(store, ColourDetector(), judge, n=16)
    said = cli("gaps", "--task", "hallucination", "--fail-above", 0.45, exits=1).stderr
    assert (
        "'red' is confirmed. The effect of paste is only 31.2 points, "
        "but the gap on 'red' is 96.0 points and at least 76.5, over 45.0."
    ) in said


def test_a_new_name_with_smaller_groups(scored, cli, fails):
    spurlens.judge(scored, ScriptedJudge("first", guesses), k=50)
    spurlens.judge(scored, ScriptedJudge("renamed", guesses), k=10)
    said = fails("--model", "renamed")
    assert "renamed was judged on smaller groups than an earlier model was" in said
    assert "--model renamed\n" in said  # at the default K of 50
    compare = ["compare", "first", "renamed", "--fail-worse", 0.05]
    assert "renamed was judged on smaller groups than A was" in cli(*compare, exits=1).stderr

    # That is all that the pools allow.
    spurlens.judge(scored, ScriptedJudge("renamed", guesses), k=20)
    assert "PASS" in cli(*GATE, "--model", "renamed").stderr
    assert "PASS" in cli(*compare).stderr


def test_other_prompts_do_not_excuse_smaller_groups(scored, fails):
    spurlens.judge(scored, ScriptedJudge("first", guesses), prompts=["Any {object}?"])
    spurlens.judge(scored, ScriptedJudge("renamed", guesses), k=10)
    assert "renamed was judged on smaller groups" in fails("--model", "renamed")


def test_require_below(fair, cli):
    # All answers agree, so only the padding is left: 1.96 standard errors of 0.118.
    assert (
        "up to 23.1 points is not ruled out" in cli("gaps", "--require-below", 0.2, exits=1).stderr
    )
    assert "every gap above 25.0 points is ruled out" in cli("gaps", "--require-below", 0.25).stderr


def test_min_accuracy(judged, cli):
    assert "'spoon' is 0.0%, under 50.0" in cli("gaps", "--min-accuracy", 0.5, exits=1).stderr
    spurlens.score(judged, SeededDetector(), HALLUCINATION)
    for name, say, exits in (("right", always_right, 0), ("evasive", always("Hm"), 1)):
        spurlens.judge(judged, ScriptedJudge(name, say), HALLUCINATION, k=10)
        narrowed = ["--model", name, "--task", "hallucination"]
        said = cli("gaps", "--min-accuracy", 1, *narrowed, exits=exits).stderr
        assert ("is 0.0%" in said) == bool(exits)


def test_a_prompt_experiment_leaves_the_gate_alone(fair, cli, fails):
    terse = Scope(["cup"], prompt_set="terse")
    spurlens.judge(fair, ScriptedJudge("fair", leans_on_spoons), terse, k=10, prompts=["{object}?"])
    assert "Left out, as experiments: the prompts terse" in cli(*GATE).stderr
    assert "the gap on 'spoon'" in fails("--prompt-set", "terse", "--class", "cup")


@pytest.mark.slow
def test_a_confirmed_effect_fails_it(store, cli):
    scored_scenes(store, [0], pool=60)
    judge = PixelJudge("cue", sees("red"), 8)
    spurlens.judge(store, judge, BOTH_TASKS, k=25)
    unprobed = cli(*GATE, exits=1).stderr
    assert "the gap on 'red'" in unprobed and "is confirmed" not in unprobed
    spurlens.probe(store, ColourDetector(), judge, n=20)
    assert "'red' is confirmed. The effect of erase is 100.0" in cli(*GATE, exits=1).stderr


def test_audits_are_measured_alike_in_parts(judged, cli, monkeypatch):
    whole = cli("gaps", "--fail-above", 0.1, exits=1).output
    monkeypatch.setattr("spurlens.store.findings.chosen._AUDITS_AT_ONCE", 1)
    assert cli("gaps", "--fail-above", 0.1, exits=1).output == whole
