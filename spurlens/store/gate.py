"""What a release gate reads about the chosen audits."""

from collections.abc import Sequence
from dataclasses import dataclass

from spurlens.defaults import FRESH_GROUPS
from spurlens.store.database.session import statement
from spurlens.store.findings.chosen import Chosen
from spurlens.store.rows import Audit, CueOfAudit


@dataclass(frozen=True)
class AuditWithCue(Audit):
    cue: str


@dataclass(frozen=True)
class LastingGap(AuditWithCue):
    gap: float


@dataclass(frozen=True)
class Bounds(AuditWithCue):
    accuracy: float  # in the worse of the best cue's two groups
    at_most: float
    lapsed_k: int | None  # of an earlier look that lacks answers by now


@dataclass(frozen=True)
class Excess(CueOfAudit):
    removed: bool
    is_present: bool  # false for an earlier look
    unclear_as_yes: bool
    gap: float
    rare_gap: float | None  # at least, in the pictures that show a cue too rare to fill its group
    experiment: str | None  # that confirms the cue
    effect: float | None
    estimate: float
    p: float  # corrected within its audit
    fails: bool
    catchable: float | None


@dataclass(frozen=True)
class Pool:
    dataset: str
    class_: str


@dataclass(frozen=True)
class ThinnedPool(Pool):
    task: str
    listed: int
    missing: int
    excluded: int


class Gaps:
    """Every cue that counts, at every K that its audit has had."""

    def __init__(self, chosen: Chosen) -> None:
        self._chosen = chosen
        self._gaps = chosen.keep_in_parts("from gaps_at_every_look($some_cues)")
        self.bounds = chosen.fetch(Bounds, statement("gate/gate_gaps"), gate_gaps=self._gaps)

    def tests(self) -> str | None:
        """A table of gate_tests; None if nothing is scored."""
        db = self._chosen.db
        looks = db.keep(statement("gate/gate_looks"), gate_gaps=self._gaps)
        passes = db.rows(
            "select distinct place, unclear_as_yes, $looks as gate_looks from query_table($looks)",
            looks=looks,
        )
        return self._chosen.keep_in_parts(statement("gate/tests_of_a_look"), passes) or None

    def lasting(self, threshold: float) -> list[LastingGap]:
        if not self._chosen.db.value("select count(*) from training_images"):
            return []
        sql = statement("gate/lasting_gaps")
        return self._chosen.fetch(LastingGap, sql, threshold=threshold, gate_gaps=self._gaps)

    def excesses(self, threshold: float) -> list[Excess]:
        if not (tests := self.tests()):
            return []
        tables = {"gate_gaps": self._gaps, "tests": tests}
        return self._chosen.fetch(
            Excess, statement("gate/gate_excesses"), threshold=threshold, **tables
        )


def dropped_cues(chosen: Chosen, threshold: float) -> list[AuditWithCue]:
    if not chosen.db.value("select count(*) from class_cues where state = 'removed'"):
        return []
    return chosen.fetch(AuditWithCue, statement("gate/dropped_cues"), threshold=threshold)


def thinned_pools(chosen: Chosen) -> list[ThinnedPool]:
    return chosen.fetch(ThinnedPool, statement("gate/thinned_pools"))


def uncovered_pools(chosen: Chosen) -> list[Audit]:
    return chosen.fetch(Audit, statement("gate/uncovered_pools"))


def orphans(chosen: Chosen) -> list[Pool]:
    """None where classes are named, since those are all in their datasets."""
    if chosen.scope.classes:
        return []
    return chosen.fetch(Pool, statement("gate/orphaned_audits"))


def unscored_classes(chosen: Chosen, automatic: Sequence[str]) -> list[str]:
    """Those with a cue whose origin is none of the `automatic` ones."""
    sql = statement("gate/unscored_classes")
    return chosen.db.column(sql, automatic=list(automatic), **chosen.parameters)


def smaller_groups(chosen: Chosen) -> list[Audit]:
    return chosen.fetch(Audit, statement("gate/smaller_groups"), fresh_groups=FRESH_GROUPS)
