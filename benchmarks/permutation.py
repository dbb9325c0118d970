"""The permutation test, packed as it is stored and in its plain form, on the same audits.

python benchmarks/permutation.py [--images 12000]
"""

import argparse
import tempfile
from pathlib import Path

from large_database import generate
from measuring import heading, machine, median_seconds, row

from spurlens import Store

_STEPS = """
    with answered as (from member_answers('tested_cues')),
    per_cue as (from cue_tallies('answered')),
    per_audit as (from audit_tallies('per_cue'))
"""
MAXIMA = f"{_STEPS} select maxima from permutation_maxima('per_audit') order by audit_id"


def use_plain_form(store):
    with store.write() as db:
        db.run(Path(__file__).with_name("plain_rotation_maxima.sql").read_text())


def measure(store):
    """The maxima, the seconds of the test alone, and those of `best_cues`."""
    alone = "select maxima from permutation_maxima('tallies') order by audit_id"
    with store.read() as db:
        db.run(f"create temp table tallies as {_STEPS} from per_audit")
        maxima, seconds = db.column(alone), median_seconds(lambda: db.column(alone))
    return maxima, seconds, median_seconds(lambda: store.query("from best_cues"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=12_000)
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder, "large.duckdb"))
        generate(store, parser.parse_args().images)
        maxima, *packed = measure(store)
        use_plain_form(store)
        same_maxima, *plain = measure(store)
    assert same_maxima == maxima
    print(f"{machine()}; {len(maxima)} audits")
    heading("", "packed s", "plain s", "times")
    for name, fast, slow in zip(["the test alone", "`best_cues`"], packed, plain, strict=True):
        row(name, f"{fast:.2f}", f"{slow:.2f}", f"{slow / fast:.1f}")


if __name__ == "__main__":
    main()
