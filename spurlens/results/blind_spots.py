"""A gate fails on whatever it has not measured. Each function here gives one kind of reason."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from spurlens.errors import some_of
from spurlens.identity import IMPORTED
from spurlens.language.vocabulary import BUILT_IN
from spurlens.names import counted
from spurlens.results.next_steps import NextSteps
from spurlens.results.overview import Overview
from spurlens.scope import Scope
from spurlens.steps import ForgetAuditsStep, Step, lines
from spurlens.store import Session, audits, gate, identities
from spurlens.store.findings.chosen import Chosen
from spurlens.store.rows import Audit, CueOfAudit, Probe, Ranking


def audit_name(row: Audit | CueOfAudit | Probe) -> str:
    return f"{row.class_} ({row.task}, {row.model})"


def blind_spots(
    chosen: Chosen, found: Overview, bounds: Sequence[gate.Bounds], database: Path
) -> list[str]:
    unmeasured = [each for each in found.findings if each.standing == "unmeasured"]
    return [
        *(f"{audit_name(each)} is unmeasured. {each.reason}" for each in unmeasured),
        *(
            f"{model} seems to get no pictures from its server."
            for model in sorted({each.model for each in found.audits if each.seems_blind})
        ),
        *constant_answers(chosen.db, [each.audit_id for each in found.findings], database),
        *smaller_groups(chosen.db, gate.smaller_groups(chosen), "an earlier model", database),
        *lost_pictures(chosen),
        *lost_classes(chosen, database),
        *_unfinished_at_an_earlier_k(chosen, bounds, database),
        *_replaced_checkpoints(chosen, found),
        *_fewer_classes(chosen, database),
        *_never_scored(chosen, database),
        *_unfinished(found, database),
    ]


def constant_answers(db: Session, audit_ids: Sequence[int], database: Path) -> list[str]:
    reasons, unasked = [], []
    imported = {judge.id for judge in identities.every(db, "judge") if judge.imported}
    for audit in audits.constant(db, audit_ids):
        constant = f"{audit_name(audit)} has one constant answer, {audit.usual_answer}"
        other_kind = "without" if audit.usual_answer == "yes" else "with"
        if audit.answered < audit.wanted:
            unasked.append(audit)
            if audit.judge_id in imported:
                reasons.append(
                    f"{constant}, so far. Its file needs answers about {audit.wanted} pictures "
                    f"{other_kind} the class."
                )
        elif audit.answered:
            pictures = counted(audit.answered, "picture")
            reasons.append(f"{constant}: also on {pictures} {other_kind} the class.")
        else:
            reasons.append(
                f"{constant}. Add pictures {other_kind} the class, so that this can be checked."
            )
    if unasked:
        reasons.append(
            "a constant answer is not ruled out until pictures with the opposite label are judged: "
            f"{some_of([audit_name(each) for each in unasked])}."
            + _commands(NextSteps(db).judge(unasked), database)
        )
    return reasons


def smaller_groups(db: Session, wanted: Sequence[Audit], than: str, database: Path) -> list[str]:
    """`wanted` are the audits at the K that they should have."""
    return _by_model(db, wanted, f"was judged on smaller groups than {than} was", database)


def lost_pictures(chosen: Chosen) -> list[str]:
    return [
        f"{pool.class_} ({pool.task}) has lost over a tenth of its {pool.listed:,} pictures: "
        f"{pool.missing:,} are missing or unreadable, and {pool.excluded:,} are excluded."
        for pool in gate.thinned_pools(chosen)
    ]


def lost_classes(chosen: Chosen, database: Path) -> list[str]:
    return [
        f"{pool.class_} was audited, and is no longer a class of {pool.dataset}. Audit it under "
        "its new name, if it has one."
        + _commands(
            [ForgetAuditsStep(Scope([pool.class_], dataset=pool.dataset))], database, "Then run"
        )
        for pool in gate.orphans(chosen)
    ]


def _unfinished_at_an_earlier_k(
    chosen: Chosen, bounds: Sequence[gate.Bounds], database: Path
) -> list[str]:
    return [
        f"{audit_name(each)} was once finished at K={each.lapsed_k}, and lacks answers there now."
        + _commands(NextSteps(chosen.db).judge([replace(each, k=each.lapsed_k)]), database)
        for each in bounds
        if each.lapsed_k and each.lapsed_k > each.k
    ]


def _replaced_checkpoints(chosen: Chosen, found: Overview) -> list[str]:
    """Unless a model is named, the gate also covers newer checkpoints of a served model."""
    audited = {audit.judge_id for audit in found.audits}
    judges = [] if chosen.model else identities.every(chosen.db, "judge")
    in_scope = {each.identity.checkpoint for each in judges if each.id in audited}
    return [
        f"{each.name} has been served since, and has no audit in scope."
        for each in judges
        if each.identity.change and each.id not in audited and each.identity.checkpoint in in_scope
    ]


def _fewer_classes(chosen: Chosen, database: Path) -> list[str]:
    cause = "was not judged on what an earlier model was"
    return _by_model(chosen.db, gate.uncovered_pools(chosen), cause, database)


def _never_scored(chosen: Chosen, database: Path) -> list[str]:
    # If the scope names classes, `_unfinished` reports them.
    names = [] if chosen.scope.classes else gate.unscored_classes(chosen, [BUILT_IN, IMPORTED])
    if not names:
        return []
    like = audits.latest(chosen.db, chosen.model, chosen.prompt_set)
    steps = NextSteps(chosen.db).begin(replace(chosen.scope, classes=names), like)
    return [f"never scored, though given cues: {some_of(names, 8)}." + _commands(steps, database)]


def _unfinished(found: Overview, database: Path) -> list[str]:
    if found.whole:
        return []
    causes: dict[str, Sequence[Ranking]] = {
        "Pending": [*found.pending, *found.unjudged],
        "With listed cues that are not judged": found.uncovered,
        "Too small": [each for each in found.skipped if each.skip_code == "too_small"],
        "With no cues": [each for each in found.skipped if each.skip_code == "no_cues"],
    }
    named = "".join(f" {cause}: {_pools(rows)}." for cause, rows in causes.items() if rows)
    if found.swept.sweeps and not found.audits:
        named += " A sweep can fail this gate, but only an audit can pass it."
    return [f"not everything in scope is audited.{named}{_commands(found.steps, database)}"]


def _by_model(db: Session, lacking: Sequence[Audit], cause: str, database: Path) -> list[str]:
    """One reason for each model, with the commands that would run its `lacking` audits."""
    reasons = []
    for model in sorted({each.model for each in lacking}):
        own = [each for each in lacking if each.model == model]
        commands = _commands(NextSteps(db).judge(own), database)
        reasons.append(f"{model} {cause}: {_pools(own)}.{commands}")
    return reasons


def _pools(rows: Iterable[Ranking]) -> str:
    return some_of(list(dict.fromkeys(f"{row.class_} ({row.task})" for row in rows)), 8)


def _commands(steps: Sequence[Step], database: Path, words: str = "Run") -> str:
    commands = "".join(f"\n  {line}" for line in lines(steps, database))
    return f" {words}:{commands}" if commands else ""
