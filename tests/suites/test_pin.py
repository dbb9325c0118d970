"""`pin` on drawn photographs."""

import json
import shutil
from collections import Counter

import numpy as np
import pytest
from drawn import BOTH_TASKS, ColourDetector, PixelJudge, scored_scenes, sees
from PIL import Image
from pinned import ASKED, PASTED, before
from tiles import Checkpoint, TileDetector, TileWitness, shows

import spurlens
from spurlens import Scope
from spurlens.datasets.suites import read_suite
from spurlens.stages.suites import encoding
from spurlens.store import remedy as training

pytestmark = pytest.mark.slow


def files_in(folder):
    return {str(e.relative_to(folder)): e.read_bytes() for e in folder.rglob("*") if e.is_file()}


def pin(store, folder, model=None, **settings):
    given = {"detector": TileDetector(), "witness": TileWitness(), **settings}
    return spurlens.pin(store, folder, model or before(), **given)


def test_the_same_results_give_the_same_bytes_and_nothing_is_asked_twice(pinned, cli, tmp_path):
    model, detector, witness = before(), TileDetector(), TileWitness()
    pin(pinned, "again", model, detector=detector, witness=witness)
    assert (model.asked, detector.looks, witness.looks) == (0, 0, 0)
    pin(spurlens.Store("swept.duckdb"), "afresh", model)
    assert model.asked == 2 * 24 * len(ASKED)
    first = files_in(tmp_path / "suite")
    assert files_in(tmp_path / "again") == files_in(tmp_path / "afresh") == first
    assert str(tmp_path).encode() not in b"".join(first.values())
    assert "is in the way" in cli("pin", "suite", exits=1).stderr


def test_every_trial_is_true_to_its_pixels(pinned_once):
    suite = read_suite(pinned_once / "suite")
    for each in suite.pinned.trials:
        pixels = np.asarray(Image.open(suite.folder / "test" / suite.questions[each.id].file_name))
        assert shows(pixels, each.class_) == each.present
        assert each.part == "unedited" or shows(pixels, each.cue) == (each.part != "without cue")
    parts = Counter((each.part, each.present) for each in suite.pinned.trials)
    assert parts["unedited", True] == parts["unedited", False] == 24 * len(ASKED)
    assert parts["screen", False] == 16 * len(PASTED) * len(ASKED)
    assert parts["with cue", False] == parts["without cue", False] >= 24


def test_a_finding_is_written_ready_to_be_accepted_and_is_not(pinned_once):
    assert '# class = "cup"\n# cue = "bus"' in (pinned_once / "suite/suite.toml").read_text()
    [problem] = spurlens.check(pinned_once / "suite", before()).problems
    assert (problem.outcome, problem.class_, problem.cue) == ("fail", "cup", "bus")


def test_datasets_loads_it_as_an_image_folder(pinned_once, tmp_path):
    import datasets

    where = {"data_dir": str(pinned_once / "suite"), "cache_dir": tmp_path}
    loaded = datasets.load_dataset("imagefolder", split="test", **where)
    assert set(loaded["id"]) == read_suite(pinned_once / "suite").questions.keys()
    assert (loaded.column_names, loaded[0]["image"].size) == (["id", "image", "question"], (96, 96))


def test_no_training_set_takes_from_a_suite(pinned):
    with pinned.read() as db:
        division = training.divide(db, "photos", [], "photos")
        images, cutouts = db.column("from pinned_images"), db.column("from pinned_cutouts")
        donors = db.column(
            "select image_id from stored_cutouts semi join pinned_cutouts using (cutout_id)"
        )
    assert set(donors) <= set(images) and not set(images) & set(division.spare)
    assert set(cutouts) <= set(division.kept_cutouts)


def test_a_shrunk_picture_is_asked_about_again(pinned, monkeypatch):
    monkeypatch.setattr(encoding, "_BEST_FIRST", [encoding.Encoding(80, None)])
    made = pin(pinned, "small", model := before())
    assert model.asked >= made.questions * 0.99
    checked = spurlens.check("small", before())
    assert all(each.figure == pytest.approx(each.pinned, abs=1e-3) for each in checked.results[:1])
    assert [each.outcome for each in checked.results] == [e.outcome for e in made.checked.results]


def test_photographs_are_encoded_to_fit_and_lose_their_metadata(store, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (90, 120, 3), np.uint8)
    (tmp_path / "large").mkdir()
    photograph = Image.fromarray(noise).resize((1600, 1200), Image.Resampling.BICUBIC)
    photograph.save(tmp_path / "large/0.jpg", comment=b"at my home")
    picture = encoding.Picture("large", 1, "large", "0.jpg", None, "", None, 1600, 1200)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoding, "_SAMPLED", 1)
        few, many = (encoding.best_encoding(store, [picture] * count, 14) for count in (5, 1000))
    assert few == (1024, None) and many.side < 640
    data = many.encoded(encoding.made(store, picture))
    assert 1000 * len(data) < 25e6 and b"home" not in data


def test_what_cannot_be_pinned_is_said(pinned, cli, tmp_path):
    shutil.copy("swept.duckdb", pinned.path)
    assert "pass it to `spurlens.pin` in Python" in cli("pin", "new", exits=1).stderr
    assert "Did you mean 'bowl'" in cli("pin", "new", "--class", "bowls", exits=1).stderr
    later = Checkpoint("later")
    spurlens.sweep(pinned, TileDetector(), later, Scope(ASKED), PASTED, limit=5)
    assert "which one to pin: before, later" in cli("pin", "new", exits=1).stderr
    assert "Unfinished work" in cli("pin", "new", "--model", "later", exits=1).stderr
    assert not (tmp_path / "new").exists() and pinned.query("from pinned_images") == []


def test_audits_and_probes_are_pinned_without_what_went_out_for_training(store, cli, tmp_path):
    model = PixelJudge("/home/someone/before", sees("red"))
    spurlens.judge(scored_scenes(store, [0], pool=150, patchy=True), model, BOTH_TASKS)
    assert "fail: It sees a ball more often where 'red' ranks high" in cli("pin", "early").stdout
    with store.write() as db:
        db.run("delete from pinned_images")
    spurlens.probe(store, ColourDetector(), model, n=30)
    spurlens.remedy(store, "set", n=10)
    said = cli("pin", "suite").stdout
    assert "'red' makes it see a ball" in said and "'red' makes it find a ball" in said
    assert store.query("from pinned_images semi join training_images using (image_id)") == []
    fixed = PixelJudge("after", sees("ball"), weight=9)
    assert [spurlens.check(each, fixed).outcome for each in ("early", "suite")] == ["pass"] * 2
    assert json.loads((tmp_path / "suite/pinned.json").read_text())["model"] == "…/before"
