"""Where a stage's model runs. A stage is written against `Runner`, and is the same everywhere."""

from collections.abc import Callable, Iterable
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
