"""The figures of the audits in a scope."""

from dataclasses import dataclass

from spurlens.scope import Scope
from spurlens.store import datasets, identities
from spurlens.store.rows import Excess, Finding, Probe, Ranking, SizedAudit, StudyMeans
from spurlens.store.session import Session, Table, statement

_BY_STUDY = "order by dataset, task, negatives, model, detector, prompt_set"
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
        if model is not None:
            identities.named(db, "judge", model)
        if detector is not None:
            identities.named(db, "detector", detector)
        db.run(
            statement("reads/choose_audits"),
            classes=list(scope.classes),
            tasks=list(scope.tasks),
            dataset=scope.dataset,
            negatives=scope.negatives,
            model=model,
            detector=detector,
        )
        self._db = db

    def audits(self) -> list[SizedAudit]:
        return self._db.fetch(SizedAudit, f"from sized_audits('chosen_audits') {_BY_STUDY}, class")

    def unjudged_rankings(self) -> list[Ranking]:
        return self._db.fetch(Ranking, statement("reads/unjudged_rankings"))

    def measure(self, *, every_cue: bool = False, findings: bool = False) -> "Measured":
        """The best cues, and if asked for every cue's gap and the findings."""
        name = "measure_audits" if every_cue or findings else "measure_best_cues"
        self._db.run(statement(f"reads/{name}"), every_cue=every_cue)
        self._db.run(
            "create or replace temp table chosen_pools as from sized_audits('chosen_audits')"
        )
        if findings:
            self._db.run(statement("reads/measure_findings"))
        return Measured(self._db, findings)

    def shown_above(self, threshold: float) -> list[Excess]:
        """The cue of each audit that is shown to exceed the threshold by most."""
        return self._db.fetch(
            Excess,
            "from shown_above('chosen_cues', $threshold::double) "
            "qualify row_number() over (partition by audit_id order by gap_at_least desc, cue) = 1 "
            f"{_BY_STUDY}, class",
            threshold=threshold,
        )

    def comparison(self, a: str, b: str) -> Table:
        return self._db.table(
            "from compared_classes('chosen_cues', $a::varchar, $b::varchar) "
            "order by dataset, task, negatives, detector, prompt_set, class",
            a=a,
            b=b,
        )

    def cue_checks(self, k: int) -> Table:
        return self._db.table(
            "from cues_against_labels('chosen_rankings', $k::integer) "
            "order by dataset, task, detector, class, auc desc nulls last, cue",
            k=k,
        )

    def models_used(self) -> list[UsedModel]:
        return self._db.fetch(UsedModel, statement("reads/identities_used"))

    def left_out(self) -> list[LeftOut]:
        return self._db.fetch(LeftOut, statement("reads/left_out"))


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
        return self._db.fetch(Finding, statement("reads/strongest_findings"))

    def probes(self) -> list[Probe]:
        return self._db.fetch(Probe, f"from chosen_probes {_BY_STUDY}, class, cue, experiment")

    def study_means(self) -> list[StudyMeans]:
        means = f"from study_means('chosen_pools', 'chosen_best') {_BY_STUDY}"
        return self._db.fetch(StudyMeans, means)
