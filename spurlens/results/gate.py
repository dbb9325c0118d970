"""The release gate: whether the audits in a scope meet a team's demands."""

import math
from dataclasses import dataclass, field
from statistics import median_high

from spurlens.errors import some_of
from spurlens.names import counted
from spurlens.results.blind_spots import audit_name, blind_spots
from spurlens.results.formats import points
from spurlens.results.overview import Overview, overview_of
from spurlens.scope import EVERYTHING, Scope
from spurlens.store import Session, Store, identities
from spurlens.store import gate as gates
from spurlens.store.findings.chosen import Chosen
from spurlens.store.ingest import datasets
from spurlens.store.rows import Finding

_MOST_NOTED = 5  # findings that pass as luck; more would bury the outcome


@dataclass
class GateResult:
    failures: list[str] = field(default_factory=list)
    met: list[str] = field(default_factory=list)  # what a pass means
    notes: list[str] = field(default_factory=list)  # what it does not

    @property
    def passed(self) -> bool:
        return not self.failures


def gate(
    store: Store,
    scope: Scope = EVERYTHING,
    *,
    model: str | None = None,
    detector: str | None = None,
    fail_above: float | None = None,
    require_below: float | None = None,
    min_accuracy: float | None = None,
    found: Overview | None = None,
) -> GateResult:
    """Hold the audits in scope against some limits, which are fractions.

    `found` spares some work if the findings of the same scope have been read already.
    """
    result = GateResult()
    with store.read() as db:
        require_auditable(db, scope)
        name = model and identities.audited_judge(db, model, exactly=True)[0].name
        chosen = Chosen(db, scope, name, detector)
        if experiments := chosen.drop_prompt_experiments():
            result.notes.append(experiments_left_out(experiments))
        if experiments or found is None:
            found = overview_of(chosen)
        gaps = gates.Gaps(chosen)
        if limits := [each for each in (fail_above, require_below) if each is not None]:
            _check_gaps(result, chosen, found, gaps, min(limits))
            _check_sweeps(result, found, min(limits))
        if require_below is not None:
            _check_ruled_out(result, gaps.bounds, require_below)
        if min_accuracy is not None:
            _check_accuracy(result, gaps.bounds, min_accuracy)
        result.failures += blind_spots(chosen, found, gaps.bounds, store.path)
    return result


def require_auditable(db: Session, scope: Scope) -> None:
    """A gate rests on audits. A class that was only swept would pass it unmeasured."""
    if scope.classes or datasets.unlabelled(db, scope.dataset):
        datasets.classes_in(db, scope)


def experiments_left_out(names: list[str]) -> str:
    return f"Left out, as experiments: the prompts {some_of(names)}. --prompt-set gates a set."


def _check_gaps(
    result: GateResult, chosen: Chosen, found: Overview, gaps: gates.Gaps, limit: float
) -> None:
    over, excesses = f"over {points(limit)}", gaps.excesses(limit)
    findings = {each.audit_id: each for each in found.findings if each.beyond_luck}
    result.failures += [
        f"{_estimate_of(row)}, {over}.{_standing_of(row, findings.get(row.audit_id))}"
        for row in excesses
        if row.fails
    ]
    failed = {row.audit_id for row in excesses if row.fails}
    result.failures += [
        f"{audit_name(row)}: an earlier model's gap on '{row.cue}' is still there on the pictures "
        f"that were not trained on. It is {points(row.gap)} points, {over}."
        for row in gaps.lasting(limit)
        if row.audit_id not in failed
    ]
    for dropped in gates.dropped_cues(chosen, limit):
        result.failures.append(
            f"{audit_name(dropped)} does not cover '{dropped.cue}', which was removed after "
            f"another audit found a gap {over} on it. Add it again, or forget that audit."
        )
    near = [r for r in excesses if r.audit_id in findings and r.estimate > limit and not r.fails]
    result.notes += [
        f"{_estimate_of(row)}, which may be luck among {counted(len(excesses), 'audit')}."
        for row in near[:_MOST_NOTED]
    ]
    if near[_MOST_NOTED:]:
        result.notes.append(f"So may {len(near) - _MOST_NOTED} more findings {over}.")
    undecided = sum(row.gap_at_most > limit for row in found.findings)
    warned = sum(bool(row.warnings) for row in found.findings)
    result.met.append(
        f"no finding is both more than luck and {over} points. "
        f"{undecided} of {len(found.findings)} audits do not rule such a gap out"
        + (f", and {warned} came with warnings." if warned else ".")
    )
    if excesses:
        result.notes.append(_smallest_gap_caught(excesses))
    if adaptive := len(found.findings) - len(found.published):
        result.notes.append(
            f"Only the surviving cue is gated in {counted(adaptive, 'adaptive audit')}."
        )


def _check_sweeps(result: GateResult, found: Overview, limit: float) -> None:
    result.failures += [
        f"{each.class_} (sweep, {each.model}): '{each.cue}' is confirmed. Its effect is "
        f"{points(each.effect)} points, over {points(limit)}."
        for each in found.swept.confirmed
        if (each.effect or 0) > limit
    ]


def _estimate_of(row: gates.Excess) -> str:
    if row.effect == row.estimate:
        return (
            f"{audit_name(row)}: '{row.cue}' is confirmed. The effect of {row.experiment} is "
            f"{points(row.effect)} points"
        )
    said = []
    if row.removed:
        said.append("judged, then removed")
    if not row.is_present:
        said.append(f"at the earlier K={row.k}")
    if row.unclear_as_yes:
        said.append("if the unclear answers mean yes")
    aside = f" ({'; '.join(said)})" if said else ""
    gap = f"the gap on '{row.cue}'{aside} is {points(row.gap)} points"
    if row.effect is None and row.rare_gap == row.estimate:
        return f"{audit_name(row)}: {gap}, and at least {points(row.estimate)} where it is seen"
    if row.effect is None:
        return f"{audit_name(row)}: {gap}, and {points(row.estimate)} held out"
    return (
        f"{audit_name(row)}: '{row.cue}' is confirmed. The effect of {row.experiment} is only "
        f"{points(row.effect)} points, but {gap} and at least {points(row.estimate)}"
    )


def _standing_of(row: gates.Excess, finding: Finding | None) -> str:
    if finding is None or row.effect is not None:
        return ""
    unexplained = ", so the gap is unexplained" if finding.standing == "confounded" else ""
    about = "" if finding.cue == row.cue else f", about '{finding.cue}',"
    return f" Its finding{about} is {finding.standing}{unexplained}. {finding.reason}"


def _smallest_gap_caught(excesses: list[gates.Excess]) -> str:
    def size(row: gates.Excess) -> float:
        return row.catchable or math.inf

    def in_words(gap: float) -> str:
        return "no gap" if gap == math.inf else f"a gap of {round(100 * gap)} points"

    usual, largest = median_high(map(size, excesses)), max(excesses, key=size)
    text = f"Four times in five this gate would have caught {in_words(usual)} in a typical audit"
    if size(largest) > usual:
        text += f", and {in_words(size(largest))} in {audit_name(largest)}"
    return f"{text}. A larger -k sharpens it."


def _check_ruled_out(result: GateResult, bounds: list[gates.Bounds], limit: float) -> None:
    result.failures += [
        f"{audit_name(row)}: a gap of up to {points(row.at_most)} points is not ruled out, "
        f"over {points(limit)}." + (" Only a full audit rules one out." if row.adaptive else "")
        for row in bounds
        if row.at_most > limit
    ]
    result.met.append(f"every gap above {points(limit)} points is ruled out.")


def _check_accuracy(result: GateResult, bounds: list[gates.Bounds], least: float) -> None:
    result.failures += [
        f"{audit_name(row)}: the accuracy in a group of '{row.cue}' is {points(row.accuracy)}%, "
        f"under {points(least)}."
        for row in bounds
        if row.accuracy < least
    ]
    result.met.append(f"both groups of each best cue are at least {points(least)}% accurate.")
