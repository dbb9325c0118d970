"""Two models on the same cues and the same images."""

from dataclasses import dataclass, replace

from spurlens.errors import SpurlensError, unknown
from spurlens.results.next_steps import NextSteps
from spurlens.scope import EVERYTHING, Scope
from spurlens.steps import JudgeStep, Named, Step, lines
from spurlens.store import Session, Store, Table, audits, identities
from spurlens.store.chosen import Chosen
from spurlens.store.rows import SizedAudit


@dataclass
class Comparison:
    classes: Table  # rows of the macro `comparison`
    commands: list[str]  # what would judge all that either model lacks


def compare(
    store: Store, a: str, b: str, scope: Scope = EVERYTHING, *, detector: str | None = None
) -> Comparison:
    if a == b:
        raise SpurlensError("Name two different models.")
    with store.read() as db:
        judges = {each.name: each.id for each in identities.every(db, "judge")}
        for name in (a, b):
            if name not in judges:
                way_out = f"To audit it, run `{JudgeStep(model=Named(name)).line(store.path)}`."
                raise unknown("model", name, judges, way_out)
        chosen = Chosen(db, scope, detector=detector)
        classes = chosen.comparison(a, b)
        rivals = {judges[a]: judges[b], judges[b]: judges[a]}
        theirs = [each for each in chosen.audits() if each.judge_id in rivals and not each.skipped]
        steps = _missing(db, theirs, rivals)
    if not classes.rows and not steps:
        raise SpurlensError("Neither model has an audit in scope that is large enough to compare.")
    return Comparison(classes, lines(steps, store.path))


def _missing(db: Session, theirs: list[SizedAudit], rivals: dict[int, int]) -> list[Step]:
    by_key = {(each.ranking_id, each.prompt_set, each.judge_id): each for each in theirs}
    lacking = []
    for audit in theirs:
        rival = rivals[audit.judge_id]
        twin = by_key.get((audit.ranking_id, audit.prompt_set, rival))
        if twin is None:
            lacking.append(replace(audit, judge_id=rival))
        elif audit.cues_uncovered and twin.cues_uncovered <= audit.cues_uncovered:
            lacking.append(audit)
    pending = audits.pending(db, [audit.audit_id for audit in theirs])
    next_steps = NextSteps(db)
    scoring = next_steps.score(audit for audit in pending if audit.unscored)
    return scoring + next_steps.judge([*pending, *lacking])
