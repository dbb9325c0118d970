"""Narrows a reading session to a scope."""

from spurlens.scope import Scope
from spurlens.store import datasets, identities
from spurlens.store.session import Session, statement


def choose_audits(
    db: Session, scope: Scope, model: str | None = None, detector: str | None = None
) -> None:
    """Check the names, then fill `chosen_rankings`, `chosen_audits` and `chosen_cues`."""
    if scope.classes or scope.dataset is not None:
        datasets.classes_in(db, scope)
    if model is not None:
        identities.named(db, "judge", model)
    if detector is not None:
        identities.named(db, "detector", detector)
    db.run(
        statement("reads/choose_audits"),
        classes=list(scope.classes),
        tasks=list(scope.tasks),
        dataset=scope.dataset,
        negatives=scope.negatives,
        model=model,
        detector=detector,
    )
