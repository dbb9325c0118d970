"""The user's own corrections and exclusions outlive their dataset."""

import pytest

import spurlens


@pytest.fixture
def corrected(judged):
    spurlens.relabel(judged, "cup", ["001.png", "002.png"], False)
    spurlens.exclude(judged, "cup", ["003.png"])
    return judged


def after_another_ingest(store):
    spurlens.ingest(store, "pictures/kitchen.csv")
    return [len(store.query(f"from {view}_images")) for view in ("relabelled", "excluded")]


@pytest.mark.parametrize("more", [[], ["--answers"]])
def test_they_are_kept(corrected, cli, more):
    said = cli("forget", "dataset", "kitchen", "--yes", *more).stdout
    assert "Your corrections and exclusions (3) are kept" in said
    assert after_another_ingest(corrected) == [2, 1]


@pytest.mark.parametrize("later", [False, True])
def test_they_go_when_asked_and_are_named_first(corrected, cli, later):
    if later:
        cli("forget", "dataset", "kitchen", "--yes")
    forget = ["forget", "dataset", "kitchen", "--corrections"]
    assert "2 corrections, 1 exclusion" in cli(*forget, exits=1).stdout
    cli(*forget, "--yes")
    assert after_another_ingest(corrected) == [0, 0]
