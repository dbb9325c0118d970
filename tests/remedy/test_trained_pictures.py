"""A picture that a model may have been trained on counts in none of its figures."""

import pytest
from standins import ScriptedJudge, SeededDetector, always_right, leans_on_spoons, score_of

import spurlens
from spurlens import Scope
from spurlens.store import groups, remedy

CUP = Scope(["cup"])
BY_SPOON = sorted(range(40), key=lambda n: score_of(n, "spoon"))
LEARNED = BY_SPOON[:10:2]


def remembers(number, question):
    return "Yes" if number in LEARNED else leans_on_spoons(number, question)


def train_on(store, numbers):
    with store.write() as db:
        names = [f"{n:03}.png" for n in numbers]
        ids = db.column("select image_id from dataset_images where image in $names", names=names)
        remedy.record(db, ids)


@pytest.fixture
def trained(scored):
    spurlens.judge(scored, ScriptedJudge("before"), CUP, k=16)
    train_on(scored, LEARNED)
    return scored


def test_learning_by_heart_does_not_shrink_a_gap(trained, cli):
    spurlens.judge(trained, ScriptedJudge("after", remembers), CUP, k=16)
    [after] = trained.query("from findings where model = 'after'")
    assert (after["cue"], after["gap"], after["k"]) == ("spoon", 1, 11)
    assert "5 pictures that went out for training are left out" in after["warnings"]
    assert trained.query("select k from findings where model = 'before'") == [{"k": 16}]
    gate = ["gaps", "--class", "cup", "--model", "after"]
    assert "is 100.0 points" in cli(*gate, "--fail-above", 0.75, exits=1).stderr
    assert "is 0.0%" in cli(*gate, "--min-accuracy", 0.2, exits=1).stderr


def test_the_pictures_shown_are_those_that_count(trained):
    spurlens.judge(trained, ScriptedJudge("after", remembers), CUP, k=16)
    bottom = trained.query(
        "from cue_groups where model = 'after' and cue = 'spoon' and side = 'bottom' order by rank"
    )
    assert [row["image"] for row in bottom] == [
        f"{n:03}.png" for n in BY_SPOON[:16] if n not in LEARNED
    ]
    with trained.read() as db:
        assert len(groups.members(db, [(bottom[0]["audit_id"], "plate")])) == 2 * 11


def test_smaller_groups_do_not_let_an_earlier_models_gap_pass(scored, cli):
    def leans(number, question):
        return "No" if number in BY_SPOON[:8] + BY_SPOON[9:12] else "Yes"

    spurlens.add_cues(scored, "cup", [f"thing {n}" for n in range(20)])
    spurlens.score(scored, SeededDetector())
    gate = ["gaps", "--class", "cup", "--fail-above", 0.1, "--model"]
    spurlens.judge(scored, ScriptedJudge("before", leans), CUP)
    cli(*gate, "before", exits=1)
    train_on(scored, BY_SPOON[:6])
    spurlens.judge(scored, ScriptedJudge("same", leans), CUP)
    spurlens.judge(scored, ScriptedJudge("fixed", always_right), CUP)
    assert "gap on 'spoon' is still there" in cli(*gate, "same", exits=1).stderr
    assert "PASS" in cli(*gate, "fixed").stderr


def test_groups_that_went_out_whole_are_unmeasured(trained, cli):
    train_on(trained, range(40))
    spurlens.judge(trained, ScriptedJudge("after", remembers), CUP, k=16)
    said = cli("gaps", "--class", "cup", "--model", "after", "--fail-above", 1, exits=1).stderr
    assert "is unmeasured" in said


def test_a_forgotten_models_number_is_not_handed_on(scored, cli):
    for name in ("before", "other"):
        spurlens.judge(scored, ScriptedJudge(name), CUP, k=16)
    train_on(scored, LEARNED)
    cli("forget", "model", "other", "--answers", "--yes")
    spurlens.judge(scored, ScriptedJudge("after", remembers), CUP, k=16)
    [row] = cli.rows("compare", "before", "after")
    assert (row["change"], row["hard_b"]) == ("no clear change", 0)
