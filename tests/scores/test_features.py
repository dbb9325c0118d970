"""`score --keep-features`."""

import shutil

import pytest
from tiny_owl import save_tiny_owlv2

from spurlens import Store
from spurlens.models.local.owl import OwlDetector
from spurlens.stages.cutouts.ranked_boxes import BoxChecker

pytestmark = pytest.mark.slow

SINK = "select score, x0, y0, x1, y1 from cue_scores where cue = 'sink' order by image"


@pytest.fixture
def score(ingested, cli, tmp_path, monkeypatch):
    """Scores cups, and returns how many pictures passed the image tower."""
    detector = save_tiny_owlv2(tmp_path / "owl")
    seen, through_tower = [], OwlDetector._through_tower
    monkeypatch.setattr(
        OwlDetector,
        "_through_tower",
        lambda self, some: seen.extend(some) or through_tower(self, some),
    )

    def run(*flags):
        seen.clear()
        words = ["--class", "cup", "--detector", detector, "--query", "{cue}", "--dtype", "float32"]
        run.said = cli("score", *words, *flags).stderr
        return len(seen)

    return run


def entries(folder):
    return sorted(folder.glob("spurlens.duckdb.features/*/*"))


def test_a_new_cue_needs_no_picture_and_scores_the_same(score, ingested, cli, tmp_path):
    assert score("--keep-features") == 40
    assert score("--keep-features") == 0
    cli("cues", "add", "cup", "sink")
    plain = Store(shutil.copy(ingested.path, tmp_path / "plain.duckdb"))
    assert score() == 0
    assert score("--db", plain.path) == 40
    assert len(plain.query(SINK)) == 40
    for cached, fresh in zip(ingested.query(SINK), plain.query(SINK), strict=True):
        assert cached["score"] == pytest.approx(fresh["score"], abs=0.001)
    assert (
        sum(
            a == pytest.approx(b, abs=0.001)
            for a, b in zip(ingested.query(SINK), plain.query(SINK), strict=True)
        )
        >= 39
    )


def test_features_are_kept_for_a_pool_that_is_already_scored(score, tmp_path):
    score()
    assert entries(tmp_path) == []
    assert score("--keep-features") == len(entries(tmp_path)) == 40


def test_a_damaged_entry_is_recomputed(score, cli, tmp_path):
    score("--keep-features")
    files = entries(tmp_path)
    whole = [file.read_bytes() for file in files[:3]]
    files[0].write_bytes(whole[0][:100])
    files[1].write_bytes(whole[1][:-1] + bytes([whole[1][-1] ^ 1]))
    files[2].write_bytes(whole[0])
    cli("cues", "add", "cup", "sink")
    assert score() == 3
    cli("cues", "add", "cup", "tray")
    assert score() == 0


def test_the_cache_stays_within_its_limit(score, tmp_path):
    for expected in (40, 0):
        assert score("--keep-features", "--features-limit", 15_000 / 1e9) == expected
    assert sum(file.stat().st_size for file in entries(tmp_path)) <= 15_000
    assert "Features of 10 of 40 images" in score.said


def test_a_search_for_cut_outs_keeps_features_for_the_next_word(score, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(BoxChecker, "check", lambda *_: False)
    said = cli("cutouts", "make", "--cue", "sink", "--detector", tmp_path / "owl").stderr
    assert "You can delete it." in said and len(entries(tmp_path)) == 60
    monkeypatch.setattr(OwlDetector, "_through_tower", None)
    assert "You can delete it." not in cli("cutouts", "make", "--cue", "towel").stderr
    scored = cli.rows("sql", "select cue from detections join cues using (cue_id)")
    assert scored.count({"cue": "towel"}) == 60
