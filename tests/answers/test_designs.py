"""A design needs no audit: it names pictures and questions, and the runner does the rest."""

import pytest
from standins import ScriptedJudge

from spurlens import Identity
from spurlens.imaging.alterations import Alteration, Fill
from spurlens.progress import SILENT
from spurlens.running.designs import Design, run_design
from spurlens.running.estimate import estimate_design
from spurlens.store import answers
from spurlens.store.answers.plans import Plan

QUESTION = "What is on the table?"
SMUDGE = Alteration.of([Fill([(0.5, 0.5, 0.9, 0.9)], [(0.0, 0.0)], None)])


class Smudges(Design):
    """Five pictures, each as it is and smudged."""

    def __init__(self, store, classes):
        super().__init__(store, classes)
        self.datasets = {"kitchen"}

    def open(self, db):
        answers.add_questions(db, [answers.Question(QUESTION, name) for name in self.classes])
        answers.add_recipes(db, [("kitchen", image_id, SMUDGE) for image_id in range(1, 6)])

    def plan(self, db):
        trials = """
            with trials as (
                select $judge as judge_id, dataset, image_id, unnest(['', $smudge]) as alteration,
                    $question as question, 0 as turn
                from dataset_images where image_id <= 5
            )
            from unanswered('trials')
        """
        given = {"judge": self.judge_id, "smudge": SMUDGE.key, "question": QUESTION}
        return Plan(self.store, db, trials, **given)


@pytest.fixture
def judge():
    return ScriptedJudge(say=lambda *_: "There is a cup. There is no bowl.")


def readings(store):
    rows = store.query("select class, answer, count(*) as n from readings group by all")
    return {tuple(row.values()) for row in rows}


def test_it_is_estimated_limited_and_resumed_without_a_ranking(ingested, judge):
    design = Smudges(ingested, ["cup"])
    assert estimate_design(design, Identity("scripted"), None, None).questions == 10
    assert ingested.query("from recipes") == []
    done = [run_design(design, judge, SILENT, limit=limit).done for limit in (4, None, None)]
    assert (done, ingested.query("from rankings")) == ([4, 6, 0], [])


def test_one_response_is_read_for_many_classes_and_later_for_more(ingested, judge):
    run_design(Smudges(ingested, ["cup"]), judge, SILENT)
    assert readings(ingested) == {("cup", "yes", 10)}
    run_design(Smudges(ingested, ["cup", "bowl"]), judge, SILENT)
    assert readings(ingested) == {("cup", "yes", 10), ("bowl", "no", 10)}
    assert len(judge.asked) == len(ingested.query("from responses")) == 10
