"""Removes audits, sweeps, a model, a detector or a dataset. What was paid for or typed in stays."""

from contextlib import ExitStack
from dataclasses import asdict, astuple, dataclass, replace

from spurlens.errors import SpurlensError, unknown
from spurlens.running import asking, detecting
from spurlens.scope import EVERYTHING, Scope
from spurlens.store import Session, Store, forgetting, identities
from spurlens.store.answers import drop_orphaned_readings
from spurlens.store.audits import prompt_sets
from spurlens.store.forgetting import GoneAudit, Holdings
from spurlens.store.ingest import datasets

KINDS = ("audit", "sweep", "model", "detector", "dataset")


@dataclass(frozen=True)
class Forgotten(Holdings):
    """How many of each went."""

    audits: list[GoneAudit]
    corrections_kept: int  # with exclusions, of a dataset that went


def forget(
    store: Store,
    kind: str,
    scope: Scope = EVERYTHING,
    *,
    model: str | None = None,
    detector: str | None = None,
    answers: bool = False,
    corrections: bool = False,
    dry_run: bool = False,
) -> Forgotten:
    """Forget the audits or sweeps in scope, or the `model`, the `detector` or the scope's dataset.

    `answers` deletes those too, and `corrections` a dataset's corrections and exclusions.
    """
    named = {"model": model, "detector": detector, "dataset": scope.dataset}
    if kind not in KINDS:
        raise unknown("thing to forget", kind, KINDS)
    if kind not in ("audit", "sweep"):
        others = any(name for other, name in named.items() if other != kind)
        if not named[kind] or others or replace(scope, dataset=None) != EVERYTHING:
            raise SpurlensError(f"To forget a {kind}, name it and nothing else.")
    store.require_writable()
    with ExitStack() as claims:
        # A stage that is running would go on writing rows that belong to nothing.
        if not dry_run:
            for judge in identities.known(store, "judge"):
                claims.enter_context(store.claim(asking.claim_of(judge), judge.checkpoint))
            for ranker in identities.known(store, "detector"):
                claims.enter_context(store.claim(detecting.claim_of(ranker), ranker.checkpoint))
        with store.write() as db:
            before = astuple(forgetting.holdings(db))
            if kind == "dataset":
                audits = _delete_dataset(db, str(scope.dataset), answers, corrections)
            else:
                audits = _delete(db, kind, scope, model, detector, answers)
            drop_orphaned_readings(db)
            kept = forgetting.corrections_of(db, scope.dataset if kind == "dataset" else None)
            after = astuple(forgetting.holdings(db))
            if dry_run:
                db.discard()
    gone = Holdings(*(was - now for was, now in zip(before, after, strict=True)))
    if kind == "audit" and not (audits or gone.rankings):
        raise SpurlensError("No audit is in that scope. `spurlens status` lists them.")
    if kind == "sweep" and not gone.swept_classes:
        raise SpurlensError("No sweep is in that scope. `spurlens status` lists them.")
    return Forgotten(**asdict(gone), audits=audits, corrections_kept=kept)


def _delete_dataset(db: Session, name: str, answers: bool, corrections: bool) -> list[GoneAudit]:
    # Corrections outlive their dataset, and can be deleted after it.
    if not (corrections and forgetting.corrections_of(db, name)):
        datasets.require_dataset(db, name)
    audits = forgetting.audits(db, Scope(dataset=name), None, None, answers=answers)
    forgetting.dataset(db, name, answers=answers, corrections=corrections)
    return audits


def _delete(
    db: Session, kind: str, scope: Scope, model: str | None, detector: str | None, answers: bool
) -> list[GoneAudit]:
    if scope.dataset is not None:
        datasets.require_dataset(db, scope.dataset)
    if scope.prompt_set is not None:
        scope = replace(scope, prompt_set=prompt_sets.named(db, scope.prompt_set).name)
    judge_id = None if model is None else identities.only(db, "judge", model).id
    if kind == "sweep":
        forgetting.sweeps(db, scope, judge_id)
        return []
    detector_id = None if detector is None else identities.only(db, "detector", detector).id
    audits = forgetting.audits(db, scope, judge_id, detector_id, answers=answers)
    if kind == "model" and judge_id is not None:
        forgetting.judge(db, judge_id, answers=answers)
    elif kind == "detector" and detector_id is not None:
        forgetting.detector(db, detector_id)
    return audits
