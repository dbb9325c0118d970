"""Every stage in turn, after checking what could stop a later one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spurlens.defaults import DEFAULT_K
from spurlens.language.prompts import PromptSet
from spurlens.models.protocols import Chat, Detector, Judge, Unloaded
from spurlens.progress import SILENT, Progress
from spurlens.results.overview import overview
from spurlens.running.designs import checked_first
from spurlens.running.examiner import WitnessChoice
from spurlens.scope import EVERYTHING, Scope
from spurlens.stages import probes
from spurlens.stages.audits import judge
from spurlens.stages.cues.propose import propose_cues
from spurlens.stages.ingest import ingest
from spurlens.stages.scores import score
from spurlens.store import Store, identities
from spurlens.store.ingest import datasets
from spurlens.summary import Summary


def run(
    store: Store,
    source: str | Path,
    detector: Detector | Unloaded[Detector],
    model: Judge | Unloaded[Judge],
    scope: Scope = EVERYTHING,
    progress: Progress = SILENT,
    *,
    reading: Mapping[str, Any] | None = None,
    llm: Unloaded[Chat] | None = None,
    llm_threads: int = 1,
    probe: bool = False,
    limit: int | None = None,
    after_stage: Callable[[str, Any], None] = lambda stage, result: None,
    **questions: Any,
) -> tuple[Scope, Summary]:
    """Ingest, have any `llm` propose cues, audit, and if asked probe.

    `reading` holds arguments of `ingest`, and `questions` those of `audit`. `after_stage` is given
    what each stage returns. Returns the scope that was audited, and the last stage's summary.
    """
    model = checked_first(store, model)
    reading = dict(reading or {})
    reading["name"] = reading.get("name") or scope.dataset
    after_stage("ingest", ingested := ingest(store, source, progress=progress, **reading))
    scope = replace(scope, dataset=ingested.dataset, tasks=scope.stage_tasks)
    if llm:
        proposed = propose_cues(store, llm, scope, progress, threads=llm_threads)
        after_stage("propose", proposed)
        proposed.require_all()
    scored, summary = audit(store, detector, model, scope, progress, limit=limit, **questions)
    after_stage("score", scored)
    after_stage("judge", summary)
    if probe and summary.finished and overview(store, scope).findings:
        left = None if limit is None else limit - summary.done
        witness = questions.get("witness")
        summary = probes.probe(store, detector, model, scope, progress, limit=left, witness=witness)
        after_stage("probe", summary)
    return scope, summary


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
    witness: WitnessChoice = None,
) -> tuple[Summary, Summary]:
    """Score, then judge, an ingested dataset."""
    PromptSet.of(prompts)
    with store.read() as db:
        datasets.classes_in(db, scope)
    model = checked_first(store, model)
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
        witness=witness,
        detector=identities.name_of(store, "detector", detector.identity),
    )
    return scored, judged
