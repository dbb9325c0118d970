"""Two models, or two prompt sets, on the same cues and the same images."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from spurlens.errors import SpurlensError, some_of
from spurlens.names import counted
from spurlens.results.blind_spots import (
    constant_answers,
    lost_classes,
    lost_pictures,
    smaller_groups,
)
from spurlens.results.entrants import judges_named, missing_sweeps, missing_work
from spurlens.results.formats import points
from spurlens.results.gate import GateResult, experiments_left_out, require_auditable
from spurlens.results.remedies import harms, unasked
from spurlens.results.sweeps import Swept, swept_in
from spurlens.scope import EVERYTHING, Scope, listed
from spurlens.steps import lines
from spurlens.store import Store, Table, effects, remedy
from spurlens.store.audits.prompt_sets import named
from spurlens.store.compare import Entrant, Lineup, Loss, OverallLoss
from spurlens.store.effects import ComparedPair
from spurlens.store.findings.chosen import Chosen
from spurlens.store.remedy import ComparedRemedy


@dataclass
class Comparison:
    classes: Table  # rows of the macro `comparison`
    commands: list[str]  # those that would finish the comparison
    notes: list[str] = field(default_factory=list)
    verdict: GateResult | None = None  # if `fail_worse` was given
    warnings: list[str] = field(default_factory=list)  # the notes that affect the figures
    pairs: Table | None = None  # those that a sweep has confirmed for either, if one was swept
    remedies: Table | None = None  # rows of `remedy_comparison`, if either came after a remedy


def compare(
    store: Store,
    a: str,
    b: str,
    scope: Scope = EVERYTHING,
    *,
    detector: str | None = None,
    prompt_sets: Sequence[str] = (),
    fail_worse: float | None = None,
) -> Comparison:
    """`prompt_sets` are those of A and of B. `fail_worse` is the accuracy that B may lose."""
    if len(prompt_sets := listed(prompt_sets)) not in (0, 2):
        raise SpurlensError("Give two prompt sets: A's, then B's.")
    with store.read() as db:
        judges, notes = judges_named(db, [a, b], exactly=fail_worse is not None)
        prompts = [named(db, name) for name in prompt_sets]
        entrants = [Entrant(*pair) for pair in zip_longest(judges, prompts)]
        if entrants[0] == entrants[1]:
            raise SpurlensError("Name two different models, or two prompt sets with --prompt-set.")
        chosen = Chosen(db, scope, detector=detector)
        chosen.keep_models([judge.name for judge in judges])
        lineup = Lineup(chosen, entrants)
        classes = lineup.comparison()
        warnings = []
        if trained := lineup.pictures_left_out():
            warnings.append(
                f"Left out, as they went out for training: {counted(trained, 'picture')}."
            )
        if reworded := lineup.classes_in_other_words():
            warnings.append(
                f"Warning: A and B were asked in other words about {some_of(reworded)}."
            )
        experiments = [] if prompt_sets else chosen.drop_prompt_experiments()
        audits = chosen.audits()
        steps = missing_work(db, audits, entrants)
        swept = Swept() if prompts else swept_in(db, scope, [each.id for each in judges])
        steps += missing_sweeps(db, swept, judges)
        remedies = None if prompts else remedy.compared(db, scope, *(each.name for each in judges))
        remedied = remedies.typed(ComparedRemedy) if remedies else []
        sweeping, auditing = unasked(db, remedied, judges, swept.sweeps, audits)
        steps += sweeping
        if auditing:  # an audit's own figures are whole without them
            commands = "\n  ".join(lines(auditing, store.path))
            notes.append(f"To judge the remedy on held-back photographs too, run:\n  {commands}")
        if not (classes.rows or steps or (swept.sweeps and fail_worse is None)):
            raise SpurlensError(
                "Neither has an audit in scope that is large enough to compare."
                + (" --fail-worse needs one, to measure accuracy." if swept.sweeps else "")
            )
        compared = Comparison(
            classes,
            lines(steps, store.path),
            notes + warnings,
            warnings=warnings,
            remedies=remedies,
        )
        if swept.sweeps:
            compared.pairs = effects.compared(db, scope, judges[0].id, judges[1].id)
        if fail_worse is not None:
            require_auditable(db, scope)
            compared.verdict = _gate(chosen, entrants, fail_worse, bool(steps), store.path)
            compared.verdict.failures += _grown(compared.pairs, fail_worse)
            compared.verdict.failures += harms(remedied, fail_worse)
            if experiments:
                compared.verdict.notes.append(experiments_left_out(experiments))
    return compared


def _gate(
    chosen: Chosen, entrants: list[Entrant], limit: float, unfinished: bool, database: Path
) -> GateResult:
    chosen.count_everything()
    lineup = Lineup(chosen, entrants)
    losses = lineup.losses(limit)
    over = f"over {points(limit)}"
    verdict = GateResult(
        [
            *(f"{_overall(row)}, {over}." for row in lineup.overall_losses(limit)),
            *(f"{_described(row)}, {over}." for row in losses if row.shown),
        ],
        [f"B is not shown to be {over} points less accurate, overall or in any class."],
    )
    if losses and not losses[0].shown and losses[0].loss > limit:
        verdict.notes.append(f"The nearest to failing was {_described(losses[0])}.")
    verdict.failures += [
        *constant_answers(chosen.db, lineup.last_audits(), database),
        *smaller_groups(chosen.db, lineup.smaller_than_first(), "A", database),
        *lost_pictures(chosen),
        *lost_classes(chosen, database),
    ]
    if unfinished:
        verdict.failures.append("not everything in scope is judged on both sides.")
    elif short := [f"{each.class_} ({each.task})" for each in lineup.without_enough()]:
        verdict.failures.append(
            f"too few shared answers to compare, at the largest K so far: {some_of(short, 8)}."
        )
    return verdict


def _grown(pairs: Table | None, limit: float) -> list[str]:
    return [
        f"{row.class_} (sweep): the effect of '{row.cue}' is {points(row.effect_b)} points for B "
        f"and {points(row.effect_a)} for A. It grew by over {points(limit)}."
        for row in (pairs.typed(ComparedPair) if pairs else [])
        if row.ci_low > limit
    ]


def _overall(row: OverallLoss) -> str:
    where = "on all" if row.part == "all" else f"in the {row.part} groups'"
    return (
        f"{row.task}, all classes in scope together: B is {points(row.loss)} points less accurate "
        f"{where} {row.images:,} pictures"
    )


def _described(row: Loss) -> str:
    where = (
        f"in the {row.part} group of '{row.cue}'" if row.cue else f"on all {row.images:,} pictures"
    )
    return (
        f"{row.class_} ({row.task}): B is {points(row.loss)} points less accurate {where}, and at "
        f"least {points(row.at_least)}"
    )
