"""Several models, or prompt sets, on the same cues and pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

from spurlens.language.prompts import PromptSet
from spurlens.store.database.session import Table, statement
from spurlens.store.findings.chosen import Chosen
from spurlens.store.identities import Known
from spurlens.store.rows import Audit, InStudy


@dataclass(frozen=True)
class Entrant:
    """With no `prompts`, it is set beside the others in each prompt set that they share."""

    judge: Known
    prompts: PromptSet | None = None


@dataclass(frozen=True)
class OverallLoss(InStudy):
    part: str  # hard, easy or all
    images: int
    loss: float


@dataclass(frozen=True)
class Loss(OverallLoss):
    audit_id: int
    class_: str
    cue: str | None
    at_least: float
    shown: bool


class Lineup:
    def __init__(self, chosen: Chosen, entrants: Sequence[Entrant]) -> None:
        self._db = chosen.db
        self._db.run(
            statement("compare/line_up"),
            models=[each.judge.name for each in entrants],
            prompt_sets=[each.prompts and each.prompts.name for each in entrants],
        )

    def comparison(self) -> Table:
        return self._db.table(
            "from compared_classes('answers_of_all') "
            "order by dataset, task, negatives, detector, prompt_set, class"
        )

    def classes_in_other_words(self) -> list[str]:
        return self._db.column(
            "select distinct class from lined_up join audits using (audit_id) "
            "join rankings using (ranking_id) group by lineup_id, class "
            "having count(distinct coalesce(phrase, class)) > 1 order by class"
        )

    def pictures_left_out(self) -> int:
        """Those that went out for training, counted once for each class and task."""
        each = "select distinct lineup_id, held_aside from answers_of_all"
        return int(self._db.value(f"select coalesce(sum(held_aside), 0) from ({each})"))

    def losses(self, threshold: float) -> list[Loss]:
        return self._db.fetch(Loss, statement("compare/shown_losses"), threshold=threshold)

    def overall_losses(self, threshold: float) -> list[OverallLoss]:
        return self._db.fetch(OverallLoss, statement("compare/overall_losses"), threshold=threshold)

    def smaller_than_first(self) -> list[Audit]:
        return self._db.fetch(Audit, statement("compare/smaller_than_first"))

    def last_audits(self) -> list[int]:
        return self._db.column("select audit_id from lined_up where place = entrants")

    def without_enough(self) -> list[Audit]:
        """The first audit of each lineup that has no shared answers, or groups under 10."""
        return self._db.fetch(
            Audit,
            "from audit_scopes where audit_id in (select lineup_id from lined_up "
            "except select lineup_id from answers_of_all where k >= 10) order by audit_id",
        )

    def history(self) -> Table:
        """The chosen audits' findings must have been measured."""
        return self._db.table(statement("compare/history"))


def count_everything(chosen: Chosen) -> None:
    """Bring back the cues that were judged and then removed, and each audit's largest K."""
    chosen.db.run(
        "update chosen_cues set removed = false;update chosen_audits set k = list_max(looks || [k])"
    )
