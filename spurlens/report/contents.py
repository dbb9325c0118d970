"""Reads what a report states, and arranges it by study, by comparison and by class."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from spurlens.report.redaction import Redaction
from spurlens.results.overview import STUDY, Findings, findings
from spurlens.scope import TASKS, Scope
from spurlens.store import Row, Store
from spurlens.store.scopes import choose_audits
from spurlens.store.session import statement


@dataclass(frozen=True)
class Audit:
    pool: Row  # of audit_pools
    best: Row | None  # of best_cues, once it is finished
    cues: list[Row]  # of gaps, the largest first


@dataclass(frozen=True)
class Study:
    """The audits that differ only in class."""

    summary: Row  # of model_summary
    setting: str  # the task and the dataset
    label: str  # the model, and whatever else tells it from the others
    audits: dict[str, Audit]  # by class

    @property
    def best(self) -> list[Row]:
        return [audit.best for audit in self.audits.values() if audit.best]


@dataclass(frozen=True)
class Comparison:
    """The studies of one task on one dataset."""

    setting: str
    task: str
    studies: list[Study]

    @property
    def classes(self) -> list[str]:
        """The largest gap first."""
        gaps = grouped((row for study in self.studies for row in study.best), lambda r: r["class"])
        names = sorted({name for study in self.studies for name in study.audits})
        return sorted(names, key=lambda n: -max((r["gap"] for r in gaps.get(n, [])), default=-2))


@dataclass(frozen=True)
class Contents:
    found: Findings
    studies: list[Study]
    narrowed_to: list[str]
    identities: list[Row]
    left_out: list[Row]
    redaction: Redaction

    @property
    def comparisons(self) -> list[Comparison]:
        settings: dict[str, Comparison] = {}
        for study in self.studies:
            blank = Comparison(study.setting, study.summary["task"], [])
            settings.setdefault(study.setting, blank).studies.append(study)
        return list(settings.values())

    @property
    def classes(self) -> dict[str, list[tuple[Study, Audit]]]:
        """The finished audits of each class."""
        finished = defaultdict(list)
        for study in self.studies:
            for name, audit in study.audits.items():
                if audit.best:
                    finished[name].append((study, audit))
        return dict(sorted(finished.items()))


def gather(store: Store, scope: Scope, model: str | None, detector: str | None) -> Contents:
    found = findings(store, scope, model=model, detector=detector, every_cue=True)
    with store.read() as db:
        choose_audits(db, scope, model, detector)
        identities = db.rows(statement("reads/identities_used"))
        left_out = db.rows(statement("reads/left_out"))
        redaction = Redaction(store, db)
    negatives = scope.negatives and f"{scope.negatives} negatives"
    narrowed_to = [scope.dataset, *scope.classes, *scope.tasks, negatives, model, detector]
    return Contents(
        found, _studies(found), [*filter(None, narrowed_to)], identities, left_out, redaction
    )


def grouped(rows: Iterable[Row], key: Callable[[Row], Any]) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def _studies(found: Findings) -> list[Study]:
    def identity(row: Row) -> tuple[str, ...]:
        return tuple(row[part] for part in STUDY)

    best = {row["audit_id"]: row for row in found.best.records()}
    cues = grouped(found.cues.records() if found.cues else [], lambda row: row["audit_id"])
    pools = grouped(found.audits, identity)
    several_detectors = len({row["detector"] for row in found.summary}) > 1
    studies = []
    for row in sorted(found.summary, key=lambda row: (row["dataset"], TASKS.index(row["task"]))):
        related = " (related negatives)" * (row["negatives"] == "related")
        label = row["model"] + f", ranked by {row['detector']}" * several_detectors
        label += f", prompts {row['prompt_set']}" * (row["prompt_set"] != "default")
        audits = {
            pool["class"]: Audit(pool, best.get(pool["audit_id"]), cues.get(pool["audit_id"], []))
            for pool in pools[identity(row)]
        }
        setting = f"{row['task'].capitalize()}{related} on {row['dataset']}"
        studies.append(Study(row, setting, label, audits))
    return studies
