"""`judge` against a loopback server that takes 200 ms a reply, with 32 requests in flight.

python benchmarks/served_rate.py COCO_FOLDER   (holding instances.json and images/)
"""

import argparse
import tempfile
import time
from pathlib import Path

from measuring import machine, spurlens_command

# isort: split
from loopback import completion, serving
from standins import SeededDetector

import spurlens

LATENCY, IN_FLIGHT = 0.2, 32


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    coco = parser.parse_args().coco
    arrivals = []

    def reply(number, request):
        arrivals.append(time.perf_counter())
        request.clear()
        time.sleep(LATENCY)
        return completion("Yes")

    with tempfile.TemporaryDirectory() as folder, serving() as server:
        store = spurlens.Store(Path(folder, "spurlens.duckdb"))
        spurlens.ingest(store, coco / "instances.json", coco / "images")
        spurlens.score(store, SeededDetector(), spurlens.Scope(["cup"], ["hallucination"]))
        server.script = reply
        spurlens_command(
            *("judge", "--model=openai:m", "--task=hallucination", "--all", "--db", store.path),
            *("--base-url", server.url, "--concurrency", IN_FLIGHT),
        )
    rate, ideal = len(arrivals) / (arrivals[-1] - arrivals[0] + LATENCY), IN_FLIGHT / LATENCY
    print(f"{machine()}: {len(arrivals):,} requests at {rate:.0f} a second, ", end="")
    print(f"{rate / ideal:.0%} of the ideal {ideal:.0f}")


if __name__ == "__main__":
    main()
