"""Making, adding, rejecting and exporting cut-outs, and what a probe does with them."""

import json
import shutil
import threading

import numpy as np
import pyarrow
import pytest
from audits.test_stages import never_loaded
from drawn import (
    COLOURS,
    ColourDetector,
    ColourWitness,
    PixelJudge,
    is_odd,
    pixels_like,
    scored_scenes,
    sees,
    write_scenes,
)
from PIL import ExifTags, Image, ImageDraw
from probes.test_probe import arms
from pycocotools.mask import frPyObjects
from stage_process import PATIENCE

import spurlens
from spurlens import Scope, SpurlensError
from spurlens.imaging.shapes import Shape
from spurlens.models.protocols import Pace
from spurlens.running import examiner
from spurlens.store.database.runs import Run

pytestmark = pytest.mark.slow

NO_BALL = Scope(["ball"], ["hallucination"])


def leaning():
    return PixelJudge("leaning", sees("red"), weight=5)


class Fooled(ColourDetector):
    """Takes green for blue."""

    def _best(self, pixels, name):
        return super()._best(pixels, "green" if name == "blue" else name)


class Loose(ColourWitness):
    def outline(self, picture, box):
        return super().outline(picture, np.clip(np.add(box, [-0.15, -0.15, 0.15, 0.15]), 0, 1))


class Blind(ColourWitness):
    def outline(self, picture, box):
        return Image.new("L", picture.size)


@pytest.fixture(scope="module")
def audited_once(tmp_path_factory, blank):
    folder = tmp_path_factory.mktemp("drawn")
    made = spurlens.Store(shutil.copy(blank, folder / "spurlens.duckdb"))
    spurlens.judge(scored_scenes(made, [0], pool=60), leaning(), NO_BALL, k=25)
    return folder


@pytest.fixture
def scenes(store, audited_once, tmp_path):
    shutil.copytree(audited_once, tmp_path, dirs_exist_ok=True)
    return store


@pytest.fixture
def no_models(monkeypatch):
    for name in ("open_witness", "open_segmenter"):
        monkeypatch.setattr(examiner, name, lambda *_: pytest.fail("a model was opened"))


def checked(store, cue="red"):
    sql = "from cutouts where cue = $cue and checked_by is not null order by cutout_id"
    return store.query(sql, cue=cue)


def finding(store):
    [row] = store.query("from findings")
    return row


def draw_disc(path, number, colour="red"):
    disc = Image.new("RGBA", (40 + number, 40))
    ImageDraw.Draw(disc).ellipse((2, 2, 38, 38), fill=COLOURS[colour])
    path.parent.mkdir(parents=True, exist_ok=True)
    disc.save(path)
    return path


def test_cut_outs_are_made_once_and_serve_every_model(scenes):
    witness = ColourWitness()
    assert spurlens.make_cutouts(scenes, ColourDetector(), witness=witness).checked == {"red": 16}
    assert {(row["checked_by"], row["witness_name"]) for row in checked(scenes)} == {
        ("witness", "red")
    }
    assert witness.outlines == 16
    again = ColourWitness()
    spurlens.make_cutouts(scenes, never_loaded(ColourDetector()), ["Red"], witness=again)
    assert (again.looks, again.outlines) == (0, 0)

    spurlens.probe(scenes, ColourDetector(), leaning(), n=16)
    spurlens.judge(scenes, other := PixelJudge("other", sees("red"), 5), NO_BALL, k=25)
    spurlens.probe(scenes, detector := ColourDetector(), other, n=16, witness=again)
    assert (again.looks, again.outlines, detector.looks) == (0, 0, 0)


def test_an_interrupted_run_goes_on_where_it_stopped(scenes):
    class Interrupted(ColourWitness):
        def outline(self, picture, box):
            if self.outlines == 5:
                raise KeyboardInterrupt
            return super().outline(picture, box)

    with pytest.raises(KeyboardInterrupt):
        spurlens.make_cutouts(scenes, ColourDetector(), witness=Interrupted())
    assert len(checked(scenes)) == 5
    spurlens.make_cutouts(scenes, ColourDetector(), witness=(witness := ColourWitness()))
    assert (len(checked(scenes)), witness.outlines) == (16, 11)


def test_cut_outs_get_the_same_numbers_whichever_thread_or_save_comes_first(scenes, monkeypatch):
    other = spurlens.Store(shutil.copy(scenes.path, scenes.path.with_name("other.duckdb")))
    spurlens.make_cutouts(other, ColourDetector(), witness=ColourWitness())
    first, overtaken, add = threading.Lock(), threading.Event(), Run.add

    class Overtaken(ColourWitness):
        pace = Pace(threads=2)

        def outline(self, picture, box):
            if first.acquire(blocking=False):
                assert overtaken.wait(PATIENCE)
            elif self.outlines == 5:
                overtaken.set()
            return super().outline(picture, box)

    def add_and_save(run, *outcome):
        add(run, *outcome)
        run._flush("running")

    monkeypatch.setattr(Run, "add", add_and_save)
    spurlens.make_cutouts(scenes, ColourDetector(), witness=Overtaken())
    assert len(checked(other)) == 16 and checked(scenes) == checked(other)


def test_a_cue_that_was_never_scored_is_searched_for(scenes):
    assert spurlens.make_cutouts(scenes, ColourDetector(), ["green"]).checked == {"green": 16}


def test_what_the_detector_mistakes_fails_and_is_named(store, tmp_path):
    spurlens.ingest(store, write_scenes(tmp_path / "s", 0, 30), tmp_path / "s")
    witness = ColourWitness()
    assert spurlens.make_cutouts(store, Fooled(), ["blue"], witness=witness).checked == {"blue": 0}
    rows = store.query("from cutouts")
    assert {(row["checked_by"], row["witness_name"]) for row in rows} == {(None, "grass")}
    assert (len(rows), witness.outlines) == (10, 0)


def test_a_mask_that_misses_the_thing_fails(scenes):
    class Clumsy(ColourWitness):
        def outline(self, picture, box):
            return Image.new("L", picture.size, 255)

    assert spurlens.make_cutouts(scenes, ColourDetector(), witness=Clumsy()).checked == {"red": 0}


def test_a_mask_that_fails_is_not_erased_either(scenes):
    spurlens.probe(scenes, ColourDetector(), judge := leaning(), n=25, witness=Loose())
    assert (finding(scenes)["reason_code"], judge.asked) == ("too_few_cutouts", 0)


def test_the_frames_of_one_scene_count_once(store, tmp_path):
    listing = write_scenes(folder := tmp_path / "frames", 0, 60, patchy=True, odd=True)
    no_ball = [folder / f"{number}.png" for number in range(60, 120)]
    [odd] = [each for each in no_ball if is_odd(np.asarray(Image.open(each)))]
    frame = Image.open(odd).copy()
    for grey, file in enumerate([each for each in no_ball if each != odd][:7]):
        frame.putpixel((0, 0), (grey, grey, grey))
        frame.save(file)
    spurlens.ingest(store, listing, folder)
    spurlens.add_cues(store, "ball", ["red"])
    spurlens.audit(store, ColourDetector(), judge := PixelJudge("odd", is_odd, 8), NO_BALL, k=25)
    spurlens.probe(store, ColourDetector(), judge, cues=["red"])
    erased, pasted = store.query("from probes order by experiment")
    assert (erased["images"] - erased["cutouts"], pasted["cutouts"]) == (7, 16)
    assert sum(is_odd(np.asarray(Image.open(folder / row["image"]))) for row in checked(store)) == 1
    assert finding(store)["standing"] != "confirmed"


def test_another_witness_checks_anew_and_keeps_the_masks(scenes):
    class Doubter(ColourWitness):
        def _name(self, pixels, cue):
            return "grass"

    spurlens.make_cutouts(scenes, ColourDetector())
    spurlens.make_cutouts(scenes, ColourDetector(), ["red"], witness=Doubter("doubter"))
    assert checked(scenes) == []
    spurlens.make_cutouts(scenes, ColourDetector(), ["red"], witness=(first := ColourWitness()))
    assert (len(checked(scenes)), first.outlines) == (16, 0)


def with_labelled_triangles(folder, *more_pieces):
    """The scenes, with each red square labelled by a mask of its lower left half."""
    listing = write_scenes(folder, 0, 60)
    content = json.loads(listing.read_text())
    content["categories"].append({"id": 3, "name": "red"})
    for image in content["images"]:
        found = ColourDetector()._best(np.asarray(Image.open(folder / image["file_name"])), "red")
        if found.score > 0.5:
            x0, y0, x1, y1 = np.multiply(found.box, image["width"]).round().tolist()
            label = {"image_id": image["id"], "category_id": 3, "bbox": [x0, y0, x1 - x0, y1 - y0]}
            pieces = [[x0, y0, x0, y1, x1, y1], *more_pieces]
            content["annotations"].append(label | {"segmentation": pieces})
    listing.write_text(json.dumps(content))
    return listing


def test_labelled_masks_need_no_other_model_and_are_followed(store, tmp_path, no_models):
    spurlens.ingest(store, with_labelled_triangles(tmp_path / "scenes-0"), tmp_path / "scenes-0")
    spurlens.add_cues(store, "ball", ["red"])
    spurlens.audit(store, ColourDetector(), leaning(), NO_BALL, k=25)
    spurlens.probe(store, never_loaded(ColourDetector()), leaning(), NO_BALL, n=16)
    assert {row["checked_by"] for row in store.query("from cutouts")} == {"label"}
    assert finding(store)["standing"] == "confirmed"
    for _, original, *both in arms(store, "paste"):
        cue, control = ((arm != original).any(axis=2) for arm in both)
        rows, columns = np.nonzero(cue)
        assert cue.sum() < 0.8 * (np.ptp(rows) + 1) * (np.ptp(columns) + 1)
        assert control.sum() <= 1.2 * cue.sum()
    for _, original, _, erased in arms(store, "erase"):
        assert 0 < pixels_like(erased, "red").sum() < pixels_like(original, "red").sum()


def test_the_command_takes_labels_without_a_detector(store, cli, tmp_path, no_models):
    spurlens.ingest(store, with_labelled_triangles(tmp_path / "s"), tmp_path / "s")
    assert cli("cutouts", "make", "--cue", "red").stdout == "red: 16 checked cut-outs\n"
    assert store.query("from detectors") == []


@pytest.mark.parametrize(("named", "made"), [("red", 16), ("grass", 0)])
def test_a_labelled_thing_in_pieces_must_be_recognisable(store, tmp_path, named, made):
    spurlens.ingest(store, with_labelled_triangles(tmp_path, [40, 40, 40, 43, 43, 43]), tmp_path)
    witness = ColourWitness()
    witness._name = lambda pixels, cue: named
    assert spurlens.make_cutouts(store, None, ["red"], witness=witness).checked == {"red": made}
    assert witness.outlines == 0


@pytest.mark.parametrize(("named", "made"), [("red", 16), ("grass", 0)])
def test_a_mask_that_may_be_a_crowd_must_be_recognisable(store, tmp_path, named, made):
    content = json.loads((listing := with_labelled_triangles(tmp_path)).read_text())
    side = content["images"][0]["width"]
    for label in content["annotations"]:
        if pieces := label.get("segmentation"):
            [runs] = frPyObjects(pieces, side, side)
            label["segmentation"] = runs | {"counts": runs["counts"].decode()}
    listing.write_text(json.dumps(content))
    spurlens.ingest(store, listing, tmp_path)
    witness = ColourWitness()
    witness._name = lambda pixels, cue: named
    assert spurlens.make_cutouts(store, None, ["red"], witness=witness).checked == {"red": made}


def test_what_a_segmenter_finds_in_a_labelled_box_is_checked_too(store, tmp_path):
    listing = with_labelled_triangles(tmp_path / "scenes-0")
    content = json.loads(listing.read_text())
    for label in content["annotations"]:
        label.pop("segmentation", None)
    listing.write_text(json.dumps(content))
    spurlens.ingest(store, listing, listing.parent)
    spurlens.add_cues(store, "ball", ["red"])
    spurlens.audit(store, ColourDetector(), leaning(), NO_BALL, k=25)
    spurlens.probe(store, ColourDetector(), judge := leaning(), n=16, witness=Loose())
    assert (checked(store), judge.asked) == ([], 0)


def test_a_cut_out_that_carries_the_class_is_not_used_for_it(scenes):
    spurlens.make_cutouts(scenes, ColourDetector())
    first = checked(scenes)[0]
    box = [first["x0"], first["y0"], first["x1"] - first["x0"], first["y1"] - first["y0"]]
    regions = json.dumps({"frame": [1, 1], "orientation": 1, "instances": [{"box": box}]})
    with scenes.write() as db:
        db.run(
            "delete from stated_labels where class = 'ball' and image_id = $image;"
            "insert into stated_labels (dataset, class, image_id, present, regions) "
            "values ('scenes-0', 'ball', $image, true, $regions)",
            image=first["image_id"],
            regions=regions,
        )
    spurlens.judge(scenes, leaning(), NO_BALL, k=25)
    spurlens.probe(scenes, ColourDetector(), leaning(), n=25)
    pasted = {row["cutout_id"] for row in scenes.query("from edits where cutout_id is not null")}
    assert (len(pasted), first["cutout_id"] in pasted) == (16, False)

    # It still says so after a journey through files.
    spurlens.export_cutouts(scenes, "out")
    with scenes.write() as db:
        db.run("delete from stored_cutouts")
    spurlens.add_cutout_folder(scenes, "out")
    [carrier] = scenes.query("from stored_cutouts where len(carries) > 0")
    assert (carrier["file"], carrier["carries"]) == (f"out/red/{first['cutout_id']}.png", ["ball"])
    usable = scenes.query("from usable_cutouts('experiments')")
    assert usable and carrier["cutout_id"] not in {row["cutout_id"] for row in usable}

    # Nor may it carry the class's kin.
    with scenes.write() as db:
        db.run("update classes set supercategory = 'toy'")
        db.run("update stored_cutouts set carries = ['crate'] where len(carries) > 0")
    assert len(scenes.query("from usable_cutouts('experiments')")) == len(usable)


def test_an_imported_cut_out_and_one_from_the_same_photograph_count_once(scenes, tmp_path):
    spurlens.make_cutouts(scenes, ColourDetector())
    spurlens.export_cutouts(scenes, "out")
    with scenes.write() as db:
        db.run("delete from stored_cutouts")
    spurlens.add_cutouts(scenes, "red", sorted((tmp_path / "out/red").iterdir())[:4])
    spurlens.probe(scenes, ColourDetector(), leaning(), n=25)
    assert len(checked(scenes)) == 20
    assert len(scenes.query("from usable_cutouts('experiments')")) == 16


def test_a_rejected_picture_no_longer_counts_as_showing_the_cue(scenes):
    spurlens.make_cutouts(scenes, ColourDetector())
    [first] = scenes.query(
        "select cutout_id from cutouts join cue_groups using (cue, image) "
        "where side = 'top' and rank = 1"
    )
    before = finding(scenes)["shown"]
    spurlens.reject_cutouts(scenes, [first["cutout_id"]])
    assert finding(scenes)["shown"] == before - 1


def test_a_rejected_erasure_of_an_earlier_release_is_not_adopted(scenes):
    spurlens.probe(scenes, ColourDetector(), leaning(), n=16)
    with scenes.write() as db:
        db.run("update experiments set predates_checks = true; update edits set cutout_id = null")
        db.run("update probed_cues set predates_checks = true")
        erased_once = db.value(
            "select min(cutouts.cutout_id) from cutouts join recipes using (image_id) "
            "where json_array_length(recipe, '$[0].boxes') = 1"
        )
    spurlens.reject_cutouts(scenes, [erased_once])
    spurlens.probe(scenes, ColourDetector(), leaning(), n=16)
    assert finding(scenes)["standing"] == "confirmed"


def test_too_few_edits_are_not_blamed_on_the_cut_outs(scenes, cli):
    spurlens.probe(scenes, ColourDetector(), leaning(), n=7)
    assert finding(scenes)["reason_code"] == "too_few_edits"
    assert "-n 8 or more" in cli("gaps").stdout


def test_the_users_files_may_move(scenes, tmp_path):
    def probe():
        spurlens.probe(scenes, ColourDetector(), leaning(), n=8, witness=Blind())

    def add(folder):
        return spurlens.add_cutouts(scenes, "red", sorted((tmp_path / folder).iterdir()))

    for number in range(8):
        draw_disc(tmp_path / "first" / f"{number}.png", number)
    add("first")
    (tmp_path / "first").rename(tmp_path / "second")
    probe()
    assert "some cut-outs have moved" in finding(scenes)["reason"]
    assert add("second") == 0
    probe()
    assert finding(scenes)["standing"] == "confirmed"
    (tmp_path / "second").rename(tmp_path / 'thïrd "place"')
    add('thïrd "place"')
    assert len(list(arms(scenes, "paste"))) == 8


def test_rejecting_withdraws_a_confirmation_until_the_next_probe(scenes, cli):
    spurlens.probe(scenes, ColourDetector(), leaning(), n=16)
    assert finding(scenes)["standing"] == "confirmed"
    [used] = scenes.query("select min(cutout_id) as id from edits")
    cli("cutouts", "reject", used["id"])
    assert finding(scenes)["reason_code"] == "unchecked_probe"
    assert "Next: spurlens probe" in cli("gaps").stdout
    cli("cutouts", "reject", used["id"], "--undo")
    assert finding(scenes)["standing"] == "confirmed"

    cli("cutouts", "reject", used["id"])
    spurlens.probe(scenes, ColourDetector(), judge := leaning(), n=16)
    assert finding(scenes)["standing"] == "confirmed"
    assert 0 < judge.asked <= 12  # the paste, and the erasure in the cut-out's own picture
    assert not scenes.query("from edits where cutout_id = $id", id=used["id"])
    assert "There is no cut-out 999" in cli("cutouts", "reject", 999, exits=1).stderr


def test_too_few_cut_outs_confirm_nothing_until_the_user_supplies_some(scenes, cli, tmp_path):
    spurlens.probe(scenes, ColourDetector(), judge := leaning(), n=16, witness=Blind())
    assert (finding(scenes)["reason_code"], judge.asked) == ("too_few_cutouts", 0)
    assert "`spurlens cutouts add red FILE...`" in cli("gaps").stdout

    files = [draw_disc(tmp_path / "mine" / f"{n}.png", n) for n in range(8)]
    assert "Added 7 cut-outs" in cli("cutouts", "add", "red", *files[:7], files[0]).stdout
    spurlens.probe(scenes, ColourDetector(), judge, n=16)
    assert finding(scenes)["standing"] == "associated"
    assert "Added 1 cut-out " in cli("cutouts", "add", "RED", *files).stdout
    spurlens.probe(scenes, ColourDetector(), judge, n=16)
    assert "on 16 pictures and 8 cut-outs" in finding(scenes)["reason"]
    assert {row["checked_by"] for row in checked(scenes)} == {"user"}


def test_imported_scores_can_be_confirmed_with_the_users_cut_outs(scenes, tmp_path):
    rows = scenes.query("select image, cue, score from cue_scores")
    spurlens.import_scores(scenes, pyarrow.Table.from_pylist(rows), detector="theirs")
    spurlens.judge(scenes, leaning(), NO_BALL, k=25, detector="theirs")
    spurlens.add_cutouts(scenes, "red", [draw_disc(tmp_path / f"{n}.png", n) for n in range(8)])
    spurlens.probe(scenes, None, leaning(), n=16)
    [row] = scenes.query("from findings where detector = 'theirs'")
    assert (row["cue"], row["standing"]) == ("red", "confirmed")


def test_a_bad_file_adds_nothing(scenes, cli, tmp_path):
    good = draw_disc(tmp_path / "good.png", 0)
    (tmp_path / "notes.png").write_text("no picture")
    Image.new("RGBA", (9, 9)).save(tmp_path / "empty.png")
    ImageDraw.Draw(wire := Image.new("RGBA", (1500, 1500))).line((0, 0, 1499, 1499), "red")
    wire.save(tmp_path / "wire.png")
    assert "Name the cue first" in cli("cutouts", "add", "good.png", good, exits=2).stderr
    for name, cause in [
        ("wire", "nothing to cut"),
        ("notes", "not a picture"),
        ("empty", "nothing to cut"),
        ("gone", "missing"),
    ]:
        assert cause in cli("cutouts", "add", "red", good, f"{name}.png", exits=1).stderr
    assert scenes.query("from cutouts") == []


def test_a_turned_png_and_a_plain_photograph(scenes, tmp_path):
    stored = Image.new("RGBA", (40, 20))
    stored.paste((255, 0, 0, 255), (0, 0, 10, 20))
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    stored.save(tmp_path / "turned.png", exif=exif)
    Image.new("RGB", (30, 30), "red").save(tmp_path / "plain.jpg")
    spurlens.add_cutouts(
        scenes, "red", ["turned.png", "plain.jpg"], witness=(own := ColourWitness())
    )
    boxes = {row["image"]: (row["x1"], row["y1"]) for row in checked(scenes)}
    assert (boxes, own.outlines) == ({"turned.png": (1, 0.25), "plain.jpg": (1, 1)}, 1)


def test_an_export_has_a_folder_a_cue_and_is_not_counted_twice(scenes, cli, tmp_path):
    spurlens.make_cutouts(scenes, ColourDetector())
    spurlens.add_cutouts(scenes, "../猫's.b", [draw_disc(tmp_path / "disc.png", 0)])
    assert "17 cut-outs of 2 cues" in cli("cutouts", "export", "out").stdout
    assert {each.name for each in (tmp_path / "out").iterdir()} == {"%2E%2E%2F猫's%2Eb", "red"}
    for row in checked(scenes):
        pixels = np.asarray(Image.open(tmp_path / f"out/red/{row['cutout_id']}.png"))
        assert (pixels == (255, 0, 0, 255)).all()
    assert spurlens.add_cutout_folder(scenes, "out") == 0
    assert "in the way" in cli("cutouts", "export", "out", exits=1).stderr
    with pytest.raises(SpurlensError, match="a folder of pictures for each cue"):
        spurlens.add_cutout_folder(scenes, "out/red")


def test_a_larger_n_is_a_second_look(scenes):
    for n, look in [(4, 1), (10, 1), (10, 1), (20, 2), (25, 3), (99, 3)]:
        spurlens.probe(scenes, ColourDetector(), leaning(), n=n)
        assert scenes.query("select look from probes where experiment = 'paste'") == [
            {"look": look}
        ]


def test_a_shape_loses_specks_and_holes():
    mask = Image.new("L", (100, 100))
    ImageDraw.Draw(mask).ellipse((20, 20, 79, 79), outline=255, width=8)
    mask.putpixel((21, 21), 255)
    pixels = Shape.of(mask).tidied().pixels(mask.size)
    assert [pixels.getpixel(at) for at in [(50, 50), (21, 21), (10, 50)]] == [255, 0, 0]
