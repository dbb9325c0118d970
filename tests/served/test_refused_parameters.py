"""Servers that refuse temperature 0 or logprobs, or break on them."""

import json
import math

import pytest
from loopback import completion, error
from test_served_judge import JUDGE, count
from test_served_names import ask, served_judge

RIVALS = [{"token": "Yes", "logprob": math.log(0.75)}, {"token": "No", "logprob": math.log(0.25)}]


def yes(request, rivals=RIVALS):
    logprobs = {"content": [{"token": "Yes", "top_logprobs": rivals}]}
    return completion("Yes", logprobs=logprobs if "logprobs" in request else None)


def refusing(always=(), while_reasoning=(), effort=None):
    def reply(_, request):
        if effort and "reasoning_effort" in request:
            return effort
        reasons = request.get("reasoning_effort") != "none"
        for name in [*always, *(while_reasoning if reasons else ())]:
            if name in request:
                return error(400, f"Unsupported parameter: '{name}'", param=name)
        return yes(request)

    return reply


def heard_from(judge):
    notes = []
    judge.tell(notes.append)
    return notes


@pytest.mark.parametrize("flags", [[], ["--concurrency", 4]])
def test_both_are_kept_where_reasoning_can_be_turned_off(scored, cli, server, flags):
    server.script = refusing(while_reasoning=["temperature", "logprobs"])
    said = cli(*JUDGE, *flags).stderr
    assert count(scored, "judgments where p_yes is null") == 0
    assert all(request["temperature"] == 0 for request in server.requests)
    assert (said.count("reasoning_effort=none"), said.count("are samples")) == (1, 0)


@pytest.mark.parametrize("flags", [[], ["--concurrency", 4]])
def test_what_is_given_up_is_said_once(scored, cli, server, flags):
    server.script = refusing(always=["temperature", "logprobs"])
    said = cli(*JUDGE, *flags).stderr
    assert (said.count("are samples"), said.count("no P(yes)")) == (1, 1)
    assert server.requests[-1].keys() == {"model", "messages", "max_tokens"}
    [finding] = scored.query("from findings")
    assert [each for each in finding["warnings"] if "samples" in each or "P(yes)" in each] == [
        "the answers are samples, as the temperature was not 0",
        "the server refused to give P(yes)",
    ]


@pytest.mark.parametrize(
    ("always", "while_reasoning", "kept"),
    [
        (["logprobs"], ["temperature"], {"temperature", "reasoning_effort"}),
        (["temperature"], ["logprobs"], {"logprobs", "top_logprobs", "reasoning_effort"}),
        (["logprobs"], [], {"temperature"}),
    ],
)
def test_reasoning_is_turned_off_only_where_that_keeps_something(
    server, always, while_reasoning, kept
):
    server.script, judge = refusing(always, while_reasoning), served_judge()
    assert ask(judge).response == "Yes"
    assert server.requests[-1].keys() - {"model", "messages", "max_tokens"} == kept
    assert judge.samples == ("temperature" not in kept)


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "'none' is not supported with this model", param="reasoning_effort"),
        error(400, "Reasoning is mandatory and cannot be disabled."),
        (422, {"detail": "Unexpected keys in the request: {'reasoning_effort'}"}),
        error(404, "No endpoints found that can handle the requested parameters."),
        error(500, "The chat template raised an exception"),
    ],
)
def test_a_model_that_must_reason_samples(server, refusal):
    server.script, judge = refusing(["temperature"], effort=refusal), served_judge()
    notes = heard_from(judge)
    assert ask(judge).p_yes == pytest.approx(0.75)
    assert judge.samples
    assert ["are samples" in note for note in notes] == [True]


@pytest.mark.parametrize(
    "options", [{"reasoning_effort": "high"}, {"reasoning": {"effort": "low"}}]
)
def test_the_user_s_own_effort_stays(server, options):
    server.script, judge = refusing(while_reasoning=["temperature"]), served_judge(**options)
    ask(judge)
    assert judge.samples
    assert {each.get("reasoning_effort") for each in server.requests} == {
        options.get("reasoning_effort")
    }


@pytest.mark.parametrize(
    ("options", "samples"),
    [({}, False), ({"temperature": 0.0}, False), ({"temperature": 0.7}, True)],
)
def test_the_user_s_own_temperature(server, options, samples):
    assert served_judge(**options).samples == samples


def test_a_refusal_during_the_check_is_told_later(server):
    server.models = 200, {"data": [{"id": "another"}]}
    server.script, judge = refusing(["temperature"]), served_judge()
    judge.check()
    assert ["are samples" in note for note in heard_from(judge)] == [True]
    assert heard_from(judge) == []


@pytest.mark.parametrize(
    "fault",
    [
        error(500, "Internal Server Error"),
        error(500, "logprobs are not supported"),
        (502, b"<html>Bad Gateway</html>"),
        (200, b'{"choices": [{"message": {"content": "Yes"}, "logprobs": -inf}]}'),
    ],
)
def test_a_server_that_breaks_on_logprobs_answers_without(scored, cli, server, fault):
    server.script = lambda _, request: fault if "logprobs" in request else completion("Yes")
    assert cli(*JUDGE).stderr.count("no P(yes)") == 1
    assert (count(scored, "best_cues"), count(scored, "failures")) == (1, 0)
    assert "logprobs" not in server.requests[-1]


@pytest.mark.parametrize("failing", [{1}, {1, 2}, {1, 2, 5, 6, 9, 10}])
def test_a_passing_500_loses_no_p_yes(scored, cli, server, failing):
    server.script = lambda n, request: error(500, "once") if n in failing else yes(request)
    cli(*JUDGE, "--concurrency", 1)
    assert count(scored, "judgments where p_yes is null") == 0


@pytest.mark.parametrize(
    ("of_yes", "of_no", "p_yes"),
    [
        ("0", "-Infinity", 1),
        ("0", "-1e999", 1),
        ("0", "NaN", None),
        ("0", "null", None),
        ("Infinity", "0", None),
        ("-Infinity", "-1", None),
    ],
)
def test_a_logprob_that_is_no_number_loses_no_answer(server, of_yes, of_no, p_yes):
    rivals = [{"token": "Yes", "logprob": "A"}, {"token": "No", "logprob": "B"}]
    rivals.append({"token": "\ud83d", "logprob": -9})
    body = json.dumps(yes({"logprobs": True}, rivals)[1])
    server.script = lambda *_: (200, body.replace('"A"', of_yes).replace('"B"', of_no).encode())
    assert ask(served_judge())[:2] == ("Yes", p_yes)
    assert len(server.requests) == 1


@pytest.mark.parametrize("tokens", [["ĠYes", "<|im_end|>"], ["▁Yes", "<0x0A>", "</s>"]])
def test_marks_lose_no_p_yes(server, tokens):
    content = [{"token": token, "top_logprobs": RIVALS} for token in tokens]
    server.script = lambda *_: completion("".join(tokens), logprobs={"content": content})
    assert ask(served_judge()).p_yes == pytest.approx(0.75)
