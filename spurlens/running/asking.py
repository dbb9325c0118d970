"""Puts a plan's questions to a judge and keeps the answers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from spurlens.identity import Identity
from spurlens.language.answers import read_answer
from spurlens.models.protocols import Failure
from spurlens.progress import Progress
from spurlens.running.execution import Outcome, asking
from spurlens.running.recording import recording
from spurlens.running.runners import Runner
from spurlens.store import Session, Store, results
from spurlens.store.plans import Job
from spurlens.summary import Summary


def claim_of(judge: Identity) -> str:
    return f"judge-{judge.digest}"


def ask(
    store: Store,
    runner: Runner,
    identity: Identity,
    judge_id: int,
    jobs: Iterable[Job],
    total: int,
    summary: Summary,
    progress: Progress,
    stage: str = "judge",
) -> None:
    """Ask the first `total` questions of the jobs. The caller holds the judge's claim."""
    with recording(
        store,
        partial(_save, judge_id),
        summary,
        progress,
        stage=stage,
        unit="question",
        subject=identity.checkpoint,
        claim=claim_of(identity),
        total=total,
    ) as deliver:
        runner.run(asking, capped(jobs, total), deliver)


def capped(jobs: Iterable[Job], questions: int) -> Iterator[Job]:
    for job in jobs:
        if questions <= 0:
            return
        yield replace(job, texts=job.texts[:questions])
        questions -= len(job.texts)


def _save(judge_id: int, db: Session, outcomes: list[Outcome]) -> None:
    rows: list[tuple[Any, ...]] = []
    for outcome in outcomes:
        for question, reply in zip(outcome.job.texts, outcome.results, strict=True):
            key = (outcome.job.image_id, outcome.job.alteration, question)
            if isinstance(reply, Failure):
                rows.append((*key, reply.problem, None, None, None, None, None))
            else:
                # A reply cut off inside a character cannot be stored as UTF-8 as it is.
                said = reply.response.encode(errors="replace").decode()
                rows.append((*key, None, said, read_answer(said, question), *reply[1:]))
    results.save_judgments(db, judge_id, rows)
