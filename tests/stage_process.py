"""The real command line with stand-in models, for tests that need another process.

STAND_IN_DELAY slows each call, and every question asked is appended to the file STAND_IN_LOG.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from standins import ScriptedJudge, SeededDetector, leans_on_spoons


def start(*words, delay=0.0, log="", **popen):
    settings = {"STAND_IN_DELAY": str(delay), "STAND_IN_LOG": str(log)}
    return subprocess.Popen(
        [sys.executable, __file__, *map(str, words)],
        env={**os.environ, **settings},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **popen,
    )


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def _logged(number, question):
    if log := os.environ["STAND_IN_LOG"]:
        with Path(log).open("a") as file:
            file.write(f"{number} {question}\n")
    return leans_on_spoons(number, question)


if __name__ == "__main__":
    from spurlens import Pace
    from spurlens.cli import main
    from spurlens.running import opening
    from spurlens.store import runs

    runs.SAVE_EVERY_SECONDS = 0.1
    delay = float(os.environ["STAND_IN_DELAY"])
    SeededDetector.pace = ScriptedJudge.pace = Pace(threads=2)
    opening.open_detector = lambda *_, **__: SeededDetector(delay=delay)
    opening.open_judge = lambda store, name, **_: ScriptedJudge(name, _logged, delay)
    main(prog_name="spurlens")
