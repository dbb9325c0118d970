"""Where a stage's model runs. A stage is written against `Runner`, and is the same everywhere."""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, Protocol

from spurlens.models.protocols import Unloaded
from spurlens.running.execution import Outcome, Work, execute, loaded
from spurlens.store.answers.plans import Job

if TYPE_CHECKING:
    from spurlens.running.cluster import Cluster


class Runner(Protocol):
    @property
    def local_model(self) -> object:
        """The model, if it is loaded in this process."""

    def load(self, check: Callable[[Any], None] | None = None) -> None:
        """Load the model and pass it to `check`, so that errors come before anything is kept."""

    def run(self, work: Work, jobs: Iterable[Job], deliver: Callable[[Outcome], None]) -> None:
        """Take the jobs through the model, and deliver each outcome in this process."""


def runner_for(model: Any, cluster: "Cluster | None") -> AbstractContextManager[Runner]:
    return cluster.runner(model) if cluster else nullcontext(_Here(model))


def run_in_order(
    runner: Runner,
    work: Work,
    jobs: Sequence[Job],
    deliver: Callable[[Outcome], None],
    key: Callable[[Job], Hashable],
) -> None:
    """Deliver the outcomes in the order of their jobs, whichever thread or worker ends first."""
    expected, early, lock = deque(map(key, jobs)), dict[Hashable, Outcome](), threading.Lock()

    def arrive(outcome: Outcome) -> None:
        with lock:
            early[key(outcome.job)] = outcome
            while expected and expected[0] in early:
                deliver(early.pop(expected.popleft()))

    try:
        runner.run(work, jobs, arrive)
    finally:
        with lock:  # what an interrupted run has finished is kept
            for outcome in [early.pop(each) for each in expected if each in early]:
                deliver(outcome)


class _Here:
    def __init__(self, model: Any | Unloaded[Any]) -> None:
        self._model = model

    @property
    def local_model(self) -> object:
        return self._model

    def load(self, check: Callable[[Any], None] | None = None) -> None:
        self._model = loaded(self._model)
        if check:
            check(self._model)

    def run(self, work: Work, jobs: Iterable[Job], deliver: Callable[[Outcome], None]) -> None:
        execute(self._model, work, jobs, deliver)
