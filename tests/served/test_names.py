"""What a model is called, where its pictures go, and `forget`."""

import shlex
import shutil

import pytest
from loopback import completion, picture_in, serving
from served_checkpoints import checkpoint
from standins import ScriptedJudge, SeededDetector, number_of

import spurlens
from spurlens import Identity, Scope
from spurlens.running.served.agreement import FIRST_LOOK

JUDGE = ["judge", "--class", "cup", "-k", "10", "--model"]
OURS = [*JUDGE, "openai:ours"]


def count(store, table):
    return store.query(f"select count(*) as n from {table}")[0]["n"]


def hints(result):
    lines = (line.strip() for line in result.output.splitlines())
    return [shlex.split(line)[1:] for line in lines if line.startswith("spurlens ")]


@pytest.fixture
def checkpoints(scored, server):
    """Two that answer alike, and as the server does."""
    server.script = checkpoint()
    for revision in ("checkpoint-1000", "checkpoint-1001"):
        served = spurlens.open_judge(scored, "openai:ours", revision=revision)
        spurlens.judge(scored, served, Scope(["cup"]), k=10)
    server.requests.clear()
    return scored


def test_every_identity_answers_to_its_full_name(checkpoints, cli, server):
    first, second = (cli.rows("gaps", "--model", f"openai:ours@checkpoint-100{n}") for n in "01")
    assert (first[0]["model"], second[0]["model"]) == ("openai:ours", "openai:ours@checkpoint-1001")
    cli(*JUDGE, "openai:ours@checkpoint-1000")
    assert (len(server.requests), count(checkpoints, "judges")) == (FIRST_LOOK, 2)


def test_a_bare_name_says_which_it_took_and_a_gate_refuses_it(checkpoints, cli):
    said = cli("gaps", "--model", "openai:ours").stderr
    assert "taken to mean openai:ours@checkpoint-1000" in said
    for gate in (
        ["gaps", "--model", "openai:ours", "--fail-above", 1],
        ["compare", "openai:ours", "openai:ours@checkpoint-1001", "--fail-worse", 1],
    ):
        assert "fits several models" in cli(*gate, exits=1).stderr


def test_leaving_out_the_revision_makes_no_third_judge(checkpoints, cli, server):
    assert "Say with --revision" in cli(*OURS, exits=1).stderr
    cli("forget", "model", "openai:ours@checkpoint-1000", "--yes")
    assert "taken to mean openai:ours@checkpoint-1001" in cli(*OURS).stderr
    assert (len(server.requests), count(checkpoints, "judges")) == (FIRST_LOOK, 2)


def test_a_short_name(checkpoints, cli, server):
    cli(*OURS, "--revision", "checkpoint-1000", "--as", "before")
    cli(*JUDGE, "before")
    assert cli.rows("gaps", "--model", "before")[0]["model"] == "before"
    assert cli.rows("gaps", "--model", "openai:ours@checkpoint-1000")[0]["model"] == "before"
    taken = cli(*OURS, "--revision", "checkpoint-1001", "--as", "before", exits=1)
    assert "already names openai:ours@checkpoint-1000" in taken.stderr
    assert len(server.requests) == FIRST_LOOK  # only the short name had the server checked


def test_the_parts_of_a_full_name():
    local = Identity("org/m", "0123456789abcdef", "float32", {"split": False})
    assert local.full_name == "org/m@0123456789ab,float32,split=false"
    assert local.answers_to("org/m@float32") and local.answers_to("org/m@0123456789abcdef")
    assert not any(map(local.answers_to, ["org/m@bfloat16", "org/m@", "float32"]))


def test_a_system_message_is_sent_and_makes_another_judge(scored, cli, server):
    cli(*OURS, "--limit", 1, exits=1)
    [hint] = hints(cli(*OURS, "--system", "Be 'strict'.", "--limit", 1, exits=1))
    cli(*hint)
    assert count(scored, "judges") == 2
    systems = [request["messages"][:-1] for request in server.requests]
    assert systems[0] == []
    assert all(each == [{"role": "system", "content": "Be 'strict'."}] for each in systems[1:])


@pytest.mark.parametrize("secret", ["", "?token=abcdef"])
def test_every_hint_goes_where_the_judge_was_reached(scored, cli, server, secret):
    """`server` is what the environment names, and must hear nothing."""
    with serving() as own:
        own.script = lambda _, asked: completion(
            "Yes" if number_of(picture_in(asked)) % 4 else "No"
        )
        where = ["--base-url", own.url + secret, "--revision", "r1", "--max-tokens", 99]
        cli(*OURS, *where)
        failed = cli("gaps", "--model", "openai:ours", "--fail-above", 0.5, exits=1)
        assert "abcdef" not in failed.output
        cli(*hints(failed)[-1])
        cli("gaps", "--model", "openai:ours", "--fail-above", 0.5)
        assert {request["max_tokens"] for request in own.requests} == {99}

        asked = len(own.requests)
        assert "where it was last reached" in cli(*OURS, "--prompt", "{object}?").stderr
        assert len(own.requests) > asked
        assert own.path == "/v1/chat/completions" + secret
    assert (server.requests, count(scored, "judges")) == ([], 1)


def test_an_address_from_the_environment_is_kept_for_a_new_revision(
    scored, cli, server, monkeypatch
):
    cli(*OURS, "--revision", "r1", "--limit", 1, exits=1)
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert spurlens.open_judge(scored, "openai:ours", revision="r2").identity.address == server.url


def test_a_secret_address_is_asked_for_on_another_machine(
    scored, cli, server, monkeypatch, tmp_path
):
    cli(*OURS, "--base-url", server.url + "?token=abcdef", "--limit", 1, exits=1)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "elsewhere"))
    assert "Give it again with --base-url" in cli(*OURS, exits=1).stderr
    assert len(server.requests) == 1


def test_forget_shows_what_would_go_and_asks(judged, cli):
    before = judged.path.read_bytes()
    said = cli("forget", "model", "scripted", exits=1).stdout
    assert "This removes the model, 2 audits." in said
    assert "bowl, cup" in said
    assert judged.path.read_bytes() == before


@pytest.mark.parametrize(
    "what",
    [
        ["audit"],
        ["audit", "--model", "scripted"],
        ["model", "scripted"],
        ["detector", "seeded"],
        ["dataset", "kitchen"],
    ],
)
def test_what_is_forgotten_costs_no_answer_to_bring_back(judged, cli, what):
    before = judged.query("from best_cues order by class")
    cli("forget", *what, "--yes")
    assert judged.query("from gaps") == []
    cli("status")
    spurlens.ingest(judged, "pictures/kitchen.csv")
    spurlens.score(judged, detector := SeededDetector())
    spurlens.judge(judged, judge := ScriptedJudge(), k=10)
    assert judge.calls == []
    assert bool(detector.calls) == (what[0] == "detector")
    assert judged.query("from best_cues order by class") == before


def test_a_forgotten_model_is_unknown_and_its_answers_can_go_later(judged, cli):
    cli("forget", "model", "scripted", "--yes")
    assert "Unknown model" in cli("gaps", "--model", "scripted", exits=1).stderr
    assert "scripted:" not in cli("status").stdout.partition("Last runs")[0]
    cli("forget", "model", "scripted", "--answers", "--yes")
    assert count(judged, "judges") == count(judged, "judgments") == 0


def test_forgetting_answers_spares_those_of_other_audits(judged, cli):
    cups = Scope(["cup"], ["hallucination"])
    spurlens.score(judged, SeededDetector(), cups)
    spurlens.judge(judged, ScriptedJudge(), cups, k=10)
    kept = judged.query("from best_cues where task = 'recognition' order by class")
    said = cli("forget", "audit", "--task", "hallucination", "--answers", "--yes").stdout
    assert "1 audit, 1 ranking, 60 answers" in said
    assert judged.query("from best_cues order by class") == kept


@pytest.mark.parametrize("emptied", [False, True])
def test_pictures_that_have_moved_change_nothing(judged, cli, server, tmp_path, emptied):
    (tmp_path / "pictures").rename(tmp_path / "moved")
    if emptied:
        (tmp_path / "pictures").mkdir()
    before = judged.path.read_bytes()
    said = cli(*OURS, exits=1).stderr
    assert "no longer in" in said and "--images" in said
    assert judged.path.read_bytes() == before


def test_pictures_that_go_during_a_run_are_not_skipped(judged, tmp_path):
    def unmounts(number, question):
        shutil.rmtree(tmp_path / "pictures", ignore_errors=True)
        return "Yes"

    with pytest.raises(spurlens.SpurlensError, match="no longer in"):
        spurlens.judge(judged, ScriptedJudge("next", unmounts), k=10)
    assert (count(judged, "skipped_images"), count(judged, "best_cues")) == (0, 2)


def test_the_locks_are_in_one_folder(judged, tmp_path):
    spurlens.judge(judged, ScriptedJudge("next"), k=10, limit=1)
    assert list(tmp_path.glob("*.lock")) == []
    assert list(tmp_path.glob("spurlens.duckdb.locks/judge-*.lock"))
