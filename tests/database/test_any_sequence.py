"""After any sequence of commands, every reader still runs and says only what is measured."""

import asyncio
import shutil
from contextlib import suppress

import pytest
from click.testing import CliRunner
from drawn import BOTH_TASKS, CUES, ColourDetector, PixelJudge, scored_scenes, sees
from hypothesis import example, given, settings
from hypothesis import strategies as st
from interface.test_tui import Browser, display

import spurlens
from spurlens import Scope, SpurlensError
from spurlens.cli import main

pytestmark = pytest.mark.slow

JUDGES = {"a": PixelJudge("a", sees("red"), 8), "b": PixelJudge("b", sees("ball"), 8)}
READERS = [
    ["gaps", "--class", "ball"],
    ["gaps", "--format", "csv", "--fail-above", "0.1", "--min-accuracy", "0.5"],
    ["compare", "a", "b", "--fail-worse", "0.05"],
    ["history", "a", "b"],
    ["status"],
    ["classes"],
    ["cues", "list"],
    ["verify"],
]


def edited(store, place):
    """A picture that a probe has edited, as changing those disturbs most."""
    rows = store.query(
        "select distinct image from edits join dataset_images using (image_id) "
        "join experiments using (experiment_id) "
        "where experiment = 'paste' order by image"
    )
    return [rows[place % len(rows)]["image"]] if rows else ["0.png"]


def ingest(store, _):
    folder = store.path.parent / "scenes-0"
    spurlens.ingest(store, folder / "instances.json", folder)


def lose_a_file(store, n):
    (store.path.parent / "scenes-0" / edited(store, n)[0]).unlink(missing_ok=True)
    ingest(store, n)


def judge_of(n):
    return JUDGES["ab"[n % 2]]


COMMANDS = {
    "exclude": lambda store, n: spurlens.exclude(store, "ball", edited(store, n)),
    "exclude many": lambda store, n: spurlens.exclude(
        store, "ball", [f"{each}.png" for each in range(n, n + 50)]
    ),
    "relabel": lambda store, n: spurlens.relabel(store, "ball", edited(store, n), n % 2 == 0),
    "lookalike": lambda store, n: spurlens.set_lookalikes(store, "ball", ["crate"]),
    "say": lambda store, n: spurlens.say_class(store, "ball", "round ball"),
    "remove cue": lambda store, n: spurlens.remove_cues(store, "ball", [CUES[n % len(CUES)]]),
    "add cue": lambda store, n: spurlens.add_cues(store, "ball", ["crate"]),
    "score": lambda store, n: spurlens.score(store, ColourDetector(), BOTH_TASKS),
    "judge": lambda store, n: spurlens.judge(store, judge_of(n), BOTH_TASKS, k=1 + n),
    "judge a little": lambda store, n: spurlens.judge(store, judge_of(n), k=30, limit=n),
    "probe a little": lambda store, n: spurlens.probe(
        store, ColourDetector(), judge_of(n), n=1 + n, cues=[CUES[n % len(CUES)]], limit=4 * n
    ),
    "reject": lambda store, n: spurlens.reject_cutouts(store, [1 + n]),
    "remedy": lambda store, n: spurlens.remedy(store, store.path.parent / "set"),
    "forget audit": lambda store, n: spurlens.forget(
        store, "audit", Scope(tasks=["recognition"]), answers=n % 2 == 0
    ),
    "forget model": lambda store, n: spurlens.forget(store, "model", model="b", answers=n % 2 == 0),
    "forget dataset": lambda store, n: spurlens.forget(store, "dataset", Scope(dataset="scenes-0")),
    "ingest": ingest,
    "lose a file": lose_a_file,
}


@pytest.fixture(scope="module")
def probed(tmp_path_factory, blank):
    store = spurlens.Store(shutil.copy(blank, tmp_path_factory.mktemp("any") / "spurlens.duckdb"))
    scored_scenes(store, [0], pool=60, patchy=True)
    for judge in JUDGES.values():
        spurlens.judge(store, judge, BOTH_TASKS, k=25)
    spurlens.probe(store, ColourDetector(), JUDGES["a"], n=12)
    assert store.query("from findings where standing = 'confirmed'")
    return store.path.parent


async def browse(store):
    async with Browser(store.path).run_test(size=(200, 50)) as pilot:
        shown = ""
        for keys in ([], ["enter"]):
            await pilot.press(*keys)
            await pilot.app.workers.wait_for_complete()
            await pilot.pause()
            shown += display(pilot)
        return shown


def assert_readable(store, readers):
    folder = store.path.parent
    for words in [*readers, ["export", folder / "out"], ["report", folder / "report.html"]]:
        words = [*map(str, words), "--db", str(store.path)]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code in (0, 1), result.output
        assert " None " not in f" {result.output} ".replace("\n", " ").replace("None has", "")
    assert "None" not in asyncio.run(browse(store))
    assert not store.query(
        "from findings where reason is null or (standing = 'confirmed' and effect is null)"
    )
    assert not store.query("from probes where confirms and p is null")


@settings(max_examples=6)
@example(commands=[("exclude", 0)])
@given(
    commands=st.lists(
        st.tuples(st.sampled_from(sorted(COMMANDS)), st.integers(0, 30)), min_size=2, max_size=5
    )
)
def test_every_reader_still_runs(probed, tmp_path_factory, commands):
    folder = shutil.copytree(probed, tmp_path_factory.mktemp("sequence") / "copy")
    store = spurlens.Store(folder / "spurlens.duckdb")
    for name, number in commands:
        with suppress(SpurlensError):
            COMMANDS[name](store, number)
    assert_readable(store, READERS)


def test_an_unfinished_probe_confirms_nothing(probed, tmp_path):
    store = spurlens.Store(shutil.copytree(probed, tmp_path / "copy") / "spurlens.duckdb")
    hallucination = "from findings where model = 'a' and task = 'hallucination'"
    [finding] = store.query(hallucination)
    assert finding["standing"] == "confirmed"
    [pasted] = store.query(
        "select min(image) as image from probe_trials('tested_cues') as trial "
        "join dataset_images using (image_id) "
        "where audit_id = $audit and experiment = 'paste' and trial.problem is null",
        audit=finding["audit_id"],
    )
    # The exclusion calls up a picture that is not edited yet. `judge` fills the groups again.
    spurlens.exclude(store, "ball", [pasted["image"]])
    spurlens.judge(store, JUDGES["a"], BOTH_TASKS, k=25)
    [finding] = store.query(hallucination)
    assert finding["standing"] == "associated"
    assert_readable(store, [["gaps"]])
