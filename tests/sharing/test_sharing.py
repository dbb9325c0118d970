"""Several processes on one file."""

import signal

import pytest
from stage_process import PATIENCE, start, wait_for

pytestmark = pytest.mark.slow


def answers(store):
    return store.query("select count(*) as n from judgments")[0]["n"]


def test_readers_answer_beside_a_judge_and_ctrl_c_keeps_its_work(scored, cli, tmp_path):
    log = tmp_path / "asked.txt"
    judge = start("judge", "--model", "slow", delay=1, log=log, gate="never")
    wait_for(lambda: answers(scored))
    assert cli.rows("sql", "select count(*) > 0 as some from answers") == [{"some": True}]
    assert "judge slow: running" in cli("status").stdout

    judge.send_signal(signal.SIGINT)
    _, errors = judge.communicate(timeout=PATIENCE)
    assert judge.returncode == 130
    assert "Traceback" not in errors
    assert answers(scored) == len(log.read_text().splitlines()) < 210
    assert "judge slow: interrupted" in cli("status").stdout

    rest = start("judge", "--model", "slow", log=log)
    assert "judge: 0/" in rest.communicate(timeout=PATIENCE)[1]
    asked = log.read_text().splitlines()
    assert len(asked) == len(set(asked)) == answers(scored) == 210
