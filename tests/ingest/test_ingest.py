import json
import os
import shutil

import pytest
from standins import ScriptedJudge, SeededDetector, draw, kitchen_labels, write_manifest

import spurlens
from spurlens import Scope, SpurlensError
from spurlens.imaging import pictures


def pool(store, name, task, **more):
    """The images that a pool holds, by number."""
    spurlens.add_cues(store, name, ["floor"])
    spurlens.score(store, SeededDetector(), Scope([name], [task], **more))
    rows = store.query(
        "select image from pool_images('rankings') "
        "join rankings using (ranking_id, dataset, class) "
        "join dataset_images using (dataset, image_id) "
        "where class = $name and task = $task and negatives = $negatives",
        name=name,
        task=task,
        negatives=more.get("negatives", "all"),
    )
    return sorted(int(row["image"][:3]) for row in rows)


@pytest.fixture
def coco(tmp_path):
    """A cup in picture 0, a bowl in 1, a bus in 2 and nothing in 3."""
    for number in range(4):
        draw(tmp_path / f"{number:03}.png", number)
    kinds = [("cup", "kitchen"), ("bowl", "kitchen"), ("bus", "vehicle")]
    content = {
        "images": [
            {"id": n, "file_name": f"{n:03}.png", "width": 32, "height": 24} for n in range(4)
        ],
        "categories": [{"id": n, "name": a, "supercategory": b} for n, (a, b) in enumerate(kinds)],
        "annotations": [
            {"image_id": n, "category_id": n, "bbox": [8, 6, 16, 12]} for n in range(3)
        ],
    }
    (tmp_path / "tiny.json").write_text(json.dumps(content))
    return tmp_path / "tiny.json"


def test_in_coco_no_annotation_means_absent(store, coco):
    found = spurlens.ingest(store, coco)
    assert (found.images, found.classes, found.present, found.absent) == (4, 3, 3, 9)
    assert pool(store, "cup", "recognition") == [0]
    assert pool(store, "cup", "hallucination") == [1, 2, 3]
    assert pool(store, "cup", "hallucination", negatives="related") == [1]
    assert {row["area"] for row in store.query("from labels")} == {0.25}
    with pytest.raises(SpurlensError, match="Choose --negatives"):
        spurlens.judge(store, ScriptedJudge(), Scope(tasks=["hallucination"]))


def test_in_a_manifest_no_row_means_unknown(store, tmp_path):
    spurlens.ingest(
        store, write_manifest(tmp_path, [(0, "cup", True), (1, "cup", False), (2, "bowl", True)])
    )
    assert pool(store, "cup", "hallucination") == [1]


def test_the_coco_sample(store, sample):
    found = spurlens.ingest(store, sample / "coco/instances.json", sample / "coco/images")
    assert (found.dataset, found.images, found.present, found.skipped) == ("coco", 571, 2076, {})
    [counts] = store.query(
        "select count(*) filter (class = 'cup') as cups, "
        "count(distinct image_id) filter (erased_by = 'box') as boxes_only from labels"
    )
    assert counts["cups"] == 80
    assert 100 < counts["boxes_only"] <= 109


def test_an_unchanged_file_is_not_read_again(ingested, tmp_path, monkeypatch):
    read, read_file = [], pictures.read_file
    monkeypatch.setattr(
        pictures, "read_file", lambda path: read.append(path.name) or read_file(path)
    )
    monkeypatch.setattr(pictures, "examine", lambda data: pytest.fail("decoded again"))
    os.utime(tmp_path / "pictures/007.png", (1, 1))
    assert spurlens.ingest(ingested, "pictures/kitchen.csv").images == 60
    assert read == ["007.png"]


def test_a_changed_file_is_a_new_image(judged, tmp_path):
    draw(tmp_path / "pictures/000.png", 700)
    assert spurlens.ingest(judged, "pictures/kitchen.csv").images == 60
    spurlens.score(judged, detector := SeededDetector())
    assert [number for number, _ in detector.calls] == [700]


def test_duplicates_are_one_image_and_disagreement_is_unknown(store, coco, tmp_path):
    shutil.copy(tmp_path / "000.png", tmp_path / "003.png")
    found = spurlens.ingest(store, coco)
    assert (found.images, found.duplicates, found.contradictory) == (3, 1, 1)
    assert pool(store, "cup", "recognition") == []
    assert pool(store, "cup", "hallucination") == [1, 2]
    assert pool(store, "bus", "hallucination") == [0, 1]


def test_bad_images_are_skipped_counted_and_listed(cli, coco, tmp_path):
    (tmp_path / "001.png").unlink()
    (tmp_path / "002.png").write_bytes((tmp_path / "002.png").read_bytes()[:900])
    (tmp_path / "003.png").write_text("<html>")
    assert "1 image, 3 classes" in cli("ingest", coco).stdout
    listed = cli("status").stdout
    for line in (
        "Skipped images (3",
        "001.png (missing)",
        "002.png (damaged",
        "003.png (not a picture",
    ):
        assert line in listed


def test_a_corrected_file_updates_labels_and_keeps_results(judged, tmp_path):
    counts = "select (select count(*) from detections), (select count(*) from judgments)"
    before = judged.query(counts)
    corrected = [(n, name, present and n != 0) for n, name, present in kitchen_labels()]
    spurlens.ingest(judged, write_manifest(tmp_path / "pictures", corrected))
    assert judged.query(counts) == before
    assert pool(judged, "cup", "recognition") == list(range(1, 40))


def test_another_dataset_of_the_same_default_name_replaces_nothing(ingested, tmp_path):
    other = write_manifest(tmp_path / "other", [(0, "bus", True), (900, "bus", True)])
    with pytest.raises(SpurlensError, match="another --name"):
        spurlens.ingest(ingested, other)
    assert len(ingested.query("from dataset_images")) == 60


def test_augmented_copies_count_once(store, tmp_path):
    for number in range(4):
        draw(tmp_path / f"{number:03}.png", number)
    rows = ["image,class,group", "000.png,cup,a", "001.png,cup,a", "002.png,cup,a", "003.png,cup,"]
    (tmp_path / "copies.csv").write_text("\n".join(rows))
    assert spurlens.ingest(store, "copies.csv").copies == 2
    first, last = pool(store, "cup", "recognition")
    assert first in (0, 1, 2)
    assert last == 3
