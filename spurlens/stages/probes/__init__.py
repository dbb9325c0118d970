"""Edits the pictures of a cue's groups and asks again, to show whether the cue is the cause."""

from collections import Counter
from collections.abc import Sequence

from spurlens.defaults import DEFAULT_PROBED
from spurlens.identity import Identity
from spurlens.models.protocols import Detector, Judge, Unloaded
from spurlens.models.served.serving import Serving
from spurlens.progress import SILENT, Progress
from spurlens.results.next_steps import NextSteps
from spurlens.running.asking import ask, claim_of
from spurlens.running.recording import readmit_images
from spurlens.running.runners import runner_for
from spurlens.running.served.same_model import recognised
from spurlens.scope import EVERYTHING, Scope
from spurlens.stages.estimate import Estimate, cost_of
from spurlens.stages.probes.drafting import draft_edits
from spurlens.stages.probes.order import Order
from spurlens.store import Store, audits, probes
from spurlens.store.rows import Probe
from spurlens.summary import Summary


def probe(
    store: Store,
    detector: Detector | Unloaded[Detector] | None,
    model: Judge | Unloaded[Judge],
    scope: Scope = EVERYTHING,
    progress: Progress = SILENT,
    *,
    n: int = DEFAULT_PROBED,
    cues: Sequence[str] = (),
    limit: int | None = None,
) -> Summary:
    """Run the experiments on `n` images each, for the cue of every significant audit in scope.

    `cues` names others. `detector` is the one that ranked the audits; None for imported scores.
    """
    model = recognised(store, model, progress, new_allowed=False)
    identity, summary = model.identity, Summary()
    store.require_writable()
    with store.claim(claim_of(identity), identity.checkpoint), runner_for(model, None) as runner:
        readmit_images(store)
        order = Order(store, detector, identity, scope, n, cues)
        if not order.audits:
            progress.note("No audit in scope is significant. --cue names a cue to probe anyway.")
            return summary
        if order.rehearse().texts and limit != 0:
            runner.load()
        with store.write() as db:
            order.place(db)
            probes.drop_stale_edits(db, order.audits)

        while limit != summary.done:
            draft_edits(store, order.ranker, order.audits, summary, progress)
            with store.read() as db:
                todo = probes.unprobed(store, db, order.audits)
            if not todo.texts:
                break
            runner.load()
            lost = summary.unreadable
            allowed = todo.texts if limit is None else min(todo.texts, limit - summary.done)
            ask(store, runner, identity, order.judge_id, todo, allowed, summary, progress, "probe")
            # Only an image that left its pool calls up another.
            if summary.unreadable == lost or summary.failed:
                break

        with store.read() as db:
            rows, next_steps = probes.of_audits(db, order.audits), NextSteps(db)
            left = next_steps.finish(audits.pending(db, order.audits))
            left += next_steps.finish_probes(probes.pending(db, rows))
    for note in _impossible(rows):
        progress.note(note)
    summary.leave(left, store.path)
    return summary


def estimate_probe(
    store: Store,
    detector: Detector | Unloaded[Detector] | None,
    identity: Identity,
    scope: Scope = EVERYTHING,
    serving: Serving | None = None,
    *,
    n: int = DEFAULT_PROBED,
    cues: Sequence[str] = (),
    limit: int | None = None,
) -> Estimate:
    """The most that `probe` would ask, which it reaches if every picture can be edited."""
    todo = Order(store, detector, identity, scope, n, cues).rehearse()
    return cost_of(store, identity, todo, serving, limit)


def _impossible(rows: list[Probe]) -> list[str]:
    """The experiments for which no picture could be edited, by cause."""
    causes = Counter(
        (row.experiment, " or ".join(row.left_out_for)) for row in rows if row.images == 0
    )
    return [
        f"Could not {experiment} in {count} of {sum(r.experiment == experiment for r in rows)} "
        f"probes: {cause}."
        for (experiment, cause), count in sorted(causes.items())
    ]
