"""The report in real browsers, with scripts off: on a desk, on a phone and on paper."""

import io
import os
import shutil
import subprocess

import numpy as np
import pytest
from drawn import BOTH_TASKS, ColourDetector, PixelJudge, ball_size, scored_scenes, sees
from PIL import Image
from playwright.sync_api import sync_playwright
from stage_process import PATIENCE

import spurlens

pytestmark = pytest.mark.slow

WIDTHS = pytest.mark.parametrize("width", [1280, 390])
LONG_NAME = 'an-organisation/a-model-with-a-long-name-7B-Instruct"><img src=//example.invalid>'


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name} on PATH")


@pytest.fixture(scope="module")
def report(tmp_path_factory, blank):
    folder = tmp_path_factory.mktemp("report")
    store = spurlens.Store(shutil.copy(blank, folder / "drawn.duckdb"))
    scored_scenes(store, [0], pool=100)
    spurlens.judge(store, judge := PixelJudge(LONG_NAME, sees("red")), BOTH_TASKS)
    spurlens.probe(store, ColourDetector(), judge, n=12)
    spurlens.judge(store, PixelJudge("size", ball_size, 8), BOTH_TASKS)
    spurlens.write_report(store, folder / "report.html")
    return folder / "report.html"


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=program("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND"],
            timeout=1000 * PATIENCE,
        )


@pytest.fixture
def opened(chromium, report):
    heard = []

    def open_at(width, **settings):
        size = {"width": width, "height": 800}
        page = chromium.new_page(viewport=size, java_script_enabled=False, **settings)
        page.set_default_timeout(1000 * PATIENCE)
        page.on("request", lambda request: heard.append(request.url))
        page.on("console", lambda message: heard.append(message.text))
        page.goto(report.as_uri())
        return page

    yield open_at
    assert [each for each in heard if not each.startswith((report.as_uri(), "data:"))] == []


def top(locator):
    return locator.first.bounding_box()["y"]


@WIDTHS
def test_the_first_screen_has_a_finding_and_nothing_is_off_to_the_side(opened, width):
    page = opened(width)
    assert top(page.locator("#findings h3")) < 400
    assert top(page.locator("#findings svg")) < 800
    for audit in page.locator(".audit").all():
        audit.locator(".opener").click()
        assert audit.locator(".gallery").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == width
    # A heading that runs one letter a line is tall.
    heights = page.evaluate("[...document.querySelectorAll('th, h4')].map(e => e.offsetHeight)")
    assert max(heights) < 200


@WIDTHS
def test_a_class_lists_all_its_audits_and_there_is_a_way_back(opened, width):
    page = opened(width)
    page.locator("#classes a").click()
    assert page.locator(".audit .opener:visible").count() == 4
    assert page.locator(".audit .inside:visible").count() == 0
    page.locator(".audit .opener").first.click()
    for _ in ("before", "after reloading"):
        assert page.locator(".audit:target .standing").inner_text() == "confirmed"
        assert 0 <= top(page.locator(".audit:target")) < 100
        page.reload()
    page.locator(".audit:target").get_by_text("Back to the findings").click()
    assert 0 < top(page.locator("h1")) < 100


@WIDTHS
def test_a_picture_is_enlarged_on_the_screen_and_closed_again(opened, width):
    page = opened(width)
    page.locator(".audit .opener").first.click()
    pictures = page.locator(".audit:target .gallery button").all()
    for number, picture in enumerate(pictures[::3]):
        small = picture.bounding_box()["width"]
        picture.press("Enter") if number % 2 else picture.click()
        box = page.locator(":popover-open").bounding_box()
        assert picture.bounding_box()["width"] > 1.9 * small
        assert 0 <= box["x"] <= width - box["width"] and 0 <= box["y"] <= 800 - box["height"]
        page.keyboard.press("Escape") if number % 2 else picture.click()
        assert page.locator(":popover-open").count() == 0


def test_on_a_phone_figures_stay_apart(opened):
    page = opened(390)
    page.locator(".audit .opener").first.click()
    gaps = page.evaluate(
        """() => [...document.querySelectorAll('.audit:target .cues td + td')].map(cell => {
            const text = each => {
                const range = document.createRange();
                range.selectNodeContents(each);
                return range.getBoundingClientRect();
            };
            const [own, before] = [text(cell), text(cell.previousElementSibling)];
            return own.width && before.width ? own.left - before.right : 99;
        })"""
    )
    assert gaps and min(gaps) >= 8


@pytest.mark.parametrize(
    "setting", [{"color_scheme": "dark"}, {"color_scheme": "dark", "forced_colors": "active"}]
)
def test_a_dark_page_keeps_its_boxes(opened, setting):
    pixels = np.asarray(Image.open(io.BytesIO(opened(1280, **setting).screenshot())).convert("RGB"))
    assert np.median(pixels) < 60
    assert (pixels == (0x22, 0xE0, 0xFF)).all(axis=2).sum() > 100


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_every_audit_keeps_its_evidence_in_print(opened, report, tmp_path, paper):
    page = opened(1280)
    page.emulate_media(media="print")
    page.pdf(path=tmp_path / "report.pdf", format=paper)
    text = subprocess.check_output(
        [program("pdftotext"), "-layout", tmp_path / "report.pdf", "-"], text=True
    )
    assert text.count("Ranked lowest") == page.locator(".audit").count() == 4
    headings = {each.partition("\n")[0] for each in page.locator("h2, h3, h4").all_inner_texts()}
    assert not headings & {each.strip().rpartition("\n")[2] for each in text.split("\f")[:-1]}
    assert (tmp_path / "report.pdf").stat().st_size < 3 * report.stat().st_size
    page.set_viewport_size({"width": 700, "height": 1000})
    assert page.evaluate("document.documentElement.scrollWidth") == 700


@WIDTHS
def test_firefox_draws_the_pictures_and_their_boxes(report, tmp_path, width):
    (tmp_path / "user.js").write_text(
        'user_pref("javascript.enabled", false); user_pref("network.dns.disabled", true);'
    )
    flags = ["--headless", "--offline", "--profile", tmp_path, "--window-size", str(width)]
    subprocess.run(
        [program("firefox-esr"), *flags, "--screenshot", tmp_path / "shot.png", report.as_uri()],
        env={**os.environ, "HOME": str(tmp_path)},
        timeout=PATIENCE,
        check=True,
    )
    pixels = np.asarray(Image.open(tmp_path / "shot.png").convert("RGB"))
    assert pixels.shape[1] <= width
    assert (pixels == (0x22, 0xE0, 0xFF)).all(axis=2).sum() > 100
