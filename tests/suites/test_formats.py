import json

from junitparser import Error, Failure, JUnitXml
from markdown_it import MarkdownIt

from spurlens.results.suites.checked import Checked, Result

NASTY = "<img src=x> [a](b) *c* `d` &amp; | \\ # @team \x1b[2J \ufffe\n- ]]> https://e.example"


def checked(*outcomes):
    results = [
        Result("shortcut", own, f"{n} {NASTY}", NASTY, "c") for n, own in enumerate(outcomes)
    ]
    return Checked(NASTY, "before", results, ["One.", "Two.", "Three.", "Four."])


def test_the_worst_outcome_comes_first_in_at_most_twenty_lines():
    lines = checked("pass", *["undecided"] * 50, "fail").text().splitlines()
    assert len(lines) <= 20 and "\x1b" not in "".join(lines)
    assert lines[0].startswith("FAIL: ") and lines[1].startswith("  fail: 51 ")
    assert checked("pass", "undecided").outcome == "undecided"


def test_json_has_the_outcome_and_the_text_as_it_is():
    found = json.loads(checked("pass").json())
    assert (found["outcome"], found["results"][0]["class"]) == ("pass", NASTY)


def test_a_junit_reader_counts_what_is_not_a_pass():
    [suite] = JUnitXml.fromstring(checked("pass", "fail", "undecided").junit().encode())
    assert (suite.tests, suite.failures, suite.errors) == (3, 1, 1)
    assert [list(map(type, case.result)) for case in suite] == [[], [Failure], [Error]]
    assert all(case.name.startswith("<img src=x> [a](b)") for case in suite)


def test_markdown_renders_a_users_text_as_text():
    tokens = MarkdownIt("gfm-like", {"linkify": False}).parse(checked("fail").markdown())
    headline, item, _ = (each.children for each in tokens if each.type == "inline")
    assert {each.type for each in headline + item} == {"text"}
    assert "<img src=x> [a](b) *c* `d` &amp; | \\ # @\u2060team" in item[0].content
