"""A plain folder of pictures: when it is taken for one, and what works without labels."""

import shutil
from pathlib import Path

import pytest
from loopback import completion
from standins import ScriptedJudge, SeededDetector, draw, kitchen_labels, write_manifest

import spurlens
from spurlens import Scope, SpurlensError


def folder_of(*files, name="photos"):
    """Every picture differs, and every other file holds nothing that is recognised."""
    for number, file in enumerate(files, 500):
        path = Path(name, file)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix.lower() in (".png", ".jpg"):
            draw(path, number)
        else:
            path.write_text("<notes/>")
    return name


@pytest.mark.parametrize(
    ("files", "splits"),
    [
        (["a.png", "b é.JPG"], {}),
        (["images/a.png", "images/b.png"], {}),
        (["Unlabeled/a.png"], {}),
        (["archive/images/a.png"], {}),
        (["train/a.png", "train/b.png", "valid/a.png"], {"train": 2, "val": 1}),
        (["images/train/a.png", "images/val/a.png"], {"train": 1, "val": 1}),
        (["train/images/a.png", "val/images/a.png"], {"train": 1, "val": 1}),
    ],
)
def test_pictures_in_no_class_s_folder_are_plain(store, files, splits):
    found = spurlens.ingest(store, folder_of(*files))
    assert (found.format, found.images, found.splits) == ("pictures", len(files), splits)
    assert (found.classes, found.present, found.absent, found.notes) == (0, 0, 0, [])
    assert store.query("from classes") == []


@pytest.mark.parametrize(
    ("files", "note"),
    [
        (["cup/a.png"], ""),
        (["images/cup/a.png", "images/bowl/a.png"], ""),
        (["cup/a.png", "unlabeled/a.png", "unlabeled/b.png"], "not a class"),
        (["train/cup/a.png", "test/a.png", "test/b.png"], "outside any class"),
        (["cover.png", "cup/a.png", "bowl/a.png"], "outside any class"),
        (["cover.png", "train/cup/a.png", "train/bowl/a.png"], "outside any class"),
    ],
)
def test_a_folder_per_class_stays_one(store, files, note):
    found = spurlens.ingest(store, folder_of(*files))
    assert found.format == "folders"
    assert [note in each for each in found.notes] == [True] * bool(note)


def test_a_camera_s_dump_is_read_whole(store):
    found = spurlens.ingest(store, folder_of("a.png", "b.png", "june/a.png", "july/raw/a.png"))
    assert (found.format, found.images) == ("pictures", 4)
    assert found.notes == ["The names of these folders are not taken as classes: july/raw, june."]


def test_masks_are_no_photographs(store):
    found = spurlens.ingest(store, folder_of("images/a.png", "masks/a.png"))
    assert found.images == 1
    assert found.notes == ["Left out as masks (--format pictures takes them too): masks."]


def test_the_format_takes_every_picture_whatever_else_is_there(store):
    write_manifest(Path(folder_of("cup/a.png", "bowl/b/a.png", "masks/a.png")), kitchen_labels(2))
    found = spurlens.ingest(store, "photos", format="pictures")
    assert (found.images, found.classes) == (5, 0)
    assert [note.rpartition(": ")[2] for note in found.notes] == ["kitchen.csv."]


@pytest.mark.parametrize(
    "file", ["a.json", "a.xml", "a.CSV", "labels/a.txt", "a.yaml", "meta/a.parquet"]
)
def test_a_file_that_may_hold_labels_is_named(store, file):
    [note] = spurlens.ingest(store, folder_of("images/a.png", "clip.mp4", file)).notes
    assert "may hold labels" in note
    assert note.endswith(f": {file}.")


def test_a_split_is_chosen(store):
    folder_of("train/a.png", "val/a.png")
    assert spurlens.ingest(store, "photos", split="validation").splits == {"val": 1}
    found = spurlens.ingest(store, "photos/train")
    assert (found.dataset, found.splits) == ("photos-train", {"train": 1})


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        (["a.txt"], {}, "holds no pictures, and no annotation file .* It reads COCO"),
        (["a.txt"], {"format": "pictures"}, "lists no images"),
        (["a.heic"], {}, r"a\.heic is (?!.*--images)"),
        (["a.png"], {"format": "folders"}, "no folder per class. --format pictures"),
        (["a.png"], {"images": "."}, "Leave out --images"),
        (["a.png"], {"split": "val"}, "has no splits"),
    ],
)
def test_what_cannot_be_read_is_refused(store, files, settings, message):
    with pytest.raises(SpurlensError, match=message):
        spurlens.ingest(store, folder_of(*files), **settings)
    assert store.query("from datasets") == []


@pytest.mark.parametrize("settings", [{}, {"name": "photos", "format": "pictures"}])
def test_plain_pictures_never_replace_labels(store, settings):
    labels = write_manifest(Path("photos"), kitchen_labels(4), "labels.csv")
    spurlens.ingest(store, labels)
    before = store.query("from labels")
    labels.unlink()
    with pytest.raises(SpurlensError, match=r"'photos' has labels.* forget dataset photos"):
        spurlens.ingest(store, "photos", **settings)
    assert store.query("from labels") == before


def test_the_images_of_a_labelled_dataset_are_another_dataset(store):
    labels = write_manifest(Path("coco/images"), kitchen_labels(4), "labels.csv")
    spurlens.ingest(store, shutil.move(labels, "coco"))
    assert spurlens.ingest(store, "coco/images").dataset == "images"
    assert store.query("select distinct dataset from labels") == [{"dataset": "coco"}]
    with pytest.raises(SpurlensError, match="another --name"):
        spurlens.ingest(store, folder_of("a.png", name="other/images"))


def test_labels_can_be_added_later(store):
    labels = write_manifest(Path("photos"), kitchen_labels(4), "labels.csv")
    spurlens.ingest(store, "photos", format="pictures")
    found = spurlens.ingest(store, labels)
    assert (found.dataset, found.classes, found.files_read) == ("photos", 2, 0)


def test_the_command_counts_no_labels_and_names_the_next_step(cli):
    said = cli("ingest", folder_of("a.png", "b.png"))
    assert said.stdout.splitlines() == [
        "photos (pictures): 2 images, no labels; 2 files read, 0 duplicates, 0 skipped.",
        f"Images are in {Path('photos').resolve()}.",
    ]
    assert said.stderr.endswith("Next: spurlens sweep --model MODEL --class CLASS\n")
    assert "--class CLASS --db b.duckdb" in cli("ingest", "photos", "--db", "b.duckdb").stderr


@pytest.fixture
def plain(store):
    spurlens.ingest(store, folder_of("a.png", "b.png"))
    return store


NO_LABELS = "The dataset 'photos' has no labels.*`spurlens sweep "


@pytest.mark.parametrize(
    "line",
    [
        "classes",
        "classes say cup mug",
        "classes lookalike cup bowl",
        "cues propose --llm openai:a",
        "exclude cup a.png",
        "exclude cup --file rows.csv",
        "relabel cup a.png --present",
        "import scores rows.csv --detector a",
        "import answers rows.csv --model a",
        "judge --model openai:a",
        "judge --model openai:a --class cup --dry-run",
        "remedy set",
        "verify",
        "verify --model openai:a",
    ],
)
def test_a_command_that_needs_labels_points_to_sweep(plain, cli, server, line):
    Path("rows.csv").write_text("image,class,cue,score,prompt,response\na.png,bowl,a,1,Any?,No")
    said = cli(*line.split(), exits=1).stderr
    assert "'photos' has no labels" in said
    assert "`spurlens sweep " in said
    assert server.requests == []


@pytest.mark.parametrize("scope", [Scope(), Scope(["cup"])])
@pytest.mark.parametrize("stage", [spurlens.score, spurlens.mine_cues])
def test_a_detector_s_stage_points_to_sweep(plain, stage, scope):
    with pytest.raises(SpurlensError, match=NO_LABELS):
        stage(plain, SeededDetector(), scope)


def test_beside_labels_the_stages_use_those(ingested, plain):
    spurlens.score(plain, detector := SeededDetector())
    assert spurlens.judge(plain, ScriptedJudge(), k=10).finished
    assert max(number for number, _ in detector.calls) < 60
    with pytest.raises(SpurlensError, match=NO_LABELS):
        spurlens.score(plain, detector, Scope(dataset="photos"))
    with pytest.raises(SpurlensError, match="Unknown class 'cpu'"):
        spurlens.score(plain, detector, Scope(["cpu"]))


@pytest.mark.parametrize("beside_labels", [False, True])
def test_any_class_can_have_cues(request, cli, server, beside_labels):
    if beside_labels:
        request.getfixturevalue("ingested")
    cli("ingest", folder_of("a.png"))
    assert "yak has 1" in cli("cues", "add", "yak", "snow").stdout
    server.script = lambda number, request: completion("1. hill\n2. fence\n3. hay")
    cli("cues", "propose", "--llm", "openai:a", "--class", "yak", "--no-review")
    listed = {(row["class"], row["cue"]) for row in cli.rows("cues", "list")}
    assert {("yak", "snow"), ("yak", "hill")} <= listed
    assert (("cup", "spoon") in listed) == beside_labels
