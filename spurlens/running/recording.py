"""What the stages share: a run that saves outcomes, counts them and shows progress."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from spurlens.errors import UnreadableImage
from spurlens.models.protocols import Failure
from spurlens.progress import Progress
from spurlens.running.execution import Outcome
from spurlens.running.image_folders import FolderWatch
from spurlens.running.signals import ending_as_ctrl_c
from spurlens.store import Session, Store
from spurlens.store.database.runs import Run
from spurlens.store.ingest import files
from spurlens.summary import Summary


@contextmanager
def recording(
    store: Store,
    save: Callable[[Session, list[Outcome]], None],
    summary: Summary,
    progress: Progress,
    *,
    stage: str,
    unit: Literal["image", "question"],
    subject: str,
    claim: str,
    total: int,
) -> Iterator[Callable[[Outcome], None]]:
    """Yields the function to deliver outcomes to."""

    def save_all(db: Session, outcomes: list[Outcome]) -> None:
        lost = [(o.job.image, o.job.image_id, o.problem) for o in outcomes if o.problem]
        files.set_problems(db, lost)
        save(db, [outcome for outcome in outcomes if not outcome.problem])

    counting = threading.Lock()
    unreadable: set[int] = set()
    folders = FolderWatch(store)

    def deliver(outcome: Outcome) -> None:
        if outcome.problem:
            folders.require(outcome.job.folder)
        units = 1 if unit == "image" else len(outcome.job.texts)
        failures = sum(isinstance(result, Failure) for result in outcome.results)
        failed = units if outcome.problem else failures
        run.add(outcome, units - failed, failed)
        with counting:
            if outcome.problem:
                if outcome.job.image_id not in unreadable:
                    summary.unreadable += 1
                unreadable.add(outcome.job.image_id)
            elif not outcome.job.continues:
                summary.images += 1
            summary.done += len(outcome.results) - failures
            summary.failed += failures
            progress.advance(units)

    began = time.perf_counter()
    run = Run(store, save_all, stage=stage, subject=subject, claim=claim, total=total)
    progress.start(stage, total, unit)
    try:
        with ending_as_ctrl_c(), run:
            yield deliver
    finally:
        progress.finish()
        summary.seconds += time.perf_counter() - began
        summary.seconds_saving += run.seconds_saving


def readmit_images(store: Store) -> None:
    """Put back into the pools every skipped image whose file is whole again."""
    with store.read() as db:
        skipped = files.skipped(db)
    back = [
        (file.image, file.image_id, None)
        for file in skipped
        if _hash_of(store, file.folder, file.image) == file.content_hash
    ]
    if back:
        with store.write() as db:
            files.set_problems(db, back)


def _hash_of(store: Store, folder: str, image: str) -> str | None:
    from spurlens.imaging.pictures import read_file

    try:
        return read_file(store.located(folder) / image)[1]
    except UnreadableImage:
        return None
