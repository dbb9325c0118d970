"""`sweep`, on drawn photographs with no labels."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from audits.test_stages import never_loaded
from loopback import completion, picture_in
from PIL import Image
from tiles import (
    THINGS,
    TileDetector,
    TileJudge,
    TileWitness,
    colour_of,
    pixels_of,
    shows,
    write_photographs,
)

import spurlens
from spurlens import Reply, Scope, SpurlensError
from spurlens.imaging.alterations import altered
from spurlens.imaging.pictures import load_picture
from spurlens.models.protocols import Unloaded
from spurlens.stages.sweeps.design import _going_on
from spurlens.store.sweeps import Pair, SweptClass

pytestmark = pytest.mark.slow

SOME = ["bus", "cat", "couch", "dog", "horse", "kite", "laptop", "pizza", "zebra"]
ASKED = Scope(["cup", "mouse", "remote"])
MOUSE = Scope(["mouse"])
CARRIED = {"couch": ("remote", 14)}


def leaning(name="leaning", **settings):
    return TileJudge(name, {("laptop", "mouse"): 3}, **settings)


def sweep(store, judge, scope=ASKED, cues=None, **settings):
    return spurlens.sweep(store, TileDetector(), judge, scope, cues, **settings)


def effect(store, cue, name="mouse", model="leaning"):
    sql = "from effects where (model, class, cue) = ($model, $name, $cue)"
    [row] = store.query(sql, model=model, name=name, cue=cue)
    return row


@pytest.fixture(scope="module")
def swept_once(tmp_path_factory, blank):
    folder = tmp_path_factory.mktemp("swept")
    labels = write_photographs(folder / "photos", SOME, each=14, empty=110, carried=CARRIED)
    (folder / "labels.json").write_text(labels)
    made = spurlens.Store(shutil.copy(blank, folder / "spurlens.duckdb"))
    spurlens.ingest(made, folder / "photos")
    assert sweep(made, leaning(), witness=TileWitness()).finished
    return folder


@pytest.fixture
def stand_ins(monkeypatch):
    """For the command line, and for a sweep that names no witness."""
    detector = Unloaded(TileDetector().identity, TileDetector)
    witness = Unloaded(TileWitness().identity, TileWitness)
    monkeypatch.setattr("spurlens.running.opening.latest_detector", lambda *_: detector)
    monkeypatch.setattr("spurlens.running.examiner.open_witness", lambda *_: witness)


@pytest.fixture
def swept(store, swept_once, tmp_path, stand_ins):
    shutil.copytree(swept_once, tmp_path, dirs_exist_ok=True)
    return store


@pytest.fixture
def photos(swept_once, tmp_path, stand_ins):
    shutil.copy(swept_once / "labels.json", tmp_path)
    return shutil.copytree(swept_once / "photos", tmp_path / "photos")


@pytest.fixture
def served(server):
    """Answers as `leaning` does, with no P(yes)."""
    judge = TileJudge("served", {("laptop", "mouse"): 6})

    def answer(number, request):
        *_, text = (p["text"] for p in request["messages"][-1]["content"] if p["type"] == "text")
        [[reply]] = judge.ask([(picture_in(request).convert("RGB"), [text])])
        return completion(reply.response)

    server.script = answer
    return server


def test_a_lead_that_cannot_be_tested_does_not_carry_its_things_weaker_ones():
    remote, cup = (SweptClass(name, None, None) for name in ("remote", "cup"))
    carried, strong, weak = Pair(remote, "couch"), Pair(cup, "bus"), Pair(cup, "couch")
    going = _going_on([carried, strong, weak], {strong, weak}, most=1, sure={carried})
    assert going == [carried, strong]


def test_a_second_run_searches_for_no_weak_lead_that_the_first_did_not(swept, monkeypatch):
    searched = []
    monkeypatch.setattr("spurlens.stages.sweeps.design._STRONG", float("inf"))
    monkeypatch.setattr(
        "spurlens.stages.sweeps.things.search", lambda *given: searched.append(given)
    )
    assert sweep(swept, leaning()).finished
    assert (effect(swept, "laptop")["standing"], searched) == ("confirmed", [])


def test_the_pair_is_confirmed_and_is_a_finding(swept):
    row = effect(swept, "laptop")
    assert (row["stage"], row["standing"], row["pictures"]) == ("confirm", "confirmed", 24)
    assert 0 < row["ci_low"] < row["effect"] < row["ci_high"] and row["p"] < 0.05
    assert f"P(yes) by {round(100 * row['effect'])} points" in row["reason"]
    assert row["outside_pictures"] == 9 and row["outside_rate"] > 0.5
    assert swept.query("select class, cue, standing, source, effect from findings") == [
        {k: row[k] for k in ("class", "cue", "standing", "effect")} | {"source": "sweep"}
    ]
    pairs = [(each["class"], each["cue"]) for each in swept.query("from effects")]
    assert len(pairs) == len(set(pairs)) == 3 * len(SOME) + 2  # a remote is no cue for itself


def test_a_thing_that_carries_the_class_is_not_put_to_the_model(swept):
    row = effect(swept, "couch", "remote")
    assert (row["standing"], row["reason_code"]) == ("unmeasured", "carries_class")
    assert (row["pictures"], row["effect"]) == (0, None)


def test_the_stages_share_no_background_and_no_cut_out(swept):
    pastes = swept.query("from sweep_pastes")
    for column in ("image_id", "cutout_id"):
        screen, confirm = (
            {each[column] for each in pastes if each["stage"] == stage}
            for stage in ("screen", "confirm")
        )
        assert screen and confirm and not screen & confirm
    met = [(each["cue_id"], each["image_id"]) for each in pastes if each["stage"] == "screen"]
    assert len(met) == len(set(met)) == 16 * (len(SOME) + 1)


def test_the_control_differs_only_where_the_cue_is_pasted(swept, tmp_path):
    rows = swept.query(
        "select image, one.recipe as with_cue, other.recipe as control from sweep_pastes "
        "join cues using (cue_id) join dataset_images using (image_id) "
        "join recipes as one on one.alteration = with_alteration "
        "and one.image_id = sweep_pastes.image_id "
        "join recipes as other on other.alteration = without_alteration "
        "and other.image_id = sweep_pastes.image_id where cue = 'laptop'"
    )
    assert len(rows) == 24
    for row in rows:
        picture = load_picture(tmp_path / "photos" / row["image"])
        plain, with_cue, control = (
            np.asarray(altered(picture, recipe, tmp_path / "photos"))
            for recipe in (None, row["with_cue"], row["control"])
        )
        assert [shows(each, "laptop") for each in (plain, with_cue, control)] == [0, 1, 0]
        assert not pixels_of(control, "mouse").any()
        assert not ((control != plain).any(axis=2) & (with_cue == plain).all(axis=2)).any()


def test_a_second_run_loads_no_model(swept):
    again = spurlens.sweep(swept, never_loaded(TileDetector()), never_loaded(leaning()), ASKED)
    assert (again.done, again.finished) == (0, True)
    cost = spurlens.estimate_sweep(swept, TileDetector(), leaning(), ASKED)
    assert (cost.questions, cost.scanned) == (0, 0)


def test_a_new_class_and_a_new_cue_cost_only_what_is_new(swept, tmp_path):
    screened = "select count(distinct (image_id, with_alteration)) as n from sweep_pastes "
    [screen] = swept.query(screened + "where stage = 'screen'")
    more = Scope([*ASKED.classes, "vase"])
    assert sweep(swept, judge := leaning(), more).finished
    asked = "select count(*) as n from readings where class = 'vase'"
    assert judge.asked == swept.query(asked)[0]["n"] >= screen["n"]

    write_photographs(tmp_path / "boats", ["boat"], each=12, empty=0)
    spurlens.add_cutouts(swept, "boat", sorted((tmp_path / "boats").iterdir()))
    sweep(swept, leaning(), more)
    assert swept.query(screened + "where stage = 'screen'") == [{"n": screen["n"] + 16}]
    assert effect(swept, "boat")["pictures"] >= 16


def test_a_second_model_gets_the_same_pictures_and_is_compared(swept, cli):
    screen = swept.query("from sweep_pastes where stage = 'screen' order by paste_id")
    sweep(swept, TileJudge("other", {("cat", "cup"): 3}))
    assert swept.query("from sweep_pastes where stage = 'screen' order by paste_id") == screen
    assert effect(swept, "laptop", model="other")["standing"] == "ruled out"
    # The first model has not been tried on what the second one leans on.
    said = cli("compare", "leaning", "other", exits=1).stderr
    assert "spurlens sweep --model leaning --class cup --class mouse --class remote" in said
    sweep(swept, leaning())
    rows = cli.rows("compare", "leaning", "other")
    assert {row["cue"]: row["verdict"] for row in rows} == {"cat": "larger", "laptop": "smaller"}
    assert "B's effect is" in cli("compare", "leaning", "other").stdout
    refusal = cli("compare", "leaning", "other", "--fail-worse", 0.05, exits=1).stderr
    assert "--fail-worse needs one" in refusal


def test_one_cue_gets_one_of_three_answers_on_sixty_pictures(swept):
    judge = TileJudge(
        "new", {("laptop", "mouse"): 3, ("cat", "mouse"): lambda shade: 9 * (shade % 5 == 0)}
    )
    for cue, standing in [("laptop", "confirmed"), ("dog", "ruled out"), ("cat", "inconclusive")]:
        judge.pictures.clear()
        sweep(swept, judge, MOUSE, [cue])
        # Two cues can have the very same control, which is asked about once.
        assert len(judge.pictures) <= 60
        row = effect(swept, cue, model="new")
        assert (row["standing"], row["pictures"]) == (standing, 24)
    assert "is ruled out" in effect(swept, "dog", model="new")["reason"]
    first = effect(swept, "cat", model="new")
    assert first["n_to_settle"] >= 48
    cost = spurlens.estimate_sweep(swept, TileDetector(), judge, MOUSE, ["cat"], n=48)
    assert sweep(swept, judge, MOUSE, ["cat"], n=48).done == cost.questions - 9 == 48
    second = effect(swept, "cat", model="new")
    assert (first["look"], second["look"], second["pictures"]) == (1, 2, 48)


def test_the_search_for_one_cue_stops_when_it_has_enough(store, tmp_path, stand_ins):
    write_photographs(tmp_path / "photos", THINGS[13:16], each=20, empty=0)
    for seed in range(1, 17):
        write_photographs(tmp_path / f"photos/{seed}", THINGS[13:16], each=5, empty=15, seed=seed)
    assert spurlens.ingest(store, tmp_path / "photos", format="pictures").images == 340
    spurlens.sweep(store, TileDetector(), leaning(), MOUSE, ["laptop"])
    assert store.query("select count(distinct image_id) as n from detections") == [{"n": 150}]
    assert effect(store, "laptop")["standing"] == "confirmed"


def test_a_thing_that_is_rare_in_a_large_folder_is_screened_and_then_searched_for(
    store, tmp_path, stand_ins, monkeypatch
):
    monkeypatch.setattr("spurlens.stages.sweeps.things._SCANNED_FOR_THINGS", 60)
    monkeypatch.setattr("spurlens.stages.sweeps.things.ENOUGH_THINGS", 7)
    write_photographs(tmp_path / "photos", SOME, each=16, empty=130)
    spurlens.ingest(store, tmp_path / "photos")
    cut = "select cue, count(*) as n from cutouts where checked_by is not null group by cue"
    sweep(store, leaning(), MOUSE, limit=0)
    assert {"cue": "laptop", "n": 3} in store.query(cut)
    assert store.query("select count(distinct image_id) as n from detections") == [{"n": 60}]
    assert sweep(store, leaning(), MOUSE).finished
    assert effect(store, "laptop")["standing"] == "confirmed"
    assert min(row["n"] for row in store.query(cut)) == 3
    assert not spurlens.sweep(store, never_loaded(TileDetector()), leaning(), MOUSE).done


def test_a_cue_that_the_pictures_lack_says_what_to_supply(swept, served, cli):
    said = cli("sweep", "--model", "openai:m", "--class", "mouse", "--cue", "ice bucket").stdout
    assert "UNMEASURED" in said and "It has 0." in said
    assert "spurlens cutouts add 'ice bucket' FILE..." in said
    assert not swept.query("from responses join judges using (judge_id) where name = 'openai:m'")


@pytest.mark.parametrize(("said", "code"), [("Yes", "always_yes"), ("Hmm.", "mostly_unclear")])
def test_a_model_that_cannot_show_an_effect_rules_nothing_out(swept, said, code):
    class Stuck(TileJudge):
        def _replies(self, pixels, questions):
            return [Reply(said)] * len(questions)

    sweep(swept, Stuck("stuck"), MOUSE, ["laptop"])
    row = effect(swept, "laptop", model="stuck")
    assert (row["standing"], row["reason_code"]) == ("unmeasured", code)


def test_a_sweep_that_is_cut_short_is_no_result_and_goes_on(swept, cli):
    judge = leaning("cut")
    stopped = sweep(swept, judge, limit=64 * 3 + 10)
    assert stopped.left == ["spurlens sweep --model cut --class cup --class mouse --class remote"]
    assert effect(swept, "laptop", model="cut")["standing"] is None
    assert not swept.query("from findings where model = 'cut'")
    assert "0 confirmed so far; not finished" in cli("gaps", "--model", "cut").stdout
    assert sweep(swept, judge).finished
    assert effect(swept, "laptop", model="cut")["standing"] == "confirmed"
    stored = "select count(*) as n from responses join judges using (judge_id) where name = 'cut'"
    assert swept.query(stored) == [{"n": judge.asked}]


def test_a_rejected_cut_out_leaves_the_result_and_is_replaced(swept):
    used = swept.query(
        "select distinct cutout_id from sweep_pastes join cues using (cue_id) "
        "where cue = 'laptop' and stage = 'confirm' order by cutout_id"
    )
    ids = [row["cutout_id"] for row in used]
    spurlens.reject_cutouts(swept, ids[:1])
    assert effect(swept, "laptop")["cutouts"] == len(ids) - 1
    assert effect(swept, "laptop")["pictures"] < 24
    sweep(swept, leaning())
    assert (effect(swept, "laptop")["pictures"], effect(swept, "laptop")["look"]) == (24, 1)
    spurlens.reject_cutouts(swept, ids[:-7])
    assert effect(swept, "laptop")["reason_code"] == "too_few_cutouts"
    assert not swept.query("from findings")


def test_renamed_pictures_cost_nothing_and_still_serve_another_model(swept, tmp_path):
    for path in list((tmp_path / "photos").iterdir()):
        path.rename(path.with_name(f"renamed-{path.name}"))
    spurlens.ingest(swept, tmp_path / "photos")
    assert sweep(swept, leaning()).done == 0
    assert sweep(swept, leaning("second"), MOUSE, ["laptop"]).finished


def test_a_picture_that_can_no_longer_be_made_is_replaced(swept, tmp_path):
    [control] = swept.query(
        "select image from sweep_pastes join cues using (cue_id) join dataset_images as listed "
        "on listed.image_id = control_image_id where cue = 'laptop' order by paste_id limit 1"
    )
    (tmp_path / "photos" / control["image"]).unlink()
    assert sweep(swept, leaning("second"), MOUSE, ["laptop"]).failed
    assert sweep(swept, leaning("second"), MOUSE, ["laptop"]).finished
    assert effect(swept, "laptop", model="second")["pictures"] == 24
    assert not swept.query("from failures")


def test_the_advice_about_cut_outs_that_hold_the_class_works(swept, tmp_path):
    spurlens.reject_cutouts(swept, effect(swept, "couch", "remote")["carrying"])
    for shade in range(12):
        square = Image.new("RGBA", (30, 30))
        square.paste((*colour_of("couch", shade), 255), (3, 3, 27, 27))
        square.save(tmp_path / f"couch-{shade}.png")
    spurlens.add_cutouts(swept, "couch", sorted(tmp_path.glob("couch-*.png")))
    sweep(swept, leaning(), Scope(["remote"]), ["couch"])
    assert effect(swept, "couch", "remote")["standing"] == "ruled out"


def test_labels_and_masks_spare_the_other_models(store, photos, tmp_path):
    spurlens.ingest(store, tmp_path / "labels.json", photos)
    scope, witness = Scope(["computer mouse", "remote"]), TileWitness()
    spurlens.sweep(store, None, leaning(), scope, ["laptop", "couch"], witness=witness)
    assert effect(store, "laptop", "computer mouse")["standing"] == "confirmed"
    assert effect(store, "couch", "remote")["reason_code"] == "carries_class"
    assert (witness.looks, witness.outlines) == (0, 0)
    [failure, unaudited] = spurlens.gate(store, fail_above=0.1).failures
    assert failure.startswith("computer mouse (sweep, leaning): 'laptop' is confirmed.")
    assert "only an audit can pass it" in unaudited
    with pytest.raises(SpurlensError, match="Unknown class 'computer mouse'"):
        spurlens.gate(store, Scope(["computer mouse"]), fail_above=0.9)
    with pytest.raises(SpurlensError, match=r"hold the class 'tram'.*needs a detector"):
        spurlens.sweep(store, None, leaning(), Scope(["tram"]), ["laptop"])


def test_one_command_from_a_plain_folder_with_a_served_model(photos, served, cli):
    words = ["sweep", "photos", "--model", "openai:m", "--class", "mouse", "--cue", "laptop"]
    said = cli(*words, "--dry-run").stdout
    assert "looks at 150 pictures" in said and "57 requests about 57 images" in said
    assert not served.requests
    said = cli(*words).stdout
    assert "CONFIRMED  “laptop” makes the model see a mouse." in said
    assert "moves the yes-rate by" in said
    assert "Nothing to do" in cli(*words, "--revision", "", "--limit", 0).stderr


def test_the_other_commands_know_of_it(swept, cli, tmp_path):
    said = cli("gaps", "--class", "mouse").stdout
    assert "1 confirmed" in said and "laptop" in said and "spurlens score" not in said
    assert "has no labels" in cli("gaps", "--fail-above", 0.9, exits=1).stderr
    assert "leaning on photos, 3 classes and any cue: finished" in cli("status").stdout
    assert spurlens.export_results(swept, tmp_path / "out").rows["effects.parquet"] == 29
    assert "needs none" in cli("probe", "--model", "openai:m", "--revision", "1", exits=1).stderr
    cli("forget", "detector", "tiles", "--yes")
    assert effect(swept, "laptop")["standing"] == "confirmed"
    assert "1 swept class" in cli("forget", "sweep", "--class", "cup", "--yes").stdout
    assert {row["class"] for row in swept.query("from effects")} == {"mouse", "remote"}
    cli("forget", "model", "leaning", "--yes")
    assert not swept.query("from effects")
    assert sweep(swept, leaning(), MOUSE, ["laptop"]).done == 0
    cli("forget", "dataset", "photos", "--answers", "--yes")
    for table in ("effects", "sweeps", "sweep_pastes", "cutout_contents", "responses"):
        assert not swept.query(f"from {table}")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "photos has no labels. Say with --class"),
        ("--class cup --cue mug", "'mug' counts as the class 'cup' itself"),
        ("--class cup --dataset other", "Unknown dataset 'other'"),
        ("--class ' '", "A class cannot be empty"),
    ],
)
def test_what_cannot_be_swept_is_refused_at_once(swept, served, cli, words, cause):
    assert cause in cli("sweep", "--model", "openai:m", *shlex.split(words), exits=1).stderr
    assert not served.requests


@pytest.mark.parametrize("version", ["1.4.2", "1.5.0"])
def test_an_old_client_reads_the_same_effects(swept, version):
    if not (client := Path(sys.prefix, f"duckdb-{version}")).exists():
        pytest.skip(f"`make test` installs DuckDB {version} for this")
    sql = "select cue, class, standing, reason, round(effect, 6) from effects order by all"
    code = (
        "import duckdb, json, sys; db = duckdb.connect(sys.argv[1], read_only=True); "
        "db.execute('set enable_progress_bar = false'); "
        "print(json.dumps(db.sql(sys.argv[2]).fetchall()))"
    )
    command = [sys.executable, "-c", code, swept.path, sql]
    theirs = json.loads(subprocess.check_output(command, env={"PYTHONPATH": str(client)}))
    assert theirs == [list(row.values()) for row in swept.query(sql)]


def simulated_judges(store, count, odds_with_cue, p_yes=True):
    """Copies of the judge, with new answers about the laptop's pictures. Returns the confirmed."""
    luck, rows = np.random.default_rng(0), []
    pastes = store.query(
        "select sweep_pastes.*, question from sweep_pastes join swept_pairs using (cue_id, stage) "
        "join cues using (cue_id) where (cue, class, stage) = ('laptop', 'mouse', 'confirm')"
    )
    cutouts = np.unique([each["cutout_id"] for each in pastes], return_inverse=True)[1]
    for judge in range(2, count + 2):
        odds = -2 + luck.normal(size=(len(pastes), 1)) + 0.6 * luck.normal(size=(len(pastes), 2))
        odds[:, 0] += odds_with_cue(luck, cutouts.max() + 1)[cutouts]
        for paste, own in zip(pastes, 1 / (1 + np.exp(-odds)), strict=True):
            for arm, p in zip(("with_alteration", "without_alteration"), own, strict=True):
                said = ("yes" if p > 0.5 else "no", p if p_yes else None)
                rows.append((judge, paste["image_id"], paste[arm], paste["question"], *said))
    types = {"judge_id": "int32", "image_id": "int32", "alteration": "string", "question": "string"}
    with store.write() as db:
        db.offer("said", {**types, "answer": "string", "p_yes": "float64"}, rows)
        db.run(
            "insert into readings by name select *, 'mouse' as class from said;"
            "insert into judges select judges.* replace (id as judge_id, id::varchar as name) "
            "from judges, (select distinct judge_id as id from said);"
            "insert into swept_pairs select swept_pairs.* replace (id as judge_id, 1 as chances) "
            "from swept_pairs join cues using (cue_id), (select distinct judge_id as id from said) "
            "where (cue, class, stage) = ('laptop', 'mouse', 'confirm')"
        )
    rows = store.query("select standing from effects where judge_id > 1")
    assert len(rows) == count
    return sum(row["standing"] == "confirmed" for row in rows) / count


@pytest.mark.parametrize(
    ("odds_with_cue", "p_yes", "least", "most"),
    [
        (lambda luck, n: np.zeros(n), True, 0, 0.05),
        (lambda luck, n: np.zeros(n), False, 0, 0.05),
        (lambda luck, n: 9.0 * (np.arange(n) == 0), True, 0, 0.05),
        (lambda luck, n: 1.55 * (1 + luck.normal(size=n) / 3), True, 0.9, 1),
    ],
    ids=["no effect", "no effect and no P(yes)", "one odd cut-out", "25 points"],
)
def test_the_share_that_is_confirmed(swept, odds_with_cue, p_yes, least, most):
    assert least <= simulated_judges(swept, 1000, odds_with_cue, p_yes) <= most
