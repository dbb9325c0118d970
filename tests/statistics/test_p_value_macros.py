"""P-values, looks and power, against exact enumeration and values worked by hand."""

from itertools import combinations
from math import comb, sqrt
from statistics import NormalDist, pstdev

import pytest
from pytest import approx

NORMAL = NormalDist()


def test_a_permutation_p_counts_ties_and_the_observed_order(macros):
    got = macros.value("select [permutation_p(seen, [1, 2, 2, 3]) for seen in [0, 2, 3, 4]]")
    assert got == approx([5 / 5, 4 / 5, 2 / 5, 1 / 5])


def test_fine_p_uses_the_normal_tail_only_beyond_every_permutation(macros):
    def fine(observed, z):  # the 99 maxima are 0 to 98, and there are 10 cues
        return macros.value(f"select fine_p({observed}, range(99), {z}, 10)")

    assert fine(98, 5) == approx(2 / 100)
    assert fine(99, 5) == approx(10 * NORMAL.cdf(-5), rel=0.01)
    assert fine(99, 2) == approx(1 / 100)


@pytest.mark.parametrize(
    ("top", "bottom"), [([3, 3, 2, 0], [1, 0, 0, 2]), ([1, 0, 0], [1, 1, 1]), ([3, 3], [3, 3])]
)
def test_pooled_z_divides_by_the_deviation_over_every_split(macros, top, bottom):
    both = top + bottom
    deviation = pstdev(2 * sum(half) - sum(both) for half in combinations(both, len(top)))
    groups = [f"{{yes: {sum(g)}, squares: {sum(v * v for v in g)}}}" for g in (top, bottom)]
    got = macros.value(f"select pooled_z({', '.join(groups)}, {len(top)})")
    assert got == approx((sum(top) - sum(bottom)) / deviation if deviation else 0, abs=1e-6)


@pytest.mark.parametrize(
    ("ks", "pool", "size", "look"),
    [
        ([50], 300, 50, 1),
        ([20, 30, 50], 300, 50, 3),
        ([20, 30, 50], 300, 30, 2),
        ([5, 50], 300, 50, 1),  # groups under 10 are a trial run
        ([20, 50, 20], 300, 20, 1),  # going back to a K is no new look
        ([20, 20, 50], 300, 50, 2),
        ([50, 80], 60, 30, 1),  # the pool allows only 30 at either K
        ([20, 30], 300, 40, 1),
    ],
)
def test_looks_are_numbered_by_distinct_group_size(macros, ks, pool, size, look):
    assert macros.value(f"select look_number({ks}, {pool}, {size})") == look


def test_all_looks_together_err_at_most_6_5_percent(macros):
    penalties = macros.value("select [look_penalty(look) for look in range(1, 31)]")
    assert penalties[:5] == [1, 5, 20, 40, 80]
    assert sum(0.05 / each for each in penalties) == approx(0.065)


def test_a_later_look_multiplies_the_p(macros):
    def at_looks(observed):
        return macros.value(
            f"select [p_at_look({observed}, range(99), 5, 10, n) for n in [1, 2, 3]]"
        )

    assert at_looks(90) == approx([0.1, 0.5, 1])
    tail = 10 * NORMAL.cdf(-5)
    assert at_looks(99) == approx([0.01, 5 * tail, 20 * tail], rel=0.01)


def test_settling_k_is_the_first_k_with_80_percent_power(macros):
    gap, error, k, pool, cues = 0.2, 0.09, 50, 2000, 32

    def power(larger, level):
        diluted = gap * (1 - larger / pool) / (1 - k / pool)
        return NORMAL.cdf(diluted / (error * sqrt(k / larger)) + NORMAL.inv_cdf(level / cues))

    for look, next_level in ((1, 0.01), (2, 0.0025)):
        got = macros.value(f"select settling_k({gap}, {error}, {k}, {pool}, {cues}, {look}, 0.5)")
        assert got % 10 == 0
        assert power(got - 10, next_level) < 0.8 <= power(got, next_level)


@pytest.mark.parametrize(
    ("gap", "pool", "yes_share", "k"),
    [(0.9, 2000, 0.5, 60), (0.2, 300, 0.5, None), (0.9, 2000, 0.97, None), (0.9, 170, 0.5, None)],
)
def test_settling_k_stays_between_a_fifth_more_and_a_third_of_the_pool(
    macros, gap, pool, yes_share, k
):
    assert macros.value(f"select settling_k({gap}, 0.09, 50, {pool}, 32, 1, {yes_share})") == k


@pytest.mark.parametrize(
    ("t", "freedom", "tail"),
    [
        (2.365, 7, 0.025),
        (3.499, 7, 0.005),
        (2.131, 15, 0.025),
        (3.558, 39, 0.0005),
        (-0.691, 15, 0.75),
    ],
)
def test_students_t_matches_the_tables(macros, t, freedom, tail):
    assert macros.value(f"select t_tail({t}, {freedom})") == approx(tail, rel=0.03)
    if t > 0:
        assert macros.value(f"select t_exceeded({tail}, {freedom})") == approx(t, rel=0.01)


@pytest.mark.parametrize(("yes", "others"), [(3, 0), (8, 2), (10, 20), (10, 0), (2, 20)])
def test_the_p_of_few_pictures_is_never_under_the_exact_one(macros, yes, others):
    total = yes + others
    exact = sum(comb(total, n) * comb(60 - total, 10 - n) for n in range(yes, 11)) / comb(60, 10)
    assert exact <= macros.value(f"select few_pictures_p({yes} / 10, 10, {others} / 50, 50)") <= 1
