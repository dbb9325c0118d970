import json

import numpy as np
import pytest
from pycocotools import mask as coco_mask
from standins import ScriptedJudge, SeededDetector, draw

import spurlens
from spurlens import Scope

MASKED = Scope(["cup"], ["masked"])
SQUARE = np.zeros((24, 32), "uint8", order="F")
SQUARE[4:10, 8:14] = 1
BOX = np.zeros((24, 32), bool)
BOX[2:14, 6:20] = True
RUNS = [8 * 24 + 4, *[6, 18] * 5, 6, 14 + 18 * 24]


def write(folder, segmentation):
    for number in range(10):
        draw(folder / f"{number:03}.png", number)
    instances = [{"bbox": [6, 2, 14, 12], "segmentation": segmentation}, {"bbox": [30, 20, 2, 4]}]
    content = {
        "images": [
            {"id": n, "file_name": f"{n:03}.png", "width": 32, "height": 24} for n in range(10)
        ],
        "categories": [{"id": 1, "name": "cup"}],
        "annotations": [
            {"image_id": n, "category_id": 1, **each} for n in range(10) for each in instances
        ],
    }
    (folder / "cups.json").write_text(json.dumps(content))
    return folder / "cups.json"


@pytest.mark.parametrize(
    ("segmentation", "covered", "method"),
    [
        ([[8, 4, 13, 4, 13, 9, 8, 9]], SQUARE, "mask and box"),
        ({"size": [24, 32], "counts": RUNS}, SQUARE, "mask and box"),
        (
            {"size": [24, 32], "counts": coco_mask.encode(SQUARE)["counts"].decode()},
            SQUARE,
            "mask and box",
        ),
        ([], BOX, "box"),
    ],
)
def test_every_instance_is_blacked_out(store, tmp_path, cli, segmentation, covered, method):
    spurlens.ingest(store, write(tmp_path, segmentation))
    spurlens.add_cues(store, "cup", ["spoon"])
    spurlens.score(store, SeededDetector())
    spurlens.judge(store, judge := ScriptedJudge(), MASKED)
    expected = covered.astype(bool)
    expected[20:, 30:] = True
    assert np.array_equal(~np.asarray(judge.pictures[3]).any(axis=2), expected)
    assert f"blacked out by {method}" in cli("gaps", "--task", "masked").stdout


def test_an_answer_belongs_to_the_pixels_that_were_shown(store, tmp_path):
    spurlens.ingest(store, write(tmp_path, []))
    spurlens.add_cues(store, "cup", ["spoon"])
    spurlens.score(store, SeededDetector(), MASKED)
    both = Scope(tasks=["recognition", "masked"])
    spurlens.judge(store, judge := ScriptedJudge(), both)
    assert len(judge.asked) == 60

    spurlens.ingest(store, write(tmp_path, [[8, 4, 13, 4, 13, 9]]))
    assert [row["task"] for row in store.query("from best_cues")] == ["recognition"]
    spurlens.judge(store, judge := ScriptedJudge(), both)
    assert len(judge.asked) == 30


def test_without_boxes_the_masked_pool_is_empty(scored, heard):
    spurlens.judge(scored, judge := ScriptedJudge(), MASKED, heard)
    assert judge.calls == []
    assert "needs boxes or masks" in heard.notes[-1]
    assert scored.query("select state, pool_size from audit_states") == [
        {"state": "too small", "pool_size": 0}
    ]
