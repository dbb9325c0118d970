"""How often the check of a served model errs, and what it costs. A seeded simulation.

python benchmarks/same_model.py [--checks 2000]
"""

import argparse
import math
import random
from collections import Counter, defaultdict
from statistics import fmean

from spurlens.running.served.agreement import Reading, Stored, first_look, sampling_explains

QUESTIONS = 300
# The share of answers that the served model changes, and of replies that sampling flips.
CASES = [(0, 0), (0, 0.01), (0, 0.1), (0, 0.3), (0.1, 0), (0.3, 0)]
CASES += [(changed, noise) for noise in (0.01, 0.1, 0.3) for changed in (0.1, 0.3)]


def reply(luck, log_odds, noise, with_p):
    """Sampling changes the word and not P(yes), which varies a little with the server's batches."""
    said_yes = (log_odds > 0) != (luck.random() < noise)
    p_yes = 1 / (1 + math.exp(-log_odds - luck.gauss(0, 0.05)))
    return Reading("yes" if said_yes else "no", p_yes if with_p else None)


def check(luck, changed, noise, with_p):
    """Whether the served model is taken for the stored one, and the number of requests.

    A new checkpoint differs in nothing but the answers that it changes, which is the hardest case.
    """
    old = [luck.gauss(3, 3) for _ in range(QUESTIONS)]
    new = [-each if luck.random() < changed else each for each in old]
    stored, seen = [], Counter()
    for number, log_odds in enumerate(old):
        reading = reply(luck, log_odds, noise, with_p)
        seen[reading.answer] += 1
        stored.append(Stored(number, reading, rare=seen[reading.answer] <= 4))
    fresh = defaultdict(list)

    def ask(some, times):
        for number, *_ in some:
            while len(fresh[number]) < times:
                fresh[number].append(reply(luck, new[number], noise, with_p))
        return [fresh[number][:times] for number, *_ in some]

    same = all(first_look(stored, ask)) or sampling_explains(stored, ask)
    return same, sum(map(len, fresh.values()))


def measure(changed, noise, with_p, checks):
    """The share of wrong decisions, and the mean number of requests."""
    luck = random.Random(f"{changed} {noise} {with_p}")
    results = [check(luck, changed, noise, with_p) for _ in range(checks)]
    return fmean(same == bool(changed) for same, _ in results), fmean(n for _, n in results)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", type=int, default=2000)
    checks = parser.parse_args().checks
    print("| answers changed | noise | wrong, with P(yes) | requests | wrong, without | requests |")
    print("|---|---|---|---|---|---|")
    for changed, noise in CASES:
        figures = [measure(changed, noise, with_p, checks) for with_p in (True, False)]
        cells = " | ".join(f"{wrong:.1%} | {requests:.0f}" for wrong, requests in figures)
        print(f"| {changed:.0%} | {noise:.0%} | {cells} |")


if __name__ == "__main__":
    main()
