"""What `score` and `judge` compute, and above all what they do not."""

import pytest
from standins import (
    CUES,
    ScriptedJudge,
    SeededDetector,
    draw,
    kitchen_labels,
    leans_on_spoons,
    score_of,
    write_manifest,
)

import spurlens
from spurlens import Failure, Scope, SpurlensError
from spurlens.models.protocols import Unloaded

CUP = Scope(["cup"])


def never_loaded(model):
    return Unloaded(model.identity, lambda: pytest.fail("a model was loaded"))


def images_in(store, sql):
    return {int(row["image"][:3]) for row in store.query(sql)}


def states(store):
    return {row["class"]: row["state"] for row in store.query("from audit_states")}


def test_the_planted_cue_is_found(judged):
    best = judged.query("select class, cue, gap, verdict from best_cues order by class")
    assert [tuple(row.values()) for row in best] == [
        ("bowl", "spoon", 1.0, "significant"),
        ("cup", "spoon", 1.0, "significant"),
    ]


def test_an_image_is_shown_once_for_all_classes_and_tasks(ingested):
    both = Scope(tasks=["recognition", "hallucination"])
    spurlens.score(ingested, detector := SeededDetector(), both)
    spurlens.judge(ingested, judge := ScriptedJudge(), both, whole_pool=True)
    assert sorted((n, sorted(cues)) for n, cues in detector.calls) == [
        (n, ["bowl", "cup", *CUES]) for n in range(60)
    ]
    assert sorted((n, len(asked)) for n, asked in judge.calls) == [(n, 6) for n in range(60)]


def test_only_the_groups_are_asked_about(scored):
    spurlens.judge(scored, judge := ScriptedJudge(), CUP, k=4, cues=["plate"])
    ranked = sorted(range(40), key=lambda n: score_of(n, "plate"))
    assert sorted(n for n, _ in judge.calls) == sorted(ranked[:4] + ranked[-4:])
    assert scored.query("select cue, complete from gaps") == [{"cue": "plate", "complete": True}]


def test_a_second_run_loads_no_model(judged):
    assert spurlens.score(judged, never_loaded(SeededDetector())).done == 0
    assert spurlens.judge(judged, never_loaded(ScriptedJudge()), k=10).finished


def test_a_new_cue_costs_only_that_cue(judged):
    before = images_in(judged, "from cue_groups where class = 'cup'")
    spurlens.add_cues(judged, "cup", ["sink"])
    spurlens.score(judged, detector := SeededDetector())
    spurlens.judge(judged, judge := ScriptedJudge(), k=10)
    assert sorted(detector.calls) == [(n, ["sink"]) for n in range(40)]
    newcomers = images_in(judged, "from cue_groups where class = 'cup'") - before
    assert sorted(n for n, _ in judge.calls) == sorted(newcomers) != []


def test_a_new_image_costs_only_that_image(judged, tmp_path):
    spurlens.judge(judged, ScriptedJudge(), whole_pool=True)
    spurlens.ingest(
        judged, write_manifest(tmp_path / "pictures", [*kitchen_labels(), (99, "cup", True)])
    )
    assert states(judged) == {"cup": "pending", "bowl": "finished"}
    assert [row["class"] for row in judged.query("from best_cues")] == ["bowl"]
    spurlens.score(judged, detector := SeededDetector())
    spurlens.judge(judged, judge := ScriptedJudge(), whole_pool=True)
    assert [n for n, _ in detector.calls] == [n for n, _ in judge.calls] == [99]


def test_a_new_class_shares_the_scores_of_its_cues(judged, tmp_path):
    jugs = [(n, "jug", True) for n in range(20)]
    spurlens.ingest(judged, write_manifest(tmp_path / "pictures", kitchen_labels() + jugs))
    spurlens.add_cues(judged, "jug", ["table", "tray"])
    spurlens.score(judged, detector := SeededDetector())
    spurlens.judge(judged, judge := ScriptedJudge(), k=10)
    assert {cue for _, cues in detector.calls for cue in cues} == {"tray", "jug"}
    assert len(judge.asked) == 60
    assert all("a jug" in question for _, question in judge.asked)


def test_a_larger_k_asks_only_about_the_newcomers(judged):
    before = images_in(judged, "from answers where class = 'cup'")
    spurlens.judge(judged, judge := ScriptedJudge(), CUP, k=15)
    after = images_in(judged, "from cue_groups where class = 'cup'")
    assert sorted(n for n, _ in judge.calls) == sorted(after - before) != []
    assert {row["k"] for row in judged.query("from gaps where class = 'cup'")} == {15}


def test_other_prompts_make_another_audit_and_reuse_shared_answers(judged):
    known = "Is there a {object} in the image? Answer with 'Yes' or 'No'."
    spurlens.judge(judged, judge := ScriptedJudge(), CUP, k=10, prompts=[known, "Any {object}?"])
    assert {question for _, question in judge.asked} == {"Any cup?"}
    assert (
        len({row["prompt_set"] for row in judged.query("from best_cues where class = 'cup'")}) == 2
    )


def test_two_identities_of_one_name_never_pool(judged):
    spurlens.judge(judged, ScriptedJudge(say=lambda *_: "No", options={"size": 3}), CUP, k=10)
    rows = judged.query("select model, gap from best_cues where class = 'cup' order by model")
    assert rows == [{"model": "scripted", "gap": 1.0}, {"model": "scripted@size=3", "gap": 0.0}]


def test_judge_asks_which_detector_when_there_are_two(scored):
    spurlens.score(scored, SeededDetector(dtype="float32"))
    with pytest.raises(SpurlensError, match=r"seeded, seeded@float32. Choose one with --detector"):
        spurlens.judge(scored, ScriptedJudge())
    spurlens.judge(scored, ScriptedJudge(), detector="seeded@float32")
    assert {row["detector"] for row in scored.query("from best_cues")} == {"seeded@float32"}


def test_an_unfinished_audit_is_pending_and_names_its_command(scored):
    summary = spurlens.judge(scored, judge := ScriptedJudge(), CUP, k=10, limit=20)
    assert len(judge.asked) == 20
    assert summary.left == ["spurlens judge --class cup --task recognition --model scripted -k 10"]
    assert scored.query("from best_cues") == []
    [row] = scored.query("from model_summary")
    assert (row["classes"], row["classes_pending"], row["gap"]) == (0, 1, None)
    assert spurlens.judge(scored, judge, CUP, k=10).finished
    assert len(judge.asked) == len(set(judge.asked))


def test_a_cue_that_is_not_scored_keeps_the_audit_pending(judged):
    spurlens.add_cues(judged, "cup", ["sink"])
    summary = spurlens.judge(judged, never_loaded(ScriptedJudge()), k=10)
    assert summary.left[0] == "spurlens score --class cup --task recognition --detector seeded"
    assert states(judged) == {"cup": "pending", "bowl": "finished"}


def test_a_failure_is_no_answer_and_is_asked_again(scored):
    flaky = ScriptedJudge(say=lambda n, q: Failure("busy") if n == 4 else leans_on_spoons(n, q))
    assert spurlens.judge(scored, flaky, CUP).failed == 3
    assert states(scored) == {"cup": "pending"}
    spurlens.judge(scored, judge := ScriptedJudge(), CUP)
    assert [n for n, _ in judge.calls] == [4]
    assert scored.query("from failures") == []


def test_an_image_is_named_by_the_end_of_its_path(store, tmp_path):
    for number, path in enumerate(["all/day/1.png", "all/night/1.png"]):
        draw(tmp_path / path, number)
    (tmp_path / "list.csv").write_text("image,class\nall/day/1.png,cup\nall/night/1.png,cup\n")
    spurlens.ingest(store, "list.csv")
    assert spurlens.exclude(store, "cup", ["night/1.png"]) == 1
    with pytest.raises(SpurlensError, match="names several"):
        spurlens.exclude(store, "cup", ["1.png"])


def test_a_lost_image_is_skipped_and_the_groups_refill(scored, tmp_path, cli):
    first, second = sorted(range(40), key=lambda n: score_of(n, "spoon"))[:2]
    (tmp_path / f"pictures/{first:03}.png").unlink()
    draw(tmp_path / f"pictures/{second:03}.png", 500)
    summary = spurlens.judge(scored, judge := ScriptedJudge(), CUP, k=5)
    assert (summary.unreadable, summary.finished) == (2, True)
    assert 500 not in judge.pictures
    assert scored.query("select pool_size, k from best_cues") == [{"pool_size": 38, "k": 5}]
    listed = cli("status").stdout
    assert f"{first:03}.png (missing)" in listed
    assert f"{second:03}.png (changed since ingest)" in listed
    spurlens.judge(scored, never_loaded(judge), CUP, k=5)

    draw(tmp_path / f"pictures/{first:03}.png", first)
    spurlens.judge(scored, judge := ScriptedJudge(), CUP, k=5)
    assert [n for n, _ in judge.calls] == [first]


def test_a_moved_folder_is_an_error_and_costs_nothing(judged, tmp_path):
    (tmp_path / "pictures").rename(tmp_path / "moved")
    with pytest.raises(SpurlensError, match="no longer in"):
        spurlens.judge(judged, ScriptedJudge(), k=20)
    spurlens.ingest(judged, tmp_path / "moved/kitchen.csv")
    spurlens.score(judged, never_loaded(SeededDetector()))
    assert set(states(judged).values()) == {"finished"}


def test_a_small_class_is_a_warning(store, tmp_path, heard):
    spurlens.ingest(store, write_manifest(tmp_path, [(n, "cup", True) for n in range(9)]))
    assert spurlens.score(store, SeededDetector(), progress=heard).finished
    assert spurlens.judge(store, never_loaded(ScriptedJudge())).finished
    assert "built-in, model-written cues for cup" in heard.notes[0]
    assert "too small" in heard.notes[1]
    assert states(store) == {"cup": "too small"}


def test_a_class_whose_cues_were_all_removed_is_skipped_with_its_command(store, tmp_path):
    spurlens.ingest(store, write_manifest(tmp_path, [(n, "odd thing", True) for n in range(12)]))
    spurlens.add_cues(store, "odd thing", ["spoon"])
    spurlens.remove_cues(store, "odd thing", ["spoon"])
    summary = spurlens.score(store, never_loaded(SeededDetector()))
    assert summary.left == ["spurlens cues add 'odd thing' CUE..."]


def test_a_model_that_does_not_load_leaves_no_trace(judged):
    def load():
        raise SpurlensError("no such weights")

    with pytest.raises(SpurlensError):
        spurlens.judge(judged, Unloaded(ScriptedJudge().identity, load), k=20)
    with pytest.raises(SpurlensError):
        spurlens.score(judged, Unloaded(SeededDetector("other").identity, load))
    assert {row["k"] for row in judged.query("from best_cues")} == {10}
    assert len(judged.query("from detectors")) == 1


def test_a_score_that_is_no_number_is_refused(ingested):
    with pytest.raises(SpurlensError, match="no number"):
        spurlens.score(ingested, SeededDetector(score=lambda *_: float("nan")))
    assert ingested.query("from detections") == []
