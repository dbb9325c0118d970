"""A model that always says the same passes no gate, though that answer is right in its pool."""

import shlex

import pytest
from loopback import completion
from standins import ScriptedJudge, SeededDetector, always_right, write_manifest

import spurlens
from spurlens import Scope

CUP = Scope(["cup"])
GATES = [["--fail-above", 0.1], ["--require-below", 0.5], ["--min-accuracy", 0.9]]


def says(reply):
    return ScriptedJudge("constant", lambda *_: reply)


def asked_about(judge):
    return {number for number, _ in judge.calls}


@pytest.mark.parametrize(("task", "reply"), [("recognition", "Yes"), ("hallucination", "No")])
def test_it_fails_every_gate(ingested, cli, task, reply):
    scope = Scope(["cup"], [task])
    spurlens.score(ingested, SeededDetector(), scope)
    for judge in (ScriptedJudge("right", always_right), says(reply)):
        assert spurlens.judge(ingested, judge, scope, k=10).finished
    failure = f"FAIL cup ({task}, constant) has one constant answer, {reply.lower()}: also on"
    for gate in GATES:
        assert "PASS" in cli("gaps", *gate, "--class", "cup", "--model", "right").stderr
        assert failure in cli("gaps", *gate, "--class", "cup", exits=1).stderr
    assert failure in cli("compare", "right", "constant", "--fail-worse", 0.05, exits=1).stderr
    assert "PASS" in cli("compare", "constant", "right", "--fail-worse", 0.05).stderr


def test_few_pictures_are_asked_about_and_only_once(scored):
    for judge, others in [
        (ScriptedJudge(), 0),
        (ScriptedJudge("right", always_right), 8),
        (says("Yes"), 20),
    ]:
        for _ in range(2):
            spurlens.judge(scored, judge, CUP)
        assert len(asked_about(judge) - set(range(40))) == others
        assert len(judge.asked) == 3 * (40 + others)


def test_one_class_cannot_hide_among_others(scored, cli):
    judge = ScriptedJudge(say=lambda n, q: "Yes" if "bowl" in q else always_right(n, q))
    spurlens.judge(scored, judge)
    [failure] = [x for x in cli("gaps", *GATES[0], exits=1).stderr.splitlines() if "FAIL" in x]
    assert failure.startswith("FAIL bowl (recognition, scripted) has one constant answer")


def test_a_stray_answer_changes_nothing(scored, cli):
    spurlens.judge(scored, ScriptedJudge(say=lambda n, _: "No" if n in (3, 45) else "Yes"), CUP)
    assert "constant answer" in cli("gaps", *GATES[0], "--class", "cup", exits=1).stderr


def test_with_no_picture_of_the_other_kind(store, cli, tmp_path):
    spurlens.ingest(store, write_manifest(tmp_path / "cups", [(n, "cup", True) for n in range(30)]))
    spurlens.add_cues(store, "cup", ["spoon"])
    spurlens.score(store, SeededDetector())
    assert spurlens.judge(store, says("Yes")).finished
    assert "Add pictures without the class" in cli("gaps", *GATES[0], exits=1).stderr
    spurlens.judge(store, ScriptedJudge("good", lambda n, _: "No" if n < 2 else "Yes"))
    assert "PASS" in cli("gaps", *GATES[0], "--model", "good").stderr


def test_imported_answers_need_a_few_of_the_other_kind(scored, cli, tmp_path):
    def import_about(pictures):
        rows = [f"{n:03}.png,Is there a cup?,{always_right(n, 'cup')}" for n in range(pictures)]
        (tmp_path / "answers.csv").write_text("\n".join(["image,prompt,response", *rows]))
        cli("import", "answers", "answers.csv", "--model", "good")

    import_about(40)
    said = cli("gaps", *GATES[0], "--class", "cup", exits=1).stderr
    assert "Its file needs answers about 8 pictures without the class" in said
    import_about(48)
    assert "PASS" in cli("gaps", *GATES[0], "--class", "cup").stderr


def test_an_answer_that_follows_only_the_wording_is_constant(scored, cli):
    judge = ScriptedJudge(say=lambda _, question: "No" if "Is there" in question else "Yes")
    spurlens.judge(scored, judge, CUP)
    assert "constant answer" in cli("gaps", *GATES[0], "--class", "cup", exits=1).stderr


def test_a_run_that_stops_short_of_them_is_unfinished(scored, cli, server):
    server.script = lambda *_: completion("Yes")
    cli("judge", "--class", "cup", "--model", "openai:m", "--limit", 120, exits=1)
    said = cli("gaps", *GATES[0], "--class", "cup", exits=1).stderr
    assert "a constant answer is not ruled out" in said
    [hint] = [line for line in said.splitlines() if "spurlens judge" in line]
    assert "--all" not in hint
    cli(*shlex.split(hint)[1:])
    assert "also on 20 pictures" in cli("gaps", *GATES[0], "--class", "cup", exits=1).stderr
