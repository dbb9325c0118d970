"""Screens an adaptive audit's cues in rounds, on the half of the pool that will not measure them.

Each round follows from the scores and the answers alone. So only the end is recorded:
after a kill the same rounds are planned again, and those that were answered cost nothing.
"""

from collections.abc import Callable, Sequence

from spurlens.defaults import FRESH_GROUPS
from spurlens.errors import some_of
from spurlens.running.asking import Asker
from spurlens.store import Store, adaptive
from spurlens.store.adaptive import LEAST_POOL, Leader, Mode, Pick, Round
from spurlens.store.answers.plans import Plan

# For each round: the share of the cues still in the running, and its share of the pictures.
_ROUNDS = ((1, 0.35), (1 / 2, 0.25), (1 / 4, 0.2), (1 / 8, 0.2))
_OF_THE_FULL_AUDIT = 0.49  # an adaptive audit promises to take under half of the pictures
# In standard errors: a leader this clear, and this far ahead, ends the screening.
_CLEAR, _AHEAD = 4.5, 2


def screening_pictures(mode: Mode, k: int) -> int:
    """How many pictures screening may use, after those for the two groups that are measured."""
    return max(2 * k, int(_OF_THE_FULL_AUDIT * mode.full_pictures) - 2 * FRESH_GROUPS * k)


def screen(store: Store, modes: Sequence[Mode], k: int, one_wording: bool, asker: Asker) -> None:
    """An audit that lacks an answer stays unscreened."""

    def ask(plan: Plan) -> bool:
        asker.ask(plan)
        return not asker.limit_reached and asker.summary.unreadable == lost

    # An image that leaves its pool changes every round, so they begin again.
    while True:
        lost = asker.summary.unreadable
        _run_rounds(store, modes, k, one_wording, ask)
        if asker.stopped or asker.summary.unreadable == lost:
            return


def _run_rounds(
    store: Store, modes: Sequence[Mode], k: int, one_wording: bool, ask: Callable[[Plan], bool]
) -> None:
    """`ask` says whether to go on."""
    allowed = {mode.audit_id: screening_pictures(mode, k) for mode in modes if mode.screening}
    seen: list[Pick] = []
    for next_round in (*_ROUNDS, None):
        if not allowed:
            return
        with store.read() as db:
            now = Round(db, list(allowed), seen, one_wording)
            won = [each for each in now.leaders if next_round is None or _is_settled(each)]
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


def _is_settled(leader: Leader) -> bool:
    return leader.z > _CLEAR and leader.lead > _AHEAD


def mode_notes(modes: Sequence[Mode], k: int, *, wanted: bool) -> list[str]:
    """Which audits are full although the user asked for, or had, adaptive ones."""

    def named(fitting: Callable[[Mode], bool]) -> str:
        return some_of([f"{m.class_} ({m.task})" for m in modes if not m.adaptive and fitting(m)])

    if not wanted:
        was = named(lambda mode: mode.was_adaptive)
        return [f"Without --adaptive, these become full audits: {was}."] if was else []
    notes = []
    if small := named(lambda mode: not mode.has_looks):
        notes.append(
            f"Too small to gain by --adaptive, which needs {LEAST_POOL * k:,} images and a dozen "
            f"unlike cues, so audited in full: {small}."
        )
    if done := named(lambda mode: mode.has_looks):
        notes.append(f"Audited in full before, and staying so: {done}.")
    return notes
