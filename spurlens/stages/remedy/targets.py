"""The findings that a set is written against, from audits and from sweeps."""

from dataclasses import dataclass

from spurlens.errors import SpurlensError, unknown
from spurlens.results.overview import overview
from spurlens.scope import Scope
from spurlens.store import Store, effects
from spurlens.store.effects import Effect
from spurlens.store.ingest import datasets
from spurlens.store.rows import Audit, Finding

_STANDINGS = {"confirmed": ["confirmed"], "associated": ["confirmed", "associated"]}


@dataclass(frozen=True)
class Target:
    finding: Finding | Effect
    audit: Audit | None = None

    @property
    def title(self) -> str:
        return f"{self.finding.class_} / {self.finding.cue}"


def targets_in(store: Store, scope: Scope, model: str | None, standing: str) -> list[Target]:
    """The same examples serve every task and model, so each class and cue comes once."""
    if standing not in _STANDINGS:
        raise unknown("standing", standing, _STANDINGS)
    with store.read() as db:
        if not (swept := effects.swept_classes(db)):
            datasets.require_labels(db, scope.dataset)
        datasets.require_dataset(db, scope.dataset)
        known = swept | datasets.class_names(db)
    if strangers := [name for name in scope.classes if name not in known]:
        raise unknown("class", strangers[0], known)
    found = overview(store, scope, model=model)
    audits = {audit.audit_id: audit for audit in found.audits}
    every = [Target(each, audits[each.audit_id]) for each in found.distinct]
    first: dict[tuple[str, str, str], Target] = {}
    for target in [*every, *map(Target, found.swept.confirmed)]:
        if (own := target.finding).standing in _STANDINGS[standing]:
            first.setdefault((own.dataset, own.class_, own.cue), target)
    if not first:
        raise SpurlensError(f"No finding in scope is {standing}. See `spurlens gaps`.")
    return list(first.values())
