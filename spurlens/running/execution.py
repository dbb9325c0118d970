"""Takes a plan's jobs through a model: loads the pictures, calls it, hands the results on."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from spurlens.errors import SpurlensError, UnreadableImage
from spurlens.models.protocols import Failure, Pace, Request, Unloaded
from spurlens.store.plans import Job

if TYPE_CHECKING:
    from PIL.Image import Image

Item = TypeVar("Item")
Loader = Callable[[Path, str, str], "Image"]
# What a stage does with a model and a batch of jobs.
Step = Callable[[Any, Sequence[Job], Loader], list["Outcome"]]

# How long an interrupted run waits for what is already under way.
GRACE_SECONDS = 10


@dataclass(frozen=True)
class Outcome:
    """One result per text of the job, or the reason why its picture could not be used."""

    job: Job
    results: Sequence[Any] = ()
    problem: str | None = None


def loaded(model: Item | Unloaded[Item]) -> Item:
    return model.load() if isinstance(model, Unloaded) else model


def execute(
    model: object, step: Step, jobs: Iterable[Job], deliver: Callable[[Outcome], None]
) -> None:
    """Deliver each outcome as soon as it is there, from whichever thread computed it."""
    pace: Pace = getattr(model, "pace", Pace())
    if pace.one_text_at_a_time:
        jobs = (
            replace(job, texts=[text], continues=place > 0)
            for job in jobs
            for place, text in enumerate(job.texts)
        )
    # The questions about one picture follow each other, so it is decoded once for them.
    load = lru_cache(pace.threads if pace.one_text_at_a_time else 0)(_picture)

    def work(batch: list[Job]) -> None:
        for outcome in step(model, batch, load):
            deliver(outcome)

    in_threads(work, batches(jobs, pace.batch_size), pace.threads, getattr(model, "stop", None))


def calling(method: str, model: object, jobs: Sequence[Job], load: Loader) -> list[Outcome]:
    """With its first argument bound, the step that shows the jobs' pictures to a model's method."""
    ready, lost = requests_for(jobs, load)
    results = getattr(model, method)([request for _, request in ready]) if ready else []
    if [len(each) for each in results] != [len(job.texts) for job, _ in ready]:
        raise SpurlensError("The model must return one result for each text of each request.")
    return lost + [Outcome(job, each) for (job, _), each in zip(ready, results, strict=True)]


def requests_for(
    jobs: Sequence[Job], load: Loader
) -> tuple[list[tuple[Job, Request]], list[Outcome]]:
    """A request for each job whose picture can be shown, and the outcomes of the others."""
    from spurlens.imaging.regions import black_out

    ready, lost = [], []
    for job in jobs:
        try:
            picture = load(job.folder, job.image, job.content_hash)
        except UnreadableImage as error:
            lost.append(Outcome(job, problem=str(error)))
            continue
        try:
            shown = black_out(picture, job.regions, job.folder) if job.regions else picture
        except UnreadableImage as error:
            lost.append(Outcome(job, [Failure(f"its mask file is {error}")] * len(job.texts)))
            continue
        ready.append((job, Request(shown, job.texts)))
    return ready, lost


def _picture(folder: Path, image: str, content_hash: str) -> "Image":
    from spurlens.imaging.pictures import load_picture

    return load_picture(folder / image, content_hash)


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def in_threads(
    work: Callable[[Item], None],
    items: Iterable[Item],
    threads: int,
    stop: Callable[[], None] | None = None,
) -> None:
    """Work through a stream without reading ahead. The first error or Ctrl-C stops new work."""
    if threads == 1:
        for item in items:
            work(item)
        return

    stream, taking = iter(items), threading.Lock()
    errors: list[BaseException] = []
    ended = [threading.Event() for _ in range(threads)]
    started: list[threading.Thread] = []

    def worker(end: threading.Event) -> None:
        try:
            while not errors:
                with taking:
                    taken = list(islice(stream, 1))
                if not taken:
                    break
                work(taken[0])
        except BaseException as error:
            errors.append(error)
        finally:
            end.set()

    try:
        for end in ended:
            thread = threading.Thread(None, worker, "spurlens-worker", (end,), daemon=True)
            thread.start()
            started.append(thread)
        for end in ended:
            while not end.wait(0.1) and not errors:
                pass
    except KeyboardInterrupt as interrupt:
        errors.insert(0, interrupt)
    if errors and stop:
        stop()
    deadline = time.monotonic() + GRACE_SECONDS
    for thread in started:
        thread.join(max(0, deadline - time.monotonic()))
    if errors:
        raise errors[0]
