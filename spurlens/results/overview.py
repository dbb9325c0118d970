"""What the audits in a scope have found, and what they still lack."""

from dataclasses import dataclass, field
from functools import cached_property

from spurlens.results.next_steps import NextSteps
from spurlens.results.sweeps import Swept, swept_in
from spurlens.scope import EVERYTHING, Scope
from spurlens.steps import AddCuesStep, Step
from spurlens.store import Session, Store, Table, audits, cues, identities, probes
from spurlens.store.findings.chosen import Chosen
from spurlens.store.ingest import datasets
from spurlens.store.rows import Audit, Finding, Gap, Probe, Ranking, SizedAudit, StudyMeans


@dataclass
class Overview:
    findings: list[Finding]  # one for each finished audit, the strongest first
    gaps: list[Gap]  # of every cue, if that was asked for
    table: Table  # for CSV and JSON: those gaps, or else each audit's largest
    probes: list[Probe]
    means: list[StudyMeans]
    audits: list[SizedAudit]
    unjudged: list[Ranking]  # scored, but with no audit yet
    steps: list[Step] = field(default_factory=list)  # the commands that finish what is pending
    probe_steps: dict[int, Step] = field(default_factory=dict)  # by audit_id
    swept: Swept = field(default_factory=Swept)

    @cached_property
    def by_study(self) -> list[Finding]:
        """The findings in the order of the published table: by study, the largest gap first."""
        return sorted(self.findings, key=lambda f: (f.study, -(f.best.gap or 0), f.class_))

    @property
    def published(self) -> list[Finding]:
        """An adaptive audit's gap is not the published statistic."""
        return [each for each in self.by_study if not each.adaptive]

    @cached_property
    def distinct(self) -> list[Finding]:
        """The findings that are not also among the sweeps' confirmed pairs."""
        return [each for each in self.findings if not each.confirmed_by_sweep]

    @property
    def heading(self) -> str:
        """For a list of the findings, which leaves out the sweeps' pairs."""
        return "Findings of audits" if self.swept.sweeps else "Findings"

    @property
    def pending(self) -> list[SizedAudit]:
        finished = {each.audit_id for each in self.findings}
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
        return bool(self.findings) and not (self.steps or self.skipped)


def overview(
    store: Store,
    scope: Scope = EVERYTHING,
    *,
    model: str | None = None,
    detector: str | None = None,
    every_cue: bool = False,
    sweep_will_do: bool = False,
) -> Overview:
    with store.read() as db:
        chosen = Chosen(db, scope, model, detector)
        return overview_of(chosen, every_cue=every_cue, sweep_will_do=sweep_will_do)


def overview_of(
    chosen: Chosen, *, every_cue: bool = False, sweep_will_do: bool = False
) -> Overview:
    """A class that the scope names lacks an audit, unless it was swept and a `sweep_will_do`."""
    measured = chosen.measure(every_cue=every_cue)
    table = measured.gaps() if every_cue else measured.best_cues()
    found = Overview(
        findings=measured.findings(),
        gaps=table.typed(Gap) if every_cue else [],
        table=table,
        probes=measured.probes(),
        means=measured.study_means(),
        audits=measured.audits(),
        unjudged=chosen.unjudged_rankings(),
    )
    db, latest = chosen.db, audits.latest(chosen.db, chosen.model, chosen.prompt_set)
    judges = [identities.named(db, "judge", chosen.model).id] if chosen.model else []
    found.swept = swept_in(db, chosen.scope, judges)
    done = {name for each in found.swept.sweeps for name in each.classes if sweep_will_do}
    found.steps = _steps_left(db, found, latest) + _never_begun(
        db, found, chosen.scope, latest, done
    )
    _add_probe_steps(db, found)
    found.steps += found.swept.steps
    return found


def _add_probe_steps(db: Session, found: Overview) -> None:
    """A probe that was begun is pending work. One that was not is only advice."""
    next_steps = NextSteps(db)
    to_probe = ("not_probed", "unchecked_probe")
    unprobed = {each.audit_id for each in found.findings if each.reason_code in to_probe}
    for audit in found.audits:
        if audit.audit_id in unprobed and (steps := next_steps.probe([audit])):
            found.probe_steps[audit.audit_id] = steps[0]
    for pending in probes.pending(db, found.probes):
        [step] = next_steps.finish_probes([pending])
        found.probe_steps[pending.audit_id] = step
        found.steps.append(step)


def _steps_left(db: Session, found: Overview, latest: Audit | None) -> list[Step]:
    """In the order in which to run them: cues, then scores, then answers."""
    with_new_cues = [a for a in found.audits if a.cues_uncovered and a.skip_code != "too_small"]
    unfinished = [*found.pending, *with_new_cues]
    lists = cues.active(db)
    waiting = [*(each for each in found.audits if each.skip_code == "no_cues"), *found.unjudged]
    without_cues = sorted({each.class_ for each in waiting if not lists.get(each.class_)})
    unscored = audits.unscored_rankings(db, [r.ranking_id for r in (*unfinished, *found.unjudged)])
    next_steps = NextSteps(db)
    return [
        *map(AddCuesStep, without_cues),
        *next_steps.score(unscored),
        *next_steps.judge(unfinished),
        *next_steps.first_judge(found.unjudged, latest),
    ]


def _never_begun(
    db: Session, found: Overview, scope: Scope, latest: Audit | None, done: set[str]
) -> list[Step]:
    """The steps for classes and tasks that the scope names but that were never scored."""
    steps: list[Step] = []
    labelled = datasets.class_names(db)  # a swept class may have no labels
    for tasks in [[task] for task in scope.tasks] or [[]]:
        begun = {r.class_ for r in (*found.audits, *found.unjudged) if not tasks or r.task in tasks}
        begun |= set() if tasks else done
        lacking = [name for name in scope.classes if name in labelled - begun]
        if lacking or (tasks and labelled and not (begun or scope.classes)):
            steps += NextSteps(db).begin(
                Scope(lacking, tasks, scope.dataset, scope.negatives), latest
            )
    return steps
