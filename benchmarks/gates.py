"""How often do the gates fail, and what does looking again cost? Seeded, through the real views.

python benchmarks/gates.py [gate] [innocent] [worse] [overall] [looks] [settle] [memory]
"""

import argparse
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from calibration import CUES, PROMPTS, K, cue_scores, measure_gate_tests, no_cue, rare, rising
from measuring import apart, heading, row, timed
from simulated import simulated

from spurlens import Scope, Store, compare, gate
from spurlens.store import audits, identities
from spurlens.store.compare import Entrant, Lineup
from spurlens.store.findings.chosen import Chosen

POOL = 300
KINDS = {"independent": False, "identical": True}
FAILING_AUDITS = """
    with drawn as (from all_gate_tests where audit_id in $drawn)
    select distinct audit_id from gate_outcomes('drawn', $threshold::double) where fails
"""
FAILING_LINEUPS = """
    with drawn as materialized (from answers_of_all where lineup_id // 2 in $drawn),
    pooled as (from pooled_losses('drawn')),
    single as (from losses where lineup_id // 2 in $drawn)
    select lineup_id from shown_above('single', $threshold::double) where shown
    union all
    select lineup_id from clear_losses('pooled', $threshold::double)
"""


def draws(luck, shape, identical):
    return np.broadcast_to(luck.random((*shape, 1 if identical else PROMPTS)), (*shape, PROMPTS))


@contextmanager
def audited(scores, replies, k=K, **rest):
    with tempfile.TemporaryDirectory() as folder:
        yield simulated(Path(folder, "simulated.duckdb"), scores, replies, k, **rest)


def some_gates(db, luck, threshold, make_up, gates, failing=FAILING_AUDITS):
    """For gates over classes drawn at random: the classes that each one fails.

    `make_up` pairs a range of class numbers with how many of them a gate covers.
    """
    failed = []
    for _ in range(gates):
        drawn = [int(n) for kind, size in make_up for n in luck.choice(kind, size, replace=False)]
        failed.append(db.column(failing, drawn=drawn, threshold=threshold))
    return failed


def simulate_gate(*, classes, identical, gates=200, size=80):
    """Half of the classes have the 29-point cue, and half have none."""
    luck = np.random.default_rng(identical)
    scores = cue_scores(luck, classes, POOL)
    guilty, innocent = np.arange(classes // 2), np.arange(classes // 2, classes)
    chance = rising(scores[:, :, 0])
    chance[innocent] = chance.mean()
    replies = draws(luck, (1, classes, POOL), identical) < chance[..., None]
    with audited(scores, replies) as store, store.read() as db:
        measure_gate_tests(db)
        all_guilty = some_gates(db, luck, 0.1, [(guilty, size)], gates)
        one_guilty = some_gates(db, luck, 0.1, [(guilty, 1), (innocent, size - 1)], gates)
        alone = some_gates(db, luck, 0.1, [(guilty, 1)], gates)
        at_the_truth = some_gates(db, luck, 0.35 * (1 - K / POOL), [(guilty, 1)], gates)
        at_zero = some_gates(db, luck, 0, [(innocent, size)], gates)
    return {
        "flagged": np.mean([len(each) for each in all_guilty]) / size,
        "one": np.mean([any(n in guilty for n in each) for each in one_guilty]),
        "alone": np.mean([bool(each) for each in alone]),
        "at the truth": np.mean([bool(each) for each in at_the_truth]),
        "at zero": np.mean([bool(each) for each in at_zero]),
    }


def simulate_catchable(*, classes, identical, gates=200, size=80):
    """The gap that a gate over innocent classes says it would catch, and how often it then does."""
    luck = np.random.default_rng(2 + identical)
    scores, noise = cue_scores(luck, classes, POOL), draws(luck, (1, classes, POOL), identical)
    guilty, innocent = np.arange(classes // 2), np.arange(classes // 2, classes)
    with audited(scores[:size], noise[:, :size] < 0.5) as store, store.read() as db:
        stated = db.value(
            "select catchable_gap(0.1, $k::integer, avg(agreement), $tests::integer) "
            "from gaps_at_every_look('tested_cues')",
            k=K,
            tests=size * CUES,
        )
    chance = 0.5 + stated / (1 - K / POOL) * (scores[:, :, 0] - 0.5)
    chance[innocent] = 0.5
    with audited(scores, noise < chance[..., None]) as store, store.read() as db:
        measure_gate_tests(db)
        failed = some_gates(db, luck, 0.1, [(guilty, 1), (innocent, size - 1)], gates)
    return {"stated": stated, "caught": np.mean([any(n in guilty for n in f) for f in failed])}


def simulate_innocent(*, gates, identical, k=K, pool=POOL, rate=0.75, size=80):
    """How many gates, each over classes of its own with no cue, fail at 10 points and at 0.

    The objects have sizes and the cues overlap, so that each audit has both of its tests.
    """
    failed = np.zeros(2, int)
    for seed in range(gates):
        luck = np.random.default_rng([seed, identical, k])
        scores = cue_scores(luck, size, pool, correlated=seed % 2 == 1)
        replies = draws(luck, (1, size, pool), identical) < rate
        areas = luck.uniform(0.01, 0.5, (size, pool))
        with audited(scores, replies, k, seed=seed, areas=areas) as store, store.read() as db:
            measure_gate_tests(db)
            failed += [
                bool(db.column(FAILING_AUDITS, drawn=list(range(size)), threshold=threshold))
                for threshold in (0.1, 0)
            ]
    return failed.tolist()


def simulate_overall(*, gates, identical, loss, classes=10, pool=100):
    """How many gates fail a B that is less accurate than A's 87% by `loss` in every class.

    The two err independently, which is the hardest case.
    """
    failed = 0
    for seed in range(gates):
        luck = np.random.default_rng([seed, identical, round(100 * loss)])
        accuracies = np.reshape([0.87, 0.87 - loss], (2, 1, 1, 1))
        replies = draws(luck, (2, classes, pool), identical) < accuracies
        with audited(cue_scores(luck, classes, pool)[:, :, :8], replies) as store:
            failed += bool(compare(store, "model 0", "model 1", fail_worse=0.05).verdict.failures)
    return failed


def simulate_worse(*, classes, identical, gates=400, size=20):
    """B agrees with A on nine answers in ten. In a quarter of the classes it also loses 25 points
    on every picture, and in another quarter on the hard group of one cue alone."""
    luck = np.random.default_rng(4 + identical)
    scores = cue_scores(luck, classes, POOL)
    chance, shape = rising(scores[:, :, 0])[..., None], (classes, POOL)
    a = draws(luck, shape, identical) < chance
    drawn_anew = draws(luck, shape, identical) < 0.1 / np.mean(2 * chance * (1 - chance))
    b = np.where(drawn_anew, draws(luck, shape, identical) < chance, a)
    everywhere, in_hard, *rest = np.split(np.arange(classes), 4)
    lost = draws(luck, shape, identical) < 0.25 / chance
    b[everywhere] &= ~lost[everywhere]
    b[in_hard] &= ~(lost[in_hard] & (scores[in_hard, :, :1] < K / POOL))
    equal = np.concatenate(rest)
    with audited(scores, np.stack([a, b])) as store, store.read() as db:
        lineup = Lineup(Chosen(db, Scope()), list(map(Entrant, identities.every(db, "judge"))))
        db.run(f"create temp view answers_of_all as from {lineup.parameters['shared_answers']}")
        db.run("create temp table losses as from accuracy_losses('answers_of_all')")
        return {
            name: np.mean(
                [bool(each) for each in some_gates(db, luck, 0.05, make_up, gates, FAILING_LINEUPS)]
            )
            for name, make_up in {
                "equal": [(equal, size)],
                "everywhere": [(everywhere, 1), (equal, size - 1)],
                "hard group": [(in_hard, 1), (equal, size - 1)],
            }.items()
        }


def look_again(store, sizes):
    """Set the K of some audits as `judge` would, and give their rows of best_cues."""
    with store.write() as db:
        audits.record_looks(db, list(sizes))
        db.offer("sizes", {"audit_id": "int32", "k": "int32"}, sizes.items())
        db.run("update audits set k = sizes.k from sizes where audits.audit_id = sizes.audit_id")
    return store.query(
        "with tested as (from tested_cues where audit_id in $ids::integer[]), "
        "measured as (from cue_statistics('tested')) "
        "select audit_id, significant from best_cue_columns('measured')",
        ids=list(sizes),
    )


def simulate_looks(*, classes, identical, ks=(20, 30, 40, 50)):
    """With no cue: the share of classes that have been significant by each look."""
    luck = np.random.default_rng(6 + identical)
    replies = draws(luck, (1, classes, POOL), identical) < 0.5
    left, shares = list(range(classes)), []
    with audited(cue_scores(luck, classes, POOL), replies, ks[0]) as store:
        for k in ks:
            rows = look_again(store, dict.fromkeys(left, k))
            left = [each["audit_id"] for each in rows if not each["significant"]]
            shares.append(1 - len(left) / classes)
    return shares


def simulate_settling(chance_of_yes, *, classes, identical, pool):
    """How many audits are inconclusive, are given a K, and are significant at it."""
    luck = np.random.default_rng(8 + identical)
    scores = cue_scores(luck, classes, pool)
    replies = draws(luck, (1, classes, pool), identical) < chance_of_yes(scores[:, :, :1])
    with audited(scores, replies) as store:
        unsettled = store.query("select audit_id, k_to_settle from best_cues where not significant")
        sizes = {each["audit_id"]: each["k_to_settle"] for each in unsettled if each["k_to_settle"]}
        settled = sum(each["significant"] for each in look_again(store, sizes))
    return len(unsettled), len(sizes), settled


def gate_memory(path):
    verdict = gate(Store(path), fail_above=0.1)
    assert verdict.met
    return len(verdict.failures)


def measure_memory(classes=1200):
    luck = np.random.default_rng(0)
    scores = cue_scores(luck, classes, POOL)
    replies = draws(luck, (1, classes, POOL), False) < rising(scores[:, :, :1])
    with audited(scores, replies) as store:
        seconds, (_, peak) = timed(apart, gate_memory, store.path)
    print(f"The gate over {classes:,} classes: {seconds:.0f} s, {peak:.1f} GB")


def percents(shares):
    return [f"{100 * share:.1f}" for share in shares]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables", nargs="*", default=["gate", "innocent", "worse", "overall", "looks", "settle"]
    )
    parser.add_argument("--classes", type=int, default=800)
    parser.add_argument("--gates", type=int, default=100, help="for innocent and overall")
    arguments = parser.parse_args()
    classes = arguments.classes
    if "gate" in arguments.tables:
        heading(
            *("answers", "of 80 guilty", "1 guilty of 80", "1 alone", "1 alone, at its true gap"),
            *("innocent, at 0", "says it catches", "and does"),
        )
        for kind, identical in KINDS.items():
            got = simulate_gate(classes=classes, identical=identical)
            got |= simulate_catchable(classes=classes // 2, identical=identical)
            row(kind, *percents(got.values()))
    if "innocent" in arguments.tables:
        heading("answers", "K", "pool", "gates", "fail at 10 points", "fail at 0")
        for kind, k, pool in [
            ("independent", K, POOL),
            ("identical", K, POOL),
            ("identical", 11, 22),
        ]:
            got = simulate_innocent(gates=arguments.gates, identical=KINDS[kind], k=k, pool=pool)
            row(kind, k, pool, arguments.gates, *got)
    if "overall" in arguments.tables:
        heading("answers", "gates", "fail equal models", "fail 10 points lost everywhere")
        for kind, identical in KINDS.items():
            got = [
                simulate_overall(gates=arguments.gates, identical=identical, loss=loss)
                for loss in (0, 0.1)
            ]
            row(kind, arguments.gates, *got)
    if "worse" in arguments.tables:
        heading("answers", "equal models", "a loss on every picture", "in the hard group alone")
        for kind, identical in KINDS.items():
            row(kind, *percents(simulate_worse(classes=classes, identical=identical).values()))
    if "memory" in arguments.tables:
        measure_memory()
    if "looks" in arguments.tables:
        heading("answers", "K = 20", "and 30", "and 40", "and 50")
        for kind, identical in KINDS.items():
            row(kind, *percents(simulate_looks(classes=classes, identical=identical)))
    if "settle" in arguments.tables:
        heading("cue", "pool", "inconclusive", "given a K", "significant at it")
        for name, chance, pool in [
            ("rising", rising, 300),
            ("rising", rising, 1000),
            ("rising by 17 points", lambda score: 0.5 + 0.18 * score, 2000),
            ("rare", rare, 2000),
            ("none", no_cue(0.5), 2000),
        ]:
            got = simulate_settling(chance, classes=classes // 4, identical=True, pool=pool)
            row(name, pool, *got)


if __name__ == "__main__":
    main()
