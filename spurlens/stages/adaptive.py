"""Screens an adaptive audit's cues in rounds, on one half of the pool. The other half measures.

The rounds depend only on the scores and the answers, so only the winner is stored. After a kill the
same rounds are planned again, and their stored answers are reused.
"""

from collections.abc import Callable, Sequence

from spurlens.defaults import FRESH_GROUPS
from spurlens.errors import some_of
from spurlens.running.asking import Asker
from spurlens.store import Store, adaptive
from spurlens.store.adaptive import LEAST_POOL, Leader, Mode, Pick, Round
from spurlens.store.answers.plans import Plan

# For each round: the share of the cues that it considers, and its share of the pictures.
_ROUNDS = ((1, 0.35), (1 / 2, 0.25), (1 / 4, 0.2), (1 / 8, 0.2))
_MAX_SHARE = 0.49  # of a full audit's pictures; the manual promises under half
# Screening ends early if the best cue's z is this high, and this far above the second cue's.
_WINNING_Z, _WINNING_LEAD = 4.5, 2


def screening_pictures(mode: Mode, k: int) -> int:
    """The pictures that screening may use: the budget, less the two groups that are measured."""
    return max(2 * k, int(_MAX_SHARE * mode.full_pictures) - 2 * FRESH_GROUPS * k)


def screen(store: Store, modes: Sequence[Mode], k: int, one_wording: bool, asker: Asker) -> None:
    """Find each audit's winning cue. An audit with a question unanswered gets no winner yet."""

    def ask(plan: Plan) -> bool:
        asker.ask(plan)
        return not asker.limit_reached and asker.summary.unreadable == lost

    # An unreadable image leaves its pool, which changes every round, so the rounds start again.
    while True:
        lost = asker.summary.unreadable
        _run_rounds(store, modes, k, one_wording, ask)
        if asker.stopped or asker.summary.unreadable == lost:
            return


def _run_rounds(
    store: Store, modes: Sequence[Mode], k: int, one_wording: bool, ask: Callable[[Plan], bool]
) -> None:
    """`ask` returns whether to go on. A last pass, with no next round, takes the leaders."""
    allowed = {mode.audit_id: screening_pictures(mode, k) for mode in modes if mode.screening}
    seen: list[Pick] = []
    for next_round in (*_ROUNDS, None):
        if not allowed:
            return
        with store.read() as db:
            now = Round(db, list(allowed), seen, one_wording)
            won = [each for each in now.leaders if next_round is None or _has_won(each)]
            if seen:
                allowed = {s.audit_id: allowed[s.audit_id] for s in now.leaders if s not in won}
            if next_round:
                cues, pictures = next_round
                picks, plan = now.pick(
                    store, {n: int(pictures * most) for n, most in allowed.items()}, cues
                )
                seen += picks
        if won:
            with store.write() as db:
                adaptive.record_winners(db, won)
        if next_round and not ask(plan):
            return


def _has_won(leader: Leader) -> bool:
    return leader.z > _WINNING_Z and leader.lead > _WINNING_LEAD


def mode_notes(modes: Sequence[Mode], k: int, *, wanted: bool) -> list[str]:
    """Notes on the audits that are full, although --adaptive was given now or earlier."""

    def named(fitting: Callable[[Mode], bool]) -> str:
        return some_of([f"{m.class_} ({m.task})" for m in modes if not m.adaptive and fitting(m)])

    if not wanted:
        was = named(lambda mode: mode.was_adaptive)
        return [f"Without --adaptive, these become full audits: {was}."] if was else []
    notes = []
    if small := named(lambda mode: not mode.has_looks):
        notes.append(
            f"Too small to gain by --adaptive, which needs {LEAST_POOL * k:,} images and about a "
            f"dozen different cues, so audited in full: {small}."
        )
    if done := named(lambda mode: mode.has_looks):
        notes.append(f"These already have a full audit, so --adaptive does not apply: {done}.")
    return notes
