"""Reads what a report states, and arranges it by finding, by class and by pair of models."""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise

from spurlens.errors import SpurlensError, some_of
from spurlens.names import counted
from spurlens.results.comparison import compare
from spurlens.results.overview import Overview, overview_of
from spurlens.results.redaction import Redaction
from spurlens.results.sentences import Advice, advice
from spurlens.results.sweeps import Grid
from spurlens.scope import Scope
from spurlens.steps import lines
from spurlens.store import Session, Store, identities
from spurlens.store.findings.chosen import Chosen, Coverage, LeftOut, UsedModel
from spurlens.store.rows import ComparedClass, Finding, Gap, Probe

_SUSPECTS = 3  # how many findings the report opens with, if no audit has a confirmed one
_MODELS_IN_ALL_PAIRS = 3  # with more models than this, each is compared only with the next


@dataclass(frozen=True)
class FinishedAudit:
    finding: Finding
    cues: list[Gap]  # the largest first
    probes: list[Probe]  # of any of its cues
    advice: Advice

    @property
    def gap(self) -> Gap:
        """The gap of the finding's cue."""
        return next(each for each in self.cues if each.cue == self.finding.cue)


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    rows: list[ComparedClass]
    notes: list[str]

    @property
    def leaning(self) -> str:
        """Which model leans more, as `compare` says it."""
        said = []
        for letter in "AB":
            own = [each for each in self.rows if each.verdict == f"{letter} leans more"]
            if names := [f"{each.class_} ({each.task})" for each in own]:
                said.append(f"{letter} leans more for {some_of(names)}.")
        if unclear := sum(each.verdict == "inconclusive" for each in self.rows):
            which = f"the other {unclear}" if said else "any"
            said.append(
                f"Neither is shown to lean more in {which} of {counted(len(self.rows), 'audit')}."
            )
        return " ".join(said)


@dataclass(frozen=True)
class Contents:
    found: Overview
    audits: list[FinishedAudit]  # the strongest first
    pairs: list[Pair]
    commands: list[str]
    narrowed_to: list[str]
    coverage: list[Coverage]
    identities: list[UsedModel]
    left_out: list[LeftOut]
    redaction: Redaction

    @cached_property
    def grids(self) -> list[Grid]:
        return self.found.swept.grids

    @property
    def whole(self) -> bool:
        """Whether something was audited or swept, and nothing in scope is pending or skipped."""
        return bool(self.audits or self.grids) and not (self.found.steps or self.found.skipped)

    @cached_property
    def distinct(self) -> list[FinishedAudit]:
        """A pair that a sweep has confirmed has its card there."""
        return [each for each in self.audits if not each.finding.confirmed_by_sweep]

    @cached_property
    def confirmed(self) -> list[FinishedAudit]:
        return [each for each in self.distinct if each.finding.standing == "confirmed"]

    @cached_property
    def leading(self) -> list[FinishedAudit]:
        """The audits that the report opens with: all that are confirmed, or else the strongest."""
        notable = [each for each in self.distinct if each.finding.standing != "inconclusive"]
        return self.confirmed or notable[:_SUSPECTS]

    def own_gap(self, model: str, row: ComparedClass) -> float | None:
        """The gap of a compared cue in the model's own audit."""
        for audit in self.classes.get(row.class_, ()):
            if audit.finding.study == replace(row.study, model=model):
                return next((each.gap for each in audit.cues if each.cue == row.cue), None)
        return None

    @cached_property
    def classes(self) -> dict[str, list[FinishedAudit]]:
        """In the order of their strongest findings."""
        audits = defaultdict(list)
        for audit in self.audits:
            audits[audit.finding.class_].append(audit)
        return dict(audits)


def gather(store: Store, scope: Scope, model: str | None, detector: str | None) -> Contents:
    negatives = f"{scope.negatives} negatives" if scope.negatives else None
    filters = [scope.dataset, *scope.classes, *scope.tasks, negatives, scope.prompt_set]
    narrowed_to = [each for each in (*filters, model, detector) if each]
    with store.read() as db:
        chosen = Chosen(db, scope, model, detector)
        found = overview_of(chosen, every_cue=True, sweep_will_do=True)
        used = [*_swept_models(db, found), *chosen.models_used()]
        record = chosen.coverage(), used, chosen.left_out(), Redaction(store, db)
    audits, pairs = _audits(found, store), _pairs(store, found, scope, detector)
    return Contents(found, audits, pairs, lines(found.steps, store.path), narrowed_to, *record)


def _swept_models(db: Session, found: Overview) -> list[UsedModel]:
    """Those that have no audit in scope."""
    ids = {each.judge_id for each in found.swept.sweeps} - {each.judge_id for each in found.audits}
    known = {each.name: each.identity for each in identities.every(db, "judge") if each.id in ids}
    return [
        UsedModel("model", name, own.revision, own.dtype, json.dumps(dict(own.options)))
        for name, own in sorted(known.items())
    ]


def _audits(found: Overview, store: Store) -> list[FinishedAudit]:
    cues, probes = defaultdict(list), defaultdict(list)
    for gap in found.gaps:
        cues[gap.audit_id].append(gap)
    for probe in found.probes:
        probes[probe.audit_id].append(probe)
    return [
        FinishedAudit(
            each, cues[each.audit_id], probes[each.audit_id], advice(each, found, store.path)
        )
        for each in found.findings
    ]


def _pairs(store: Store, found: Overview, scope: Scope, detector: str | None) -> list[Pair]:
    finished = {each.model for each in found.findings}
    models = [
        name
        for _, name in sorted({(a.judge_id, a.model) for a in found.audits if a.model in finished})
    ]
    pairs = []
    for a, b in (
        combinations(models, 2) if len(models) <= _MODELS_IN_ALL_PAIRS else pairwise(models)
    ):
        with suppress(SpurlensError):  # they may share no audit
            compared = compare(store, a, b, scope, detector=detector)
            if rows := compared.classes.typed(ComparedClass):
                pairs.append(Pair(a, b, rows, compared.warnings))
    return pairs
