"""`remedy` after one sweep of drawn scenes."""

import shutil
import zlib

import numpy as np
import pytest
from drawn import (
    COLOURS,
    ColourDetector,
    ColourWitness,
    PixelJudge,
    pixels_like,
    sees,
    write_scenes,
)
from PIL import Image
from written_sets import about_balls, answer, examples

import spurlens
from spurlens import Detection, Scope

pytestmark = pytest.mark.slow

BALL = Scope(["ball"])


def leaning():
    return PixelJudge("before", lambda pixels: sees("red")(pixels) or sees("ball")(pixels), 6)


def sweep(store, judge, cues=("red", "blue")):
    assert spurlens.sweep(store, ColourDetector(), judge, BALL, cues).finished


@pytest.fixture(scope="module")
def swept_once(tmp_path_factory, blank):
    folder = tmp_path_factory.mktemp("swept")
    write_scenes(folder / "photos", 0, pool=250, patchy=True).unlink()
    made = spurlens.Store(shutil.copy(blank, folder / "spurlens.duckdb"))
    spurlens.ingest(made, folder / "photos")
    sweep(made, leaning())
    return folder


@pytest.fixture(scope="module")
def remedied_once(tmp_path_factory, swept_once):
    folder = shutil.copytree(swept_once, tmp_path_factory.mktemp("remedied"), dirs_exist_ok=True)
    made = spurlens.Store(folder / "spurlens.duckdb")
    spurlens.remedy(made, folder / "set", n=20, detector=ColourDetector())
    return folder


@pytest.fixture
def swept(store, swept_once, tmp_path):
    shutil.copytree(swept_once, tmp_path, dirs_exist_ok=True)
    return store


@pytest.fixture
def remedied(store, remedied_once, tmp_path):
    shutil.copytree(remedied_once, tmp_path, dirs_exist_ok=True)
    return store


def assert_true_to_the_pixels(folder):
    for row in examples(folder):
        pixels = np.asarray(Image.open(folder / "train" / row["file_name"]))
        assert sees("ball")(pixels) == (answer(row) == "Yes")
        assert sees("red")(pixels) or row["cell"] != "with cue"


def test_a_sweeps_finding_gives_true_records_without_labels(remedied, tmp_path):
    assert len(examples(tmp_path / "set")) == 80
    assert_true_to_the_pixels(tmp_path / "set")
    assert "model-labelled" in (tmp_path / "set/README.md").read_text()


class Muddled(ColourDetector):
    """It takes a crate for a ball in some pictures, and gives a real ball a low score in others."""

    identity = spurlens.Identity("muddled")

    def _best(self, pixels, name):
        found, turn = super()._best(pixels, name), zlib.adler32(pixels.tobytes()) % 3
        if name == "ball" and found.score < 0.1 and turn == 0:
            return super()._best(pixels, "crate")
        return Detection(0.01, found.box) if name == "ball" and turn == 1 else found


def test_a_picture_on_which_the_two_models_differ_is_not_used(swept, tmp_path):
    spurlens.remedy(swept, "set", n=12, detector=Muddled())
    assert_true_to_the_pixels(tmp_path / "set")


def test_with_labels_alone_the_detector_still_looks_at_each_yes(store, tmp_path):
    listing = write_scenes(tmp_path / "photos", 0, pool=150, patchy=True)
    for number in range(0, 150, 3):  # its label stays
        pixels = np.array(Image.open(file := listing.with_name(f"{number}.png")))
        pixels[pixels_like(pixels, "ball")] = 100
        Image.fromarray(pixels).save(file)
    spurlens.ingest(store, listing, listing.parent)
    sweep(store, leaning(), ["red"])
    spurlens.remedy(store, "set", n=12, detector=ColourDetector())
    for row in about_balls(tmp_path / "set"):
        pixels = np.asarray(Image.open(listing.with_name(row["source"])))
        assert sees("ball")(pixels) == (answer(row) == "Yes")


def test_nothing_that_the_sweep_or_the_check_needs_goes_out(remedied):
    needed = (
        "select unnest([image_id, control_image_id]) from sweep_pastes "
        "union select image_id from remedy_checks "
        "union select image_id from images where is_fresh(salt)"
    )
    assert remedied.query(f"from training_images where image_id in ({needed})") == []


def test_a_second_remedy_looks_at_nothing_again(remedied):
    detector, witness = ColourDetector(), ColourWitness()
    spurlens.remedy(remedied, "again", n=20, detector=detector, witness=witness)
    assert (detector.looks, witness.looks) == (0, 0)


def test_compare_leads_with_real_photographs(remedied, cli):
    def fixed(pixels):
        return sees("ball")(pixels) or sees("blue")(pixels)

    sweep(remedied, PixelJudge("after", fixed, 9))
    assert "sweep --model before" in cli("compare", "before", "after", exits=1).stderr
    before = leaning()
    cost = spurlens.estimate_sweep(remedied, ColourDetector(), before, BALL, ["red", "blue"])
    sweep(remedied, before)
    assert 0 < cost.questions <= len(remedied.query("from remedy_checks")) <= before.asked + 9

    said = cli("compare", "before", "after").stdout
    assert said.index("found where it is") < said.index("Pairs that a sweep has confirmed")
    assert "Other pairs that grew: ball / blue." in said
    compared = spurlens.compare(remedied, "before", "after")
    [row] = compared.remedies.records()
    assert row["wrong_ci_high"] < 0 < row["auc_ci_low"] and row["found_b"] > 0.9
    assert {each["cue"]: each["verdict"] for each in compared.pairs.records()} == {
        "red": "smaller",
        "blue": "larger",
    }
    trained = remedied.query(
        "from sweep_trials('swept_pairs') "
        "where judge_id = 2 and donor_id in (select image_id from training_images)"
    )
    assert trained == []


def test_the_users_cut_outs_are_divided_like_pictures(swept, tmp_path):
    files = [tmp_path / f"own-{number}.png" for number in range(40)]
    for number, file in enumerate(files):
        patches = np.random.default_rng(number).integers(0, 39, (8, 8, 1)).repeat(2, 0).repeat(2, 1)
        green = np.abs(np.array(COLOURS["green"]) - patches)
        solid = np.dstack([green, np.full((16, 16), 255)]).astype(np.uint8)
        Image.fromarray(np.pad(solid, ((2, 2), (2, 2), (0, 0)))).save(file)
    spurlens.add_cutouts(swept, "green", files)
    sweep(swept, PixelJudge("green lover", sees("green"), 6), ["green"])
    spurlens.remedy(swept, "set", model="green lover", n=20, detector=ColourDetector())
    sweep(swept, PixelJudge("after", sees("ball"), 6), ["green"])

    went_out = {row["cutout_id"] for row in swept.query("from training_cutouts")}
    shown = swept.query("from sweep_trials('swept_pairs') join judges using (judge_id)")
    assert len(went_out) >= 8
    assert not went_out & {row["cutout_id"] for row in shown if row["name"] == "after"}
    [pair] = spurlens.compare(swept, "green lover", "after").pairs.records()
    assert pair["verdict"] == "smaller" and pair["cutouts"] >= 10
