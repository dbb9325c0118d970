"""The stages on a real local Ray with two workers."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from conftest import ROOT
from drawn import ColourDetector, ColourWitness, scored_scenes
from kills import contents
from stage_process import LAST_PICTURE, PATIENCE, wait_for
from standins import ScriptedJudge, SeededDetector, leans_on_spoons
from tiny_owl import save_tiny_owlv2

import spurlens
from spurlens import Cluster, SpurlensError
from spurlens.running import cluster
from spurlens.running.execution import Outcome
from spurlens.store.answers.plans import Job

pytestmark = pytest.mark.slow

TWO = Cluster("local", workers=2)


@pytest.fixture(scope="module", autouse=True)
def local_ray():
    """One Ray for all these tests, whose workers can import the stand-ins."""
    with pytest.MonkeyPatch.context() as patch, ExitStack() as cleanup:
        patch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
        cluster._connect("local", cleanup)
        yield


def test_ray_leaves_sigterm_to_us():
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_a_killed_worker_changes_nothing(ingested, stages_of_a_kitchen, tmp_path):
    def dies_once(number, question):
        (tmp_path / f"worker-{os.getpid()}").touch()
        if number == 20 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if number == LAST_PICTURE:
            wait_for(lambda: len(list(tmp_path.glob("worker-*"))) >= 2)
        return leans_on_spoons(number, question)

    spurlens.score(ingested, SeededDetector(), cluster=TWO)
    summary = spurlens.judge(ingested, ScriptedJudge(say=dies_once), k=10, cluster=TWO)
    assert summary.finished
    assert (tmp_path / "died").exists()
    workers = {file.name for file in tmp_path.glob("worker-*")}
    assert len(workers) >= 2
    assert f"worker-{os.getpid()}" not in workers
    assert contents(ingested) == contents(spurlens.Store(stages_of_a_kitchen / "judged.duckdb"))


def test_a_real_detector_gives_the_scores_of_one_process(ingested, cli, tmp_path):
    alone = spurlens.Store(shutil.copy(ingested.path, tmp_path / "alone.duckdb"))
    words = ["score", "--detector", save_tiny_owlv2(tmp_path / "owl"), "--query", "{cue}"]
    cli(*words, "--dtype", "float32", "--db", alone.path)
    cli(*words, "--dtype", "float32", "--ray", "local")
    scores = [
        {
            (row["class"], row["image"], row["cue"]): row["score"]
            for row in store.query("from cue_scores")
        }
        for store in (ingested, alone)
    ]
    assert len(scores[0]) == 210
    assert scores[0] == pytest.approx(scores[1], abs=1e-5)


def test_an_error_on_a_worker_is_one_message(scored):
    def load():
        raise SpurlensError("no such weights")

    broken = spurlens.models.protocols.Unloaded(ScriptedJudge().identity, load)
    with pytest.raises(SpurlensError, match=r"^no such weights$"):
        spurlens.judge(scored, broken, cluster=TWO)
    with pytest.raises(SpurlensError, match="lower --ray-workers"):
        spurlens.judge(scored, broken, cluster=Cluster("local", 10_000))
    assert scored.query("from audits") == []


def test_a_model_folder_is_found_from_where_the_command_runs(ingested, cli):
    save_tiny_owlv2(Path("owl"))
    cli("score", "--detector", "owl", "--query", "{cue}", "--dtype", "float32", "--ray", "local")
    assert len(ingested.query("from cue_scores")) == 210


def test_jobs_are_streamed():
    taken = []

    def jobs():
        for number in range(10_000):
            taken.append(number)
            yield Job(number, Path(), "", "", "", None, 1, 1, [])

    def stop(outcome):
        raise KeyboardInterrupt

    with TWO.runner(ScriptedJudge()) as runner, pytest.raises(KeyboardInterrupt):
        runner.load()
        runner.run(lambda model, jobs, load: list(map(Outcome, jobs)), jobs(), stop)
    assert len(taken) <= 2 * 2 * 8


def test_every_gpu_of_every_machine_works(scored, stages_of_a_kitchen, tmp_path):
    """In a process of its own, as this one is in a cluster already."""
    script = ROOT / "tests" / "support" / "gpu_cluster.py"
    settings = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": "made-up"}
    subprocess.run(
        [sys.executable, script], check=True, timeout=PATIENCE, env={**os.environ, **settings}
    )
    assert len(list(tmp_path.glob("gpu-*"))) == 5
    assert contents(scored) == contents(spurlens.Store(stages_of_a_kitchen / "judged.duckdb"))


def test_cut_outs_are_those_of_one_process(store, tmp_path):
    alone = spurlens.Store(
        shutil.copy(scored_scenes(store, [0], 30).path, tmp_path / "alone.duckdb")
    )
    spurlens.make_cutouts(alone, ColourDetector(), ["red", "green"])
    witness = ColourWitness()
    made = spurlens.make_cutouts(
        store, ColourDetector(), ["red", "green"], witness=witness, cluster=TWO
    )
    assert (made.checked, witness.looks) == ({"green": 16, "red": 16}, 0)
    every = "select * exclude (cutout_id) from cutouts order by all"
    assert store.query(every) == alone.query(every)
