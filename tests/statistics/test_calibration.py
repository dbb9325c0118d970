"""A quick version of benchmarks/calibration.py.

One case has too few classes to tell 5% from 9%, so the claim of 5% is held by all cases together,
with no allowance. A case's own bounds allow for two standard errors, and catch one that is far off.
"""

from functools import cache
from itertools import product
from statistics import fmean
from types import SimpleNamespace

import pytest
from calibration import CLAIMED, GATE_SIZE, allowed, broken_claims, no_cue, rare, rising, simulate
from gates import simulate_gate, simulate_looks, simulate_worse

pytestmark = pytest.mark.slow

CLASSES = 100
# The yes-rate, whether cues are correlated, and whether an image's answers are identical.
NO_CUE = [
    (*case, same)
    for case, same in product([(0.01, False), (0.5, True), (0.88, False)], [False, True])
]

either_way = pytest.mark.parametrize("identical", [False, True])


@cache
def without_cue(case):
    """Each case has its own seed, so that they can be pooled as independent runs."""
    rate, correlated, identical = case
    return simulate(
        no_cue(rate),
        classes=CLASSES,
        identical=identical,
        correlated=correlated,
        seed=NO_CUE.index(case),
    )


@cache
def with_cue(identical):
    return simulate(rising, classes=CLASSES, identical=identical, models=2)


@pytest.mark.parametrize("case", NO_CUE, ids=str)
def test_luck_is_not_called_a_shortcut(case):
    got = without_cue(case)
    assert got.significant <= allowed(CLASSES)
    assert abs(got.held_out_gap) <= 0.01 + 2 * got.held_out_error
    assert abs(got.chance_gap - got.best_gap) <= 0.015
    assert min(got.interval_covers, got.bound_covers) >= 0.93
    assert got.gate_fails <= allowed(CLASSES // GATE_SIZE)


def test_false_alarms_stay_within_5_percent_over_all_cases():
    outcomes = [without_cue(case) for case in NO_CUE]
    assert fmean(each.significant for each in outcomes) <= CLAIMED
    assert fmean(each.gate_fails for each in outcomes) <= CLAIMED
    assert fmean(with_cue(identical).different for identical in (False, True)) <= CLAIMED


@pytest.mark.parametrize(
    ("shares", "gates", "broken"),
    [
        ([0.053] * 12, 0.058, None),
        ([0.055] * 12, 0.05, "all classes"),
        ([0.075] + [0.02] * 11, 0.05, "the worst case"),
        ([0.05] * 12, 0.06, "all gates"),
    ],
)
def test_the_benchmark_allows_only_simulation_error(shares, gates, broken):
    outcomes = [SimpleNamespace(significant=share, gate_fails=gates) for share in shares]
    said = [line.split(":")[0] for line in broken_claims(outcomes, 1000)]
    assert said == ([f"False alarms in {broken}"] if broken else [])


@either_way
def test_a_real_cue_is_found_and_equal_models_are_not_told_apart(identical):
    got = with_cue(identical)
    assert got.different <= allowed(CLASSES)
    assert min(got.interval_covers, got.bound_covers) >= 0.93
    if not identical:
        assert got.found >= 0.90
        assert got.held_out_gap >= 0.8 * got.true_gap


def test_a_rare_hallucination_is_found():
    assert simulate(rare, classes=CLASSES, identical=False, pool=2000).found >= 0.75


@either_way
def test_the_gate_has_power_and_keeps_its_level(identical):
    got = simulate_gate(classes=CLASSES, identical=identical, gates=30, size=20)
    assert got["at zero"] <= allowed(30)
    assert got["flagged"] >= (0.25 if identical else 0.9)


def test_a_loss_in_one_class_is_caught_and_equal_models_pass():
    got = simulate_worse(classes=CLASSES, identical=False, gates=50)
    assert got["equal"] <= 0.05
    assert min(got["everywhere"], got["hard group"]) >= 0.8


def test_four_looks_stay_within_the_allowance():
    shares = simulate_looks(classes=2 * CLASSES, identical=False)
    assert shares[-1] - shares[0] <= 0.015
