"""Judges the database here on a head with no GPU and two machines with five logical ones."""

import logging
import os
from pathlib import Path
from unittest.mock import patch

os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # keeps Ray on the loopback interface

import ray
from drawn import ColourWitness
from ray.cluster_utils import Cluster
from stage_process import wait_for
from standins import ScriptedJudge, leans_on_spoons

import spurlens
from spurlens.models.protocols import Unloaded


def load():
    """No worker begins before all five hold a GPU."""
    [gpu] = ray.get_gpu_ids()
    Path(f"gpu-{ray.get_runtime_context().get_node_id()}-{gpu}").touch()
    wait_for(lambda: len(list(Path().glob("gpu-*"))) == 5)
    return ScriptedJudge(say=leans_on_spoons)


if __name__ == "__main__":
    # That server would ask the clouds' metadata addresses where it is.
    with patch("ray._private.node.Node.start_api_server"):
        machines = Cluster()
        for cpus, gpus in ((2, 0), (4, 4), (1, 1)):
            machines.add_node(num_cpus=cpus, num_gpus=gpus, include_dashboard=False)
    try:
        ray.init(machines.address, logging_level=logging.ERROR)
        model = Unloaded(ScriptedJudge().identity, load)
        store = spurlens.Store("spurlens.duckdb")
        cluster, witness = spurlens.Cluster("auto"), ColourWitness()
        assert spurlens.judge(store, model, k=10, cluster=cluster, witness=witness).finished
    finally:
        ray.shutdown()
        machines.shutdown()
