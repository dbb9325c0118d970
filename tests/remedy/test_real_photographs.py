"""The figures that `compare` leads with after a remedy, through the real macro."""

import numpy as np
import pytest

from spurlens import Identity
from spurlens.store import identities


def compared(store, draws):
    """`draws` has, for each class, whether each picture holds it and A's and B's P(yes)."""
    rows = [
        (f"class {number}", image, bool(present), float(a), float(b))
        for number, own in enumerate(draws)
        for image, (present, a, b) in enumerate(own)
    ]
    types = {
        "class": "string",
        "image_id": "int32",
        "present": "bool",
        "a": "float64",
        "b": "float64",
    }
    with store.write() as db:
        for name in "AB":
            identities.register(db, "judge", Identity(name))
        db.offer("drawn", types, rows)
        db.run(
            "insert into cues (cue_id, cue, salt) values (1, 'cue', 1);"
            "create or replace view image_files as select distinct 'set' as dataset, image_id "
            "from remedy_checks;"
            "insert into remedy_checks select 'set', class, null, 1, class, image_id, present, 1 "
            "from drawn;"
            "insert into readings by name select judge_id, class, class as question, image_id, "
            "'' as alteration, if(judge_id = 1, a, b) as p_yes, "
            "if(p_yes > 0.5, 'yes', 'no') as answer from drawn, judges"
        )
        return db.rows("from remedy_comparison('A', 'B') order by class")


def test_a_model_that_only_says_yes_more_tells_them_apart_no_better(store):
    objects, cues = np.linspace(0.31, 0.69, 10), np.linspace(0.11, 0.49, 10)
    own = [(present, p, p + 0.3) for present, ps in [(1, objects), (0, cues)] for p in ps]
    [row] = compared(store, [own])
    assert (row["found_a"], row["found_b"], row["wrong_a"], row["wrong_b"]) == (0.5, 1, 0, 0.7)
    assert row["auc_a"] == row["auc_b"] == pytest.approx((objects[:, None] > cues).mean())
    assert row["wrong_ci_low"] > 0 == row["auc_ci_low"]


def test_the_intervals_hold_where_nothing_has_changed(store):
    luck, present = np.random.default_rng(0), np.arange(45) < 20
    shared = present + luck.normal(size=(400, 45)) - 0.5
    a, b = (1 / (1 + np.exp(-shared - 0.7 * luck.normal(size=shared.shape))) for _ in "AB")
    rows = compared(store, [zip(present, *own, strict=True) for own in zip(a, b, strict=True)])
    for measure in ("found", "wrong", "auc"):
        misses = np.mean([not r[f"{measure}_ci_low"] <= 0 <= r[f"{measure}_ci_high"] for r in rows])
        assert 0.005 < misses < 0.07
