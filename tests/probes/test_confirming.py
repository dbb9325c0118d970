"""The rule for `confirms`, on made-up answers that go through the stored macros."""

import numpy as np
import pyarrow
import pytest
from pytest import approx

PICTURES, CUTOUTS = 40, 16


@pytest.fixture
def effects(store):
    """Takes, by experiment, each audit's share of yes with the cue and without in each picture."""

    def measure(cutouts=CUTOUTS, cues=1, looks=(), **experiments):
        parts = []
        for number, (name, (with_cue, without)) in enumerate(experiments.items()):
            audit, image = (each.ravel() for each in np.indices(np.shape(with_cue)))
            pasted = image % cutouts if name == "paste" else pyarrow.nulls(len(image), "int64")
            columns = {"audit_id": audit, "image_id": image + 1, "cutout_id": pasted}
            columns |= {
                "yes_with": np.ravel(with_cue) * 1.0,
                "yes_without": np.ravel(without) * 1.0,
            }
            columns |= {"experiment": [name] * len(audit), "number": [number] * len(audit)}
            parts.append(pyarrow.table(columns))
        with store.write() as db:
            db.connection.register("given", pyarrow.concat_tables(parts))
            db.run(
                """
                create temp macro trial_answers(tested) as table
                select *, 'ball' as class, 10 * cue_id + number as experiment_id, true as tests_cue,
                    'bottom' as side, true as settled, false as predates_checks,
                    null::varchar as problem, yes_with - yes_without as lean
                from given, cues;
                create temp view audit_scopes as
                select distinct audit_id, 'ball' as class, '' as dataset, '' as task, '' as model,
                    '' as detector, '' as negatives, '' as prompt_set
                from given;
                insert into cues select i, 'cue ' || i, i from range($cues) as each(i);
                insert into probe_looks select 0, 0, unnest($looks::integer[]);
                """,
                cues=cues,
                looks=list(looks),
            )
            rows = db.rows("from probe_effects('tested_cues') order by audit_id, cue, experiment")
            db.discard()
        return rows

    return measure


def moved(places, pictures=PICTURES, by=1):
    """One audit in which the answers move in these pictures, and in no other."""
    change = np.isin(np.arange(pictures), places)[None]
    return (change, np.zeros_like(change))[::by]


def test_the_interval_is_students_over_the_cut_outs(effects):
    # Two pictures a cut-out, and the 16 means are six of 1 and ten of 0.
    [row] = effects(paste=moved([*range(6), *range(16, 22)], pictures=32))
    assert (row["images"], row["cutouts"], row["effect"]) == (32, 16, 0.375)
    assert row["standard_error"] == approx(0.125)
    assert row["ci_low"] == approx(0.375 - 2.131 * 0.125, abs=0.001)
    assert row["p"] == approx(0.00897, rel=0.03)
    assert row["confirms"]


def test_one_cut_out_counts_once_however_often_it_is_pasted(effects):
    [one] = effects(cutouts=8, paste=moved(range(0, PICTURES, 8)))
    [five] = effects(cutouts=40, paste=moved(range(0, PICTURES, 8)))
    assert one["effect"] == five["effect"] == 0.125
    assert (one["confirms"], five["confirms"]) == (False, True)


def test_seven_cut_outs_confirm_nothing(effects):
    every = moved(range(PICTURES))
    assert [effects(cutouts=n, paste=every)[0]["confirms"] for n in (7, 8)] == [False, True]


def test_an_erasure_that_points_the_other_way_stops_it(effects):
    pasted = moved(range(20))
    for against, confirms in [(1, True), (2, False)]:
        erased, row = effects(paste=pasted, erase=moved(range(against), by=-1))
        assert (erased["points_other_way"], row["confirms"]) == (not confirms, confirms)


def test_a_second_look_and_a_second_cue_widen_the_interval(effects):
    pasted = moved(range(7))
    [first] = effects(paste=pasted, looks=[PICTURES])
    [second] = effects(paste=pasted, looks=[20, PICTURES])
    of_two = effects(paste=pasted, cues=2)[0]
    assert (second["p"], of_two["p"]) == (approx(5 * first["p"]), approx(2 * first["p"]))
    assert second["ci_low"] < of_two["ci_low"] < first["ci_low"]


def test_unmoved_answers_leave_an_interval(effects):
    [row] = effects(paste=moved([]))
    assert (row["effect"], row["ci_high"]) == (0, approx(3 / PICTURES, abs=0.006))


def answers(luck, rise, runs=2000):
    """One answer a picture. Any edit flips about one in seven, with the cue or without."""
    leaning = luck.random((runs, PICTURES))
    return tuple(leaning + luck.normal(0, 0.13, leaning.shape) < 0.35 + lift for lift in (rise, 0))


@pytest.mark.parametrize(
    ("pasted", "erased", "least", "most"),
    [
        (0, 0, 0, 0.05),
        (0.65 * (np.arange(PICTURES) % CUTOUTS == 0), 0, 0, 0.05),
        (0.25, 0.25, 0.9, 1),
    ],
    ids=["any edit", "one odd cut-out", "25 points"],
)
def test_how_often_a_cue_is_confirmed(effects, pasted, erased, least, most):
    luck = np.random.default_rng(0)
    rows = effects(paste=answers(luck, pasted), erase=answers(luck, erased))
    confirmed = len({row["audit_id"] for row in rows if row["confirms"]}) / (len(rows) / 2)
    assert least <= confirmed <= most
    assert all(row["ci_low"] > 0 and row["p"] < 0.05 for row in rows if row["confirms"])
