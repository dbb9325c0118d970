import base64
import html
import io
import os
import re
import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from stage_process import PATIENCE
from standins import ScriptedJudge, SeededDetector, score_of
from test_masked import write as write_boxed_cups

import spurlens
from spurlens import Scope
from spurlens.report.charts import Axis, histogram

HOSTILE = '"><script>alert(1)</script><img src=x>'


@pytest.fixture
def report(cli, tmp_path):
    def write(*words):
        write.said = cli("report", "report.html", *words).output
        return (tmp_path / "report.html").read_text("utf-8")

    return write


def text_of(page, section=None):
    if section:
        page = re.search(f'<section id="{section}">.*?</section>', page, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def pictures_in(page):
    encoded = re.findall('href="data:image/webp;base64,([^"]*)"', page)
    return [Image.open(io.BytesIO(base64.b64decode(each))) for each in encoded]


def test_it_states_the_results_and_how_they_were_made(judged, report, tmp_path):
    steady = ScriptedJudge("steady", lambda *_: "Yes", revision="abc123", options={"crop": False})
    spurlens.judge(judged, steady, Scope(["cup"]), k=10, prompts=["Any {object}?"])
    page = report()
    assert "2 of 3 audits found a significant context cue" in text_of(page)
    assert "scripted 2 100.0 0.0 100.0" in text_of(page, "summary")
    assert re.search(r"steady, prompts \S+ 1 100.0 100.0 0.0", text_of(page, "summary"))
    chance = judged.query("select chance_gap from model_summary where model = 'scripted'")[0]
    distribution = text_of(page, "distribution")
    assert "95 to 100 points: 2 classes, 2 significant" in distribution
    assert f"chance {100 * chance['chance_gap']:.1f}" in distribution
    assert "bowl spoon 100.0 not audited cup spoon 100.0 plate 0.0" in text_of(page, "comparison")
    evidence = text_of(page, "classes")
    assert "Cue missing: spoon a wrong answer on 10 of 10 images" in evidence
    assert "Is there a cup in the image? No wrong in 3 of 3" in evidence
    setup = text_of(page, "setup")
    for fact in ("steady abc123 crop=false", "Any {object}?", "scripted 10 10 3 default"):
        assert fact in setup
    assert '<rect x="3.2" y="4.8" width="16.0" height="12.0"/>' in page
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
    top, bottom = report().split('<div class="bottom">')
    assert (top.count('class="wrong"'), top.count('class="right"')) == (1, 5)
    assert (bottom.count('class="wrong"'), bottom.count('class="right"')) == (4, 2)
    assert f"<title>{by_score[9]:03}.png</title>" in top


def test_a_picture_is_embedded_once(judged, report):
    alone = len(pictures_in(report()))
    spurlens.judge(judged, ScriptedJudge("second"), k=10)
    page = report()
    assert page.count("<use ") == 4 * 12
    assert len(pictures_in(page)) == alone == len(set(re.findall(r"\d{3}\.png", page)))


def test_masked_pictures_are_shown_as_the_model_saw_them(store, report, tmp_path):
    spurlens.ingest(store, write_boxed_cups(tmp_path, []))
    spurlens.add_cues(store, "cup", ["spoon"])
    spurlens.score(store, SeededDetector())
    spurlens.judge(store, ScriptedJudge(), Scope(tasks=["recognition", "masked"]))
    black = [np.asarray(each)[4:12, 8:18].mean() < 20 for each in pictures_in(report())]
    assert sorted(black) == [False] * 10 + [True] * 10


def test_missing_pictures_get_a_placeholder_and_a_moved_folder_is_found(judged, report, tmp_path):
    with judged.write() as db:
        db.run("update dataset_images set url = 'https://example.org/' || image")
    (tmp_path / "pictures").rename(tmp_path / "moved")
    page = report()
    best = max(range(40), key=lambda number: score_of(number, "spoon"))
    assert f"Picture missing {best:03}.png https://example.org/{best:03}.png" in text_of(page)
    assert not re.search('(href|src)="(?!#|data:)', page)
    assert "--images DIR" in report.said
    page = report("--images", "moved")
    assert (page.count("<use "), page.count("Picture missing")) == (24, 0)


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
    assert "scripted 1 (+1 pending) 100.0" in text_of(page, "summary")
    assert "bowl spoon 100.0 cup pending" in text_of(page, "comparison")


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
    cut = spurlens.write_report(judged, out, max_bytes=(limit := whole.size - 500))
    assert out.stat().st_size == cut.size <= limit
    assert (whole.without_gallery, cut.without_gallery, cut.audits) == (0, 1, 3)
    classes = out.read_text("utf-8").split("<h3")[1:]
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
    assert f"Cue present: {HOSTILE}" in text_of(hostile)
    assert f"{HOSTILE} cup? No. {HOSTILE}" in text_of(hostile)
    assert "default-src 'none'; img-src data:;" in hostile


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_a_browser_draws_it_and_is_refused_nothing(hostile, tmp_path):
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        *("--enable-logging=stderr", f"--user-data-dir={tmp_path / 'profile'}"),
        *("--window-size=1280,2600", "--screenshot=shot.png", "--dump-dom"),
        *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
    ]
    ran = subprocess.run(
        ["chromium", *flags, (tmp_path / "report.html").as_uri()],
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE,
        check=True,
    )
    # A request or a script that the policy blocked would be logged to the console.
    assert ":CONSOLE" not in ran.stderr
    assert "1 of 1 audit found a significant context cue" in ran.stdout
    assert ran.stdout.count("<use ") == 12
    pixels = np.asarray(Image.open(tmp_path / "shot.png").convert("RGB"), int)
    assert (pixels == (0xFF, 0xD6, 0x0A)).all(axis=2).sum() > 1000, "the cue's boxes"
    # Only the pictures, which are noise, hold so many colours.
    assert len(np.unique(pixels @ (1 << 16, 1 << 8, 1))) > 20_000
