"""How a model fares after a remedy, on photographs that were not trained on."""

from collections.abc import Sequence

from spurlens.results.formats import points
from spurlens.results.next_steps import NextSteps
from spurlens.steps import Step
from spurlens.store import Session
from spurlens.store.effects import AskedSweep
from spurlens.store.identities import Known
from spurlens.store.remedy import ComparedRemedy
from spurlens.store.rows import Audit


def unasked(
    db: Session,
    rows: Sequence[ComparedRemedy],
    judges: Sequence[Known],
    sweeps: Sequence[AskedSweep],
    audits: Sequence[Audit],
) -> tuple[list[Step], list[Step]]:
    """The sweeps that would ask about the photographs, and for other classes the audits."""
    next_steps, sweeping, auditing = NextSteps(db), [], []
    for row in rows:
        for judge, lacking in zip(judges, (row.unasked_a, row.unasked_b), strict=True):
            if not lacking or judge.imported:
                continue
            covering = [s for s in sweeps if s.dataset == row.dataset and row.class_ in s.classes]
            if own := min(covering, key=lambda each: each.judge_id != judge.id, default=None):
                asked = (own.dataset, own.classes, own.cues, own.images)
                sweeping.append(next_steps.sweep(judge.id, *asked))
                continue
            key = judge.id, row.dataset, row.class_
            auditing += [a for a in audits if (a.judge_id, a.dataset, a.class_) == key][:1]
    return sweeping, next_steps.judge(auditing)


def harms(rows: Sequence[ComparedRemedy], limit: float) -> list[str]:
    """A sentence for each rate that is clearly worse by over the limit."""
    failures = []
    for row in rows:
        if row.found_ci_high is not None and row.found_ci_high < -limit:
            failures.append(
                f"{row.class_} (remedy): B finds it in {points(row.found_b)}% of the photographs, "
                f"and A in {points(row.found_a)}%. It fell by over {points(limit)}."
            )
        if row.wrong_ci_low is not None and row.wrong_ci_low > limit:
            failures.append(
                f"{row.class_} (remedy): B wrongly sees it beside '{row.cue}' in "
                f"{points(row.wrong_b)}% of the photographs, and A in {points(row.wrong_a)}%. It "
                f"rose by over {points(limit)}."
            )
    return failures
