"""Does the verdict mean what it says? Seeded simulations through the real views.

python benchmarks/calibration.py [--classes 1000]

It exits 1 if classes with no cue raise false alarms more often than the 5% that we claim.
"""

import argparse
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from simulated import place, simulated

from spurlens import Scope
from spurlens.store.findings.chosen import Chosen
from spurlens.store.gate import Gaps

K, CUES, PROMPTS = 50, 32, 3
CLAIMED = 0.05  # the most false alarms, of a class's verdict and of a gate
GATE_SIZE = 5  # classes in each simulated gate


def cue_scores(luck, classes, pool, correlated=False):
    """Uniform scores. Correlated cues share one of four kinds of scene, with r = 0.7."""
    noise = luck.normal(size=(classes, pool, CUES))
    if correlated:
        scenes = luck.normal(size=(classes, pool, 4)).repeat(CUES // 4, axis=2)
        noise = 0.7**0.5 * scenes + 0.3**0.5 * noise
    return (noise.argsort(axis=1).argsort(axis=1) + 0.5) / pool


def no_cue(rate):
    return lambda score: np.full_like(score, rate)


def rising(score):
    return 0.60 + 0.35 * score


def rare(score):
    return np.where(score > 0.95, 0.10, 0.01)


@dataclass
class Outcome:
    significant: float
    found: float
    best_gap: float
    chance_gap: float
    held_out_gap: float
    held_out_error: float
    true_gap: float
    interval_covers: float
    bound_covers: float
    different: float | None
    gate_fails: float


def measure_gate_tests(db):
    """Put what a gate over the whole database would test into the view `all_gate_tests`."""
    db.run(f"create temp view all_gate_tests as from {Gaps(Chosen(db, Scope())).tests()}")


def failing_gates(store, size, threshold):
    """The share of gates that fail, if each takes `size` of the first model's classes."""
    gate = (
        "with own as (from all_gate_tests where audit_id in $audits) "
        "select bool_or(fails) from gate_outcomes('own', $most::double)"
    )
    with store.read() as db:
        measure_gate_tests(db)
        audits = db.column("select audit_id from audits where judge_id = 0 order by audit_id")
        parts = np.reshape(audits, (-1, size)).tolist()
        return np.mean([db.value(gate, audits=part, most=threshold) for part in parts])


def simulate(chance_of_yes, *, classes, identical, pool=300, correlated=False, models=1, seed=0):
    """Audit classes in which the chance of a yes follows the score of cue 0."""
    luck = np.random.default_rng(seed)
    scores = cue_scores(luck, classes, pool, correlated)
    chance = chance_of_yes(scores[:, :, 0])
    draws = luck.random((models, classes, pool, 1 if identical else PROMPTS))
    replies = np.broadcast_to(draws < chance[..., None], (models, classes, pool, PROMPTS))
    # A cue's true gap is the one that its groups would show over endless answers.
    ordered = np.take_along_axis(chance[:, :, None], scores.argsort(axis=1), axis=1)
    truth = ordered[:, -K:].mean(axis=1) - ordered[:, :K].mean(axis=1)

    with tempfile.TemporaryDirectory() as folder:
        store = simulated(Path(folder, "simulated.duckdb"), scores, replies, K, seed)
        best = store.query("from best_cues where model = 'model 0'")
        gaps = store.query("select cue, ci_low, ci_high from gaps where model = 'model 0'")
        compared = store.query("from comparison('model 0', 'model 1')")
        gate_fails = failing_gates(store, GATE_SIZE, 0)
    assert len(best) == classes
    significant = np.array([row["verdict"] == "significant" for row in best])
    return Outcome(
        significant=significant.mean(),
        found=np.mean(significant & [place(row["cue"])[1] == 0 for row in best]),
        best_gap=np.mean([row["gap"] for row in best]),
        chance_gap=np.mean([row["chance_gap"] for row in best]),
        held_out_gap=np.mean([row["held_out_gap"] for row in best]),
        held_out_error=np.std([row["held_out_gap"] for row in best]) / classes**0.5,
        true_gap=truth[:, 0].mean(),
        interval_covers=np.mean(
            [r["ci_low"] <= truth[place(r["cue"])] <= r["ci_high"] for r in gaps]
        ),
        bound_covers=np.mean([truth[place(r["cue"])[0]].max() <= r["gap_at_most"] for r in best]),
        different=np.mean([r["verdict"] != "inconclusive" for r in compared]) if compared else None,
        gate_fails=gate_fails,
    )


def allowed(runs, errors=2):
    """The claimed rate plus so many standard errors of a simulation of this size."""
    return CLAIMED + errors * (CLAIMED * (1 - CLAIMED) / runs) ** 0.5


def broken_claims(outcomes, classes):
    """What exceeds the claim by more than simulation error, in cases of `classes` with no cue."""
    shares, total = [each.significant for each in outcomes], classes * len(outcomes)
    gates = np.mean([each.gate_fails for each in outcomes])
    checks = {
        "all classes": (np.mean(shares), allowed(total)),
        # The mean could hide one bad case. The worst of a dozen needs a wider margin.
        "the worst case": (max(shares), allowed(classes, errors=3)),
        "all gates": (gates, allowed(total // GATE_SIZE)),
    }
    return [
        f"False alarms in {name}: {share:.1%}, where at most {most:.1%} is allowed."
        for name, (share, most) in checks.items()
        if share > most
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", type=int, default=1000)
    classes = parser.parse_args().classes
    cases = [
        (f"no cue, {rate:.0%} yes, {kind} cues", no_cue(rate), {"correlated": kind == "correlated"})
        for rate in (0.01, 0.5, 0.88)
        for kind in ("independent", "correlated")
    ]
    cases.append(("60% to 95% with one cue", rising, {"models": 2}))
    cases.append(("1%, and 10% in a cue's top 5%", rare, {"pool": 2000, "models": 2}))
    print(f"{classes} classes a row; gaps in points, the rest in percent\n")
    print(
        "| case | answers | significant | cue found | true gap | best gap | chance gap "
        "| held-out gap | interval covers | bound covers | equal models differ "
        "| gates of five classes that fail at a limit of 0 |"
    )
    print("|---" * 12 + "|")
    without_cue = []
    for seed, (name, chance, settings) in enumerate(cases):
        for identical in (False, True):
            got = simulate(
                chance, classes=classes, identical=identical, seed=2 * seed + identical, **settings
            )
            if name.startswith("no cue"):
                without_cue.append(got)
            figures = [
                *(got.significant, got.found if got.true_gap else None, got.true_gap, got.best_gap),
                *(
                    got.chance_gap,
                    got.held_out_gap,
                    got.interval_covers,
                    got.bound_covers,
                    got.different,
                    got.gate_fails,
                ),
            ]
            cells = ["" if figure is None else f"{100 * figure:.1f}" for figure in figures]
            kind = "identical" if identical else "independent"
            print("| " + " | ".join([name, kind, *cells]) + " |", flush=True)
    if broken := broken_claims(without_cue, classes):
        sys.exit("\n".join(broken))


if __name__ == "__main__":
    main()
