"""Some given trials, as a design."""

from collections.abc import Sequence

from spurlens.running.asking import Asker
from spurlens.running.designs import Design
from spurlens.steps import Step
from spurlens.store import Session, Store, answers
from spurlens.store.answers.plans import Plan
from spurlens.store.suites import trials
from spurlens.store.suites.trials import Key, Said, Trial


class Questionnaire(Design):
    """Once it has run, `said` has the answers."""

    def __init__(self, store: Store, wanted: Sequence[Trial], phrases: dict[str, str]) -> None:
        super().__init__(store)
        self.datasets = {each.dataset for each in wanted}
        self.said: dict[Key, Said] = {}
        self._wanted, self._phrases = wanted, phrases

    def open(self, db: Session) -> None:
        asked = {(each.question, each.class_) for each in self._wanted}
        answers.add_questions(db, (answers.Question(q, c, self._phrases.get(c)) for q, c in asked))

    def plan(self, db: Session) -> Plan:
        return trials.unanswered(self.store, db, self.judge_id, self._wanted)

    def ask(self, asker: Asker, planned: Plan) -> None:
        asker.ask(planned, "suite")

    def close(self, db: Session, asker: Asker) -> list[Step]:
        self.said = trials.said(db, self.judge_id, self._wanted)
        return []
