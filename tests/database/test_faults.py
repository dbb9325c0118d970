"""Kills, rivals, a held file, a full disk and a read-only folder."""

import ctypes
import itertools
import os
import resource
import shutil
import subprocess
import sys
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kills import Trials
from stage_process import PATIENCE, start, wait_for
from standins import ScriptedJudge, SeededDetector, kitchen_labels, write_manifest

import spurlens
from spurlens import Identity, Scope
from spurlens.running.asking import claim_of

pytestmark = pytest.mark.slow


def count(store, table):
    return store.query(f"select count(*) as n from {table}")[0]["n"]


def ended(process):
    output, errors = process.communicate(timeout=PATIENCE)
    assert "Traceback" not in errors
    return process.returncode, output + errors


def test_kills_at_random_moments(tmp_path):
    trials = Trials(tmp_path)
    assert {trials.run(seed)[0] for seed in range(6)} == {"ingest", "score", "judge"}


def test_a_killed_run_keeps_what_it_saved_and_shows_as_interrupted(scored, cli):
    judge = start("judge", "--model", "slow", gate="never")
    wait_for(lambda: count(scored, "judgments"))
    saved = count(scored, "judgments")
    judge.kill()
    ended(judge)
    assert saved <= count(scored, "judgments") < 210
    assert "judge slow: interrupted" in cli("status").stdout


def test_sigterm_before_any_work_exits_130(judged):
    with judged.claim(claim_of(Identity("scripted")), "a test"):
        probe = start("probe", "--model", "scripted")
        assert any("Waiting for another run" in line for line in probe.stderr)
        probe.terminate()
        assert ended(probe)[0] == 130


def test_stages_side_by_side_with_readers(scored, tmp_path):
    log = tmp_path / "asked.txt"
    processes = [
        *(start("judge", "--model", "same", delay=0.05, log=log) for _ in range(2)),
        *(start("score", "--task", "hallucination", delay=0.1) for _ in range(2)),
        start("judge", "--model", "other", delay=0.05),
    ]
    while any(process.poll() is None for process in processes):
        scored.query("from audit_states")
    assert [ended(process)[0] for process in processes] == [0] * 5
    asked = log.read_text().splitlines()
    assert len(asked) == len(set(asked)) == 210
    assert count(scored, "judgments") == 420
    assert count(scored, "detections") == count(
        scored, "(select distinct image_id, cue_id from detections)"
    )


def test_threads_of_one_program_share_the_file(ingested):
    errors = []

    def repeat(action):
        try:
            for number in range(10):
                action(number)
        except Exception as error:
            errors.append(error)

    actions = [
        lambda n, word=word: spurlens.add_cues(ingested, "cup", [f"{word} {n}"]) for word in "ab"
    ]
    actions += [lambda _: ingested.query("from class_cues")] * 2
    threads = [threading.Thread(target=repeat, args=(action,)) for action in actions]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert errors == []
    assert count(ingested, "class_cues") == 6 + 20


def test_another_program_holding_the_file(scored, tmp_path):
    log = tmp_path / "asked.txt"
    judge = start("judge", "--model", "slow", log=log, gate=tmp_path / "gate")
    wait_for(log.exists)
    hold = "import spurlens\nwith spurlens.Store('spurlens.duckdb').read(): input('held\\n')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold], **pipes) as holder:
        holder.stdout.readline()
        (tmp_path / "gate").touch()
        assert any(f"PID {holder.pid}" in line for line in judge.stderr)
        wait_for(lambda: len(log.read_text().splitlines()) == 210)
        assert judge.poll() is None
        holder.communicate(b"\n")
    assert ended(judge)[0] == 0
    assert count(scored, "judgments") == 210


def test_a_full_disk(judged):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    before = judged.query("from best_cues order by class")
    for words in (
        ["judge", "--model", "new"],
        ["ingest", "pictures/kitchen.csv", "--db", "new.duckdb"],
    ):
        status, said = ended(start(*words, preexec_fn=no_room))
        assert status == 1
        assert "File too large" in said
    assert judged.query("from best_cues where model = 'scripted' order by class") == before
    assert ended(start("judge", "--model", "new"))[0] == 0
    assert ended(start("ingest", "pictures/kitchen.csv", "--db", "new.duckdb"))[0] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="drops a Linux capability")
def test_a_read_only_folder(judged, tmp_path):
    def obey_permissions():
        if os.geteuid() == 0:
            ctypes.CDLL(None).prctl(24, 1)  # PR_CAPBSET_DROP, CAP_DAC_OVERRIDE

    (shelf := tmp_path / "shelf").mkdir()
    database = shutil.copy(judged.path, shelf)
    shelf.chmod(0o555)
    try:
        results = [
            ended(start(*words, "--db", database, preexec_fn=obey_permissions))
            for words in (
                ["gaps"],
                ["status"],
                ["judge", "--model", "new"],
                ["cues", "add", "cup", "x"],
            )
        ]
    finally:
        shelf.chmod(0o755)
    assert [status for status, _ in results] == [0, 0, 1, 1]
    assert "spoon" in results[0][1]
    assert all("Cannot write to" in said for _, said in results[2:])
    assert [file.name for file in shelf.iterdir()] == ["spurlens.duckdb"]


STEPS = ["more images", "bowls", "plate", "table", "score", "score cups", "judge", "judge few"]


@pytest.fixture(scope="module")
def grown(tmp_path_factory, blank):
    """Builds an audit by some steps, then completes it, and returns its gaps."""
    folder, numbers = tmp_path_factory.mktemp("orders"), itertools.count()

    def grow(steps):
        store = spurlens.Store(shutil.copy(blank, folder / f"{next(numbers)}.duckdb"))
        detector = SeededDetector(score=lambda n, cue: (n * len(cue) + ord(cue[1])) % 4)
        judge, had = ScriptedJudge(), set()

        def ingest():
            rows = kitchen_labels(40)[:: 1 if "bowls" in had else -1]
            rows = [row for row in rows if "bowls" in had or row[1] == "cup"]
            rows = [row for row in rows if "more images" in had or row[0] >= 16]
            spurlens.ingest(store, write_manifest(folder, rows))

        ingest()
        spurlens.add_cues(store, "cup", ["spoon"])
        spurlens.score(store, detector)
        for step in [*steps, "score", "judge"]:
            had.add(step)
            if step in ("more images", "bowls"):
                ingest()
            if step == "bowls":
                spurlens.add_cues(store, "bowl", ["table", "spoon"])
            elif step in ("plate", "table"):
                spurlens.add_cues(store, "cup", [step])
            elif step.startswith("score"):
                spurlens.score(store, detector, Scope([] if step == "score" else ["cup"]))
            elif step.startswith("judge"):
                spurlens.judge(store, judge, k=6, limit=None if step == "judge" else 7)
        assert len(judge.asked) == len(set(judge.asked))
        return [
            store.query(f"select * exclude (audit_id) from {view} order by all")
            for view in ("gaps", "best_cues")
        ]

    return grow, grow(STEPS[:4])


@settings(max_examples=8)
@given(steps=st.permutations(STEPS))
def test_any_order_ends_in_the_gaps_of_one_clean_run(grown, steps):
    grow, clean = grown
    assert len(clean[0]) == 5
    assert grow(steps) == clean
