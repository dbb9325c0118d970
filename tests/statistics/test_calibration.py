"""A quick version of benchmarks/calibration.py. Bounds allow for two standard errors."""

import pytest
from calibration import no_cue, rare, rising, simulate
from gates import simulate_gate, simulate_looks, simulate_worse

pytestmark = pytest.mark.slow

CLASSES = 100
AT_MOST_5_PERCENT = 0.05 + 2 * (0.05 * 0.95 / CLASSES) ** 0.5

either_way = pytest.mark.parametrize("identical", [False, True])


@either_way
@pytest.mark.parametrize(("rate", "correlated"), [(0.01, False), (0.5, True), (0.88, False)])
def test_luck_is_not_called_a_shortcut(rate, correlated, identical):
    got = simulate(no_cue(rate), classes=CLASSES, identical=identical, correlated=correlated)
    assert got.significant <= AT_MOST_5_PERCENT
    assert abs(got.held_out_gap) <= 0.01 + 2 * got.held_out_error
    assert abs(got.chance_gap - got.best_gap) <= 0.015
    assert min(got.interval_covers, got.bound_covers) >= 0.93
    assert got.gate_fails <= 0.05 + 2 * (0.05 * 0.95 / (CLASSES // 5)) ** 0.5


@either_way
def test_a_real_cue_is_found_and_equal_models_are_not_told_apart(identical):
    got = simulate(rising, classes=CLASSES, identical=identical, models=2)
    assert got.different <= AT_MOST_5_PERCENT
    assert min(got.interval_covers, got.bound_covers) >= 0.93
    if not identical:
        assert got.found >= 0.90
        assert got.held_out_gap >= 0.8 * got.true_gap


def test_a_rare_hallucination_is_found():
    assert simulate(rare, classes=CLASSES, identical=False, pool=2000).found >= 0.75


@either_way
def test_the_gate_has_power_and_keeps_its_level(identical):
    got = simulate_gate(classes=CLASSES, identical=identical, gates=30, size=20)
    assert got["at zero"] <= 0.05 + 2 * (0.05 * 0.95 / 30) ** 0.5
    assert got["flagged"] >= (0.25 if identical else 0.9)


def test_a_loss_in_one_class_is_caught_and_equal_models_pass():
    got = simulate_worse(classes=CLASSES, identical=False, gates=50)
    assert got["equal"] <= 0.05
    assert min(got["everywhere"], got["hard group"]) >= 0.8


def test_four_looks_stay_within_the_allowance():
    shares = simulate_looks(classes=2 * CLASSES, identical=False)
    assert shares[-1] - shares[0] <= 0.015
