"""Finds the rankings that a judge should audit, from what was scored."""

from spurlens.errors import SpurlensError, some_of
from spurlens.identity import IMPORTED
from spurlens.language.nouns import same_noun
from spurlens.scope import Scope
from spurlens.steps import ScoreStep
from spurlens.store import Session, Store, audits, cues, identities, imports
from spurlens.store.identities import Known
from spurlens.store.ingest import datasets
from spurlens.store.rows import Ranking, SizedRanking

# These two tasks rank the same images, so scoring either serves both.
_TWINS = {"masked": "recognition", "recognition": "masked"}


def scored_rankings(
    store: Store, db: Session, scope: Scope, detector: str | None
) -> list[SizedRanking]:
    """The rankings in scope, by the named detector or the only one that there is."""
    wanted = _pools(db, scope)
    made = audits.rankings(db)
    serving: dict[audits.Pool, list[Ranking]] = {pool: [] for pool in wanted}
    for ranking in made:
        if ranking.task != "hallucination" or scope.negatives in (None, ranking.negatives):
            for task in (ranking.task, _TWINS.get(ranking.task, "")):
                if (pool := (ranking.dataset, ranking.class_, task)) in serving:
                    serving[pool].append(ranking)

    chosen = _detector(db, detector, {r.detector_id for each in serving.values() for r in each})
    if chosen and chosen.imported:
        return _from_imported_scores(db, wanted, scope, chosen)

    own = {
        pool: [each for each in rankings if chosen and each.detector_id == chosen.id]
        for pool, rankings in serving.items()
    }
    scored = [pool for pool in wanted if own[pool]]
    for task in scope.stage_tasks:
        covered = {name for _, name, other in scored if other == task}
        lacking = [name for name in scope.classes if name not in covered]
        if lacking or not covered:
            raise _not_scored(store, task, lacking, scope, {each.task for each in made})
    negatives = {r.negatives for each in own.values() for r in each if r.task == "hallucination"}
    if len(negatives) > 1:
        raise SpurlensError(
            "Both kinds of negatives were scored. Choose --negatives all or --negatives related."
        )
    assert chosen
    return audits.open_rankings(db, scored, min(negatives, default="all"), chosen.id)


def rankings_on_demand(db: Session, scope: Scope, detector: str | None) -> list[SizedRanking]:
    """The rankings of named classes, scored or not, for answers that exist already."""
    chosen = _detector(db, detector, {each.id for each in identities.every(db, "detector")})
    if chosen is None:
        raise SpurlensError(
            "There are no scores yet. Run `spurlens score` or `spurlens import scores` first."
        )
    wanted = _pools(db, scope)
    if chosen.imported:
        return _from_imported_scores(db, wanted, scope, chosen)
    return audits.open_rankings(db, wanted, scope.negatives or "all", chosen.id)


def _pools(db: Session, scope: Scope) -> list[audits.Pool]:
    classes = datasets.classes_in(db, scope)
    return [(each.dataset, each.class_, task) for each in classes for task in scope.stage_tasks]


def _detector(db: Session, name: str | None, used: set[int]) -> Known | None:
    if name is not None:
        return identities.named(db, "detector", name)
    fitting = [
        each for each in identities.every(db, "detector") if each.id in used or each.imported
    ]
    if len(fitting) > 1:
        names = some_of([each.name for each in fitting], 8)
        raise SpurlensError(f"Several detectors have scores: {names}. Choose one with --detector.")
    return fitting[0] if fitting else None


def _from_imported_scores(
    db: Session, wanted: list[audits.Pool], scope: Scope, detector: Known
) -> list[SizedRanking]:
    """Imported scores name no class, so a class with no list takes those that cover its pool."""
    before = {each.ranking_id for each in audits.rankings(db)}
    rankings = audits.open_rankings(db, wanted, scope.negatives or "all", detector.id)
    ids = [each.ranking_id for each in rankings]
    coverage = imports.cue_coverage(db, ids, detector.id)
    lists = cues.active(db)
    pairs = [(c.class_, c.cue) for c in coverage if c.class_ not in lists and c.share >= 0.5]
    cues.enlist(db, [pair for pair in pairs if not same_noun(*pair)], IMPORTED)
    lists = cues.active(db)
    touched = {each.ranking_id for each in coverage if each.cue in lists.get(each.class_, ())}
    kept = set(ids) if scope.classes else touched
    if not kept:
        raise SpurlensError(
            f"The scores of {detector.name} cover no pool in scope. Import more of them."
        )
    audits.drop_rankings(db, [each for each in ids if each not in kept | before])
    return [each for each in rankings if each.ranking_id in kept]


def _not_scored(
    store: Store, task: str, classes: list[str], scope: Scope, scored_tasks: set[str]
) -> SpurlensError:
    negatives = scope.negatives if task == "hallucination" else None
    step = ScoreStep(Scope(classes, [task], negatives=negatives))
    what = f"{some_of(classes)} is not" if classes else "Nothing is"
    other = "" if scope.tasks or not scored_tasks - {task} else ", or choose another --task"
    return SpurlensError(
        f"{what} scored for {task} yet. Run `{step.line(store.path)}` first{other}."
    )
