"""The real command line with stand-in models, for tests that need another process.

STAND_IN_DELAY slows each call, and every question asked is appended to the file STAND_IN_LOG.
The judge does not answer about the last picture before the file STAND_IN_GATE is there, so that a
test can act while it runs, however slow the machine is.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from standins import ScriptedJudge, SeededDetector, leans_on_spoons

LAST_PICTURE = 58
# Only ends a test that would otherwise hang. No result depends on it.
PATIENCE = 600


def start(*words, delay=0.0, log="", gate="", **popen):
    settings = {"STAND_IN_DELAY": str(delay), "STAND_IN_LOG": str(log), "STAND_IN_GATE": str(gate)}
    return subprocess.Popen(
        [sys.executable, __file__, *map(str, words)],
        env={**os.environ, **settings},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **popen,
    )


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def _logged(number, question):
    if number == LAST_PICTURE and (gate := os.environ.get("STAND_IN_GATE")):
        wait_for(Path(gate).exists)
    if log := os.environ.get("STAND_IN_LOG"):
        with Path(log).open("a") as file:
            file.write(f"{number} {question}\n")
    return leans_on_spoons(number, question)


if __name__ == "__main__":
    from drawn import stand_in_by_default

    from spurlens import Pace
    from spurlens.cli import main
    from spurlens.running import opening
    from spurlens.store.database import runs

    runs.SAVE_EVERY_SECONDS = 0.1
    delay = float(os.environ.get("STAND_IN_DELAY", 0))
    SeededDetector.pace = ScriptedJudge.pace = Pace(threads=2)
    opening.open_detector = lambda *_, **__: SeededDetector(delay=delay)
    opening.open_judge = lambda store, name, **_: ScriptedJudge(name, _logged, delay)
    stand_in_by_default()
    main(prog_name="spurlens")
