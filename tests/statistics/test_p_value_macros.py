"""P-values, looks and power, against exact enumeration and values worked by hand."""

from hashlib import md5
from itertools import combinations, product
from math import sqrt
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


def flip_ps(macros, sides=None, **leans_by_experiment):
    """Image i has the ith lean of each experiment. With `sides`, both groups were edited."""
    salts = [int(md5(bytes([n])).hexdigest()[:7], 16) for n in range(20)]
    macros.given(
        images=[{"image_id": n, "salt": salt} for n, salt in enumerate(salts)],
        trials=[
            {"audit_id": 1, "class": "cup", "cue_id": 1, "experiment": name, "image_id": n}
            | {"side": sides[n] if sides else "top", "tests_cue": not sides, "lean": float(lean)}
            for name, leans in leans_by_experiment.items()
            for n, lean in enumerate(leans)
        ],
    )
    return {row["experiment"]: row["flip_p"] for row in macros.rows("from sign_flip_p('trials')")}


def near(exact):
    """Within three standard errors of 999 draws."""
    return approx(exact, abs=0.001 + 3 * sqrt(exact * (1 - exact) / 999))


def exact_flip_p(own, *others):
    def z(signs, leans):
        total = sum(sign * lean for sign, lean in zip(signs, leans, strict=True))
        return round(total / sqrt(sum(lean * lean for lean in leans)), 6)

    flips = list(product((1, -1), repeat=len(own)))
    largest = [max(z(signs, leans) for leans in (own, *others)) for signs in flips]
    return sum(each >= z(flips[0], own) for each in largest) / len(flips)


@pytest.mark.parametrize(
    "leans", [[1, 1, 1], [1, 1, 1, 1, 1], [0.9, 0.4, -0.3, 0.2, 0.1, 0, 0.6, -0.1], [-1, -1, -1]]
)
def test_sign_flips_match_all_flips(macros, leans):
    assert flip_ps(macros, paste=leans) == {"paste": near(exact_flip_p(leans))}


def test_sign_flips_are_corrected_for_the_audits_other_experiments(macros):
    paste, erase = [1, 1, 1, 1, 0, 0, 0, 0], [0, 0, 0, 0, 1, 1, 1, -1]
    assert exact_flip_p(paste, erase) == 1 - (15 / 16) ** 2
    assert flip_ps(macros, paste=paste, erase=erase) == {
        "paste": near(exact_flip_p(paste, erase)),
        "erase": near(exact_flip_p(erase, paste)),
    }


def test_sign_flips_range_from_a_thousandth_to_one(macros):
    assert flip_ps(macros, paste=[1] * 20) == {"paste": 0.001}
    assert flip_ps(macros, paste=[0] * 20) == {"paste": 1}


def test_an_edit_that_moves_both_groups_alike_shows_nothing(macros):
    sides = ["top"] * 3 + ["bottom"] * 3
    assert flip_ps(macros, sides, isolate=[0.5] * 6) == {"isolate": 1}
    assert flip_ps(macros, sides, isolate=[1, 1, 1, 0, 0, 0]) == {"isolate": near(1 / 64)}
