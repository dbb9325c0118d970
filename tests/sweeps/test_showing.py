"""A sweep in the terminal browser and in the report."""

import re
import shutil
from collections import defaultdict
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest
from interface.test_tui import Browser, piloted, sees
from playwright.sync_api import sync_playwright
from sharing.test_report import HOSTILE, pictures_in, text_of
from sharing.test_report_in_browsers import program
from stage_process import PATIENCE
from standins import CUES, ScriptedJudge, SeededDetector, kitchen_labels, write_manifest
from tiles import SIDE, TileDetector, TileJudge, TileWitness, shows, write_photographs

import spurlens
from spurlens import Scope
from spurlens.report.contents import gather
from spurlens.report.page import Page
from spurlens.report.sweeps import sweep_section
from spurlens.results.sweeps import Swept, swept
from spurlens.results.trials import swept_trials

THINGS = ["airplane", "banana", "bench", "bus", "cat", "dog", "kite", "laptop"]
CLASSES = Scope(["car", "cup", "mouse"])
MODEL = "/private/models/pulled"
HEADLINE = "“bus” makes the model see a car."


@pytest.fixture(scope="module")
def made(tmp_path_factory, blank):
    """A finished sweep of a model that is known by its folder, and an unfinished one."""
    folder = tmp_path_factory.mktemp("swept")
    write_photographs(folder / "photos", THINGS, each=12)
    store = spurlens.Store(shutil.copy(blank, folder / "spurlens.duckdb"))
    spurlens.ingest(store, folder / "photos")
    pulled = TileJudge(MODEL, {("bus", "car"): 4})
    for judge, limit in ((pulled, None), (TileJudge(HOSTILE), 12)):
        spurlens.sweep(store, TileDetector(), judge, CLASSES, limit=limit, witness=TileWitness())
    # So that one pair is tested and not confirmed.
    spurlens.sweep(store, TileDetector(), pulled, Scope(["car"]), ["kite"], witness=TileWitness())
    return store


@pytest.fixture(scope="module")
def effects(made):
    return swept(made, model=MODEL).grids[0].cells


@pytest.fixture(scope="module")
def page(made):
    spurlens.write_report(made, out := made.path.with_name("report.html"))
    return out.read_text("utf-8")


@pytest.fixture
def copied(made, store):
    shutil.copytree(made.path.parent / "photos", store.path.parent / "photos")
    shutil.copy(made.path, store.path)
    return store


def opened_cells(page):
    return re.findall('<article class="card cell.*?</article>', page, re.DOTALL)


def enlarged(effect, things=240, classes=80):
    """One model's effects, of which only the given one has pictures."""
    screened = replace(effect, stage="screen", standing=None, reason_code="screened", reason="")
    cues = [effect.cue, *(f"thing {number}" for number in range(1, things))]
    names = [effect.class_, *(f"c{number}" for number in range(1, classes))]
    every = [replace(screened, cue=cue, class_=name) for cue in cues for name in names]
    return Swept(effects=[effect, *every[1:]])


def test_a_cell_has_the_pictures_and_answers_that_its_effect_rests_on(made, effects):
    wanted = [each for each in effects.values() if each.class_ == "car"]
    assert {each.stage for each in wanted} == {"screen", "confirm"}
    for effect, own in zip(wanted, swept_trials(made, wanted), strict=True):
        assert len(own.first) == own.answered == effect.pictures > 0
        for trial in own.first[:3]:
            pixels = [np.asarray(each.picture(SIDE)) for each in trial.pictures]
            assert shows(pixels[0], effect.cue)
            assert effect.stage == "screen" or not shows(pixels[1], effect.cue)
            assert trial.with_cue.recipe != trial.without_cue.recipe
        if effect.stage == "confirm":
            rises = defaultdict(list)
            for trial in own.first:
                with_cue, control = (each.exchange.p_yes for each in trial.pictures)
                rises[trial.cutout_id].append(with_cue - control)
            assert fmean(map(fmean, rises.values())) == pytest.approx(effect.effect, abs=1e-6)


def test_the_first_pairs_are_those_that_were_made_first(made, effects):
    stored = made.query(
        "select image from sweep_pastes join cues using (cue_id) join image_files using (image_id) "
        "where cue = 'bus' and stage = 'confirm' order by paste_id"
    )
    [own] = swept_trials(made, [effects["bus", "car"]], most=5)
    assert [trial.with_cue.image for trial in own.first] == [row["image"] for row in stored[:5]]
    assert own.answered == len(stored)


@pytest.mark.slow
@piloted
async def test_the_browser_goes_from_the_grid_to_a_pair_and_rejects_its_cutout(copied, effects):
    [own] = swept_trials(copied, [effects["bus", "car"]])
    async with Browser(copied.path).run_test() as pilot:
        await sees(pilot, "(1 of 2)", "<script>", "Not finished", "PENDING", gone="●")
        await pilot.press("m", "slash", *"bus car", "enter")
        shown = await sees(pilot, "(2 of 2)", HEADLINE, "only screened", gone="laptop")
        assert re.search(r"pasting in car\nbus ●\d+", shown)
        await pilot.press("enter")
        await sees(pilot, HEADLINE, "24 pairs of pictures", "Control", "yes P(yes) 0.", "▀")
        await pilot.press("down", "c")
        await sees(pilot, "checked cut-outs")
        await pilot.press("x")
        await sees(pilot, f"{own.first[1].cutout_id} rejected")
        await pilot.press("escape")
        left = sum(trial.cutout_id != own.first[1].cutout_id for trial in own.first)
        await sees(pilot, f"{left} pairs of pictures")
        await pilot.press("escape")
        await sees(pilot, "pasting in", f"on {left} pictures")
        await pilot.press("escape", "escape", "question_mark")
        await sees(pilot, "No audit yet", "g Grid of a sweep")
        await pilot.press("escape", "g")
        await sees(pilot, "pasting in", "PENDING")


@pytest.mark.slow
@piloted
async def test_the_browser_finds_a_pair_in_a_large_grid(made, effects, monkeypatch):
    large = replace(enlarged(effects["bus", "car"]), sweeps=swept(made).sweeps)
    monkeypatch.setattr("spurlens.results.overview.swept_in", lambda *_: large)
    async with Browser(made.path).run_test() as pilot:
        await sees(pilot, "240 things", HEADLINE)
        await pilot.press("slash", *"239 c79", "enter")
        await sees(pilot, "SCREENED", "“thing 239”", "c79", gone="bus")
        await pilot.press("slash", *"zz", "enter")
        await sees(pilot, "No thing or class has that name.")


@pytest.mark.slow
@piloted
async def test_the_grid_says_when_there_is_no_sweep(store):
    async with Browser(store.path).run_test() as pilot:
        await sees(pilot, "Progress", "Next")
        await pilot.press("g")
        await sees(pilot, "No sweep has a result yet")
        await pilot.press("enter", "m", "c", "escape")
        await sees(pilot, "Progress")


def test_the_report_gives_the_confirmed_pairs_and_then_every_cell(page, effects):
    assert "1 confirmed shortcut in 2 sweeps, so far" in text_of(page)
    assert page.index('id="findings"') < page.index('id="tested"') < page.index('id="grids"')
    assert effects["bus", "car"].reason in text_of(page, "findings")
    others = [each for each in effects.values() if each.standing not in (None, "confirmed")]
    assert others and all(each.reason in text_of(page, "tested") for each in others)
    cells = [text_of(each) for each in opened_cells(page)]
    assert len(cells) == 2 * len(effects) == 48
    [confirmed] = [each for each in cells if each.startswith("confirmed")]
    assert "6 are shown, in about those shares, and 18 are left out." in confirmed
    assert f"All that was pasted in: {effects['bus', 'car'].cutouts} cut-outs" in confirmed
    assert confirmed.count("Control") == 6
    screened = [each for each in cells if each.startswith("screened")]
    assert screened and all("decides nothing" in e and "Control" not in e for e in screened)
    assert "spurlens sweep" in text_of(page, "left-out")
    assert "…/pulled" in text_of(page, "setup")


def test_the_report_holds_each_picture_once_and_nothing_private(page, made):
    ids = re.findall(' id="([^"]*)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall('href="#([^"]*)"', page)) <= set(ids)
    pictures = [each.tobytes() for each in pictures_in(page)]
    assert len(set(pictures)) == len(pictures) < page.count("<use ")
    assert str(made.path.parent) not in page and "/private" not in page
    assert not re.search("<script|<img", page)
    assert f"Sweep of {HOSTILE} on photos" in text_of(page)


def test_a_narrowed_report_says_what_is_missing_and_finds_it_moved(copied, cli, tmp_path):
    (tmp_path / "photos").rename(tmp_path / "moved")
    words = ["report", "r.html", "--model", MODEL, "--class", "car"]
    said = cli(*words).output
    assert "1 sweep, 0 pictures" in said and "--images DIR" in said
    assert "No picture: missing" in (tmp_path / "r.html").read_text("utf-8")
    assert not cli(*words, "--images", "moved").stderr
    text = text_of((tmp_path / "r.html").read_text("utf-8"))
    assert "8 things and 1 class" in text
    assert not re.search("No picture|mouse|script>", text)


def test_a_report_holds_audits_beside_a_sweep_within_its_limit(copied, tmp_path):
    spurlens.ingest(copied, write_manifest(tmp_path / "pictures", kitchen_labels()))
    spurlens.add_cues(copied, "cup", CUES)
    spurlens.score(copied, SeededDetector(), kitchen := Scope(["cup"], dataset="kitchen"))
    spurlens.judge(copied, ScriptedJudge(), kitchen, k=10)
    written = spurlens.write_report(copied, out := tmp_path / "r.html", max_bytes=110_000)
    assert written.size <= 110_000
    page = out.read_text("utf-8")
    assert "1 confirmed shortcut in 1 audit and 2 sweeps" in text_of(page)
    assert "Ranked highest for spoon" in text_of(page, "evidence")
    assert written.cells_left_out and "No room for its" in page
    assert all("<use " in each for each in opened_cells(page) if "cell confirmed" in each)
    assert gather(copied, Scope(dataset="kitchen"), None, None).grids == []


def test_a_large_grid_is_cut_to_its_room_and_keeps_its_confirmed_pairs(made, effects):
    contents = gather(made, CLASSES, None, None)
    large = enlarged(confirmed := effects["bus", "car"])
    large.effects[1:13] = [replace(confirmed, class_=f"c{number}") for number in range(1, 13)]
    section = sweep_section(made, large.grids, None, 400_000, Page(contents, None))
    html = "".join(section.parts)
    assert len(html.encode()) <= 400_000
    assert "only for the strongest 15 things and 10 classes" in text_of(html)
    assert html.count('class="card cell confirmed"') == 13
    assert section.cells_left_out == 240 * 80 - 153


@pytest.mark.slow
def test_a_cell_opens_by_keyboard_on_a_phone_and_a_confirmed_one_is_printed(made, page):
    with sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=program("chromium"))
        tab = chromium.new_page(viewport={"width": 390, "height": 800}, java_script_enabled=False)
        tab.set_default_timeout(1000 * PATIENCE)
        tab.goto(made.path.with_name("report.html").as_uri())
        assert tab.locator(".cell:visible").count() == tab.locator(".cell.confirmed").count() == 1
        tab.locator(".grid .screened a").first.press("Enter")
        assert tab.locator(".cell:target svg").count() == 4
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        tab.locator(".cell:target").get_by_text("To the grid").press("Enter")
        assert tab.locator(".grid .screened a:focus").count() == 1
        tab.emulate_media(media="print")
        assert HEADLINE in tab.locator(".cell:visible").inner_text()
