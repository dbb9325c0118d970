import base64
import html
import io
import re
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from audits.test_masked import write as write_boxed_cups
from drawn import BOTH_TASKS, ColourDetector, PixelJudge, ball_size, scored_scenes, sees
from PIL import Image
from standins import ScriptedJudge, SeededDetector, score_of

import spurlens
from spurlens import Scope
from spurlens.report.charts import Axis, histogram
from spurlens.report.figures import in_fair_order, sample
from spurlens.results.overview import overview
from spurlens.results.sentences import across_zero

HOSTILE = '"><script>alert(1)</script><img src=x>'


@pytest.fixture
def report(cli, tmp_path):
    def write(*words):
        write.said = cli("report", "report.html", *words).output
        return (tmp_path / "report.html").read_text("utf-8")

    return write


def text_of(page, section=None):
    if section:
        page = re.search(f'<section id="{section}".*?</section>', page, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def pictures_in(page):
    encoded = re.findall('href="data:image/jpeg;base64,([^"]*)"', page)
    return [Image.open(io.BytesIO(base64.b64decode(each))) for each in encoded]


def test_it_states_the_results_and_how_they_were_made(judged, report, tmp_path):
    steady = ScriptedJudge("steady", lambda *_: "Yes", revision="abc123", options={"crop": False})
    spurlens.judge(judged, steady, Scope(["cup"]), k=10, prompts=["Any {object}?"])
    page = report()
    assert "No confirmed shortcut in 3 audits" in text_of(page)
    assert re.search(
        r"scripted and steady, on kitchen \(60 pictures\), 2 classes, last asked on 2",
        text_of(page),
    )
    assert "The model misses a cup more often without “spoon”." in text_of(page, "findings")
    assert "spurlens probe --class cup --task recognition --model scripted" in text_of(
        page, "findings"
    )
    assert "averaged over 2 classes: bowl, cup" in text_of(page, "summary")
    assert re.search(
        r"scripted 100.0 0.0 100.0 [^a-z]* 1 of 1 .* steady, prompts \S+ 100.0 100.0 0.0",
        text_of(page, "summary"),
    )
    chance = judged.query("select chance_gap from model_summary where model = 'scripted'")[0]
    distribution = text_of(page, "distribution")
    assert "95 to 100 points: 2 classes, 2 more than luck" in distribution
    assert f"chance {100 * chance['chance_gap']:.1f}" in distribution
    evidence = text_of(page, "evidence")
    assert "Ranked lowest for spoon Of 10 pictures, 10 got a wrong answer" in evidence
    assert "Said no in 3 of 3 Is there a cup in the image?" in evidence
    setup = text_of(page, "setup")
    for fact in ("steady abc123 crop=false", "Any {object}?", "scripted 10 10 3 default"):
        assert fact in setup
    assert '<rect class="cue" x="3.2" y="4.8" width="16.0" height="12.0"/>' in page
    assert set(re.findall('href="#([^"]*)"', page)) <= set(re.findall(' id="([^"]*)"', page))
    assert str(tmp_path) not in page


def test_scope_and_model_narrow_it(judged, report):
    spurlens.judge(judged, ScriptedJudge("second"), k=10)
    text = text_of(report("--class", "cup", "--model", "second"))
    assert "Narrowed to cup, second." in text
    assert "bowl" not in text
    assert "scripted" not in text


def test_a_gallery_shows_mistakes_in_their_proportion(scored, report):
    by_score = sorted(range(40), key=lambda number: -score_of(number, "spoon"))
    wrong = {by_score[9], *by_score[-7:]}
    judge = ScriptedJudge(say=lambda number, question: "No" if number in wrong else "Yes")
    spurlens.judge(scored, judge, Scope(["cup"]), k=10)
    top, bottom = report().partition('id="evidence"')[2].split('<div class="bottom ')
    assert (top.count('class="wrong"'), top.count('class="right"')) == (1, 9)
    assert (bottom.count('class="wrong"'), bottom.count('class="right"')) == (7, 3)
    assert f">{by_score[9]:03}.png</small>" in top
    assert ('rect class="cue"' in top, 'rect class="cue"' in bottom) == (True, False)


@pytest.mark.parametrize(("wrong", "shown"), [(19, 2), (1, 0), (49, 6), (25, 3)])
def test_a_sample_keeps_the_proportion(wrong, shown):
    group = [
        SimpleNamespace(outcome=["right", "wrong"][n < wrong], content_hash=n) for n in range(50)
    ]
    assert [each.outcome for each in sample(group, 6)] == ["wrong"] * shown + ["right"] * (
        6 - shown
    )


@pytest.mark.parametrize(
    ("counts", "first"),
    [
        ((10, 10, 0), "+0+0+0"),
        ((2, 18, 0), "0000+0"),
        ((18, 0, 2), "++-+++"),
        ((3, 0, 9), "-+---+"),
        ((4, 15, 1), "0+-000"),
        ((1, 0, 1), "+-"),
    ],
)
def test_the_pairs_shown_are_a_fair_sample(counts, first):
    signs = [sign for sign, count in zip((1, 0, -1), counts, strict=True) for _ in range(count)]
    ordered = in_fair_order([SimpleNamespace(direction=sign, moved=sign) for sign in signs])
    assert "".join("0+-"[each.direction] for each in ordered[:6]) == first
    assert sorted(each.direction for each in ordered) == sorted(signs)


def test_pairs_whose_answer_changed_have_their_share():
    pairs = [SimpleNamespace(direction=1, moved=int(number >= 20)) for number in range(24)]
    assert sum(each.moved for each in in_fair_order(pairs)[:6]) == 1


def test_a_refusal_is_not_right(ingested, report):
    spurlens.score(ingested, SeededDetector(), absent := Scope(["cup"], ["hallucination"]))
    spurlens.judge(ingested, ScriptedJudge(say=lambda *_: "I can't help with that."), absent)
    page = report()
    assert ('class="right"' in page, 'class="unclear"' in page) == (False, True)
    for section in ("findings", "evidence"):
        assert "were unclear. They do not count as yes" in text_of(page, section)


def test_models_are_compared_in_pairs(judged, report):
    spurlens.judge(judged, ScriptedJudge("steady", lambda *_: "Yes"), k=10)
    compared = text_of(report(), "comparison")
    assert "A scripted B steady" in compared
    assert "A leans more for bowl (recognition), cup (recognition)." in compared
    assert re.search(
        r"cup spoon A 100.0 to 0.0 \(.*?\) own audits: 100.0 and 0.0 better 0.0 to 100.0 "
        r"\(\d+ to 100\) 100.0 to 100.0",
        compared,
    )


def test_an_experiment_is_shown_and_a_confound_explained(store, report):
    scored_scenes(store, [0], pool=100)
    spurlens.judge(store, judge := PixelJudge("cue", sees("red")), BOTH_TASKS)
    spurlens.probe(store, ColourDetector(), judge, n=12)
    spurlens.judge(store, PixelJudge("size", ball_size, 8), Scope(tasks=["recognition"]))
    page = report()
    assert "“red” makes the model see a ball that is not there." in text_of(page, "findings")
    assert re.search("Cue pasted in.*Control: something else", text_of(page, "evidence"))
    moved = re.findall(r"(\d+) of 12 pairs moved towards yes, (\d+) did not change and (\d+)", page)
    assert moved and all(
        int(up) > int(down) and int(up) + int(same) + int(down) == 12 for up, same, down in moved
    )
    [used] = store.query("select max(cutouts) as n from probes where experiment = 'paste'")
    assert f"All that was pasted in: {used['n']} cut-outs" in text_of(page, "evidence")
    assert '<rect class="edit"' in page
    confirmed = len(store.query("from findings where standing = 'confirmed'"))
    assert f"{confirmed} confirmed shortcut" in text_of(page)
    assert page.count('<article class="card leading confirmed"') == confirmed
    assert "The yes-rate by the object's size" in text_of(page, "evidence")
    assert '<rect class="object"' in page


def test_an_interval_that_reaches_zero_is_explained(judged):
    best = overview(judged).findings[0].best
    assert across_zero(best) is None
    assert "yet the gap is more than luck" in across_zero(replace(best, ci_low=-0.01))


def test_a_picture_is_embedded_once(judged, report):
    alone = len(pictures_in(report()))
    spurlens.judge(judged, ScriptedJudge("second"), k=10)
    page = report()
    assert page.count("<use ") == 4 * 20 + 3 * 2
    assert len(pictures_in(page)) == alone == len(set(re.findall(r"\d{3}\.png", page)))


def test_masked_pictures_are_shown_as_the_model_saw_them(store, report, tmp_path):
    spurlens.ingest(store, write_boxed_cups(tmp_path, []))
    spurlens.add_cues(store, "cup", ["spoon"])
    spurlens.score(store, SeededDetector())
    spurlens.judge(store, ScriptedJudge(), Scope(tasks=["recognition", "masked"]))
    black = [np.asarray(each)[4:12, 8:18].mean() < 20 for each in pictures_in(report())]
    assert sorted(black) == [False] * (len(black) // 2) + [True] * (len(black) // 2) != []


def test_missing_pictures_get_a_placeholder_and_a_moved_folder_is_found(judged, report, tmp_path):
    with judged.write() as db:
        db.run("update dataset_images set url = 'https://example.org/' || image")
    (tmp_path / "pictures").rename(tmp_path / "moved")
    page = report()
    best = max(range(40), key=lambda number: score_of(number, "spoon"))
    assert f'<a href="https://example.org/{best:03}.png"' in page
    assert "--images DIR" in text_of(page.partition("</header>")[0])
    assert "--images DIR" in report.said
    page = report("--images", "moved")
    assert (page.count("<use "), page.count("No picture")) == (44, 0)


def test_pending_work_and_exclusions_are_stated_and_are_no_result(scored, report, cli):
    cli("exclude", "cup", "003.png")
    spurlens.judge(scored, ScriptedJudge(), Scope(["cup"]), k=10, limit=6)
    page = report()
    assert "No finished audit yet" in page
    assert 'id="summary"' not in page
    text = text_of(page, "left-out")
    assert "Pending (recognition on kitchen, scripted): cup" in text
    assert "Scored but not judged (recognition on kitchen): bowl" in text
    assert "1 image excluded from cup (kitchen): 003.png" in text
    assert "spurlens judge --class cup --task recognition --model scripted -k 10" in text

    spurlens.judge(scored, ScriptedJudge(), Scope(["bowl"]), k=10)
    page = report()
    assert "averaged over 1 class: bowl" in text_of(page, "summary")
    assert "This report is incomplete" in page


def test_an_empty_database_gives_a_report_that_says_so(store, report):
    assert "Nothing in scope has been scored" in report()


def test_it_names_no_folder_of_this_machine_and_changes_nothing(scored, tmp_path, monkeypatch):
    for run, limit in (("run1", None), ("run2", 3)):
        spurlens.judge(scored, ScriptedJudge(f"{tmp_path}/{run}/final"), k=10, limit=limit)
    example = shutil.copy(scored.path, tmp_path / "audit.duckdb.example")
    example.chmod(0o444)
    monkeypatch.chdir(tmp_path / "pictures")
    spurlens.write_report(spurlens.Store(example), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert str(tmp_path) not in page
    assert "--model …/run2/final -k 10 --db audit.duckdb.example" in page
    assert example.read_bytes() == scored.path.read_bytes()


def test_pictures_give_way_to_the_limit_and_each_class_has_its_turn(judged, tmp_path):
    spurlens.judge(judged, ScriptedJudge("second"), Scope(["bowl"]), k=10)
    out = tmp_path / "report.html"
    whole = spurlens.write_report(judged, out)
    smaller = spurlens.write_report(judged, out, max_bytes=whole.size - 500)
    assert (smaller.pictures < whole.pictures, smaller.without_gallery) == (True, 0)
    while not (
        cut := spurlens.write_report(judged, out, max_bytes=smaller.size - 500)
    ).without_gallery:
        smaller = cut
    assert out.stat().st_size == cut.size <= smaller.size - 500
    assert (whole.without_gallery, cut.without_gallery, cut.audits) == (0, 1, 3)
    classes = out.read_text("utf-8").split('<h3 id="class')[1:]
    assert [each.count('class="gallery"') for each in classes] == [1, 1]


def test_a_gap_on_the_edge_of_a_bin_is_in_the_upper_one():
    gaps = (-0.02, 0.35, 0.3, 0.34, 0.6)
    best = [SimpleNamespace(gap=gap, significant=gap == 0.3) for gap in gaps]
    assert (axis := Axis.over(gaps)) == Axis(-10, 60)
    assert histogram(best, axis) == [(-5, 1, 0), (30, 2, 1), (35, 1, 0), (55, 1, 0)]


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("spurlens.duckdb", "names a database"),
        ("pictures", "not a file"),
        ("a/b.html", "no folder"),
        ("x.md", "name it x.html"),
    ],
)
def test_a_wrong_target_is_refused(judged, cli, out, message):
    assert message in cli("report", out, exits=1).stderr


@pytest.fixture
def hostile(ingested, report):
    """A report in which the cue, the model, the prompt and the responses are all markup."""
    spurlens.add_cues(ingested, "cup", [HOSTILE])
    spurlens.score(ingested, SeededDetector(), Scope(["cup"]))

    def say(number, question):
        return f"{'Yes' if score_of(number, HOSTILE) > 0.5 else 'No'}. {HOSTILE}"

    judge = ScriptedJudge(HOSTILE, say, options={HOSTILE: [HOSTILE]})
    spurlens.judge(ingested, judge, k=10, prompts=[HOSTILE + " {object}?"])
    return report()


def test_users_text_is_escaped(hostile):
    assert not re.search("<script|<img", hostile)
    assert f"Ranked highest for {HOSTILE}" in text_of(hostile)
    assert f"No. {HOSTILE} {HOSTILE} cup?" in text_of(hostile)
    assert "default-src 'none'; img-src data:;" in hostile


def test_a_path_deep_in_an_option_is_not_shared(scored, tmp_path):
    judge = ScriptedJudge(options={"templates": [{"file": f"{tmp_path}/chat.jinja"}]})
    spurlens.judge(scored, judge, Scope(["cup"]), k=10)
    spurlens.write_report(scored, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "chat.jinja" in page and tmp_path.name not in page
