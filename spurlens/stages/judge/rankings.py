"""Finds the rankings that a judge should audit, from what was scored."""

from spurlens.errors import SpurlensError, some_of, unknown
from spurlens.identity import IMPORTED
from spurlens.language.nouns import same_noun
from spurlens.results.next_steps import command
from spurlens.scope import Scope
from spurlens.store import Row, Session, Store, audits, cues, datasets
from spurlens.store.session import statement

# These two tasks rank the same images, so scoring either serves both.
_TWINS = {"masked": "recognition", "recognition": "masked"}


def scored_rankings(store: Store, db: Session, scope: Scope, detector: str | None) -> list[Row]:
    """The rankings in scope, by the named detector or the only one that there is."""
    wanted = _pools(db, scope)
    made = db.rows("from rankings")
    serving: dict[audits.Pool, list[Row]] = {pool: [] for pool in wanted}
    for row in made:
        if row["task"] != "hallucination" or scope.negatives in (None, row["negatives"]):
            for task in (row["task"], _TWINS.get(row["task"], "")):
                serving.get((row["dataset"], row["class"], task), []).append(row)

    used = {row["detector_id"] for rows in serving.values() for row in rows}
    chosen = _detector(db, detector, used)
    if chosen and chosen["revision"] == IMPORTED:
        return _from_imported_scores(db, wanted, scope, chosen)

    own = {
        pool: [row for row in rows if chosen and row["detector_id"] == chosen["detector_id"]]
        for pool, rows in serving.items()
    }
    scored = [pool for pool in wanted if own[pool]]
    for task in scope.stage_tasks:
        covered = {name for _, name, other in scored if other == task}
        lacking = [name for name in scope.classes if name not in covered]
        if lacking or not covered:
            raise _not_scored(store, task, lacking, scope, {row["task"] for row in made})
    negatives = {
        row["negatives"] for rows in own.values() for row in rows if row["task"] == "hallucination"
    }
    if len(negatives) > 1:
        raise SpurlensError(
            "Both kinds of negatives were scored. Choose --negatives all or --negatives related."
        )
    assert chosen
    return audits.open_rankings(db, scored, min(negatives, default="all"), chosen["detector_id"])


def rankings_on_demand(db: Session, scope: Scope, detector: str | None) -> list[Row]:
    """The rankings of named classes, scored or not, for answers that exist already."""
    chosen = _detector(db, detector, set(db.column("select detector_id from detectors")))
    if chosen is None:
        raise SpurlensError(
            "There are no scores yet. Run `spurlens score` or `spurlens import scores` first."
        )
    wanted = _pools(db, scope)
    if chosen["revision"] == IMPORTED:
        return _from_imported_scores(db, wanted, scope, chosen)
    return audits.open_rankings(db, wanted, scope.negatives or "all", chosen["detector_id"])


def _pools(db: Session, scope: Scope) -> list[audits.Pool]:
    classes = datasets.classes_in(db, scope)
    return [(row["dataset"], row["class"], task) for row in classes for task in scope.stage_tasks]


def _detector(db: Session, name: str | None, used: set[int]) -> Row | None:
    known = db.rows("from detectors order by detector_id")
    fitting = [row for row in known if row["detector_id"] in used or row["revision"] == IMPORTED]
    if name is not None:
        exact = [row for row in known if row["name"] == name]
        if not exact:
            raise unknown("detector", name, [row["name"] for row in known])
        return exact[0]
    if len(fitting) > 1:
        names = some_of([row["name"] for row in fitting], 8)
        raise SpurlensError(f"Several detectors have scores: {names}. Choose one with --detector.")
    return next(iter(fitting), None)


def _from_imported_scores(
    db: Session, wanted: list[audits.Pool], scope: Scope, detector: Row
) -> list[Row]:
    """Imported scores name no class, so a class with no list takes those that cover its pool."""
    negatives, detector_id = scope.negatives or "all", detector["detector_id"]
    before = set(db.column("select ranking_id from rankings"))
    rankings = audits.open_rankings(db, wanted, negatives, detector_id)
    ids = [row["ranking_id"] for row in rankings]
    coverage = db.rows(statement("reads/coverage"), rankings=ids, detector=detector_id)
    lists = cues.active(db)
    covering = [row for row in coverage if row["class"] not in lists and row["share"] >= 0.5]
    pairs = [(row["class"], row["cue"]) for row in covering]
    cues.enlist(db, [pair for pair in pairs if not same_noun(*pair)], IMPORTED)
    lists = cues.active(db)
    touched = {row["ranking_id"] for row in coverage if row["cue"] in lists.get(row["class"], ())}
    kept = set(ids) if scope.classes else touched
    if not kept:
        raise SpurlensError(
            f"The scores of {detector['name']} cover no pool in scope. Import more of them."
        )
    unused = [each for each in ids if each not in kept | before]
    db.run("delete from rankings where ranking_id in $unused::integer[]", unused=unused)
    return [row for row in rankings if row["ranking_id"] in kept]


def _not_scored(
    store: Store, task: str, classes: list[str], scope: Scope, scored_tasks: set[str]
) -> SpurlensError:
    flags = [word for name in classes for word in ("--class", name)]
    if task == "hallucination" and scope.negatives:
        flags += ["--negatives", scope.negatives]
    what = f"{some_of(classes)} is not" if classes else "Nothing is"
    other = "" if scope.tasks or not scored_tasks - {task} else ", or choose another --task"
    return SpurlensError(
        f"{what} scored for {task} yet. Run `{command(store, 'score', *flags, '--task', task)}` "
        f"first{other}."
    )
