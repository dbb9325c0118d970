"""Finds the models that are to be compared, and the work that any of them lacks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from spurlens.errors import SpurlensError
from spurlens.results.next_steps import NextSteps
from spurlens.results.sweeps import Swept
from spurlens.steps import Step
from spurlens.store import Session, adaptive, audits, identities
from spurlens.store.compare import Entrant
from spurlens.store.identities import Known
from spurlens.store.rows import SizedAudit


def judges_named(
    db: Session, names: Sequence[str], *, exactly: bool
) -> tuple[list[Known], list[str]]:
    """The judges, and a note for each name that fits several."""
    for name in names:
        try:
            identities.named(db, "judge", name)
        except SpurlensError as error:
            # No command is suggested, since nothing says where that model is served.
            raise SpurlensError(f"{error} `spurlens judge` comes before a comparison.") from None
    meant = [identities.audited_judge(db, name, exactly=exactly) for name in names]
    return [judge for judge, _ in meant], [note for _, note in meant if note]


def missing_work(
    db: Session, chosen: Sequence[SizedAudit], entrants: Sequence[Entrant]
) -> list[Step]:
    """The steps that would give every entrant all the audits and cues that any of them has."""
    theirs = [
        audit
        for audit in chosen
        if not audit.skipped and any(_for_entrant(each, audit) == audit for each in entrants)
    ]
    by_key = {(each.ranking_id, each.prompt_set, each.judge_id): each for each in theirs}
    lacking, winners = [], adaptive.winners(db)
    to_measure: dict[str, list[SizedAudit]] = defaultdict(list)
    for audit in theirs:
        for wanted in (_for_entrant(entrant, audit) for entrant in entrants):
            other = by_key.get((wanted.ranking_id, wanted.prompt_set, wanted.judge_id))
            if other is None:
                lacking.append(wanted)
            elif other.adaptive and not audit.adaptive:
                lacking.append(replace(other, adaptive=False, k=audit.k))
            elif other.adaptive and other is not audit and winners[other.audit_id]:
                # Each adaptive audit must also measure the other's winning cue.
                for cue in winners[audit.audit_id] - winners[other.audit_id]:
                    to_measure[cue].append(other)
            elif other is not audit and 0 < audit.cues_uncovered >= other.cues_uncovered:
                lacking.append(audit)
    pending = audits.pending(db, [audit.audit_id for audit in theirs])
    next_steps = NextSteps(db)
    scoring = next_steps.score(audit for audit in pending if audit.unscored)
    measuring = [
        step for cue, own in sorted(to_measure.items()) for step in next_steps.judge(own, [cue])
    ]
    return scoring + next_steps.judge([*pending, *lacking]) + measuring


def missing_sweeps(db: Session, swept: Swept, judges: Sequence[Known]) -> list[Step]:
    """The steps that would have every judge tried on each pair that any has confirmed."""
    tried = {
        (each.judge_id, each.dataset, each.class_, each.cue)
        for each in swept.effects
        if each.stage == "confirm" and each.complete
    }
    steps, next_steps = list(swept.steps), NextSteps(db)
    for sweep, judge in product(swept.sweeps, judges):
        was_swept = any((s.judge_id, s.dataset) == (judge.id, sweep.dataset) for s in swept.sweeps)
        untried = any(
            (judge.id, each.dataset, each.class_, each.cue) not in tried
            for each in swept.confirmed
            if sweep.covers(each)
        )
        if (untried or not was_swept) and not judge.imported:
            asked = (sweep.dataset, sweep.classes, sweep.cues, sweep.images)
            steps.append(next_steps.sweep(judge.id, *asked))
    return steps


def _for_entrant(entrant: Entrant, audit: SizedAudit) -> SizedAudit:
    """The same audit, with this entrant's judge and prompts."""
    own = replace(audit, judge_id=entrant.judge.id)
    if entrant.prompts is None or entrant.prompts.name == audit.prompt_set:
        return own
    return replace(own, prompt_set=entrant.prompts.name, templates=list(entrant.prompts.templates))
