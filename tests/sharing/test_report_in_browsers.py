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
    assert top(page.locator("#findings h2")) < 400
    assert top(page.locator("#findings svg")) < 800
    for audit in page.locator(".audit").all():
        audit.locator(".opener").click()
        assert audit.locator(".gallery").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == width
    # A heading that runs one letter a line is tall.
    heights = page.evaluate("[...document.querySelectorAll('th, h4')].map(e => e.offsetHeight)")
    assert max(heights) < 200


@WIDTHS
def test_a_class_opens_its_strongest_finding_and_there_is_a_way_back(opened, width):
    page = opened(width)
    page.locator("#classes th a").click()
    for _ in ("before", "after reloading"):
        assert page.locator(".audit:target .standing").inner_text() == "confirmed"
        assert 0 <= top(page.locator(".audit:target")) < 100
        page.reload()
    picture = page.locator(".audit:target .gallery label").first
    small = picture.bounding_box()["width"]
    picture.click()
    assert picture.bounding_box()["width"] > max(1.9 * small, 0.8 * width)
    page.locator(".audit:target").get_by_text("Back to the findings").click()
    assert 0 < top(page.locator("h1")) < 100


@pytest.mark.parametrize(
    "setting", [{"color_scheme": "dark"}, {"color_scheme": "dark", "forced_colors": "active"}]
)
def test_a_dark_page_keeps_its_boxes(opened, setting):
    pixels = np.asarray(Image.open(io.BytesIO(opened(1280, **setting).screenshot())).convert("RGB"))
    assert np.median(pixels) < 60
    assert (pixels == (0x22, 0xE0, 0xFF)).all(axis=2).sum() > 100


def test_every_audit_keeps_its_evidence_in_print(opened, tmp_path):
    page = opened(1280)
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    text = subprocess.check_output([program("pdftotext"), tmp_path / "report.pdf", "-"], text=True)
    assert text.count("Ranked lowest") == page.locator(".audit").count() == 4
    page.emulate_media(media="print")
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
