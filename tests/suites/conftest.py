"""One sweep of drawn photographs, and the suite that is pinned from it."""

import shutil

import pytest
from pinned import ASKED, PASTED, before
from tiles import TileDetector, TileWitness, write_photographs

import spurlens


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def pinned_once(tmp_path_factory, blank):
    folder = tmp_path_factory.mktemp("pinned")
    write_photographs(folder / "photos", PASTED, each=20, classes=ASKED * 70)
    made = spurlens.Store(shutil.copy(blank, folder / "spurlens.duckdb"))
    spurlens.ingest(made, folder / "photos")
    models = {"detector": TileDetector(), "model": before(), "witness": TileWitness()}
    spurlens.sweep(made, scope=spurlens.Scope(ASKED), cues=PASTED, **models)
    shutil.copy(made.path, folder / "swept.duckdb")
    spurlens.pin(made, folder / "suite", **models)
    return folder


@pytest.fixture
def pinned(store, pinned_once, tmp_path):
    shutil.copytree(pinned_once, tmp_path, dirs_exist_ok=True)
    return store


@pytest.fixture
def suite(pinned_once, tmp_path):
    """With no database or photograph beside it, and with its one finding accepted."""
    copy = shutil.copytree(pinned_once / "suite", tmp_path / "kept")
    head, _, block = (copy / "suite.toml").read_text().partition("# [[accepted]]")
    accepted = block.replace("# ", "").replace('""', '"Known since March."')
    (copy / "suite.toml").write_text(f"{head}[[accepted]]{accepted}")
    return copy
