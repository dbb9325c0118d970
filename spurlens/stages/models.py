"""Names a detector or a judge without loading it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from spurlens.defaults import DEFAULT_DETECTOR, DEFAULT_QUERY
from spurlens.identity import Identity
from spurlens.models.checkpoints import pin
from spurlens.models.protocols import Detector, Judge, Unloaded
from spurlens.prompts import require_slot
from spurlens.store import Store, identities


def open_detector(
    store: Store,
    checkpoint: str = DEFAULT_DETECTOR,
    *,
    query: str = DEFAULT_QUERY,
    revision: str | None = None,
    dtype: str | None = None,
    device: str | None = None,
) -> Unloaded[Detector]:
    """An OWLv2 or OWL-ViT checkpoint, by its Hub id or folder."""
    require_slot(query, "cue", "--query")
    known = identities.known(store, "detector")
    identity = pin(
        checkpoint, {"query": query}, known, revision=revision, dtype=dtype, device=device
    )
    return Unloaded(identity, partial(_owl, identity, device))


def open_judge(
    store: Store,
    model: str,
    *,
    options: Mapping[str, Any] | None = None,
    revision: str | None = None,
    dtype: str | None = None,
    device: str | None = None,
) -> Unloaded[Judge]:
    """The model under test, by its Hub id or folder."""
    known = identities.known(store, "judge")
    identity = pin(model, options or {}, known, revision=revision, dtype=dtype, device=device)
    return Unloaded(identity, partial(_local, identity, device))


def _owl(identity: Identity, device: str | None) -> Detector:
    from spurlens.models.owl import OwlDetector

    return OwlDetector(identity, device)


def _local(identity: Identity, device: str | None) -> Judge:
    from spurlens.models.local_judge import LocalJudge

    return LocalJudge(identity, device)
