"""Clocks and meters for the benchmarks."""

import multiprocessing
import os
import platform
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Benchmarks share the tests' stand-in models and loopback server.
sys.path.append(str(Path(__file__).resolve().parent.parent / "tests" / "support"))


def machine():
    return f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"


def timed(work, *arguments, **settings):
    """The seconds that a call takes, and its result."""
    began = time.perf_counter()
    result = work(*arguments, **settings)
    return time.perf_counter() - began, result


def median_seconds(work, times=3):
    return statistics.median(timed(work)[0] for _ in range(times))


def spurlens_command(*words):
    """Run the command line. Returns its peak memory in GB."""
    with tempfile.TemporaryFile("w+") as output:
        command = [sys.executable, "-m", "spurlens", *map(str, words)]
        process = subprocess.Popen(command, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        assert status == 0, output.read()
    return _gigabytes(usage)


def apart(work, *arguments):
    """Call a function in a new process. Returns its result and its peak memory in GB."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_metered, (work, *arguments))


def _metered(work, *arguments):
    result, status = work(*arguments), Path("/proc/self/status")
    # Linux lets a new program inherit its parent's ru_maxrss, but not this.
    if status.exists() and (peak := re.search(r"VmHWM:\s*(\d+)", status.read_text())):
        return result, int(peak[1]) / 1e6
    return result, _gigabytes(resource.getrusage(resource.RUSAGE_SELF))


def _gigabytes(usage):
    return usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
