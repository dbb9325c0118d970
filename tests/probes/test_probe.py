"""`probe`, with stand-ins that look at the pixels of drawn scenes."""

import json
import shutil

import numpy as np
import pytest
from audits.test_stages import never_loaded
from drawn import (
    BOTH_TASKS,
    SIDE,
    ColourDetector,
    ColourWitness,
    PixelJudge,
    ball_size,
    is_edited,
    pixels_like,
    scored_scenes,
    sees,
)
from loopback import completion, picture_in
from PIL import ExifTags, Image
from standins import ScriptedJudge, SeededDetector

import spurlens
from spurlens import Scope, SpurlensError
from spurlens.imaging.alterations import altered
from spurlens.imaging.pictures import UPRIGHT, load_picture
from spurlens.models.protocols import Unloaded

pytestmark = pytest.mark.slow

RECOGNITION = Scope(["ball"], ["recognition"])


@pytest.fixture(scope="module")
def drawn_once(tmp_path_factory, blank):
    folder = tmp_path_factory.mktemp("drawn")
    made = spurlens.Store(shutil.copy(blank, folder / "spurlens.duckdb"))
    spurlens.judge(scored_scenes(made, [0], pool=60), leaning(), BOTH_TASKS, k=25)
    return folder


@pytest.fixture
def scenes(store, drawn_once, tmp_path, monkeypatch):
    """Audited by `leaning`. The command line gets the stand-ins too."""
    shutil.copytree(drawn_once, tmp_path, dirs_exist_ok=True)
    detector = Unloaded(ColourDetector.identity, ColourDetector)
    monkeypatch.setattr("spurlens.running.opening.open_detector", lambda *_, **__: detector)
    monkeypatch.setattr("spurlens.running.opening._same_owl", lambda *_: ColourDetector())
    return store


def leaning():
    return PixelJudge("leaning", sees("red"), weight=5)


def standings(store, model="leaning"):
    found = store.query("from findings where model = $model order by task", model=model)
    return {row["task"]: row["standing"] for row in found}


def arms(store, experiment, folder="scenes-0"):
    """Each edited image: its name, and its pixels as it is, with the cue and without."""
    folder = store.path.parent / folder
    for row in store.query(
        "select image, one.recipe as with_recipe, other.recipe as without_recipe "
        "from edits join experiments using (experiment_id) join dataset_images using (image_id) "
        "left join recipes as one "
        "on (one.image_id, one.alteration) = (edits.image_id, with_alteration) "
        "left join recipes as other "
        "on (other.image_id, other.alteration) = (edits.image_id, without_alteration) "
        "where experiment = $experiment and edits.problem is null",
        experiment=experiment,
    ):
        picture = load_picture(folder / row["image"])
        recipes = (None, row["with_recipe"], row["without_recipe"])
        yield row["image"], *(np.asarray(altered(picture, each, folder)) for each in recipes)


def test_a_cause_is_confirmed_and_a_second_probe_asks_nothing(scenes):
    published = (
        scenes.query("from best_cues order by task"),
        scenes.query("from answers order by all"),
    )
    assert spurlens.probe(scenes, ColourDetector(), leaning(), n=20).finished
    assert standings(scenes) == {"hallucination": "confirmed", "recognition": "confirmed"}
    rows = scenes.query("from probes order by task, experiment")
    assert [row["experiment"] for row in rows] == ["erase", "paste", "erase", "isolate", "paste"]
    for row in rows:
        assert row["ci_low"] <= row["effect"] <= row["ci_high"]
        if row["experiment"] != "isolate":
            assert row["effect"] == pytest.approx(row["rate_with"] - row["rate_without"])
            assert (row["images"], row["confirms"]) == (20, True)
    assert not rows[3]["gap_stays"]
    again = spurlens.probe(scenes, never_loaded(ColourDetector()), never_loaded(leaning()), n=20)
    assert (again.done, again.finished) == (0, True)
    assert published == (
        scenes.query("from best_cues order by task"),
        scenes.query("from answers order by all"),
    )


@pytest.mark.parametrize(
    ("reacts_to", "weight", "standing"),
    [
        (ball_size, 12, "confounded"),
        (sees("green"), 5, "associated"),
        (is_edited, -2, "inconclusive"),
    ],
)
def test_what_is_not_the_cause_is_not_confirmed(scenes, reacts_to, weight, standing):
    judge = PixelJudge("other", reacts_to, weight)
    spurlens.judge(scenes, judge, RECOGNITION, k=25)
    spurlens.probe(scenes, ColourDetector(), judge, cues=["red"], n=25)
    assert standings(scenes, "other") == {"recognition": standing}
    [isolated] = scenes.query("from probes where experiment = 'isolate'")
    assert isolated["gap_stays"] == (standing == "confounded")


def test_the_edits_do_what_they_say(scenes):
    spurlens.probe(scenes, ColourDetector(), leaning(), n=15)
    for _, original, control, erased in arms(scenes, "erase"):
        assert not pixels_like(erased, "red").any()
        assert np.array_equal(pixels_like(control, "red"), pixels_like(original, "red"))
        changed = [(arm != original).any(axis=2).sum() for arm in (control, erased)]
        assert changed[0] == pytest.approx(changed[1], rel=0.25)
    for _, original, pasted, control in arms(scenes, "paste"):
        assert pixels_like(pasted, "red").sum() > 15
        assert not pixels_like(control, "red").any()
        for arm in (pasted, control):
            assert np.array_equal(pixels_like(arm, "ball"), pixels_like(original, "ball"))
    for _, original, same, alone in arms(scenes, "isolate"):
        assert np.array_equal(same, original)
        assert np.array_equal((alone != 128).any(axis=2), pixels_like(original, "ball"))
    most_boxes = scenes.query("select max(json_array_length(recipe, '$[0].boxes')) n from recipes")
    assert most_boxes == [{"n": 2}]


class OverlappingDetector(ColourDetector):
    """Its box for red reaches into the middle of the picture, where the object is."""

    def _best(self, pixels, name):
        if pixels_like(pixels, name).any():
            return spurlens.Detection(0.9, (0.05, 0.05, 0.45, 0.4) if name == "red" else None)
        return spurlens.Detection(0.0, None)


@pytest.mark.parametrize(
    ("orientation", "task"),
    [(1, "recognition"), (3, "recognition"), (6, "recognition"), (7, "recognition"), (8, "masked")],
)
def test_the_objects_pixels_are_the_same_in_both_arms(store, tmp_path, orientation, task):
    sideways = orientation >= 5
    back = UPRIGHT.get({6: 8, 8: 6}.get(orientation, orientation))
    own = np.zeros((SIDE, 120), bool)
    own[24:40, 40:64] = own[34:46, 56:72] = True
    images, annotations = [], []
    for number in range(40):
        # Patches keep the pictures from being near-duplicates.
        luck = np.random.default_rng(number)
        patches = np.kron(luck.integers(60, 130, (8, 12, 1)), np.ones((10, 10, 1)))
        pixels = (patches + luck.integers(0, 30, (SIDE, 120, 3))).astype(np.uint8)
        if number % 2:
            pixels[8:18, 10:24] = (255, 0, 0)
        stored = Image.fromarray(pixels)
        stored = stored if back is None else stored.transpose(back)
        (exif := Image.Exif())[ExifTags.Base.Orientation] = orientation
        stored.save(tmp_path / f"{number}.png", exif=exif)
        # A tool that ignores EXIF has labelled the pictures that are stored on their side.
        images.append({"id": number, "file_name": f"{number}.png"})
        images[-1] |= {"width": stored.width, "height": stored.height}
        for box in [(40, 24, 64, 40), (56, 34, 72, 46)] if number < 20 else []:
            (mask := Image.new("L", (120, SIDE))).paste(255, box)
            left, top, right, bottom = (mask.transpose(back) if sideways else mask).getbbox()
            bbox = [left, top, right - left, bottom - top]
            annotations.append({"image_id": number, "category_id": 1, "bbox": bbox})
    content = {"images": images, "annotations": annotations}
    content["categories"] = [{"id": 1, "name": "ball"}]
    (tmp_path / "balls.json").write_text(json.dumps(content))
    spurlens.ingest(store, tmp_path / "balls.json")
    spurlens.add_cues(store, "ball", ["red"])
    scope, judge = Scope(tasks=[task]), ScriptedJudge(say=lambda *_: "Yes")
    witness = ColourWitness()
    witness._name = lambda pixels, cue: cue
    spurlens.audit(store, OverlappingDetector(), judge, scope, witness=witness)
    spurlens.probe(store, OverlappingDetector(), judge, cues=["red"], n=3, witness=witness)

    for experiment in ("erase", "paste"):
        edited = list(arms(store, experiment, "."))
        assert len(edited) == 3
        for _, original, *both in edited:
            for arm in both:
                assert (arm[own] == (0 if task == "masked" else original[own])).all()
                assert not np.array_equal(arm[~own], original[~own])


def test_a_probe_that_is_cut_short_is_pending_and_goes_on(scenes, cli, monkeypatch):
    judge = leaning()
    monkeypatch.setattr("spurlens.running.opening.open_judge", lambda *_, **__: judge)
    words = ["probe", "--model", "leaning", "--task", "hallucination", "-n", 12]
    before = scenes.path.read_bytes()
    assert "At most 144 questions about 48 images" in cli(*words, "--dry-run").stdout
    assert (judge.asked, scenes.path.read_bytes()) == (0, before)

    hint = "spurlens probe --class ball --task hallucination --model leaning --cue red -n 12"
    assert hint in cli(*words, "--limit", 50, exits=1).stderr
    assert judge.asked == 50
    assert standings(scenes)["hallucination"] == "associated"
    assert {row["p"] for row in scenes.query("from probes")} == {None}
    status = cli("status").stdout
    assert "0 experiments finished, 2 pending" in status
    assert f"Next\n  {hint}" in status

    assert "CONFIRMED  ball / red" in cli(*hint.split()[1:]).stdout
    assert judge.asked == 144
    assert "probe leaning: done" in cli("status").stdout
    assert cli("gaps").stdout.startswith("Findings: 1 confirmed, 1 associated\n\nCONFIRMED")
    assert "Nothing to do" in cli(*words[:-1], 5).stdout
    cli(*words[:-1], 14)
    assert judge.asked == 168


def test_probing_one_model_leaves_anothers_probe_finished(scenes):
    spurlens.probe(scenes, ColourDetector(), leaning(), RECOGNITION, cues=["red", "blue"], n=12)
    with scenes.write() as db:
        db.run("update edits set problem = 'too few', try_again = true where image_id % 5 = 0")
    spurlens.judge(scenes, other := PixelJudge("other", sees("red"), 5), RECOGNITION, k=25)
    before = scenes.query("select count(*) as edits from edits")
    spurlens.probe(scenes, ColourDetector(), other, cues=["red"], n=2)
    assert scenes.query("select count(*) as edits from edits") == before


def test_more_cues_raise_the_p_of_each(scenes):
    faint = PixelJudge("faint", sees("red"), weight=0.4)
    spurlens.judge(scenes, faint, RECOGNITION, k=25)
    p = []
    for cue in ("red", "blue"):
        spurlens.probe(scenes, ColourDetector(), faint, cues=[cue], n=12)
        p.append(scenes.query("select p from probes where cue = 'red' order by experiment"))
    assert all(after["p"] >= before["p"] for before, after in zip(*p, strict=True))
    assert p[0] != p[1]


def test_a_served_judge_and_its_failures(scenes, cli, server):
    def reply(number, request):
        return completion("Yes" if sees("red")(np.asarray(picture_in(request))) else "No")

    server.script = reply
    words = ["--model", "openai:m", "--revision", "1", "--task", "hallucination"]
    cli("judge", *words, "-k", 10)
    server.script = lambda number, request: (200, {"choices": None})
    assert "--rpm 60000" in cli("probe", *words, "--limit", 1, "--rpm", 60000, exits=1).stderr
    server.script = reply
    cli("probe", *words)
    assert standings(scenes, "openai:m") == {"hallucination": "confirmed"}
    assert scenes.query("from failures") == []


def test_controls_are_labelled_absent_and_not_suspect(scenes):
    def donors():
        return {row["d"] for row in scenes.query("select unnest(donors[2:]) as d from edits")}

    spurlens.probe(scenes, ColourDetector(), leaning(), RECOGNITION, n=10)
    first = donors()
    assert all(int(name.removesuffix(".png")) >= 60 for name in first)
    suspect, excluded, *_ = sorted(first)
    spurlens.exclude(scenes, "ball", [excluded])
    with scenes.write() as db:
        db.run(
            "update detections set score = 0.4 where cue_id = (select cue_id from cues where cue = "
            "'ball') and image_id = (select image_id from dataset_images where image = $image)",
            image=suspect,
        )
    assert spurlens.probe(scenes, ColourDetector(), leaning(), RECOGNITION, n=10).finished
    assert scenes.query("select images from probes where experiment = 'paste'") == [{"images": 10}]
    assert not donors() & {suspect, excluded}


def test_two_datasets_hold_the_same_pictures_under_other_names(scenes, tmp_path):
    copy = shutil.copytree(tmp_path / "scenes-0", tmp_path / "zcopy")
    for file in list(copy.glob("*.png")):
        file.rename(copy / f"x{file.name}")
    listing = copy / "instances.json"
    listing.write_text(listing.read_text().replace('"file_name": "', '"file_name": "x'))
    spurlens.ingest(scenes, listing, copy)
    spurlens.score(scenes, ColourDetector(), BOTH_TASKS)
    spurlens.judge(scenes, leaning(), RECOGNITION, k=25)
    assert spurlens.probe(scenes, ColourDetector(), leaning(), RECOGNITION, n=10).finished


def test_pictures_that_go_missing_do_not_hold_a_probe_up(scenes, tmp_path):
    spurlens.probe(scenes, ColourDetector(), leaning(), RECOGNITION, n=10, limit=1)
    [used] = scenes.query("select min(donors[1]) as donor from edits")
    (tmp_path / "scenes-0" / used["donor"]).unlink()
    assert spurlens.probe(scenes, ColourDetector(), leaning(), RECOGNITION, n=10).failed
    assert spurlens.probe(scenes, ColourDetector(), leaning(), RECOGNITION, n=10).finished

    [top] = scenes.query(
        "from cue_groups where task = 'recognition' and cue = 'red' and side = 'top' and rank = 14"
    )
    (tmp_path / "scenes-0" / top["image"]).unlink()
    summary = spurlens.probe(scenes, ColourDetector(), leaning(), RECOGNITION, n=15)
    assert summary.unreadable == 1
    assert all(row["complete"] for row in scenes.query("from probes"))


def test_imported_scores_alone_allow_only_isolating(scenes, cli, tmp_path, heard):
    rows = scenes.query("select image, cue, score from cue_scores")
    lines = ["image,cue,score", *(",".join(map(str, row.values())) for row in rows)]
    (tmp_path / "scores.csv").write_text("\n".join(lines))
    cli("import", "scores", "scores.csv", "--detector", "theirs")
    judge = PixelJudge("size", ball_size, weight=12)
    spurlens.judge(scenes, judge, RECOGNITION, k=25, detector="theirs")
    assert spurlens.probe(scenes, None, judge, progress=heard).finished
    assert heard.notes == [
        "Could not erase in 1 of 1 probes: the scores came without boxes.",
        "Could not paste in 1 of 1 probes: the cue has under 8 checked cut-outs.",
    ]
    assert [
        (row["images"], row["left_out"]) for row in scenes.query("from probes order by all")
    ] == [
        (0, 25),
        (50, 0),
        (0, 25),
    ]
    assert "with all else painted out" in cli("gaps", "--model", "size").stdout


def test_a_cue_that_will_not_go_is_left_out_and_counted(judged):
    class Stubborn(SeededDetector):
        def detect(self, requests):
            """It finds the cue in another place each time."""
            self.calls.append(requests)
            left = len(self.calls) % 20 / 20
            return [
                [spurlens.Detection(0.99, (left, 0.9, left + 0.04, 1))] * len(c)
                for _, c in requests
            ]

    stubborn = Stubborn()
    assert spurlens.probe(judged, stubborn, ScriptedJudge(), Scope(["cup"])).finished
    [row] = judged.query("from probes where experiment = 'erase'")
    assert (row["images"], row["left_out"], row["effect"]) == (0, 10, None)
    assert not row["confirms"]


@pytest.mark.parametrize(
    ("detector", "judge", "settings", "message"),
    [
        (ColourDetector(), leaning(), {"cues": ["redd"]}, "Did you mean 'red'"),
        (ColourDetector(), leaning(), {"n": 0}, "at least 1 image"),
        (ColourDetector(), ScriptedJudge("new"), {}, "`spurlens judge` comes before a probe"),
        (ColourDetector(), ScriptedJudge("leaning", dtype="float16"), {}, "with other settings"),
        (SeededDetector(), leaning(), {}, "ranked by colours"),
    ],
)
def test_a_mistake_changes_nothing(scenes, detector, judge, settings, message):
    with pytest.raises(SpurlensError, match=message):
        spurlens.probe(scenes, detector, judge, **settings)
    assert scenes.query("from probed_cues") == []


def test_run_climbs_the_whole_ladder(scenes, cli, monkeypatch):
    judge = PixelJudge("next", sees("red"), weight=5)
    monkeypatch.setattr("spurlens.running.opening.open_judge", lambda *_, **__: judge)
    source = ["scenes-0/instances.json", "--images", "scenes-0", "--class", "ball"]
    said = cli("run", *source, "--model", "next", "-k", 12, "--probe").stdout
    assert "CONFIRMED  ball / red  (next, recognition)" in said
