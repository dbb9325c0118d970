"""Every stage in turn, after checking what could stop a later one."""

from collections.abc import Sequence
from dataclasses import replace

from spurlens.defaults import DEFAULT_K
from spurlens.identity import SERVED
from spurlens.language.prompts import PromptSet
from spurlens.models.protocols import Checkable, Detector, Judge, Unloaded
from spurlens.progress import SILENT, Progress
from spurlens.scope import EVERYTHING, Scope
from spurlens.stages.audits import judge
from spurlens.stages.scores import score
from spurlens.store import Store, identities
from spurlens.store.ingest import datasets
from spurlens.summary import Summary


def tried(store: Store, model: Judge | Unloaded[Judge]) -> Judge | Unloaded[Judge]:
    """Load a judge that has never run here, or try a server's key, before hours of other work."""
    known = {each.digest for each in identities.known(store, "judge")}
    sure = model.identity.digest in known and not model.identity.checkpoint.startswith(SERVED)
    if sure or not isinstance(model, Unloaded):
        return model
    ready = model.load()
    if isinstance(ready, Checkable):
        ready.check()
    return ready


def audit(
    store: Store,
    detector: Detector | Unloaded[Detector],
    model: Judge | Unloaded[Judge],
    scope: Scope = EVERYTHING,
    progress: Progress = SILENT,
    *,
    k: int = DEFAULT_K,
    prompts: Sequence[str] = (),
    whole_pool: bool = False,
    limit: int | None = None,
    adaptive: bool = False,
) -> tuple[Summary, Summary]:
    """Score, then judge, an ingested dataset."""
    PromptSet.of(prompts)
    with store.read() as db:
        datasets.classes_in(db, scope)
    model = tried(store, model)
    scope = replace(scope, negatives=scope.negatives or "all")
    scored = score(store, detector, scope, progress)
    judged = judge(
        store,
        model,
        scope,
        progress,
        k=k,
        prompts=prompts,
        whole_pool=whole_pool,
        limit=limit,
        adaptive=adaptive,
        detector=identities.name_of(store, "detector", detector.identity),
    )
    return scored, judged
