"""The model that a server's replies name."""

import threading

import pytest
from loopback import completion, named
from PIL import Image
from stage_process import PATIENCE
from test_served_judge import JUDGE, ONE_BY_ONE, WHOLE

import spurlens
from spurlens.identity import Identity
from spurlens.models.served.judge import ServedJudge
from spurlens.models.served.serving import Serving


def served_judge(**options):
    return ServedJudge(Identity("openai:m", "", options=options), Serving())


def ask(judge):
    [[reply]] = judge.ask([spurlens.Request(Image.new("RGB", (8, 8)), ["Is there a cup?"])])
    return reply


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("m", "m-2026-03-01", True),
        ("m", "m-20260301", True),
        ("m", "m-0613", True),
        ("m-latest", "m-2411", True),
        ("m", "M:latest", True),
        ("owner/m", "owner/m@main", True),
        ("m", "provider/m-2026-03-01", True),
        ("m", "/models/m.gguf", True),
        ("m-2026-03-01", "m-2026-04-01", False),
        ("m", "m-mini", False),
        ("m", "m-mini-2026-03-01", False),
        ("m:7b", "m:13b", False),
        ("m", "m-2", False),
        ("m", "m-1000", False),
        ("m@main", "m@step-200", False),
        ("/runs/1/final", "/runs/2/final", False),
    ],
)
def test_two_names(one, other, same):
    from spurlens.models.served.names import same_served_name

    assert same_served_name(one, other) == same_served_name(other, one) == same


@pytest.mark.parametrize(
    "names", [["m", "m", "m-mini"], ["m-2026-03-01", "m", "m-2026-04-01"], ["m", None, "other"]]
)
def test_a_change_of_model_stops_the_run(scored, cli, server, names):
    server.script = lambda n, _: named(names[min(n, 3) - 1], "Yes" if n < 3 else "No")
    said = cli(*WHOLE, *ONE_BY_ONE, exits=1).stderr
    assert f"named '{names[0]}', and then '{names[2]}'" in said
    assert scored.query("select answer from judgments") == [{"answer": "yes"}] * 2
    assert len(server.requests) == 3


def test_no_reply_is_kept_after_a_change_even_one_under_way(server):
    arrived, changed, errors = threading.Event(), threading.Event(), []

    def reply(number, _):
        if number == 2:
            arrived.set()
            changed.wait(PATIENCE)
        return named("other" if number == 3 else "m")

    def ask_and_fail():
        with pytest.raises(spurlens.SpurlensError, match="changed during the run") as error:
            ask(judge)
        errors.append(error)

    server.script, judge = reply, served_judge()
    ask(judge)
    under_way = threading.Thread(target=ask_and_fail, daemon=True)
    under_way.start()
    arrived.wait(PATIENCE)
    try:
        ask_and_fail()
    finally:
        changed.set()
    under_way.join(PATIENCE)
    assert (len(errors), judge.served_as) == (2, "m")


def test_a_dated_name_for_an_alias_is_no_change(server):
    names = [None, "m", "m-2026-03-01", "m", "", 7]
    server.script, judge, notes, seen = lambda n, _: named(names[n - 1]), served_judge(), [], []
    judge.tell(notes.append)
    for _ in names:
        ask(judge)
        seen.append(judge.served_as)
    assert (seen, notes) == ([None, "m", *["m-2026-03-01"] * 4], [])


def test_another_model_than_was_asked_for_is_named_once(scored, cli, server):
    server.script = lambda *_: named("other")
    assert cli(*JUDGE).stderr.count("the server's replies name 'other'") == 1


def test_a_name_holds_no_secret(server):
    server.script = lambda n, _: named(f"{n}-sk-secret-0123456789")
    judge, notes = served_judge(), []
    judge.tell(notes.append)
    ask(judge)
    with pytest.raises(spurlens.SpurlensError) as error:
        ask(judge)
    assert judge.served_as == "1-***"
    assert "sk-secret" not in f"{notes} {error.value}"


def test_a_server_that_names_no_model(server):
    server.script, judge = lambda *_: completion("Yes"), served_judge()
    assert (ask(judge).response, judge.served_as) == ("Yes", None)
