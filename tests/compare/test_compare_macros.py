"""The statistics of `compare`, against values worked by hand."""

from math import sqrt
from statistics import stdev

import pytest
from pytest import approx


def give_losses(macros, *estimates):
    """Each has 48 images and a standard error of 0.05, so its centre is 0.96 of its estimate."""
    rows = [{"n": 48, "estimate": each, "standard_error": 0.05} for each in estimates]
    macros.given(losses=[{"number": n} | row for n, row in enumerate(rows)])


# Student's t with 94 degrees of freedom, for tails of 0.025, 0.025 / 2 and 0.025 / 3.
T_ONE, T_HALF, T_THIRD = 1.986, 2.278, 2.438


@pytest.mark.parametrize(
    ("estimates", "t", "shown"),
    [
        ([0.165], T_ONE, [True]),
        ([0.15], T_ONE, [False]),
        ([0.165, 0.0, -0.2], T_ONE, [True, False, False]),  # only those over the limit count
        ([0.165, 0.06], T_HALF, [False, False]),
        ([0.165, 0.165], T_ONE, [True, True]),  # the level rises with the number shown
        ([0.3, 0.06, 0.06], T_THIRD, [True, False, False]),
    ],
)
def test_a_loss_is_shown_when_its_corrected_bound_is_over_the_limit(macros, estimates, t, shown):
    give_losses(macros, *estimates)
    rows = macros.rows("from shown_above('losses', 0.05) order by number")
    assert [row["shown"] for row in rows] == shown
    bounds = [0.96 * each - t * 0.05 for each in estimates]
    assert [row["at_least"] for row in rows] == approx(bounds, abs=0.0002)


@pytest.mark.parametrize(
    ("estimates", "threshold", "clear"),
    [
        # At 1%, one loss must exceed 2.326 * 0.05 / 0.96 = 0.121, and one of three 0.141.
        ([0.125], 0.05, [0]),
        ([0.118], 0.05, []),
        ([0.138, 0.0, 0.145], 0.05, [2]),
        ([0.3, 0.31], 0.3, [1]),
    ],
)
def test_a_clear_loss_is_over_the_limit_and_significant(macros, estimates, threshold, clear):
    give_losses(macros, *estimates)
    assert macros.column(f"select number from clear_losses('losses', {threshold})") == clear


def give_answers(macros, *classes):
    """Each class maps an image to A's and B's accuracy. Images under 100 are the hard group."""
    study = dict.fromkeys(("dataset", "task", "negatives", "detector", "prompt_set"), "same")
    macros.given(
        cues=[{"cue_id": 1, "cue": "spoon", "salt": 1}],
        audit_scopes=[{"audit_id": n, "class": str(n)} | study for n in range(len(classes))],
        shared=[
            {"lineup_id": n, "cue_id": 1, "k": len(own) // 2, "image_id": image, "fold": image % 5}
            | {"side": "bottom" if image < 100 else "top", "is_hard": image < 100}
            | {name: list(map(float, pair)) for name in ("yes_shares", "accuracies")}
            for n, own in enumerate(classes)
            for image, pair in own.items()
        ],
    )


def standard_error(differences):
    return stdev([*differences, -1, 1]) / sqrt(len(differences) + 2)


def test_pooled_losses_count_a_picture_once_over_all_classes(macros):
    cups = {0: (1, 0), 1: (1, 0), 100: (1, 1), 101: (0, 1)}
    bowls = {0: (1, 1), 2: (1, 0), 100: (1, 1), 102: (1, 1)}
    give_answers(macros, cups, bowls)
    hard, easy = [0.5, 1, 1], [0, -1, 0]
    got = {row.pop("part"): row for row in macros.rows("from pooled_losses('shared')")}
    assert got == {
        part: approx(
            {"lineup_id": 0, "n": len(own), "estimate": sum(own) / len(own)}
            | {"standard_error": standard_error(own)}
        )
        for part, own in {"hard": hard, "easy": easy, "all": hard + easy}.items()
    }


def changed(hard, easy):
    """Two groups of 50, in which B gets so many more right than A (or fewer, if negative)."""
    return {
        first + n: (1, 1) if n >= abs(gain) else (0, 1) if gain > 0 else (1, 0)
        for first, gain in ((0, hard), (100, easy))
        for n in range(50)
    }


def test_each_outcome_of_a_comparison(macros):
    outcomes = {
        (10, 0): "better",
        (10, -2): "better",
        (0, -10): "worse",
        (10, -10): "mixed",
        (2, 1): "perhaps better",
        (-3, 0): "perhaps worse",
        (1, 1): "no clear change",
        (3, -3): "no clear change",
    }
    give_answers(macros, *(changed(*gains) for gains in outcomes))
    rows = macros.rows("from compared_classes('shared') order by class")
    assert [row["change"] for row in rows] == list(outcomes.values())
    centre, margin = 10 / 52, 1.96 * standard_error([1] * 10 + [0] * 40)
    expected = {"hard_a": 0.8, "hard_b": 1, "gap_a": 0.2, "gap_b": 0, "difference": 0.2}
    expected |= {"hard_ci_low": centre - margin, "hard_ci_high": centre + margin}
    assert {name: rows[0][name] for name in expected} == approx(expected)
