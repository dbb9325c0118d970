"""The gate's statistics, against values worked by hand and exact binomial sums."""

from math import comb, sqrt
from statistics import NormalDist

import pytest
from pytest import approx


def failing(macros, tests, threshold=0.1):
    """`tests` are triples of audit, p and estimate. Returns the places of those that fail."""
    names = ("place", "audit_id", "p", "estimate")
    macros.given(tests=[dict(zip(names, (n, *t), strict=True)) for n, t in enumerate(tests)])
    query = f"select place from gate_outcomes('tests', {threshold}) where fails order by place"
    return macros.column(query)


@pytest.mark.parametrize(
    ("ps", "fail"),
    [
        ([0.04], [0]),
        ([0.05], []),
        # Benjamini and Hochberg's levels for four audits are 0.0125, 0.025, 0.0375 and 0.05.
        ([0.04, 0.5, 0.6, 0.7], []),
        ([0.012, 0.03, 0.6, 0.7], [0]),
        ([0.6, 0.024, 0.02, 0.7], [1, 2]),
        ([0.04, 0.04, 0.04, 0.04], [0, 1, 2, 3]),
    ],
)
def test_the_gate_corrects_for_the_audits_in_scope(macros, ps, fail):
    assert failing(macros, [(audit, p, 0.3) for audit, p in enumerate(ps)]) == fail


def test_an_audit_counts_once_however_many_tests_it_has(macros):
    assert failing(macros, [(1, 0.02, 0.3), (1, 0.4, 0.3), (1, 0.9, 0.3), (2, 0.5, 0.3)]) == [0]


def test_only_an_estimate_over_the_limit_fails(macros):
    assert failing(macros, [(1, 0.001, 0.1), (2, 0.001, 0.11), (3, 0.001, -0.5)]) == [1]


@pytest.mark.parametrize(
    ("threshold", "n", "tests"), [(0.1, 50, 1), (0.1, 50, 2560), (0.3, 100, 32)]
)
def test_a_catchable_gap_is_caught_about_four_times_in_five(macros, threshold, n, tests):
    gap = macros.value(f"select catchable_gap({threshold}, {n}, 1, {tests})")
    needed = -NormalDist().inv_cdf(0.05 / tests)

    def chance(yes, rate):
        return comb(n, yes) * rate**yes * (1 - rate) ** (n - yes)

    def fails(a, b):
        variance = (a + b) * (2 * n - a - b) / (2 * n - 1)
        return (a - b) / n > threshold and a - b >= needed * sqrt(variance)

    pairs = [(a, b) for a in range(n + 1) for b in range(n + 1) if fails(a, b)]
    power = sum(chance(a, 0.5 + gap / 2) * chance(b, 0.5 - gap / 2) for a, b in pairs)
    assert power == approx(0.8, abs=0.05)


def test_catchable_gaps_by_hand(macros):
    # With one test, the measured gap must reach 1.645 / sqrt(99) = 0.165. Four in five exceed
    # 0.169 if the true gap is 0.25, and only 0.158 if it is 0.24.
    assert macros.value("select catchable_gap(0.1, 50, 1, 1)") == 0.25
    # Three independent answers an image: now 0.1 is enough, and the two are 0.102 and 0.092.
    assert macros.value("select catchable_gap(0.1, 50, 1 / 3, 1)") == 0.15
    assert macros.value("select catchable_gap(0.1, 5, 1, 2560)") is None
