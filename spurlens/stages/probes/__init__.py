"""Edits the pictures of a cue's groups and asks again, to show whether the cue is the cause."""

from collections.abc import Sequence

from spurlens.defaults import DEFAULT_PROBED
from spurlens.identity import Identity
from spurlens.models.protocols import Detector, Judge, Unloaded
from spurlens.models.served.serving import Serving
from spurlens.progress import SILENT, Progress
from spurlens.running.designs import run_design
from spurlens.running.estimate import Estimate, estimate_design
from spurlens.running.examiner import WitnessChoice
from spurlens.scope import EVERYTHING, Scope
from spurlens.stages.probes.design import Probes
from spurlens.store import Store
from spurlens.summary import Summary


def probe(
    store: Store,
    detector: Detector | Unloaded[Detector] | None,
    model: Judge | Unloaded[Judge],
    scope: Scope = EVERYTHING,
    progress: Progress = SILENT,
    *,
    n: int = DEFAULT_PROBED,
    cues: Sequence[str] = (),
    limit: int | None = None,
    witness: WitnessChoice = None,
) -> Summary:
    """Run the experiments on `n` images each, for the cue of every significant audit in scope.

    `cues` names others. `detector` is the one that ranked the audits; None for imported scores.
    The `witness` checks what is pasted and erased, where no label does.
    """
    design = Probes(store, detector, scope, n, cues, witness, progress)
    return run_design(design, model, progress, limit=limit)


def estimate_probe(
    store: Store,
    detector: Detector | Unloaded[Detector] | None,
    identity: Identity,
    scope: Scope = EVERYTHING,
    serving: Serving | None = None,
    *,
    n: int = DEFAULT_PROBED,
    cues: Sequence[str] = (),
    limit: int | None = None,
) -> Estimate:
    """The most that `probe` would ask, which it reaches if every picture can be edited."""
    return estimate_design(Probes(store, detector, scope, n, cues), identity, serving, limit)
