"""The views against NumPy."""

import hashlib
import shutil

import duckdb
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from permutation import MAXIMA, use_plain_form
from simulated import place, simulated


def salt(text):
    return int(hashlib.md5(text.encode()).hexdigest()[:12], 16) % (2**31 - 2) + 1


def groups(scores, cue, k):
    """The top and bottom images of one cue of class 0, most extreme first."""
    ties = [salt(f"0 {image}") * salt(f"0 {cue}") % (2**31 - 1) for image in range(len(scores))]
    ascending = np.lexsort((ties, scores[:, cue].astype("float32")))
    k = min(k, len(scores) // 2)
    return ascending[::-1][:k], ascending[:k]


@pytest.fixture
def audit(blank, tmp_path):
    def make(scores, replies, k):
        path = shutil.copy(blank, tmp_path / "simulated.duckdb")
        return simulated(path, scores[None], replies[None, None], k)

    return make


@settings(max_examples=25)
@given(
    seed=st.integers(0, 10**6),
    pool=st.integers(10, 70),
    k=st.integers(1, 50),
    prompts=st.integers(1, 4),
    levels=st.sampled_from([1, 3, 10**6]),
)
@example(seed=1, pool=11, k=50, prompts=3, levels=3)
def test_gaps_equal_numpy(audit, seed, pool, k, prompts, levels):
    luck = np.random.default_rng(seed)
    scores = (luck.integers(0, levels, (pool, 4)) - levels // 3) / levels
    replies = luck.choice(3, (pool, prompts), p=[0.3, 0.6, 0.1])
    store = audit(scores, replies, k)

    leads = {}
    rows = store.query("from gaps")
    assert len(rows) == 4
    for row in rows:
        top, bottom = groups(scores, place(row["cue"])[1], k)
        assert row["k"] == len(top)
        assert row["rate_with"] == pytest.approx(np.mean(replies[top] == 1))
        assert row["rate_without"] == pytest.approx(np.mean(replies[bottom] == 1))
        assert row["gap"] == pytest.approx(row["rate_with"] - row["rate_without"])
        assert row["unclear"] == np.sum(replies[[*top, *bottom]] == 2)
        assert row["score_with"] == pytest.approx(
            np.median(scores[top, place(row["cue"])[1]]), abs=1e-6
        )
        assert row["ci_low"] <= row["gap"] <= row["ci_high"]
        leads[row["cue"]] = np.sum(replies[top] == 1) - np.sum(replies[bottom] == 1)
    [best] = store.query("from best_cues")
    assert best["cue"] == min(leads, key=lambda cue: (-leads[cue], cue))


@pytest.mark.parametrize(("pool", "k", "prompts"), [(12, 5, 1), (90, 20, 3), (900, 300, 5)])
def test_luck_and_the_held_out_gap_equal_numpy(audit, pool, k, prompts):
    luck = np.random.default_rng(pool)
    scores, replies = luck.random((pool, 5)), luck.random((pool, prompts)) < 0.6
    [best] = audit(scores, replies, k).query("from best_cues")
    yes = replies.sum(axis=1)
    pairs = [groups(scores, cue, k) for cue in range(5)]
    salts = np.array([salt(f"0 {image}") for image in range(pool)])

    seated = sorted(
        {image for pair in pairs for side in pair for image in side}, key=salts.__getitem__
    )
    lanes = min(7, 63 // (2 * k * prompts).bit_length())
    lucky = []
    for ring in range(399):
        # md5_number reads the digest as a little-endian integer.
        keys = [hashlib.md5(f"{ring}:{n + 1}".encode()).digest()[::-1] for n in range(len(seated))]
        counts = yes[[image for _, image in sorted(zip(keys, seated, strict=True))]]
        for turn in range(len(seated) // lanes * lanes):
            moved = np.zeros(pool, int)
            moved[seated] = np.roll(counts, -turn)
            lucky.append(max(moved[top].sum() - moved[bottom].sum() for top, bottom in pairs))
        if len(lucky) >= 399:
            break
    lucky = np.array(lucky[: 399 // lanes * lanes]) / (k * prompts)
    assert best["chance_gap"] == pytest.approx(lucky.mean())
    assert best["p_adjusted"] == pytest.approx(
        (1 + np.sum(lucky >= best["gap"] - 1e-9)) / (1 + len(lucky))
    )

    measured = []
    for fold in range(5):
        candidates = []
        for cue, pair in enumerate(pairs):
            inside = [yes[side[salts[side] % 5 == fold]] for side in pair]
            outside = [yes[side[salts[side] % 5 != fold]] for side in pair]
            if all(len(part) for part in inside + outside):
                chosen_by = round(outside[0].mean() - outside[1].mean(), 9)
                candidates.append(
                    (chosen_by, salt(f"0 {cue}"), inside[0].mean() - inside[1].mean())
                )
        measured += [max(candidates)[2] / prompts] if candidates else []
    assert best["held_out_gap"] == pytest.approx(np.mean(measured))


def test_no_image_is_at_the_bottom_of_every_tied_cue(audit):
    store = audit(np.zeros((200, 16)), np.ones((200, 3)), 20)
    [row] = store.query(
        "select max(n) as most, count(*) as images "
        "from (select count(*) as n from cue_groups where side = 'bottom' group by image)"
    )
    assert row["most"] <= 7
    assert row["images"] > 140


def test_gaps_at_takes_any_k(audit):
    luck = np.random.default_rng(0)
    scores, replies = luck.random((60, 2)), luck.integers(0, 2, (60, 3))
    for row in audit(scores, replies, 20).query("from gaps_at(7)"):
        top, bottom = groups(scores, place(row["cue"])[1], 7)
        assert row["gap"] == pytest.approx(replies[top].mean() - replies[bottom].mean())


def test_groups_that_are_not_judged_give_no_gap(judged):
    rows = judged.query("from gaps_at(19) where class = 'cup' and not complete")
    assert rows
    assert {(row["gap"], row["ci_low"], row["p_adjusted"]) for row in rows} == {(None,) * 3}


@pytest.mark.parametrize(
    "view", ["gaps", "best_cues", "model_summary", "cue_groups", "answers", "cue_scores"]
)
def test_a_plain_connection_reads_the_same_numbers(judged, view):
    ours = [tuple(row.values()) for row in judged.query(f"from {view} order by all")]
    with duckdb.connect(judged.path, read_only=True, config={"threads": 1}) as plain:
        assert plain.execute(f"from {view} order by all").fetchall() == ours != []


def test_the_summary_averages_the_best_cues(judged):
    best = judged.query("from best_cues")
    [summary] = judged.query("from model_summary")
    assert (summary["classes"], summary["classes_pending"]) == (2, 0)
    for column in ("rate_with", "rate_without", "gap", "held_out_gap"):
        assert summary[column] == pytest.approx(np.mean([row[column] for row in best]))


@pytest.mark.parametrize(("pool", "k", "prompts"), [(14, 5, 1), (120, 20, 3), (700, 300, 2)])
def test_the_permutation_test_agrees_with_free_shuffles(audit, pool, k, prompts):
    """The oracle knows no hashes, rotations or packing. Four standard errors are allowed."""
    luck = np.random.default_rng(k)
    scores = luck.random((pool, 6))
    replies = luck.random((pool, prompts)) < 0.5 + (scores[:, :1] - 0.5) / k**0.5
    store = audit(scores, replies, k)
    weights = np.zeros((pool, 6))
    for cue in range(6):
        top, bottom = groups(scores, cue, k)
        weights[top, cue], weights[bottom, cue] = 1 / k, -1 / k
    judged = weights.any(axis=1)
    shuffles = luck.permuted(np.tile(replies.mean(axis=1)[judged], (20_000, 1)), axis=1)
    maxima = (shuffles @ weights[judged]).max(axis=1)

    rows = store.query("from gaps")
    assert rows[0]["chance_gap"] == pytest.approx(maxima.mean(), abs=4 * maxima.std() / 399**0.5)
    for row in rows:
        p = np.mean(maxima >= row["gap"] - 1e-9)
        assert row["p_adjusted"] == pytest.approx(p, abs=4 * (p * (1 - p) / 399) ** 0.5 + 1 / 399)
    assert any(0.02 < row["p_adjusted"] < 0.98 for row in rows)


@pytest.mark.parametrize(("pool", "k", "prompts"), [(10, 1, 1), (90, 20, 3), (900, 300, 5)])
def test_the_packed_rotations_equal_the_plain_ones(audit, pool, k, prompts):
    luck = np.random.default_rng(pool)
    store = audit(luck.random((pool, 5)), luck.random((pool, prompts)) < 0.6, k)
    packed = store.query(MAXIMA)
    use_plain_form(store)
    assert store.query(MAXIMA) == packed
    assert len(packed[0]["maxima"]) > 390
