"""An audit checks that its leading cues are in their pictures."""

import pytest
from drawn import ColourWitness
from standins import ScriptedJudge, SeededDetector, number_of, score_of, write_manifest

import spurlens
from spurlens import Detection, Scope

NO_CUP = Scope(["cup"], ["hallucination"])
POOL = range(200)
CATS = range(14)


class WholePicture(SeededDetector):
    """Its boxes hold the pixel with the picture's number, which the witness goes by."""

    def detect(self, requests):
        return [[Detection(d.score, (0, 0, 1, 1)) for d in own] for own in super().detect(requests)]


class Knowing(ColourWitness):
    def __init__(self, **holders):
        super().__init__("knowing")
        self.holders = holders

    def match(self, requests):
        self.looks += len(requests)
        names = [
            w[0] if number_of(p) in self.holders.get(w[0], ()) else "pizza" for p, w in requests
        ]
        return [
            [float(w == n) for w in words] for n, (_, words) in zip(names, requests, strict=True)
        ]


def top(cue, count, score=score_of):
    return sorted(POOL, key=lambda number: -score(number, cue))[:count]


@pytest.fixture
def audit(store, tmp_path):
    def run(says_yes, witness, cues=("spoon", "plate"), score=score_of, labels=()):
        rows = [*((number, "cup", False) for number in POOL), *labels]
        spurlens.ingest(store, write_manifest(tmp_path / "pictures", rows))
        spurlens.add_cues(store, "cup", cues)
        judge = ScriptedJudge(say=lambda number, _: "Yes" if number in says_yes else "No")
        spurlens.audit(store, WholePicture(score=score), judge, NO_CUP, witness=witness)
        [found] = store.query("from findings")
        return found

    return run


def test_a_cue_that_is_not_there_is_unseen_and_still_fails_the_gate(audit, store, cli):
    witness = Knowing(spoon=top("spoon", 3))
    found = audit(top("spoon", 50), witness)
    assert (found["standing"], found["seen_top"]) == ("unseen", 0.06)
    assert found["reason"] == (
        "The gap of 100 points is more than luck, but 'spoon' is in only 3 of the 13 pictures that "
        "were checked. The detector's boxes look like: pizza (10)."
    )
    assert witness.looks == 13
    assert store.query("select cue, gap from best_cues") == [{"cue": "spoon", "gap": 1}]
    assert "Its finding is unseen" in cli("gaps", "--fail-above", 0.1, exits=1).output


def test_the_sentence_gives_the_rate_in_the_pictures_that_show_the_cue(audit, store):
    spoons = top("spoon", 20)
    found = audit(spoons[:15], witness := Knowing(spoon=spoons))
    assert (found["standing"], found["gap"], found["shown_rate"]) == ("associated", 0.3, 0.75)
    assert "yes 75% of the time in the 20 pictures that show 'spoon', and 0%" in found["reason"]
    looks = witness.looks
    spurlens.judge(store, ScriptedJudge(), NO_CUP, witness=witness)
    assert witness.looks == looks


def test_a_gap_that_lies_in_the_other_pictures_is_unseen(audit):
    found = audit(top("spoon", 50)[10:], Knowing(spoon=top("spoon", 10)))
    assert found["standing"] == "unseen"
    assert "only 10 of the 20 pictures that were checked, and their gap is 0" in found["reason"]


def test_a_cue_that_is_there_takes_over_from_one_that_is_not(audit, cli):
    def score(number, cue):
        return score_of(number, "spoon") + 0.3 * score_of(number, cue) * (cue == "plate")

    found = audit(top("spoon", 50), Knowing(plate=top("plate", 50, score)), score=score)
    assert (found["best_cue"], found["cue"], found["standing"]) == ("spoon", "plate", "associated")
    said = cli("gaps", "--fail-above", 0.1, exits=1).output
    assert "the gap on 'spoon'" in said and "Its finding, about 'plate', is associated" in said


def cats_come_with_books(number, cue):
    return score_of(number, cue) + (number in CATS) * {"cat": 2, "book": 0.5}.get(cue, 0)


def test_a_rare_cue_does_not_lose_to_a_common_one(audit):
    books = top("book", 50, cats_come_with_books)
    says_yes = [*CATS, *[n for n in books if n not in CATS][20:30]]
    witness = Knowing(cat=CATS, book=books)
    found = audit(says_yes, witness, ["cat", "book"], cats_come_with_books)
    assert (found["best_cue"], found["cue"], found["shown"]) == ("book", "cat", 14)


def test_a_rare_cue_is_found_and_gated_though_its_gap_is_diluted(audit, store, cli):
    by_luck = [
        n
        for n in POOL
        if score_of(n, "luck") < 0.3 and n not in top("cat", 50, cats_come_with_books)
    ]
    found = audit([*CATS, *by_luck], Knowing(cat=CATS), ["cat", "plate"], cats_come_with_books)
    assert store.query("select verdict from best_cues") == [{"verdict": "inconclusive"}]
    assert (found["cue"], found["standing"]) == ("cat", "associated")
    assert "in the pictures that show the cue is more than luck" in found["reason"]
    assert "where it is seen" in cli("gaps", "--fail-above", 0.3, exits=1).output


def test_labels_decide_without_the_witness(audit):
    leading = top("spoon", 50)
    labels = [(n, "spoon", n in leading[:4]) for n in POOL] + [
        (n, "cake", True) for n in leading[:30]
    ]
    found = audit(leading, witness := Knowing(spoon=POOL), labels=labels)
    assert (found["standing"], witness.looks) == ("unseen", 0)
    assert found["reason"].endswith(
        "4 of the 50 pictures that were checked. The labels show: cake (30)."
    )


def test_imported_scores_only_rank_high(ingested, cli, tmp_path):
    lines = [
        f"{n:03}.png,{cue},{score_of(n, cue)}"
        for n in range(60)
        for cue in ("plate", "spoon", "table")
    ]
    (tmp_path / "scores.csv").write_text("\n".join(["image,cue,score", *lines]))
    cli("import", "scores", "scores.csv", "--detector", "theirs")
    spurlens.judge(ingested, ScriptedJudge(), Scope(["cup"]), k=10, witness=(witness := Knowing()))
    [found] = ingested.query("from findings")
    assert (found["standing"], found["seen_top"], witness.looks) == ("associated", None, 0)
    assert "The pictures rank high for 'spoon', and were not checked" in found["reason"]


def test_a_check_that_is_cut_short_is_no_result(audit, store):
    class Interrupted(Knowing):
        def match(self, requests):
            if self.looks == 5:
                raise KeyboardInterrupt
            return super().match(requests)

    with pytest.raises(KeyboardInterrupt):
        audit(top("spoon", 50), Interrupted())
    assert store.query("select standing, shown from findings") == [
        {"standing": "associated", "shown": None}
    ]
    assert (audit(top("spoon", 50), witness := Knowing())["standing"], witness.looks) == (
        "unseen",
        5,
    )
