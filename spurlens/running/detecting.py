"""Has a detector look for a plan's cues, and keeps the scores."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

from spurlens.errors import SpurlensError
from spurlens.identity import Identity
from spurlens.progress import Progress
from spurlens.running.execution import Outcome, Work, detecting
from spurlens.running.recording import recording
from spurlens.running.runners import Runner
from spurlens.store import Session, Store, scores
from spurlens.store.answers.plans import Job
from spurlens.summary import Summary


def claim_of(detector: Identity) -> str:
    return f"score-{detector.digest}"


def detect(
    store: Store,
    runner: Runner,
    identity: Identity,
    detector_id: int,
    jobs: Iterable[Job],
    total: int,
    summary: Summary,
    progress: Progress,
    work: Work = detecting,
) -> None:
    """There are `total` jobs. The caller holds the detector's claim."""
    with recording(
        store,
        partial(_save, detector_id),
        summary,
        progress,
        stage="score",
        unit="image",
        subject=identity.checkpoint,
        claim=claim_of(identity),
        total=total,
    ) as deliver:
        runner.run(work, jobs, deliver)


def _save(detector_id: int, db: Session, outcomes: list[Outcome]) -> None:
    rows: list[tuple[Any, ...]] = [
        (outcome.job.image_id, cue, float(found.score), *(found.box or [None] * 4))
        for outcome in outcomes
        for cue, found in zip(outcome.job.texts, outcome.results, strict=True)
    ]
    if not all(math.isfinite(row[2]) for row in rows):
        raise SpurlensError("The detector gave a score that is no number. Try --dtype float32.")
    scores.save_detections(db, detector_id, rows)
