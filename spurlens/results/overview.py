"""What the audits in a scope have found, and what they still lack."""

from dataclasses import dataclass, field
from functools import cached_property

from spurlens.results.next_steps import NextSteps
from spurlens.scope import EVERYTHING, Scope
from spurlens.steps import AddCuesStep, Step
from spurlens.store import Session, Store, Table, audits, cues, probes
from spurlens.store.findings.chosen import Chosen
from spurlens.store.rows import (
    Audit,
    BestCue,
    Finding,
    Gap,
    Probe,
    Ranking,
    SizedAudit,
    StudyMeans,
)


@dataclass
class Overview:
    best_table: Table  # every column of best_cues
    gap_table: Table | None  # every column of gaps, if asked for
    means: list[StudyMeans]
    audits: list[SizedAudit]
    unjudged: list[Ranking]  # scored, and with no audit
    steps: list[Step] = field(default_factory=list)  # what finishes all that is left
    # These three are filled if findings are asked for.
    findings: list[Finding] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    probe_steps: dict[int, Step] = field(default_factory=dict)  # by audit_id

    @cached_property
    def best(self) -> list[BestCue]:
        return self.best_table.typed(BestCue)

    @property
    def published(self) -> list[BestCue]:
        """Those whose gap is the published statistic."""
        return [best for best in self.best if not best.adaptive]

    @cached_property
    def gaps(self) -> list[Gap]:
        return self.gap_table.typed(Gap) if self.gap_table else []

    @property
    def pending(self) -> list[SizedAudit]:
        finished = {best.audit_id for best in self.best}
        return [each for each in self.audits if each.audit_id not in finished and not each.skipped]

    @property
    def skipped(self) -> list[SizedAudit]:
        return [audit for audit in self.audits if audit.skipped]

    @property
    def uncovered(self) -> list[SizedAudit]:
        """The audits whose class has cues that they were never asked to cover."""
        return [audit for audit in self.audits if audit.cues_uncovered and not audit.skipped]

    @property
    def whole(self) -> bool:
        """Whether something was audited, and nothing in scope is pending or skipped."""
        return bool(self.best) and not (self.steps or self.skipped)


def overview(
    store: Store,
    scope: Scope = EVERYTHING,
    *,
    model: str | None = None,
    detector: str | None = None,
    every_cue: bool = False,
    findings: bool = False,
) -> Overview:
    """The best cues in scope, and if asked for every cue's gap and the findings."""
    with store.read() as db:
        chosen = Chosen(db, scope, model, detector)
        return overview_of(chosen, every_cue=every_cue, findings=findings)


def overview_of(chosen: Chosen, *, every_cue: bool = False, findings: bool = False) -> Overview:
    measured = chosen.measure(every_cue=every_cue, findings=findings)
    found = Overview(
        best_table=measured.best_cues(),
        gap_table=measured.gaps() if every_cue else None,
        means=measured.study_means(),
        audits=measured.audits(),
        unjudged=chosen.unjudged_rankings(),
    )
    db, like = chosen.db, audits.latest(chosen.db, chosen.model, chosen.prompt_set)
    found.steps = _steps_left(db, found, like) + _never_begun(db, found, chosen.scope, like)
    if findings:
        found.findings, found.probes = measured.findings(), measured.probes()
        _add_probe_steps(db, found)
    return found


def _add_probe_steps(db: Session, found: Overview) -> None:
    """A probe that was begun is pending work. One that was not is only advice."""
    next_steps = NextSteps(db)
    unprobed = {f.audit_id for f in found.findings if f.standing == "associated" and not f.probed}
    for audit in found.audits:
        if audit.audit_id in unprobed and (steps := next_steps.probe([audit])):
            found.probe_steps[audit.audit_id] = steps[0]
    for pending in probes.pending(db, found.probes):
        [step] = next_steps.finish_probes([pending])
        found.probe_steps[pending.audit_id] = step
        found.steps.append(step)


def _steps_left(db: Session, found: Overview, like: Audit | None) -> list[Step]:
    """In the order in which to run them: cues, then scores, then answers."""
    widened = [each for each in found.audits if each.cues_uncovered and each.skipped != "too small"]
    unfinished = [*found.pending, *widened]
    lists = cues.active(db)
    waiting = [*(each for each in found.audits if each.skipped == "no cues"), *found.unjudged]
    bare = sorted({each.class_ for each in waiting if not lists.get(each.class_)})
    unscored = audits.unscored_rankings(db, [r.ranking_id for r in (*unfinished, *found.unjudged)])
    next_steps = NextSteps(db)
    return [
        *map(AddCuesStep, bare),
        *next_steps.score(unscored),
        *next_steps.judge(unfinished),
        *next_steps.first_judge(found.unjudged, like),
    ]


def _never_begun(db: Session, found: Overview, scope: Scope, like: Audit | None) -> list[Step]:
    """What was asked for by name and never begun is not done either."""
    steps: list[Step] = []
    for tasks in [[task] for task in scope.tasks] or [[]]:
        begun = {r.class_ for r in (*found.audits, *found.unjudged) if not tasks or r.task in tasks}
        lacking = [name for name in scope.classes if name not in begun]
        if lacking or (tasks and not begun):
            steps += NextSteps(db).begin(
                Scope(lacking, tasks, scope.dataset, scope.negatives), like
            )
    return steps
