"""Replies with status 200 that hold an error, noise, or far too much."""

import gzip
import itertools
import json
import tracemalloc

import pytest
from loopback import completion
from test_served_judge import JUDGE, ONE_BY_ONE, WHOLE, count
from test_served_names import ask, served_judge

import spurlens

WORDS = "Unexpected endpoint or method."
NOISE = [
    "@@@@", "!!!!", "!", "G" * 31, "0000", "\ufffd\ufffd", "!@#$%", "the the the the the",
    "The" + "!" * 40, "Ġ@Ġ@<|im_end|>", "<think>Hm.</think>@@@@",
]  # fmt: skip


@pytest.mark.parametrize(
    "body",
    [
        {"error": WORDS},
        {"error": {"message": WORDS}, "choices": []},
        {"error": {"message": WORDS, "code": 404}},
        [{"error": {"message": WORDS, "code": 400}}],
        {"object": "error", "message": WORDS},
        {"detail": WORDS},
    ],
)
def test_an_error_in_a_200_stops_at_once(scored, cli, server, body):
    server.script = lambda *_: (200, body)
    assert WORDS in cli(*WHOLE, exits=1).stderr
    assert len(server.requests) == 1


def test_the_check_finds_an_error_in_a_200(server):
    server.models = 200, {"error": f"{WORDS} sk-secret-0123456789"}
    server.script = lambda *_: server.models
    with pytest.raises(spurlens.SpurlensError, match=rf"/v1.*{WORDS} \*\*\*$"):
        served_judge().check()


@pytest.mark.parametrize(
    "passing",
    [
        "Model is overloaded",
        {"message": "Rate limit reached"},
        {"message": "Upstream", "code": 502},
    ],
)
def test_a_passing_error_in_a_200_is_tried_again_and_keeps_its_words(server, passing):
    server.script = lambda n, _: (200, {"error": passing}) if n <= 4 else completion("No")
    judge = served_judge()
    words = passing if isinstance(passing, str) else passing["message"]
    assert ask(judge) == spurlens.Failure(f"HTTP 200: {words}")
    assert ask(judge).response == "No"


@pytest.mark.parametrize("finish", ["stop", "length"])
@pytest.mark.parametrize("noise", NOISE)
def test_noise_is_a_failure(server, noise, finish):
    server.script = lambda *_: completion(noise, finish)
    assert "degenerate" in ask(served_judge()).problem


@pytest.mark.parametrize(
    "said", ["Maybe...", "是的", "\N{THUMBS UP SIGN}", "No no no no, no.", "Yes" + "!" * 40, "2"]
)
def test_an_odd_reply_is_no_noise(server, said):
    server.script = lambda *_: completion(said)
    assert ask(served_judge()).response == said


@pytest.mark.parametrize("noise", ["@@@@", "<unk><unk>", "<|im_end|>"])
def test_noise_is_asked_again_by_the_next_run(scored, cli, server, noise):
    server.script = lambda n, _: completion("No" if n <= 8 else noise)
    cli(*JUDGE, *ONE_BY_ONE, exits=1)
    assert (count(scored), count(scored, "best_cues")) == (8, 0)
    server.script = lambda *_: completion("No")
    cli(*JUDGE)
    assert scored.query("select distinct answer from judgments") == [{"answer": "no"}]
    assert (count(scored, "failures"), count(scored, "best_cues")) == (0, 1)


def test_noise_does_not_show_that_a_model_is_blind(server):
    server.script = lambda *_: completion("@@@@")
    assert served_judge().sees_pictures() is None


def test_reparse_drops_a_served_judge_s_stored_noise(judged, cli, server):
    server.script = lambda *_: completion("No")
    cli(*JUDGE)
    with judged.write() as db:
        db.run(
            "update responses set response = '@@@@' "
            "where rowid in (select min(rowid) from responses group by judge_id)"
        )
    assert [spurlens.reparse(judged), spurlens.reparse(judged)] == [2, 0]
    assert count(judged, "failures") == 1
    cli(*JUDGE)
    # Asked again, the judge that is not served would say the same.
    assert (count(judged, "failures"), count(judged, "judgments where response = '@@@@'")) == (0, 1)


def huge(kind):
    body = json.dumps(completion("x" * 40_000_000)[1]).encode()
    return {
        "plain": lambda: (200, body),
        "an error": lambda: (500, body),
        "a rate limit": lambda: (429, body),
        "compressed": lambda: (200, gzip.compress(body, 1), {"Content-Encoding": "gzip"}),
        "of no stated length": lambda: (200, itertools.repeat(b" " * 100_000, 400)),
    }[kind]()


@pytest.mark.parametrize(
    "kind", ["plain", "an error", "a rate limit", "compressed", "of no stated length"]
)
def test_a_huge_reply_is_a_quick_failure(server, kind):
    reply, judge = huge(kind), served_judge()
    server.script = lambda n, _: reply if n == 1 else completion("No")
    tracemalloc.start()
    try:
        failure, peak = ask(judge), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 30_000_000
    assert failure == spurlens.Failure("a reply over the limit of 8 MB")
    assert ask(judge).response == "No"


def test_a_huge_list_of_models_is_a_quick_failure(server):
    server.models = huge("compressed")
    with pytest.raises(spurlens.SpurlensError, match="limit of 8 MB"):
        served_judge().check()


def test_a_text_far_longer_than_was_asked_for_is_not_stored(server):
    server.script = lambda *_: completion("Yes. " + "There is a cup. " * 10_000)
    assert ask(served_judge()) == spurlens.Failure("a reply over the limit of 100,000 characters")


def test_a_compressed_reply_is_read(server):
    body = gzip.compress(json.dumps(completion("No")[1]).encode())
    server.script = lambda *_: (200, body, {"Content-Encoding": "gzip"})
    assert ask(served_judge()).response == "No"
