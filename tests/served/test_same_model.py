"""A served model's stored answers are reused only once the server is known to hold that model."""

import shlex
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from loopback import completion, error, serving
from served_checkpoints import checkpoint
from stage_process import PATIENCE
from standins import ScriptedJudge, SeededDetector, write_manifest

import spurlens
from spurlens import Scope, Serving, SpurlensError

CUPS = Scope(["cup"])
JUDGE = ["judge", "--class", "cup", "-k", 10, "--model"]
PLAIN = [*JUDGE, "openai:m"]
GATE = ["gaps", "--class", "cup", "--fail-above", 1, "--model"]
CHECK = 30


def answers(store):
    """By judge."""
    rows = store.query(
        "select name, count(*) as n from judgments join judges using (judge_id) group by name"
    )
    return {row["name"]: row["n"] for row in rows}


def judge(store, model=None, **settings):
    model = model or spurlens.open_judge(store, "openai:m")
    return spurlens.judge(store, model, CUPS, k=10, **settings)


@pytest.fixture
def audited(scored, server):
    server.script = checkpoint(name="m")
    judge(scored)
    server.requests.clear()
    return scored


def test_the_same_model_costs_one_check_of_different_pictures(audited, cli, server):
    before = answers(audited)
    spurlens.open_judge(audited, "openai:m")
    assert "A run checks that first" in cli(*PLAIN, "--dry-run").stderr
    assert server.requests == []
    assert "Nothing to do" in cli(*PLAIN).stdout
    pictures = {str(request["messages"][0]["content"][0]) for request in server.requests}
    assert (len(server.requests), len(pictures), answers(audited)) == (CHECK, CHECK, before)


@pytest.mark.parametrize("moved", [False, True])
def test_a_new_checkpoint_is_a_new_judge_and_the_gate_knows(audited, cli, server, moved):
    [whole] = answers(audited).values()
    cli(*GATE, "openai:m")
    with serving() as other:
        place = other if moved else server
        place.script = checkpoint(changed=0.3)
        said = cli(*PLAIN, "--base-url", place.url).output
    assert "a new judge: openai:m@change-1" in said and "Nothing to do" not in said
    assert answers(audited) == {"openai:m": whole, "openai:m@change-1": whole}
    assert "fits several models" in cli(*GATE, "openai:m", exits=1).stderr
    cli(*GATE, "openai:m@change-1")


def test_a_gate_that_names_no_model_knows_of_a_new_checkpoint(audited, cli, server):
    cli(*GATE[:-1])
    server.script = checkpoint(changed=0.3)
    cli("verify", "--model", "openai:m")
    assert "openai:m@change-1 has been served since" in cli(*GATE[:-1], exits=1).stderr


@pytest.mark.parametrize("changed", ["class 3", "class 7"])
def test_a_change_to_one_class_among_many_is_seen(store, cli, server, tmp_path, changed):
    names = [f"class {n}" for n in range(10)]
    labels = [(n, name, True) for n in range(16) for name in names]
    spurlens.ingest(store, write_manifest(tmp_path / "pictures", labels))
    for name in names:
        spurlens.add_cues(store, name, ["spoon"])
    spurlens.score(store, SeededDetector())
    words = ["judge", "--model", "openai:m", "--prompt", "Any {object}?", "-k", 8]
    old, new = checkpoint(), checkpoint(changed=0.25)
    server.script = old
    cli(*words)
    server.script = lambda n, r: (new if f"{changed}?" in str(r["messages"]) else old)(n, r)
    assert "a new judge" in cli(*words, "--class", changed).stderr


def test_neither_a_rerun_nor_a_rollback_pays_twice(audited, cli, server):
    for seed in "bc":
        server.script = checkpoint(seed)
        judge(audited)
    before = answers(audited)
    for seed, name in (("c", "change-2"), ("a", "default"), ("b", "change-1")):
        server.script, server.requests = checkpoint(seed), []
        assert f"answers as openai:m@{name} did" in cli(*PLAIN).stderr
        assert len(server.requests) <= 2 * CHECK
    assert answers(audited) == before


def test_close_namesakes_are_told_apart_by_the_answers_in_which_they_differ(audited, cli, server):
    server.script = checkpoint(changed=0.02)
    cli(*PLAIN, "--revision", "close")
    assert "answers as openai:m@close did" in cli(*PLAIN).stderr


def test_a_rare_answer_is_asked_about_again(scored, server):
    server.script = lambda number, _: completion("No" if number == 100 else "Yes")
    judge(scored)
    server.script = lambda *_: completion("Yes")
    judge(scored)
    assert len(answers(scored)) == 2


@pytest.mark.parametrize(("shift", "judges"), [(0.2, 1), (1, 2)])
def test_p_yes_shows_a_change_that_no_answer_shows(scored, server, shift, judges):
    for each in (0, shift):
        server.script = checkpoint(shift=each)
        judge(scored)
    assert len(answers(scored)) == judges


def test_a_server_that_samples_is_still_the_same_model(scored, cli, server):
    server.script = checkpoint(noise=0.2)
    judge(scored)
    said = cli(*PLAIN).output
    assert "replies vary" in said and "Nothing to do" in said
    server.script = checkpoint(changed=1, noise=0.1)
    assert "a new judge" in cli(*PLAIN).stderr


def test_another_name_in_the_replies_is_another_model_at_once(audited, cli, server):
    server.script = checkpoint(name="/srv/runs/step-2")
    cli(*PLAIN, "--limit", 0, exits=1)
    assert len(server.requests) == 1
    stored = audited.query("select served_as, samples from judges order by judge_id")
    assert [tuple(row.values()) for row in stored] == [("m", False), ("/srv/runs/step-2", False)]
    cli(*PLAIN)
    cli("report", "report.html")
    cli("export", "out", "--format", "csv")
    shared = [audited.path.with_name("report.html"), *audited.path.parent.glob("out/*")]
    assert not any("step-2" in file.read_text("utf-8") for file in shared)


def test_a_revision_is_taken_at_its_word(scored, cli, server):
    server.script = checkpoint(name="one")
    cli(*PLAIN, "--revision", "r1")
    server.script, server.requests = checkpoint("b", name="two"), []
    assert "Nothing to do" in cli(*PLAIN, "--revision", "r1").stdout
    assert server.requests == []
    assert "calls this model 'two'" in cli(*PLAIN, "--revision", "r1", "--class", "bowl").stderr
    assert list(answers(scored)) == ["openai:m"]
    # An empty one, as from a variable that is not set, is none.
    assert "a new judge" in cli(*PLAIN, "--revision", "").stderr


def test_sampling_is_recorded_and_stays(scored, cli, server):
    usual = checkpoint()
    server.script = lambda number, request: (
        error(400, "Unsupported parameter: 'temperature'", param="temperature")
        if "temperature" in request
        else usual(number, request)
    )
    judge(scored, limit=5)
    server.script = usual
    judge(scored)
    assert scored.query("select samples from judges") == [{"samples": True}]


def test_no_name_or_hint_vouches_for_a_checkpoint(scored, cli, server):
    server.script = checkpoint()
    first = cli(*PLAIN, "--revision", "r1", "--as", "old", "--limit", 40, exits=1)
    server.script = checkpoint("b")
    second = cli(*PLAIN, "--as", "new", "--limit", 40, exits=1)
    assert list(answers(scored).keys() - {"old"}) == ["new"]
    hints = [shlex.split(each.stderr.splitlines()[-1])[1:] for each in (first, second)]
    server.script, before = checkpoint("c"), answers(scored)
    for words in (*hints, [*JUDGE, "openai:m@r1"], [*PLAIN, "--revision", "change-1"]):
        assert "is not the model that gave the answers of" in cli(*words, exits=1).stderr
    assert answers(scored) == before
    server.script = checkpoint("b")
    cli(*hints[1])
    assert answers(scored)["new"] > before["new"]


@pytest.mark.parametrize("fault", ["gone", "broken", "mostly broken"])
def test_a_server_that_cannot_be_checked_is_an_error(audited, cli, server, fault):
    usual = server.script
    server.script = lambda number, request: (
        usual(number, request) if fault == "mostly broken" and number < 3 else error(400, "No.")
    )
    with serving() as stopped:
        pass
    said = cli(*PLAIN, "--base-url", stopped.url if fault == "gone" else server.url, exits=1).output
    assert "Cannot check" in said and "Nothing to do" not in said
    assert list(answers(audited)) == ["openai:m"]


def test_the_plain_name_fails_the_gate_though_the_new_judges_run_died(audited, cli, server):
    new = checkpoint(name="other")
    server.script = lambda n, request: new(n, request) if n == 1 else error(402, "Pay first")
    cli(*PLAIN, exits=1)
    assert "fits several models" in cli(*GATE, "openai:m", exits=1).stderr


def test_verify_checks_too_and_the_gate_knows(audited, cli, server):
    server.script = checkpoint("b")
    assert "a new judge" in cli("verify", "--model", "openai:m").stderr
    assert "fits several models" in cli(*GATE, "openai:m", exits=1).stderr


def test_a_probe_is_of_the_checkpoint_that_is_served(audited, cli, server, monkeypatch):
    monkeypatch.setattr("spurlens.running.opening.reopen_detector", lambda *_: SeededDetector())
    words = ["probe", "--model", "openai:m", "--cue", "spoon", "-n", 2]
    server.script = checkpoint("b")
    assert "audit this one first" in cli(*words, exits=1).stderr
    model = spurlens.open_judge(audited, "openai:m")
    with pytest.raises(SpurlensError, match="is not the model"):
        spurlens.probe(audited, SeededDetector(), model, cues=["spoon"])
    judge(audited)
    server.script = checkpoint()
    assert cli(*words).stderr.count("answers as openai:m@default did") == 1
    assert audited.query("select distinct model from probes") == [{"model": "openai:m"}]


@pytest.mark.parametrize("loaded", [False, True])
def test_one_opened_model_is_checked_each_time(scored, server, loaded):
    model = spurlens.open_judge(scored, "openai:m")
    model = model.load() if loaded else model
    for seed in "ab":
        server.script = checkpoint(seed)
        judge(scored, model)
    server.script = checkpoint("c")
    spurlens.audit(scored, SeededDetector(), model, CUPS, k=10)
    assert sorted(answers(scored)) == ["openai:m", "openai:m@change-1", "openai:m@change-2"]


def test_a_forgotten_judges_answers_are_checked_too(audited, cli, server):
    cli("forget", "model", "openai:m", "--yes")
    server.script = checkpoint("b")
    assert "a new judge" in cli(*PLAIN).stderr


def test_pictures_that_are_gone_leave_others_to_check_by(audited, cli, server, tmp_path):
    for number in range(8):
        (tmp_path / f"pictures/{number:03}.png").unlink()
    assert "Nothing to do" in cli(*PLAIN).stdout
    assert len(server.requests) == CHECK
    (tmp_path / "pictures").rename(tmp_path / "moved")
    assert "no longer in" in cli(*PLAIN, exits=1).stderr


def test_a_run_that_waited_does_not_take_another_servers_answers(scored, server):
    asking, waiting = threading.Event(), threading.Event()
    usual = checkpoint()
    server.script = lambda *asked: (asking.set(), waiting.wait(PATIENCE), usual(*asked))[2]
    with serving() as other, ThreadPoolExecutor() as pool:
        other.script = checkpoint("b")
        first = pool.submit(judge, scored)
        assert asking.wait(PATIENCE)
        second = spurlens.Store(scored.path, on_wait=lambda _: waiting.set())
        model = spurlens.open_judge(second, "openai:m", serving=Serving(other.url))
        with pytest.raises(SpurlensError, match="Another run"):
            judge(second, model)
        assert first.result().finished


def test_a_local_judge_is_not_checked(judged):
    spurlens.judge(judged, again := ScriptedJudge(), k=10)
    assert again.calls == []


@pytest.mark.parametrize("with_p", [True, False])
def test_the_simulated_figures(with_p):
    from same_model import measure

    assert measure(0, 0, with_p, 50) == (0, CHECK)
    assert measure(0, 0.1, with_p, 300)[0] <= 0.02
    assert measure(0.1, 0, with_p, 300)[0] <= 0.08
    assert measure(0.3, 0, with_p, 300)[0] == 0
