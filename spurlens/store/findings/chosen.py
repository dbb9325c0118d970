"""The figures of the audits in a scope."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from spurlens.scope import Scope
from spurlens.store import identities
from spurlens.store.audits import prompt_sets
from spurlens.store.database.session import Row, Session, Table, statement
from spurlens.store.ingest import datasets
from spurlens.store.rows import Finding, Probe, Ranking, SizedAudit, StudyMeans

_BY_STUDY = "order by dataset, task, negatives, model, detector, prompt_set"
_AUDITS_AT_ONCE = 250
_BESIDE = "left join finding_beside using (audit_id)"
_BESIDE_BEST = f"""
    join (select audit_id, cue, columns('^same_size') from chosen_statistics) using (audit_id, cue)
    {_BESIDE}
"""


@dataclass(frozen=True)
class UsedModel:
    role: str
    name: str
    revision: str
    dtype: str
    options: str


@dataclass(frozen=True)
class Coverage:
    dataset: str
    images: int
    last_run: date | None


@dataclass(frozen=True)
class LeftOut:
    dataset: str
    reason: str
    images: list[str]


class Chosen:
    """Checks the names, and leaves what is in scope in temporary tables of the session."""

    def __init__(
        self, db: Session, scope: Scope, model: str | None = None, detector: str | None = None
    ) -> None:
        if scope.classes or scope.dataset is not None:
            datasets.classes_in(db, scope)
        self.db, self.scope = db, scope
        self.model = None if model is None else identities.named(db, "judge", model).name
        self.detector = (
            None if detector is None else identities.named(db, "detector", detector).name
        )
        self.prompt_set = scope.prompt_set and prompt_sets.named(db, scope.prompt_set).name
        self.filters = {
            "classes": list(scope.classes),
            "tasks": list(scope.tasks),
            "dataset": scope.dataset,
            "negatives": scope.negatives,
            "model": self.model,
            "detector": self.detector,
            "prompt_set": self.prompt_set,
        }
        db.run(statement("findings/choose_audits"), **self.filters)

    def drop_prompt_experiments(self) -> list[str]:
        """Where a model has the default prompts, leave its other sets out, and name them."""
        return self.db.column(statement("gate/drop_prompt_experiments"))

    def keep_models(self, names: Sequence[str]) -> None:
        self.db.run(
            "delete from chosen_audits where model not in $names;"
            "delete from chosen_cues where audit_id not in (select audit_id from chosen_audits)",
            names=list(names),
        )

    def audits(self) -> list[SizedAudit]:
        return self.db.fetch(SizedAudit, f"from sized_audits('chosen_audits') {_BY_STUDY}, class")

    def unjudged_rankings(self) -> list[Ranking]:
        return self.db.fetch(Ranking, statement("audits/unjudged_rankings"))

    def measure(self, *, every_cue: bool = False, findings: bool = False) -> "Measured":
        """The best cues, and if asked for every cue's gap and the findings."""
        if every_cue or findings:
            wanted = "true" if every_cue else "is_candidate"
            self.fill("chosen_statistics", f"from cue_statistics('some_cues') where {wanted}")
            self.db.run(
                "create or replace temp table chosen_best as "
                "from best_cue_columns('chosen_statistics')"
            )
        else:
            # This spares the test among equal sizes.
            self.fill(
                "chosen_best",
                "with own as (from cue_statistics('some_cues')) from best_cue_columns('own')",
            )
        self.db.run(
            "create or replace temp table chosen_pools as from sized_audits('chosen_audits')"
        )
        if findings:
            self.db.run(statement("findings/measure_findings"))
        return Measured(self.db, findings)

    def fill(self, table: str, query: str, passes: Sequence[Row] = ({},)) -> None:
        """Make a temporary table of a query over `some_cues`, a part of the audits at a time.

        DuckDB holds every audit's groups at once, about 2 MB each, and cannot spill such lists.
        The query runs once with each of the parameters in `passes`.
        """
        ids = self.db.column("select audit_id from chosen_audits order by ranking_id, audit_id")
        into = f"create or replace temp table {table} as"
        for first in range(0, max(1, len(ids)), _AUDITS_AT_ONCE):
            self.db.run(
                "create or replace temp table some_cues as "
                "from chosen_cues where audit_id in $ids::integer[]",
                ids=ids[first : first + _AUDITS_AT_ONCE],
            )
            for parameters in passes:
                self.db.run(f"{into} {query}", **parameters)
                into = f"insert into {table}"

    def cue_checks(self, k: int) -> Table:
        return self.db.table(
            "from cues_against_labels('chosen_rankings', $k::integer) "
            "order by dataset, task, detector, class, auc desc nulls last, cue",
            k=k,
        )

    def models_used(self) -> list[UsedModel]:
        return self.db.fetch(UsedModel, statement("sharing/identities_used"))

    def coverage(self) -> list[Coverage]:
        return self.db.fetch(Coverage, statement("sharing/audited_datasets"))

    def left_out(self) -> list[LeftOut]:
        return self.db.fetch(LeftOut, statement("sharing/left_out"))


class Measured:
    """The public views' rows for the chosen audits, all from one pass over their answers.

    With findings, each row of a table also has its audit's.
    """

    def __init__(self, db: Session, findings: bool) -> None:
        self._db, self._findings = db, findings

    def audits(self) -> list[SizedAudit]:
        return self._db.fetch(SizedAudit, f"from chosen_pools {_BY_STUDY}, class")

    def best_cues(self) -> Table:
        beside = _BESIDE_BEST if self._findings else ""
        return self._db.table(f"from chosen_best {beside} {_BY_STUDY}, gap desc, class")

    def gaps(self) -> Table:
        beside = _BESIDE if self._findings else ""
        return self._db.table(
            f"from gap_columns('chosen_statistics') {beside} "
            f"{_BY_STUDY}, class, gap desc nulls last, cue"
        )

    def findings(self) -> list[Finding]:
        """The strongest first."""
        return self._db.fetch(Finding, statement("findings/strongest_findings"))

    def probes(self) -> list[Probe]:
        return self._db.fetch(Probe, f"from chosen_probes {_BY_STUDY}, class, cue, experiment")

    def study_means(self) -> list[StudyMeans]:
        means = f"from study_means('chosen_pools', 'chosen_best') {_BY_STUDY}"
        return self._db.fetch(StudyMeans, means)
