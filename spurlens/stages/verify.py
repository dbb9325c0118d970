"""Checks that the top group of a cue really shows it, and that the bottom group does not."""

from spurlens.defaults import DEFAULT_K
from spurlens.errors import SpurlensError
from spurlens.models.protocols import Judge, Unloaded
from spurlens.progress import SILENT, Progress
from spurlens.results.overview import overview
from spurlens.running.asking import ask, claim_of
from spurlens.running.runners import runner_for
from spurlens.running.served.same_model import recognised
from spurlens.running.whereabouts import require_pictures
from spurlens.scope import EVERYTHING, Scope
from spurlens.store import Store, Table, identities
from spurlens.store.findings.chosen import Chosen
from spurlens.store.verify import Sightings
from spurlens.summary import Summary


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
    """Ask a judge whether each finished audit's best cue is visible in its two groups.

    It is asked about a finding's cue too where that is another, for the finding's reason.
    """
    found = overview(store, scope, detector=detector, findings=True)
    best = found.best
    if not best:
        raise SpurlensError("There is no finished audit in scope to verify. See `spurlens status`.")
    model = recognised(store, model, progress)
    identity = model.identity
    with store.claim(claim_of(identity), identity.checkpoint), runner_for(model, None) as runner:
        with store.write() as db:
            judge_id = identities.register(db, "judge", identity)
            todo = Sightings(db, [*best, *found.findings]).unasked(store, judge_id)
            if todo.texts:
                require_pictures(store, db, (each.dataset for each in best))
            db.discard()
        if todo.texts:
            runner.load()
            with store.write() as db:
                judge_id = identities.register(db, "judge", identity)
            ask(store, runner, identity, judge_id, todo, todo.texts, Summary(), progress)
    with store.read() as db:
        return Sightings(db, best).shares(identity.digest)
