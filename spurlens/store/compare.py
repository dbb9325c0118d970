"""Several models, or prompt sets, on the same cues and pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

from spurlens.language.prompts import PromptSet
from spurlens.store.database.session import Table, statement
from spurlens.store.findings.chosen import Chosen, Measured
from spurlens.store.identities import Known
from spurlens.store.rows import Audit, InStudy


@dataclass(frozen=True)
class Entrant:
    """A model in a comparison. Without `prompts`, every prompt set that all have is compared."""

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
    """The entrants' answers about the pictures that all of them were asked about.

    In SQL, a lineup is the entrants' audits of one class, task and detector: see lineups.sql.
    """

    def __init__(self, chosen: Chosen, entrants: Sequence[Entrant]) -> None:
        lined_up = chosen.keep(
            "from lineups($chosen_audits, $models::varchar[], $prompt_sets::varchar[])",
            models=[each.judge.name for each in entrants],
            prompt_sets=[each.prompts and each.prompts.name for each in entrants],
        )
        shared = chosen.keep("from shared_answers($chosen_cues, $lined_up)", lined_up=lined_up)
        self.parameters = {**chosen.parameters, "lined_up": lined_up, "shared_answers": shared}
        self._db = chosen.db

    def comparison(self) -> Table:
        return self._table(
            "from compared_classes($shared_answers) "
            "order by dataset, task, negatives, detector, prompt_set, class"
        )

    def classes_in_other_words(self) -> list[str]:
        return self._db.column(
            "select distinct class from query_table($lined_up) join audits using (audit_id) "
            "join rankings using (ranking_id) group by lineup_id, class "
            "having count(distinct coalesce(phrase, class)) > 1 order by class",
            **self.parameters,
        )

    def pictures_left_out(self) -> int:
        """The pictures that were written to a training set, counted once per class and task."""
        each = "select distinct lineup_id, held_aside from query_table($shared_answers)"
        return sum(pictures for _, pictures in self._table(each).rows)

    def losses(self, threshold: float) -> list[Loss]:
        return self._table(statement("compare/shown_losses"), threshold=threshold).typed(Loss)

    def overall_losses(self, threshold: float) -> list[OverallLoss]:
        sql = statement("compare/overall_losses")
        return self._table(sql, threshold=threshold).typed(OverallLoss)

    def smaller_than_first(self) -> list[Audit]:
        return self._table(statement("compare/smaller_than_first")).typed(Audit)

    def last_audits(self) -> list[int]:
        sql = "select audit_id from query_table($lined_up) where place = entrants"
        return self._db.column(sql, **self.parameters)

    def without_enough(self) -> list[Audit]:
        """The first audit of each lineup that has no shared answers, or too small groups."""
        return self._table(
            "from audit_scopes where audit_id in (select lineup_id from query_table($lined_up) "
            "except select lineup_id from query_table($shared_answers) "
            "where k >= smallest_group()) order by audit_id"
        ).typed(Audit)

    def history(self, measured: Measured) -> Table:
        return self._table(statement("compare/history"), findings=measured.tables["findings"])

    def _table(self, sql: str, **more: object) -> Table:
        return self._db.table(sql, **self.parameters, **more)
