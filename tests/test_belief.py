"""What stands beside a gap: the correction, the warnings and the release gate."""

import random

import pytest
from PIL import Image, ImageEnhance
from standins import ScriptedJudge, SeededDetector, score_of

import spurlens
from spurlens import Scope
from spurlens.imaging import pictures

CUP = Scope(["cup"])


def guesses(number, question):
    return random.Random(f"{number}{question}").choice(["Yes", "No"])


def best(store, model="scripted"):
    [row] = store.query("from best_cues where class = 'cup' and model = $model", model=model)
    return row


def test_pruning_the_list_buys_nothing(scored):
    spurlens.add_cues(scored, "cup", [f"thing {n}" for n in range(20)])
    spurlens.score(scored, SeededDetector())
    spurlens.judge(scored, ScriptedJudge(say=guesses), CUP, k=10)
    before = best(scored)
    others = [row["cue"] for row in scored.query("from gaps") if row["cue"] != before["cue"]]
    spurlens.remove_cues(scored, "cup", others)
    spurlens.judge(scored, ScriptedJudge(say=guesses), CUP, k=10)
    assert best(scored) == before
    assert [row["cue"] for row in scored.query("from gaps")] == [before["cue"]]


def test_a_removed_cue_is_no_result_but_is_kept_up_to_date(judged):
    spurlens.remove_cues(judged, "cup", ["spoon"])
    spurlens.judge(judged, ScriptedJudge(), CUP, k=14)
    assert best(judged)["cue"] != "spoon"
    assert best(judged)["cues_tested"] == 3


def test_a_cue_removed_before_it_was_judged_costs_nothing(scored):
    spurlens.judge(scored, ScriptedJudge(), CUP, k=5, limit=3)
    spurlens.remove_cues(scored, "cup", ["plate", "table"])
    spurlens.judge(scored, judge := ScriptedJudge(), CUP, k=5)
    assert len(judge.calls) <= 10
    assert best(scored)["cues_tested"] == 1


def test_other_judgments_do_not_change_the_result(scored):
    spurlens.judge(scored, ScriptedJudge(say=guesses), CUP, k=5)
    before = best(scored)
    spurlens.judge(scored, ScriptedJudge(say=guesses), CUP, k=5, whole_pool=True)
    assert best(scored) == before


def test_an_inconclusive_class_says_what_it_rules_out(scored, cli):
    spurlens.judge(scored, ScriptedJudge(say=lambda *_: "Yes"), CUP, k=20)
    row = best(scored)
    assert (row["verdict"], row["p_adjusted"], row["gap"]) == ("inconclusive", 1, 0)
    assert row["gap_at_most"] == pytest.approx(1.96 * (2 * (21 / 22) * (1 / 22) / 21) ** 0.5)
    assert f"no cue above 13 points; about K={row['k_to_settle']} would" in cli("gaps").stdout


def test_a_sound_audit_has_no_warning(judged):
    assert best(judged)["warnings"] == []


def test_warnings_of_a_faint_cue_and_unclear_answers(ingested, cli):
    spurlens.score(ingested, SeededDetector(score=lambda *both: score_of(*both) / 100))
    spurlens.judge(ingested, ScriptedJudge(say=lambda *_: "Maybe"), CUP, k=10)
    assert "! cup: the detector barely saw the cue" in cli("gaps").stdout
    assert best(ingested)["warnings"][1] == "60 of 60 answers were unclear"


def test_warnings_of_small_objects_and_near_duplicates(judged):
    with judged.write() as db:
        db.run(
            """
            create temp table bottom as
            select image_id from cue_groups join dataset_images using (image)
            where class = 'cup' and cue = 'spoon' and side = 'bottom' order by rank;
            update labels set area = if(image_id in (from bottom), 0.05, 0.2);
            update images set perceptual_hash = image_id % 4 where image_id in (from bottom limit 4)
            """
        )
    assert best(judged)["warnings"] == [
        "objects are 4.0 times smaller without the cue",
        "near-duplicates: 10 and 7 distinct scenes in groups of 10",
    ]


def test_the_perceptual_hash_on_photographs(sample, tmp_path):
    def look(path):
        return pictures.examine(path.read_bytes()).perceptual_hash

    files = sorted((sample / "coco/images").iterdir())[:40]
    looks = [look(file) for file in files]
    assert min((a ^ b).bit_count() for a in looks for b in looks if a is not b) > 8
    for file, original in zip(files, looks, strict=True):
        copy = ImageEnhance.Brightness(Image.open(file).resize((320, 320))).enhance(0.85)
        copy.save(tmp_path / "copy.jpg", quality=40)
        assert (look(tmp_path / "copy.jpg") ^ original).bit_count() <= 8


def test_the_gate(judged, cli):
    assert "FAIL cup (recognition, scripted): the gap on 'spoon'" in (
        cli("gaps", "--fail-above", 0.1, exits=1).stderr
    )
    assert "PASS" in cli("gaps", "--fail-above", 0.9).stderr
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
    cli("gaps", "--fail-above", 1, "--task", "recognition", "--task", "masked", exits=1)
