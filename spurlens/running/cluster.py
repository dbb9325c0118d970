"""Runs a stage's model on Ray, with one copy in each worker.

Workers get jobs and return outcomes. Only the driver writes the database, so a run can be resumed.
"""

import logging
import math
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from spurlens.errors import SpurlensError, first_line
from spurlens.identity import SERVED

if TYPE_CHECKING:
    from spurlens.running.ray_workers import Workers


@dataclass(frozen=True)
class Cluster:
    """`address` is what `ray.init` takes, or `local` to start Ray here.

    By default there is a worker for each GPU, or without GPUs one for each machine (at least two).
    """

    address: str = "local"
    workers: int | None = None

    @contextmanager
    def runner(self, model: Any) -> Iterator["Workers"]:
        if find_spec("ray") is None:
            raise SpurlensError("--ray needs the extra: pip install '.[ray]' in spurlens's folder.")
        if model.identity.checkpoint.startswith(SERVED):
            raise SpurlensError("A served model needs no --ray. Raise --concurrency instead.")
        from spurlens.running.ray_workers import Workers

        def shares() -> list[dict[str, float]]:
            _connect(self.address, cleanup)
            import ray

            return self.shares([node["Resources"] for node in ray.nodes() if node["Alive"]])

        with ExitStack() as cleanup, closing(Workers(model, shares)) as workers:
            yield workers

    def shares(self, machines: list[dict[str, float]]) -> list[dict[str, float]]:
        """What each worker asks for. Where there are GPUs, other machines do not count."""
        gpus, cpus = (int(sum(each.get(kind, 0) for each in machines)) for kind in ("GPU", "CPU"))
        useful = [each for each in machines if each.get("GPU" if gpus else "CPU")]
        workers = self.workers or gpus or min(cpus, max(2, len(useful)))
        if not 0 < workers <= (gpus or cpus):
            raise SpurlensError(
                f"The cluster has {gpus} GPUs and {cpus} CPUs, too few for {workers or 1} "
                "workers. Add a machine, or lower --ray-workers."
            )
        if gpus:
            cores = min(each.get("CPU", 0) // each["GPU"] for each in useful)
        else:
            cores = max(1, min(each["CPU"] for each in useful) // math.ceil(workers / len(useful)))
        return [{"num_gpus": min(gpus, 1), "num_cpus": cores}] * workers


def _connect(address: str, cleanup: ExitStack) -> None:
    if address == "local":
        # Keeps Ray on the loopback interface. It is read when Ray is first imported.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        # By default its workers yield to every other program, and starve on a busy machine.
        os.environ.setdefault("RAY_worker_niceness", "0")
        # By default Ray gives up on a slow start after a minute or less.
        for wait in ("raylet_start_wait_time_s", "worker_register_timeout_seconds"):
            os.environ.setdefault(f"RAY_{wait}", "600")
    from unittest.mock import patch

    import ray

    if ray.is_initialized():
        return
    on_sigterm = signal.getsignal(signal.SIGTERM)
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
            "it here. A cluster's token must be in ~/.ray/auth_token."
        ) from error
    cleanup.callback(ray.shutdown)
    # Ray's own handler would exit with 15.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, on_sigterm)
