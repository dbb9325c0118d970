"""Streams jobs to Ray actors, and hands those of one that dies to the others."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from spurlens.errors import SpurlensError
from spurlens.models.protocols import Pace, Paced
from spurlens.running.execution import Outcome, Work, execute, loaded
from spurlens.store.answers.plans import Job

# A task's outcomes reach the driver together, so this bounds what an interruption loses.
_JOBS_PER_TASK = range(8, 129)
_TASKS_PER_WORKER = 2  # one waits while the other runs
_MAX_DEATHS_PER_JOB = 3  # a job that keeps killing its worker ends the run


@dataclass(eq=False)
class _Worker:
    actor: Any
    share: dict[str, Any]
    jobs_per_task: int = 0  # until it has loaded the model
    # By Ray's reference to each result, the jobs that it is for: none while it loads.
    tasks: dict[Any, list[Job]] = field(default_factory=dict)


class Workers:
    local_model = None

    def __init__(self, model: Any, shares: Callable[[], list[dict[str, Any]]]) -> None:
        self._model, self._shares = model, shares
        self._workers: list[_Worker] = []
        self._check: Callable[[Any], None] | None = None
        self._to_retry: list[Job] = []
        self._deaths: Counter[str] = Counter()

    def load(self, check: Callable[[Any], None] | None = None) -> None:
        if check:
            self.close()
            self._workers, self._check = [], check
        self._workers = self._workers or [self._started(share) for share in self._shares()]
        while not any(worker.jobs_per_task for worker in self._workers):
            self._collect()

    def run(self, work: Work, jobs: Iterable[Job], deliver: Callable[[Outcome], None]) -> None:
        stream = iter(jobs)
        while True:
            for worker in self._workers:
                while worker.jobs_per_task and len(worker.tasks) < _TASKS_PER_WORKER:
                    size = worker.jobs_per_task
                    batch, self._to_retry = self._to_retry[:size], self._to_retry[size:]
                    if not (batch := batch or list(islice(stream, size))):
                        break
                    worker.tasks[worker.actor.run.remote(work, batch)] = batch
            if not any(batch for worker in self._workers for batch in worker.tasks.values()):
                self._to_retry += islice(stream, 1)
                if not self._to_retry:
                    return
            for outcome in self._collect():
                deliver(outcome)

    def close(self) -> None:
        for worker in self._workers:
            import ray

            ray.kill(worker.actor)

    def _started(self, share: dict[str, Any]) -> _Worker:
        import ray

        actor: Any = ray.remote(**share)(_Actor).remote()
        loading = actor.load.remote(self._model, Path.cwd(), self._check)
        return _Worker(actor, share, tasks={loading: []})

    def _collect(self) -> list[Outcome]:
        """The outcomes of the next task that ends."""
        import ray
        from ray.exceptions import RayActorError, RayError

        owners = {task: worker for worker in self._workers for task in worker.tasks}
        [task], _ = ray.wait(list(owners))
        worker = owners[task]
        try:
            result = ray.get(task)
        except RayError as error:
            lost = [job for batch in worker.tasks.values() for job in batch]
            self._deaths.update([f"{job.image_id} {job.alteration}" for job in lost] or ["loading"])
            deaths = max(self._deaths.values())
            if not isinstance(error, RayActorError) or deaths >= _MAX_DEATHS_PER_JOB:
                cause = str(error).strip().rpartition("\n")[2]
                raise SpurlensError(f"Ray gave up: {cause}. What was finished is saved.") from error
            self._to_retry += lost
            self._workers[self._workers.index(worker)] = self._started(worker.share)
            return []
        if isinstance(result, SpurlensError):
            raise result
        if worker.tasks.pop(task):
            return list(result)
        worker.jobs_per_task = result
        return []


class _Actor:
    """Returns a SpurlensError instead of raising it, because Ray would wrap it in a traceback."""

    def load(
        self, model: Any, folder: Path, check: Callable[[Any], None] | None
    ) -> int | SpurlensError:
        """Returns how many jobs keep it busy."""
        # A model's folder may be named from where the command runs.
        with suppress(OSError):
            os.chdir(folder)
        try:
            self._model = loaded(model)
            if check:
                check(self._model)
        except SpurlensError as error:
            return error
        pace = self._model.pace if isinstance(self._model, Paced) else Pace()
        return min(max(pace.batch_size * pace.threads, _JOBS_PER_TASK[0]), _JOBS_PER_TASK[-1])

    def run(self, work: Work, jobs: list[Job]) -> list[Outcome] | SpurlensError:
        # Else a machine without the images would have them all marked as missing.
        if unseen := {job.folder for job in jobs if not job.folder.is_dir()}:
            return SpurlensError(f"A Ray worker cannot see {min(unseen)}. Mount it everywhere.")
        outcomes: list[Outcome] = []
        try:
            execute(self._model, work, jobs, outcomes.append)
        except SpurlensError as error:
            return error
        return outcomes
