"""The steps from a table of answered group members to an audit's figures."""

from math import comb, sqrt

import numpy as np
import pytest
from pytest import approx

STEPS = """
    with per_cue as (from cue_tallies('given_members')),
    per_audit as (from audit_tallies('per_cue')),
    permuted as (from permutation_maxima('per_audit')),
    stratified as (from size_strata('permuted')),
    same_sized as (from same_size_figures('stratified'))
"""


def give_audit(macros, groups, yes, areas=None, prompts=1):
    """`groups` has each cue's top and bottom images. Image i is in fold i % 5."""
    macros.given(
        cues=[{"cue_id": n, "cue": f"cue {n}", "salt": n} for n in range(len(groups))],
        given_members=[
            {"audit_id": 1, "class": "cup", "cue_id": cue, "removed": False, "prompts": prompts}
            | {"pool_size": len(yes), "k": len(images), "side": side, "rank": rank, "score": 0.5}
            | {"image_id": image, "salt": image, "perceptual_hash": image, "erased_by": ""}
            | {"yes": int(yes[image]), "unclear": 0, "area": areas[image] if areas else 0.1}
            for cue, both in enumerate(groups)
            for side, images in zip(("top", "bottom"), both, strict=True)
            for rank, image in enumerate(images, 1)
        ],
    )


@pytest.mark.parametrize("top_yes", [5, 6, 7])
def test_with_one_cue_and_one_prompt_the_p_is_fishers_exact_one(macros, top_yes):
    yes = [n < top_yes for n in range(10)] + [n < 9 - top_yes for n in range(10)]
    give_audit(macros, [(range(0, 20, 2), range(1, 20, 2))], np.reshape(yes, (2, 10)).T.ravel())
    p = macros.value(f"{STEPS} select permutation_p(cues[1].yes_difference, maxima) from permuted")
    exact = sum(comb(9, n) * comb(11, 10 - n) for n in range(top_yes, 10)) / comb(20, 10)
    assert p == approx(exact, abs=3 * sqrt(exact * (1 - exact) / 399))


def test_the_permutations_give_the_largest_difference_of_any_cue(macros):
    # The second cue is the first one reversed, so the larger difference is the absolute one.
    even, odd = range(0, 20, 2), range(1, 20, 2)
    give_audit(macros, [(even, odd), (odd, even)], [1] * 9 + [0] * 11)
    maxima = macros.value(f"{STEPS} select maxima from permuted")
    exact = sum(abs(2 * n - 9) * comb(9, n) * comb(11, 10 - n) for n in range(10)) / comb(20, 10)
    assert len(maxima) == 399
    assert set(maxima) <= {1, 3, 5, 7, 9}
    assert np.mean(maxima) == approx(exact, abs=0.3)


def test_the_held_out_gap_measures_each_fold_on_the_cue_that_the_others_pick(macros):
    # Differences by fold: cue 0 has 3, 0, 0, 0, 0, and cue 1 has 0, 1, 1, 0, 0. Fold 0 is measured
    # on cue 1 and the others on cue 0, so each finds nothing, though both cues have a gap.
    groups = [(range(5), range(5, 10)), (range(10, 15), range(15, 20))]
    held_out = f"{STEPS} select held_out_difference(cues) from per_audit"
    give_audit(macros, groups, [3, 0, 0, 0, 0] + [0] * 5 + [0, 1, 1, 0, 0] + [0] * 5, prompts=3)
    assert macros.value(held_out) == 0
    # Now every fold picks cue 0, whose differences are 3, 2, 2, 1 and 2.
    give_audit(macros, groups, [3, 3, 2, 2, 2, 0, 1, 0, 1, 0, 0, 1, 1] + [0] * 7, prompts=3)
    assert macros.value(held_out) == approx(2)


def same_size(macros):
    by_cue = "select unnest(same_size) as figures, unnest(cues).cue as cue from same_sized"
    return macros.column(f"{STEPS} {by_cue} order by cue")


def test_a_gap_that_size_explains_is_zero_at_the_same_size(macros):
    # Images 10 to 19 are large and get a yes. Eight are in the top group, so the plain gap is 0.6.
    top, bottom = [0, 1, *range(12, 20)], range(2, 12)
    give_audit(macros, [(top, bottom)], [0] * 10 + [1] * 10, areas=[0.1] * 10 + [0.5] * 10)
    [figures] = same_size(macros)
    assert (figures["gap"], figures["z"]) == (0, 0)


def test_there_is_no_same_size_gap_where_size_alone_separates_the_groups(macros):
    areas = [0.1] * 10 + [0.5] * 10
    give_audit(macros, [(range(10, 20), range(10))], [0] * 9 + [1] * 11, areas=areas)
    assert same_size(macros)[0]["gap"] is None


def test_the_same_size_gap_is_twice_a_regressions_slope(macros):
    luck = np.random.default_rng(0)
    yes, areas, order = luck.integers(0, 4, 40), luck.random(40), luck.permutation(40).tolist()
    groups = [(range(10), range(10, 20)), (range(20, 30), range(30, 40)), (order[:10], order[30:])]
    give_audit(macros, groups, yes, areas.tolist(), prompts=3)
    strata = np.eye(4)[areas.argsort().argsort() // 10]
    for (top, bottom), figures in zip(groups, same_size(macros), strict=True):
        sign = np.isin(range(40), top) * 1.0 - np.isin(range(40), bottom)
        slope = np.linalg.lstsq(np.column_stack([sign, strata]), yes / 3)[0][0]
        assert figures["gap"] == approx(2 * slope)
        # The mean and variance of the sum of sign * yes, when each stratum is permuted.
        parts = [(sign[own], yes[own]) for own in strata.T.astype(bool)]
        mean = sum(s.sum() * y.mean() for s, y in parts)
        variance = sum(100 * s.var() * y.var() / 9 for s, y in parts)
        assert figures["z"] == approx((sign @ yes - mean) / sqrt(variance), abs=1e-6)


@pytest.mark.parametrize(
    ("trained", "k", "top", "bottom"),
    [
        ([99], 3, [1, 2, 3], [4, 5, 6]),
        ([1], 2, [2, 3], [4, 5]),
        ([1, 4, 5], 1, [2], [6]),
        ([1, 2, 3], 1, [1], [4]),  # one picture always stays
    ],
)
def test_trained_pictures_go_and_all_groups_shrink_to_the_smallest(macros, trained, k, top, bottom):
    macros.given(
        audits=[{"audit_id": 1, "judge_id": 7}, {"audit_id": 2, "judge_id": 8}],
        trained_on=[{"judge_id": 7, "image_id": image} for image in trained],
        given_members=[
            {"audit_id": audit, "class": "cup", "cue_id": 1, "k": 3}
            | {"side": "top" if n < 3 else "bottom", "rank": n % 3 + 1, "image_id": n + 1}
            for audit in (1, 2)
            for n in range(6)
        ],
    )
    rows = macros.rows(
        "select audit_id, side, k, asked_k, list(image_id order by rank) as images "
        "from without_trained('given_members') group by all order by audit_id, side desc"
    )
    assert [tuple(row.values()) for row in rows] == [
        (1, "top", k, 3, top),
        (1, "bottom", k, 3, bottom),
        (2, "top", 3, 3, [1, 2, 3]),
        (2, "bottom", 3, 3, [4, 5, 6]),
    ]
