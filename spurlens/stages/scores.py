"""Ranks the images of each pool by each cue."""

from functools import partial

from spurlens.errors import SpurlensError, some_of
from spurlens.language.vocabulary import builtin_cues
from spurlens.models.protocols import Detector, KeepsFeatures, LimitsCues, Unloaded
from spurlens.progress import SILENT, Progress
from spurlens.running.cluster import Cluster
from spurlens.running.detecting import claim_of, detect
from spurlens.running.execution import detecting
from spurlens.running.features import FeatureCache
from spurlens.running.image_folders import require_pictures
from spurlens.running.recording import readmit_images
from spurlens.running.runners import runner_for
from spurlens.scope import EVERYTHING, Scope
from spurlens.stages import pools
from spurlens.stages.cues import adopt_builtin
from spurlens.stages.cues.mine import Miner
from spurlens.steps import AddCuesStep
from spurlens.store import Session, Store, audits, cues, identities
from spurlens.store.ingest import datasets
from spurlens.store.rows import SizedRanking
from spurlens.store.scores import unscored
from spurlens.summary import Summary


def score(
    store: Store,
    detector: Detector | Unloaded[Detector],
    scope: Scope = EVERYTHING,
    progress: Progress = SILENT,
    *,
    keep_features: int = 0,
    cluster: Cluster | None = None,
) -> Summary:
    """Score every image in scope for the cues that it still lacks.

    `keep_features` is the number of bytes to which the cache of features may grow.
    """
    identity = detector.identity
    claim = claim_of(identity)
    store.require_writable()
    if cluster and keep_features:
        raise SpurlensError("--keep-features works on one machine. Leave out it or --ray.")
    with store.claim(claim, identity.checkpoint), runner_for(detector, cluster) as runner:
        readmit_images(store)
        cache = FeatureCache(store.path, identity, keep_features)
        cached = not cluster and (keep_features or cache.folder.is_dir())
        work = cache if cached else detecting
        summary = Summary()
        if names := _without_any_list(store, scope):
            if keep_features:
                runner.load(partial(_check, {}, True))
            mined = Miner(store, runner, identity, progress, work).run(names, scope.dataset)
            if mined:
                progress.note(
                    f"Mined cues from the pictures for {some_of(sorted(mined))}, having no "
                    "list. `spurlens cues list` shows them."
                )
        # A dry run: nothing is kept until the detector has loaded and accepted the cues.
        with store.write() as db:
            detector_id, rankings, _ = _prepare(db, detector, scope)
            ids = [ranking.ranking_id for ranking in rankings]
            todo = unscored(store, db, ids, detector_id, every_image=bool(keep_features))
            require_pictures(store, db, (each.dataset for each in rankings), bool(todo.images))
            lists = cues.active(db)
            db.discard()
        total = sum(1 for _ in cache.lacking(todo)) if keep_features else todo.images
        if total:
            wanted = {row.class_: lists.get(row.class_, []) for row in rankings}
            runner.load(partial(_check, wanted, bool(keep_features)))

        with store.write() as db:
            detector_id, rankings, notes = _prepare(db, detector, scope)
            skipped = pools.without_cues(db, rankings)
            notes += pools.cautions(db, rankings)
        if skipped:
            notes.append(f"Skipped, having no cues: {some_of(skipped)}.")
        for note in notes:
            progress.note(note)

        summary.leave(map(AddCuesStep, skipped), store.path)
        if total:
            jobs = cache.lacking(todo) if keep_features else todo
            detect(store, runner, identity, detector_id, jobs, total, summary, progress, work)
        if keep_features:
            progress.note(cache.described(todo))
        return summary


def _without_any_list(store: Store, scope: Scope) -> list[str]:
    with store.read() as db:
        names = {each.class_ for each in datasets.classes_in(db, scope)} - cues.active(db).keys()
    return sorted(name for name in names if not builtin_cues(name))


def _prepare(
    db: Session, detector: Detector | Unloaded[Detector], scope: Scope
) -> tuple[int, list[SizedRanking], list[str]]:
    """Record what is wanted: the detector, its rankings, and a cue list for every class."""
    classes = datasets.classes_in(db, scope)
    if scope.negatives == "related" and not any(row.supercategory for row in classes):
        raise SpurlensError(
            "--negatives related needs supercategories, and these classes have none. "
            "Use --negatives all."
        )
    names = sorted({row.class_ for row in classes})
    adopted = adopt_builtin(db, names)
    cues.intern(db, names)
    detector_id = identities.register(db, "detector", detector.identity)
    wanted = [(row.dataset, row.class_, task) for row in classes for task in scope.stage_tasks]
    rankings = audits.open_rankings(db, wanted, scope.negatives or "all", detector_id)
    notes = [f"Using the built-in, model-written cues for {some_of(adopted)}."] if adopted else []
    return detector_id, rankings, notes


def _check(lists: dict[str, list[str]], keeps_features: bool, model: Detector) -> None:
    if keeps_features and not isinstance(model, KeepsFeatures):
        raise SpurlensError("This detector has no features to keep.")
    if not isinstance(model, LimitsCues):
        return
    for name, listed in lists.items():
        if listed and (refused := model.too_long(listed)):
            raise SpurlensError(
                f"The cue '{refused[0]}' of {name} is too long for this detector and query. Take "
                "it out with `spurlens cues remove` and add a shorter one."
            )
