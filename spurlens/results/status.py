"""What is done, pending and failed, and what to run next."""

from dataclasses import dataclass, field

from spurlens.results.next_steps import NextSteps
from spurlens.results.overview import Overview, overview
from spurlens.results.sweeps import Swept
from spurlens.steps import FIRST_SWEEP, GapsStep, IngestStep, JudgeStep, ScoreStep, Step
from spurlens.store import Session, Store, identities
from spurlens.store.database.runs import RecordedRun, latest_runs
from spurlens.store.findings import totals
from spurlens.store.ingest import datasets
from spurlens.store.ingest.datasets import Counts
from spurlens.store.rows import Probe, StudyMeans


@dataclass
class Status:
    next: list[Step]
    datasets: list[Counts] = field(default_factory=list)
    scoring: list[totals.Scoring] = field(default_factory=list)
    studies: list[StudyMeans] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    swept: Swept = field(default_factory=Swept)
    judges: list[totals.Answering] = field(default_factory=list)
    failures: list[totals.Failures] = field(default_factory=list)
    skipped_images: list[totals.SkippedImage] = field(default_factory=list)
    runs: list[RecordedRun] = field(default_factory=list)


def status(store: Store) -> Status:
    if not store.exists:
        return Status([IngestStep()])
    found = overview(store)
    with store.read() as db:
        scoring, unscored = totals.scoring(db)
        state = Status(
            next=found.steps or NextSteps(db).score(unscored) or _next_stage(db, found),
            datasets=datasets.counts(db),
            scoring=scoring,
            studies=found.means,
            probes=found.probes,
            swept=found.swept,
            judges=totals.answering(db),
            failures=totals.failures(db),
            skipped_images=totals.skipped_images(db),
        )
    state.runs = latest_runs(store)
    return state


def _next_stage(db: Session, found: Overview) -> list[Step]:
    """The next command when no work is pending."""
    if not datasets.folders(db):
        return [IngestStep()]
    if found.findings or found.swept.effects:
        unprobed = [audit for audit in found.audits if audit.audit_id in found.probe_steps]
        return [GapsStep(), *NextSteps(db).probe(unprobed)]
    if not datasets.class_names(db):
        return [FIRST_SWEEP]
    if any(detector.imported for detector in identities.every(db, "detector")):
        return [JudgeStep()]
    return [ScoreStep()]
