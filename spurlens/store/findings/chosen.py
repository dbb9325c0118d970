"""The figures of the audits in a scope."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from spurlens.scope import Scope
from spurlens.store import effects, identities
from spurlens.store.audits import prompt_sets
from spurlens.store.database.session import Row, Session, Table, Typed, statement
from spurlens.store.ingest import datasets
from spurlens.store.rows import Finding, Gap, Probe, Ranking, SizedAudit, StudyMeans

_BY_STUDY = "order by dataset, task, negatives, model, detector, prompt_set"
# DuckDB holds every audit's groups at once, about 2 MB each, and cannot spill such lists to disk.
_AUDITS_AT_ONCE = 250
# What CSV and JSON give after the columns of best_cues or gaps.
_FINDING_COLUMNS = """
    select
        audit_id, standing, reason, cue as finding_cue, effect, similar_cues,
        warnings as finding_warnings, gap_without_suspects
    from query_table($findings)
"""
_BEST_WITH_SAME_SIZE = """
    query_table($best)
    join (select audit_id, cue, columns('^same_size') from query_table($statistics))
        using (audit_id, cue)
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
    """The audits in a scope. `parameters` holds its filters and its tables, for any statement."""

    def __init__(
        self, db: Session, scope: Scope, model: str | None = None, detector: str | None = None
    ) -> None:
        if scope.dataset is not None:
            datasets.require_dataset(db, scope.dataset)
        if scope.classes and (unswept := set(scope.classes) - effects.swept_classes(db)):
            datasets.classes_in(db, Scope(sorted(unswept), dataset=scope.dataset))
        self.db, self.scope = db, scope
        self.model = None if model is None else identities.named(db, "judge", model).name
        self.detector = (
            None if detector is None else identities.named(db, "detector", detector).name
        )
        self.prompt_set = scope.prompt_set and prompt_sets.named(db, scope.prompt_set).name
        self.parameters: dict[str, Any] = {
            "classes": list(scope.classes),
            "tasks": list(scope.tasks),
            "dataset": scope.dataset,
            "negatives": scope.negatives,
            "model": self.model,
            "detector": self.detector,
            "prompt_set": self.prompt_set,
        }
        self.parameters["chosen_rankings"] = self.keep(statement("findings/rankings_in_scope"))
        self._choose(
            "from audit_scopes semi join query_table($chosen_rankings) using (ranking_id) "
            "where model = coalesce($model, model) "
            "and prompt_set = coalesce($prompt_set, prompt_set)"
        )

    def fetch(self, kind: type[Typed], sql: str, **more: Any) -> list[Typed]:
        return self.db.fetch(kind, sql, **self.parameters, **more)

    def keep(self, query: str, **more: Any) -> str:
        return self.db.keep(query, **self.parameters, **more)

    def keep_in_parts(self, query: str, passes: Sequence[Row] = ({},)) -> str:
        """Like `keep`, for a query over `$some_cues`, which are those of a few audits at a time.

        The query runs once with each set of parameters in `passes`.
        """
        ids = self.db.column(
            "select audit_id from query_table($chosen_audits) order by ranking_id, audit_id",
            **self.parameters,
        )
        table = ""
        for first in range(0, max(1, len(ids)), _AUDITS_AT_ONCE):
            some_cues = self.keep(
                "from query_table($chosen_cues) where audit_id in $ids::integer[]",
                ids=ids[first : first + _AUDITS_AT_ONCE],
            )
            for more in passes:
                if table:
                    self.db.run(f"insert into {table} {query}", some_cues=some_cues, **more)
                else:
                    table = self.db.keep(query, some_cues=some_cues, **more)
        return table

    def drop_prompt_experiments(self) -> list[str]:
        """Where a model has the default prompts, leave its other sets out, and name them."""
        dropped = self.db.table(statement("gate/prompt_experiments"), **self.parameters).rows
        if dropped:
            self._choose(
                "from query_table($chosen_audits) where audit_id not in $ids",
                ids=[audit_id for audit_id, _ in dropped],
            )
        return sorted({name for _, name in dropped})

    def keep_models(self, names: Sequence[str]) -> None:
        self._choose("from query_table($chosen_audits) where model in $names", names=list(names))

    def keep_audits(self, ids: Sequence[int]) -> None:
        self._choose(
            "from query_table($chosen_audits) where audit_id in $ids::integer[]", ids=list(ids)
        )

    def count_everything(self) -> None:
        """Bring back the cues that were judged and then removed, and each audit's largest K."""
        self._choose(
            "select * replace (list_max(looks || [k]) as k) from query_table($chosen_audits)"
        )
        self.parameters["chosen_cues"] = self.keep(
            "select * replace (false as removed) from query_table($chosen_cues)"
        )

    def audits(self) -> list[SizedAudit]:
        return self.fetch(SizedAudit, f"from sized_audits($chosen_audits) {_BY_STUDY}, class")

    def unjudged_rankings(self) -> list[Ranking]:
        return self.fetch(Ranking, statement("audits/unjudged_rankings"))

    def measure(self, *, every_cue: bool = False) -> "Measured":
        """Compute the findings. Unless `every_cue`, keep only the cues that could be one."""
        wanted = "true" if every_cue else "is_candidate"
        tables = {
            "pools": self.keep("from sized_audits($chosen_audits)"),
            "statistics": self.keep_in_parts(f"from cue_statistics($some_cues) where {wanted}"),
            "probes": self.keep("from probe_effects($chosen_cues)"),
        }
        tables["best"] = self.keep("from best_cue_columns($statistics)", **tables)
        tables["findings"] = self.keep("from finding_columns($statistics, $probes)", **tables)
        return Measured(self.db, tables)

    def cue_checks(self, k: int) -> Table:
        return self.db.table(
            "from cues_against_labels($chosen_rankings, $k::integer) "
            "order by dataset, task, detector, class, auc desc nulls last, cue",
            k=k,
            **self.parameters,
        )

    def models_used(self) -> list[UsedModel]:
        return self.fetch(UsedModel, statement("sharing/identities_used"))

    def coverage(self) -> list[Coverage]:
        return self.fetch(Coverage, statement("sharing/audited_datasets"))

    def left_out(self) -> list[LeftOut]:
        return self.fetch(LeftOut, statement("sharing/left_out"))

    def _choose(self, audits: str, **more: Any) -> None:
        self.parameters["chosen_audits"] = self.keep(audits, **more)
        self.parameters["chosen_cues"] = self.keep(
            "from tested_cues semi join query_table($chosen_audits) using (audit_id)"
        )


class Measured:
    """The public views' rows for the chosen audits, all from one pass over their answers."""

    def __init__(self, db: Session, tables: dict[str, str]) -> None:
        self._db, self.tables = db, tables

    def audits(self) -> list[SizedAudit]:
        return self._table(f"from query_table($pools) {_BY_STUDY}, class").typed(SizedAudit)

    def best_cues(self) -> Table:
        return self._with_findings(_BEST_WITH_SAME_SIZE, "gap desc, class")

    def gaps(self) -> Table:
        return self._with_findings("gap_columns($statistics)", "class, gap desc nulls last, cue")

    def findings(self) -> list[Finding]:
        """The strongest first."""
        sql = "from gap_columns($statistics) semi join query_table($best) using (audit_id, cue)"
        best = {gap.audit_id: gap for gap in self._table(sql).typed(Gap)}
        found = self._table(statement("findings/strongest_findings"))
        audit_id = found.columns.index("audit_id")
        rows = [(*row, best[row[audit_id]]) for row in found.rows]
        return Table([*found.columns, "best"], rows).typed(Finding)

    def probes(self) -> list[Probe]:
        sql = f"from query_table($probes) {_BY_STUDY}, class, cue, experiment"
        return self._table(sql).typed(Probe)

    def study_means(self) -> list[StudyMeans]:
        return self._table(f"from study_means($pools, $best) {_BY_STUDY}").typed(StudyMeans)

    def _with_findings(self, rows: str, order: str) -> Table:
        """`warning_codes` goes last, so that the columns of earlier releases keep their places."""
        return self._table(
            f"select * exclude (warning_codes), warning_codes from {rows} "
            f"left join ({_FINDING_COLUMNS}) using (audit_id) {_BY_STUDY}, {order}"
        )

    def _table(self, sql: str) -> Table:
        return self._db.table(sql, **self.tables)
