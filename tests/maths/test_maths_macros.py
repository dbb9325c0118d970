"""The small formulas, against the standard library, printed tables and values worked by hand."""

from math import comb
from statistics import NormalDist, variance

import pytest
from pytest import approx

NORMAL = NormalDist()


def test_the_normal_quantile_is_as_exact_as_it_says(macros):
    for tail in (0.5, 0.2, 0.05, 0.025, 1e-3, 1e-5, 1e-8):
        got = macros.value("select normal_quantile($tail)", tail=tail)
        assert got == approx(-NORMAL.inv_cdf(tail), abs=0.0005), tail


def test_the_normal_tail_is_as_exact_as_it_says(macros):
    for z in (2.0, 2.5, 3.0, 4.0, 6.0):
        assert macros.value("select normal_tail($z)", z=z) == approx(NORMAL.cdf(-z), rel=0.03), z
    assert macros.value("select [normal_tail(0), normal_tail(-3)]") == [0.5, 0.5]


@pytest.mark.parametrize(
    ("z", "freedom", "printed"), [(1.96, 18, 2.101), (1.96, 98, 1.984), (2.576, 18, 2.878)]
)
def test_the_t_quantile_matches_a_printed_table(macros, z, freedom, printed):
    assert macros.value(f"select t_quantile({z}, {freedom})") == approx(printed, abs=0.003)


@pytest.mark.parametrize(
    ("values", "low"), [([1, 1, 1, 0], 0), ([0] * 10, 0), ([1 / 3, 1, 2 / 3], 0), ([-1, 0, 0], -1)]
)
def test_the_padded_variance_is_that_of_the_mean_with_two_more_values(macros, values, low):
    padded = [*values, low, 1]
    sums = f"{sum(values)}::double, {sum(v * v for v in values)}::double, {len(values)}, {low}"
    assert macros.value(f"select padded_variance({sums})") == approx(variance(padded) / len(padded))


def test_an_interval_is_centred_on_the_padded_gap_and_holds_the_gap(macros):
    def ends(gap, k, error):
        each = f"interval_end({gap}::double, {k}, {error}::double, z)"
        return macros.value(f"select [{each} for z in [-2, 2]]")

    assert ends(0.5, 8, 0.1) == approx([0.2, 0.6])  # the centre is 0.5 * 8 / 10
    assert ends(0.5, 8, 0.01) == approx([0.38, 0.5])
    assert ends(-0.5, 8, 0.01) == approx([-0.5, -0.38])
    assert ends(0, 8, 0.9) == [-1, 1]
    assert ends("null", 8, 0.1) == [None, None]


def test_the_95_percent_interval_covers_by_exact_binomial_sums(macros):
    k = 20
    intervals = macros.rows(
        """
        select
            a, b, sqrt(padded_variance(a, a, $k, 0) + padded_variance(b, b, $k, 0)) as error,
            interval_end((a - b) / $k, $k, error, -1.96) as low,
            interval_end((a - b) / $k, $k, error, 1.96) as high
        from range($k + 1) as top(a), range($k + 1) as bottom(b)
        """,
        k=k,
    )

    def chance(yes, rate):
        return comb(k, yes) * rate**yes * (1 - rate) ** (k - yes)

    for top, bottom in [(0.5, 0.5), (0.9, 0.6), (0.1, 0.01), (0.99, 0.99), (0.8, 0.2)]:
        covering = [row for row in intervals if row["low"] <= top - bottom <= row["high"]]
        covered = sum(chance(row["a"], top) * chance(row["b"], bottom) for row in covering)
        assert covered >= 0.945, (top, bottom)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("[standardised(3, 2), standardised(3, 0), standardised(1, 3)]", [1.5, 0, 0.333333]),
        ("[within_one(x) for x in [-2, -0.5, 3, null]]", [-1, -0.5, 1, None]),
        ("group_difference([1, 10, 100, 1000], [4, 2], [1])", 1009),
        ("[rotated([1, 2, 3], turn) for turn in range(3)]", [[1, 2, 3], [2, 3, 1], [3, 1, 2]]),
        ("[shared_area([0, 0, 4, 4], b) for b in [[2, 1, 9, 9], [5, 5, 6, 6]]]", [6, 0]),
        # The intersections are 1/2 and 2/5 of the unions.
        ("[same_box([0, 0, 2, 1], [0, 0, right_, 1]) for right_ in [4, 5]]", [True, False]),
    ],
)
def test_by_hand(macros, call, expected):
    assert macros.value(f"select {call}") == expected


def test_two_pictures_are_one_scene_up_to_eight_bits_apart(macros):
    assert macros.value("select [same_scene(0::ubigint, n::ubigint) for n in [255, 511]]") == [
        True,
        False,
    ]
