"""Checks that the top group of a cue really shows it, and that the bottom group does not."""

from spurlens.defaults import DEFAULT_K
from spurlens.errors import SpurlensError
from spurlens.language.prompts import filled
from spurlens.models.protocols import Judge, Unloaded
from spurlens.progress import SILENT, Progress
from spurlens.results.overview import overview
from spurlens.running.asking import ask, claim_of
from spurlens.running.runners import runner_for
from spurlens.scope import EVERYTHING, Scope
from spurlens.stages.pools import require_folders
from spurlens.store import Store, Table, identities
from spurlens.store.chosen import Chosen
from spurlens.store.sightings import Sightings
from spurlens.summary import Summary

VISIBLE = "Can you see any {cue} in the image? Answer with 'Yes' or 'No'."


def verify_by_labels(
    store: Store, scope: Scope = EVERYTHING, *, k: int = DEFAULT_K, detector: str | None = None
) -> Table:
    """The rows of `cue_checks` in scope: the cues that are themselves labelled classes."""
    with store.read() as db:
        return Chosen(db, scope, detector=detector).cue_checks(k)


def verify_by_judge(
    store: Store,
    model: Judge | Unloaded[Judge],
    scope: Scope = EVERYTHING,
    progress: Progress = SILENT,
    *,
    detector: str | None = None,
) -> Table:
    """Ask a judge whether each finished audit's best cue is visible in its two groups."""
    best = overview(store, scope, detector=detector).best
    if not best:
        raise SpurlensError("There is no finished audit in scope to verify. See `spurlens status`.")
    questions = [filled(VISIBLE, "cue", each.cue) for each in best]
    identity = model.identity
    with store.claim(claim_of(identity), identity.checkpoint), runner_for(model, None) as runner:
        with store.write() as db:
            judge_id = identities.register(db, "judge", identity)
            todo = Sightings(db, best, questions).unasked(store, judge_id)
            if todo.texts:
                require_folders(store, db, (each.dataset for each in best))
            db.discard()
        if todo.texts:
            runner.load()
            with store.write() as db:
                judge_id = identities.register(db, "judge", identity)
            ask(store, runner, identity, judge_id, todo, todo.texts, Summary(), progress)
    with store.read() as db:
        return Sightings(db, best, questions).shares(identity.digest)
