"""Mining, with a stand-in detector in whose world a widget comes with known things."""

import pytest
from standins import ScriptedJudge, draw, number_of, score_of, write_manifest

import spurlens
from spurlens import Detection, Identity, Scope
from spurlens.language.vocabulary import visible_things
from spurlens.stages.cues import mine

OBJECT, WITHIN, BESIDE = (0.25, 0.25, 0.75, 0.75), (0.3, 0.3, 0.4, 0.4), (0, 0, 0.2, 0.2)
# With a widget: each word's highest score, and its box.
WORLD = {
    "widget": (0.9, OBJECT),
    "workbench": (0.8, BESIDE),
    "desk": (0.4, BESIDE),  # ranks as the workbench does
    "wrench": (0.5, BESIDE),
    "gear": (0.9, OBJECT),
    "screw": (0.9, WITHIN),
    "dust": (0.03, BESIDE),
}


class Workshop:
    identity = Identity("workshop")

    def __init__(self, boxes=True, dies_at=None):
        self.boxes, self.dies_at, self.seen = boxes, dies_at, []

    def detect(self, requests):
        numbers = [number_of(picture) for picture, _ in requests]
        if len(self.seen) == self.dies_at:
            raise KeyboardInterrupt
        self.seen += numbers
        return [
            [self.find(n, w) for w in words]
            for n, (_, words) in zip(numbers, requests, strict=True)
        ]

    def find(self, number, word):
        if word not in WORLD:
            return Detection(0.001)
        most, box = WORLD[word]
        score = score_of(number, "workbench" if word == "desk" else word)
        other = 0.3 if word == "desk" else 0.01
        return Detection(score * (most if number < 30 else other), box if self.boxes else None)


@pytest.fixture
def widgets(store, tmp_path):
    rows = [f"{n}.png,widget," + ("yes,.25,.25,.75,.75" if n < 30 else "no") for n in range(60)]
    for number in range(60):
        draw(tmp_path / f"{number}.png", number)
    (tmp_path / "a.csv").write_text("\n".join(["image,class,present,x1,y1,x2,y2", *rows]))
    spurlens.ingest(store, tmp_path / "a.csv")
    return store


def test_the_vocabulary_is_large_and_tidy():
    words = visible_things()
    assert len(words) > 1400
    assert [word for word in words if spurlens.names.cue_name(word) != word] == []


def test_context_is_kept_and_the_rest_is_dropped_with_its_reason(widgets, cli):
    mined = spurlens.mine_cues(widgets, Workshop())
    assert sorted(mined["widget"]) == ["workbench", "wrench"]
    reasons = {row["cue"]: row["reason"] for row in cli.rows("cues", "list", "--rejected")}
    assert [reasons[word] for word in ("gear", "screw", "dust", "desk")] == [
        "its boxes lie on the object",
        "its boxes lie inside the object's, as a part's do",
        "the detector barely sees it",
        "it ranks the pictures as 'workbench' does",
    ]
    for row in cli.rows("cues", "list"):
        assert (row["auc"] > 0.9, row["score_present"] > row["score_absent"], row["inside"]) == (
            True,
            True,
            0,
        )


def test_score_mines_and_passes_each_picture_once(widgets, heard):
    detector, both = Workshop(), Scope(tasks=["recognition", "hallucination"])
    assert spurlens.score(widgets, detector, both, heard).finished
    assert "Mined cues from the pictures for widget" in heard.notes[0]
    spurlens.score(widgets, detector, both)
    assert spurlens.mine_cues(widgets, detector, Scope(["widget"])) == {}
    assert sorted(detector.seen) == list(range(60))
    assert len(widgets.query("from detections")) == 60 * 3
    assert not list(widgets.path.parent.glob("*.mining"))
    for row in widgets.query("from cue_scores"):
        found = detector.find(int(row["image"][:-4]), row["cue"])
        assert (row["score"], row["x1"]) == pytest.approx((found.score, found.box[2]))


def test_an_audit_needs_no_list(widgets):
    spurlens.audit(widgets, Workshop(), ScriptedJudge(), k=10)
    assert len(widgets.query("from findings")) == 1


def test_an_interrupted_mining_goes_on(widgets):
    with pytest.raises(KeyboardInterrupt):
        spurlens.mine_cues(widgets, Workshop(dies_at=25))
    assert len(spurlens.mine_cues(widgets, detector := Workshop())["widget"]) == 2
    assert len(detector.seen) == 35


def test_the_sample_is_bounded(widgets, monkeypatch):
    monkeypatch.setattr(mine, "MOST_PRESENT", 12)
    monkeypatch.setattr(mine, "MOST_OTHERS", 15)
    spurlens.mine_cues(widgets, detector := Workshop())
    assert len(detector.seen) == 27


def test_your_own_vocabulary(widgets, tmp_path):
    (tmp_path / "words.txt").write_bytes(b'\xef\xbb\xbf# tools\r\n"Wrench",\r\n\r\nwidgets\r\ngear')
    assert spurlens.mine_cues(widgets, Workshop(), vocabulary="words.txt") == {"widget": ["wrench"]}


@pytest.mark.parametrize(
    ("others", "boxes", "notes", "parts"),
    [
        (
            "gadget",
            True,
            ["pictures of other classes were used", "the detector's were used"],
            False,
        ),
        (None, False, ["may be poor", "parts and synonyms are left in"], True),
    ],
)
def test_it_says_how_far_to_trust_a_list(store, tmp_path, heard, others, boxes, notes, parts):
    rows = [(n, "widget" if n < 30 else others, True) for n in range(60 if others else 30)]
    spurlens.ingest(store, write_manifest(tmp_path, rows))
    mined = spurlens.mine_cues(store, Workshop(boxes), Scope(["widget"]), heard)["widget"]
    assert ("wrench" in mined, "screw" in mined) == (True, parts)
    assert [wanted in note for wanted, note in zip(notes, heard.notes, strict=True)] == [True] * 2
