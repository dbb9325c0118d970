"""Do the standings mean what they say? Seeded simulations through the real stages and views.

python benchmarks/standings.py [--classes 1000] [--datasets 60]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from calibration import CUES, PROMPTS, K
from measuring import heading, row
from simulated import place, simulated

# isort: split
from drawn import (
    BOTH_TASKS,
    ColourDetector,
    ColourWitness,
    PixelJudge,
    ball_size,
    is_edited,
    is_odd,
    scored_scenes,
    sees,
)

import spurlens

POOL, SIZE_DRIVEN, REAL_CUE = 300, 8, CUES - 1


def uniform(values):
    return (values.argsort(axis=1).argsort(axis=1) + 0.5) / values.shape[1]


def by_size(size, cue):
    return 0.2 + 0.6 * size


def by_a_size_limit(size, cue):
    return np.where(size > 0.4, 0.9, 0.1)


def by_size_and_a_cue(size, cue):
    """The cue's true gap is 29 points."""
    return 0.025 + 0.6 * size + 0.35 * cue


def simulate_sizes(chance_of_yes, *, classes, identical, seed=0):
    """Audit classes in which 8 of 32 cues go with the object's size, at r = 0.6."""
    luck = np.random.default_rng(seed)
    size, scores = luck.normal(size=(classes, POOL)), luck.normal(size=(classes, POOL, CUES))
    scores[:, :, :SIZE_DRIVEN] = 0.6 * size[..., None] + 0.8 * scores[:, :, :SIZE_DRIVEN]
    size, scores = uniform(size), uniform(scores)
    chance = chance_of_yes(size, scores[:, :, REAL_CUE])
    draws = luck.random((classes, POOL, 1 if identical else PROMPTS))
    replies = np.broadcast_to(draws < chance[..., None], (1, classes, POOL, PROMPTS))
    with tempfile.TemporaryDirectory() as folder:
        store = simulated(Path(folder, "simulated.duckdb"), scores, replies, K, seed, areas=size)
        findings = store.query("select cue, standing from findings")
        bounds = store.query(
            "select cue, same_size_ci_low as low, same_size_ci_high as high from gaps "
            "where starts_with(cue, 'cue 0 ') or starts_with(cue, $real)",
            real=f"cue {REAL_CUE} ",
        )
    assert len(findings) == classes
    real_gap = (chance_of_yes(0.5, 1) - chance_of_yes(0.5, 0)) * (1 - K / POOL)
    truth = {0: 0, REAL_CUE: real_gap}
    associated = [each["cue"] for each in findings if each["standing"] == "associated"]
    return {
        "confounded": np.mean([each["standing"] == "confounded" for each in findings]),
        "associated": len(associated) / classes,
        "named": sum(place(cue)[1] == REAL_CUE for cue in associated) / classes,
        "covers": np.mean([b["low"] <= truth[place(b["cue"])[1]] <= b["high"] for b in bounds]),
    }


def judges():
    """By what each reacts to. A weight of 0.85 moves the yes-rate by about 25 points."""
    return {
        "the cue, by 25 points": PixelJudge("cue", sees("red"), 0.85),
        "one odd cut-out": PixelJudge("odd", is_odd, 3),
        "any edit": PixelJudge("edit", is_edited, -2),
        "something that comes with the cue": PixelJudge("companion", sees("green")),
        "the object's size": PixelJudge("size", ball_size, 8),
    }


def simulate_probes(store, judge):
    """How many audits are confirmed, of how many, and the mean effect of their experiments.

    Red is probed whether or not its gap is significant.
    """
    witness = ColourWitness()
    spurlens.judge(store, judge, BOTH_TASKS, witness=witness)
    assert spurlens.probe(store, ColourDetector(), judge, cues=["red"], witness=witness).finished
    own = "where model = $name"
    name = judge.identity.checkpoint
    standings = [each["standing"] for each in store.query(f"from findings {own}", name=name)]
    edits = store.query(f"from probes {own} and experiment <> 'isolate'", name=name)
    return standings.count("confirmed"), len(standings), np.mean([each["effect"] for each in edits])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", type=int, default=1000, help="a row of the first table")
    parser.add_argument("--datasets", type=int, default=60, help="of the second, two audits each")
    arguments = parser.parse_args()

    if arguments.classes:
        heading("answers follow", "answers", "confounded", "associated", "names the cue", "covers")
        for seed, chance in enumerate([by_size, by_a_size_limit, by_size_and_a_cue]):
            for kind in ("independent", "identical"):
                got = simulate_sizes(
                    chance, classes=arguments.classes, identical=kind == "identical", seed=seed
                )
                row(chance.__name__, kind, *(f"{100 * share:.1f}" for share in got.values()))

    if arguments.datasets:
        heading("the judge reacts to", "confirmed", "of audits", "mean effect")
        with tempfile.TemporaryDirectory() as folder:
            store = spurlens.Store(Path(folder, "drawn.duckdb"))
            scored_scenes(store, range(arguments.datasets), pool=100, odd=True)
            for name, judge in judges().items():
                confirmed, audits, effect = simulate_probes(store, judge)
                row(name, confirmed, audits, f"{100 * effect:.1f}")


if __name__ == "__main__":
    main()
