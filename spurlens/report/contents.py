"""Reads what a report states, and arranges it by study, by comparison and by class."""

import math
from collections import defaultdict
from dataclasses import dataclass

from spurlens.report.redaction import Redaction
from spurlens.results.overview import Overview, overview
from spurlens.scope import TASKS, Scope
from spurlens.steps import lines
from spurlens.store import Store
from spurlens.store.chosen import Chosen, LeftOut, UsedModel
from spurlens.store.rows import BestCue, Gap, SizedAudit, StudyMeans


@dataclass(frozen=True)
class Audit:
    pool: SizedAudit
    best: BestCue | None  # once it is finished
    cues: list[Gap]  # the largest first


@dataclass(frozen=True)
class Study:
    """The audits that differ only in class."""

    summary: StudyMeans
    setting: str  # the task and the dataset
    label: str  # the model, and whatever else tells it from the others
    audits: dict[str, Audit]  # by class

    @property
    def best(self) -> list[BestCue]:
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
        largest = {name: -math.inf for study in self.studies for name in study.audits}
        for study in self.studies:
            for best in study.best:
                largest[best.class_] = max(largest[best.class_], best.gap)
        return sorted(largest, key=lambda name: (-largest[name], name))


@dataclass(frozen=True)
class Contents:
    found: Overview
    commands: list[str]
    studies: list[Study]
    narrowed_to: list[str]
    identities: list[UsedModel]
    left_out: list[LeftOut]
    redaction: Redaction

    @property
    def comparisons(self) -> list[Comparison]:
        settings: dict[str, Comparison] = {}
        for study in self.studies:
            blank = Comparison(study.setting, study.summary.task, [])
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
    found = overview(store, scope, model=model, detector=detector, every_cue=True)
    negatives = f"{scope.negatives} negatives" if scope.negatives else None
    narrowed_to = [
        scope.dataset,
        *scope.classes,
        *scope.tasks,
        negatives,
        scope.prompt_set,
        model,
        detector,
    ]
    with store.read() as db:
        chosen = Chosen(db, scope, model, detector)
        return Contents(
            found=found,
            commands=lines(found.steps, store.path),
            studies=_studies(found),
            narrowed_to=[each for each in narrowed_to if each],
            identities=chosen.models_used(),
            left_out=chosen.left_out(),
            redaction=Redaction(store, db),
        )


def _studies(found: Overview) -> list[Study]:
    best = {row.audit_id: row for row in found.best}
    cues = defaultdict(list)
    for gap in found.gaps:
        cues[gap.audit_id].append(gap)
    studies = []
    for means in sorted(found.means, key=lambda each: (each.dataset, TASKS.index(each.task))):
        audits = {
            pool.class_: Audit(pool, best.get(pool.audit_id), cues[pool.audit_id])
            for pool in found.audits
            if pool.study == means.study
        }
        setting = means.setting[0].upper() + means.setting[1:]
        studies.append(Study(means, setting, means.title_in_setting(found.means), audits))
    return studies
