"""Runs a stage's model on Ray: one model per actor, with Ray Data scheduling and retrying.

Only jobs and outcomes travel. The driver alone writes the database, so resuming works as ever.
"""

import logging
import math
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from spurlens.errors import SpurlensError, first_line
from spurlens.identity import SERVED
from spurlens.running.execution import Outcome, Work, execute, loaded
from spurlens.running.threads import batches
from spurlens.store.plans import Job

# A task's outcomes reach the driver together, so this bounds what an interruption loses.
_JOBS_A_TASK = 8


@dataclass(frozen=True)
class Cluster:
    """`address` is what `ray.init` takes, or `local` to start Ray here.

    By default there is a worker for each GPU, or without GPUs one for each machine (at least two).
    """

    address: str = "local"
    workers: int | None = None

    @contextmanager
    def runner(self, model: Any) -> Iterator["_OnRay"]:
        if find_spec("ray") is None:
            raise SpurlensError("--ray needs the extra: pip install '.[ray]' in spurlens's folder.")
        if model.identity.checkpoint.startswith(SERVED):
            raise SpurlensError("A served model needs no --ray. Raise --concurrency instead.")
        with ExitStack() as cleanup:
            yield _OnRay(self, model, cleanup)


class _OnRay:
    def __init__(self, cluster: Cluster, model: Any, cleanup: ExitStack) -> None:
        self._cluster, self._model, self._cleanup = cluster, model, cleanup

    def load(self, check: Callable[[Any], None] | None = None) -> None:
        _connect(self._cluster.address, self._cleanup)
        import ray

        resources = ray.cluster_resources()
        gpus, cpus = int(resources.get("GPU", 0)), int(resources.get("CPU", 0))
        machines = sum(node["Alive"] for node in ray.nodes() if node["Resources"].get("CPU"))
        self._workers = self._cluster.workers or gpus or min(cpus, max(2, machines))
        if not 0 < self._workers <= (gpus or cpus):
            raise SpurlensError(
                f"The cluster has {gpus} GPUs and {cpus} CPUs, too few for {self._workers or 1} "
                "workers. Add a machine, or lower --ray-workers."
            )
        smallest = min(node["Resources"].get("CPU") or cpus for node in ray.nodes())
        per_machine = math.ceil(self._workers / machines)
        self._share: dict[str, Any] = {
            "num_gpus": min(gpus, 1),
            "num_cpus": max(1, int(smallest) // per_machine),
        }
        with _errors_of_ray():
            trial = ray.remote(max_calls=1, **self._share)(_try_out)
            _unpacked(ray.get(trial.remote(self._model, check)))

    def run(self, work: Work, jobs: Iterable[Job], deliver: Callable[[Outcome], None]) -> None:
        import pyarrow
        import ray.data

        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = False
        context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        tasks = (pyarrow.table({"pickled": [pickle.dumps(b)]}) for b in batches(jobs, _JOBS_A_TASK))
        with _errors_of_ray():
            stored: list[Any] = [ray.put(task) for task in tasks]
            results: Any = ray.data.from_arrow_refs(stored).map_batches(
                _Worker,
                fn_constructor_args=(self._model, work),
                batch_size=None,
                batch_format="pyarrow",
                compute=ray.data.ActorPoolStrategy(size=self._workers),
                **self._share,
            )
            for block in results.iter_batches(
                batch_size=None, batch_format="pyarrow", prefetch_batches=0
            ):
                for pickled in block["pickled"].to_pylist():
                    for outcome in _unpacked(pickle.loads(pickled)):
                        deliver(outcome)


class _Worker:
    def __init__(self, model: Any, work: Work) -> None:
        self._model, self._work = loaded(model), work

    def __call__(self, tasks: Any) -> Any:
        import pyarrow

        jobs = [job for pickled in tasks["pickled"].to_pylist() for job in pickle.loads(pickled)]
        outcomes: list[Outcome] = []
        try:
            # Else a machine without the images would have them all marked as missing.
            if unseen := {job.folder for job in jobs if not job.folder.is_dir()}:
                raise SpurlensError(
                    f"A Ray worker cannot see {min(unseen)}. Mount it on every machine."
                )
            execute(self._model, self._work, jobs, outcomes.append)
        except SpurlensError as error:
            return pyarrow.table({"pickled": [pickle.dumps(error)]})
        return pyarrow.table({"pickled": [pickle.dumps(outcomes)]})


def _try_out(model: Any, check: Callable[[Any], None] | None) -> SpurlensError | None:
    try:
        ready = loaded(model)
        return check(ready) if check else None
    except SpurlensError as error:
        return error


def _unpacked(result: Any) -> Any:
    """Our errors travel as values, because Ray would wrap them in a traceback."""
    if isinstance(result, SpurlensError):
        raise result
    return result


def _connect(address: str, cleanup: ExitStack) -> None:
    if address == "local":
        # Keeps Ray on the loopback interface. It is read when Ray is first imported.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        # By default its workers yield to every other program, and starve on a busy machine.
        os.environ.setdefault("RAY_worker_niceness", "0")
        # It also gives a slow start up after a minute or less.
        for wait in ("raylet_start_wait_time_s", "worker_register_timeout_seconds"):
            os.environ.setdefault(f"RAY_{wait}", "600")
    from unittest.mock import patch

    import ray

    if ray.is_initialized():
        return
    try:
        # Even with the dashboard and usage reports off, a new Ray starts a server that asks the
        # clouds' metadata addresses where it is. Nothing here needs that server.
        with patch("ray._private.node.Node.start_api_server"):
            ray.init(
                address, include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR
            )
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise SpurlensError(
            f"Cannot reach Ray at '{address}': {first_line(error)[:200]} Use --ray local to start "
            "it here."
        ) from error
    cleanup.callback(ray.shutdown)


@contextmanager
def _errors_of_ray() -> Iterator[None]:
    from ray.exceptions import RayError

    try:
        yield
    except RayError as error:
        cause = str(error).strip().rpartition("\n")[2]
        raise SpurlensError(f"Ray gave up: {cause}. What was finished is saved.") from error
