"""What real servers have been seen to say, and what must come of it."""

import json
import time

import pytest
from conftest import CASES
from loopback import completion, error, picture_in
from test_served_judge import JUDGE, ONE_BY_ONE, WHOLE, count

import spurlens
from spurlens.models.served import endpoint
from spurlens.models.served.serving import Serving

_LINES = (CASES / "answers/server-replies.jsonl").read_text().splitlines()


def case(words):
    [found] = [each for each in map(json.loads, _LINES) if words in each["case"]]
    return found["status"], found["body"]


def answers(store):
    return {row["answer"] for row in store.query("from judgments")}


def test_reasoning_that_is_cut_off_is_no_answer(scored, cli, server):
    server.script = lambda *_: case("reasoning without tags")
    assert "--max-tokens" in cli(*JUDGE, exits=1).stderr
    assert count(scored) == 0


@pytest.mark.parametrize("reply", [case("no content"), completion("<think>Yes</think> ")])
def test_an_empty_reply_is_asked_again(scored, cli, server, reply):
    server.script = lambda number, _: reply if number == 1 else completion("No")
    cli(*JUDGE, exits=1)
    assert (count(scored), count(scored, "failures")) == (11, 1)
    cli(*JUDGE)
    assert (len(server.requests), answers(scored)) == (12 + 11 + 1, {"no"})  # 11 to check the model


def test_a_server_that_drops_the_picture_is_found_out_once(scored, cli, server):
    server.script = lambda *_: case("drops the picture")
    assert "pictures can hardly have arrived" in cli(*JUDGE).stderr
    for view in ("gaps", "best_cues", "findings"):
        assert "seems to get no pictures" in scored.query(f"from {view}")[0]["warnings"][0]
    assert "FAIL openai:m seems to get no" in cli("gaps", "--fail-above", 1, exits=1).stderr
    cli(*JUDGE, "-k", 3)
    assert len(server.requests) == 18 + 2 + 12  # 12 to check the model


def test_a_model_that_sees_and_always_says_no_gets_no_warning(scored, cli, server):
    def reply(_, request):
        if "colour" not in request["messages"][0]["content"][1]["text"]:
            return completion("No")
        return completion("Red." if picture_in(request).getpixel((0, 0))[0] > 128 else "Blue.")

    server.script = reply
    assert "hardly" not in cli(*WHOLE).stderr
    assert len(server.requests) == 120 + 2
    assert "no pictures" not in cli("gaps").stdout


def test_pictures_refused_with_a_500_stop_the_run(scored, cli, server):
    server.script = lambda *_: case("with a 500")
    assert "takes no images" in cli(*WHOLE, exits=1).stderr
    assert len(server.requests) == 1


@pytest.mark.parametrize("words", ["with a 403", "in a list"])
def test_refused_logprobs_are_done_without(scored, cli, server, words):
    server.script = lambda _, request: case(words) if "logprobs" in request else completion("Yes")
    cli(*JUDGE)
    efforts = [each.get("reasoning_effort") for each in server.requests if "logprobs" in each]
    assert (efforts, count(scored)) == ([None, "none"], 12)


def test_an_error_in_a_list_keeps_its_message(scored, cli, server):
    server.script = lambda *_: (400, [{"error": {"message": "Unable to process input image"}}])
    cli(*JUDGE, exits=1)
    assert "HTTP 400: Unable to process input image" in cli("status").stdout


def test_a_limit_for_the_minute_is_waited_out(server, monkeypatch):
    waits, notes = [], []
    served = endpoint.Endpoint("m", Serving(), 8, {}, {})
    served.tell(notes.append)
    monkeypatch.setattr(served._stopping, "wait", waits.append)
    server.script = lambda number, _: case("per-minute") if number == 1 else completion("No")
    assert served.complete("?").choices[0].text == "No"
    assert 0 == waits[0] < waits[1] <= 11
    assert "limits the rate" in notes[0]


def test_a_limit_for_the_day_stops_the_run(scored, cli, server):
    details = [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}]
    status, [body] = case("per-minute")
    server.script = lambda *_: (status, [{"error": {**body["error"], "details": details}}])
    assert "is used up" in cli(*JUDGE, exits=1).stderr


@pytest.mark.parametrize("reply", [case("filtered"), completion(None, "content_filter")])
def test_a_filtered_picture_is_a_refusal_and_the_audit_finishes(scored, cli, server, reply):
    server.script = lambda number, _: reply if number <= 3 else completion("Yes")
    cli(*JUDGE, *ONE_BY_ONE)
    refused = scored.query("from judgments where answer = 'unclear' and response like '%filtered%'")
    assert (len(refused), count(scored, "best_cues")) == (3, 1)


def test_p_yes_is_that_of_the_answer_and_not_of_the_reasoning(scored, cli, server):
    status, body = case("begin with the reasoning")
    server.script = lambda *_: (status, body)
    cli(*JUDGE)
    assert min(row["p_yes"] for row in scored.query("from judgments")) > 0.9
    del body["choices"][0]["logprobs"]["content"][2:]
    cli(*JUDGE, "--revision", "with the reasoning's tokens alone")
    assert count(scored, "judgments where p_yes is null and answer = 'yes'") == 12


@pytest.mark.parametrize("claim", [10**12, -1, "many", 1e300, [3]])
def test_a_count_that_cannot_be_true_loses_no_answer(scored, cli, server, claim):
    usage = {"prompt_tokens": claim, "completion_tokens": 1}
    server.script = lambda *_: (200, {**completion("Yes")[1], "usage": usage})
    cli(*JUDGE)
    assert count(scored, "judgments where input_tokens is null and output_tokens = 1") == 12


def test_keep_alive_spaces_do_not_outlast_the_time_out(scored, cli, server):
    def for_ever():
        while True:
            yield b" "
            time.sleep(0.02)

    server.script = lambda *_: (200, for_ever())
    said = cli(*WHOLE, "--timeout", 0.2, exits=1).stderr
    assert "Even one at a time, there was no reply within 0.2 s" in said


def test_a_key_that_may_ask_but_not_list_is_good(server):
    server.models = error(401, "Missing scopes: api.model.read")
    endpoint.Endpoint("m", Serving(), 8, {}, {}).check()
    server.script = lambda *_: error(401, "Incorrect API key")
    with pytest.raises(spurlens.SpurlensError, match="refused the key"):
        endpoint.Endpoint("m", Serving(), 8, {}, {}).check()


def test_a_picture_s_questions_follow_each_other(scored, cli, server):
    cli(*JUDGE, "--limit", 6, exits=1)
    pictures = [picture_in(request).tobytes() for request in server.requests]
    assert [len(set(pictures[:3])), len(set(pictures[3:]))] == [1, 1]


def test_reparse_marks_a_judge_that_plainly_saw_nothing(scored, cli, server):
    server.script = lambda *_: case("drops the picture")
    cli(*WHOLE, "--limit", 120)
    assert "no pictures" not in cli("gaps").stdout
    cli("reparse")
    assert "seems to get no pictures" in cli("gaps").stdout
