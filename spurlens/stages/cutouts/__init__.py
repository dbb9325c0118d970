"""Makes masked cut-outs of a cue, each checked to show it. All models and classes share them."""

from collections.abc import Sequence
from dataclasses import dataclass

from spurlens.defaults import ENOUGH_CUTOUTS
from spurlens.errors import SpurlensError
from spurlens.models.protocols import Detector, Unloaded
from spurlens.names import cue_name
from spurlens.progress import SILENT, Progress
from spurlens.results.overview import overview
from spurlens.running.cluster import Cluster
from spurlens.running.examiner import Examiners, WitnessChoice
from spurlens.running.recording import readmit_images
from spurlens.scope import Scope, listed
from spurlens.stages.cutouts.leading_cues import check_leading_cues
from spurlens.stages.cutouts.ranked_boxes import BoxChecker
from spurlens.stages.cutouts.search import search
from spurlens.store import Store, cutouts
from spurlens.store import cues as cue_lists
from spurlens.store.findings.chosen import Chosen
from spurlens.store.ingest import datasets
from spurlens.summary import Summary


@dataclass(frozen=True)
class Made:
    checked: dict[str, int]  # how many cut-outs each cue now has
    summary: Summary


def make_cutouts(
    store: Store,
    detector: Detector | Unloaded[Detector] | None,
    cues: Sequence[str] = (),
    progress: Progress = SILENT,
    *,
    dataset: str | None = None,
    witness: WitnessChoice = None,
    cluster: Cluster | None = None,
) -> Made:
    """Cut out each cue until it has enough. With no `cues`, check the findings and take theirs.

    Without a detector, cut-outs come from labels alone.
    """
    store.require_writable()
    readmit_images(store)
    checker = BoxChecker(store, Examiners(store, witness), progress, cluster, Summary())
    names = sorted({cue_name(cue) for cue in listed(cues)}) or _cues_of_findings(checker, dataset)
    with store.write() as db:
        datasets.require_dataset(db, dataset)
        sources = [dataset] if dataset else sorted(datasets.folders(db))
        cue_lists.intern(db, names)
    for source in sources:
        search(checker, detector, source, names, ENOUGH_CUTOUTS)
    with store.read() as db:
        checked = [
            each.cue
            for each in cutouts.listed(db)
            if each.checked_by and each.dataset in (None, *sources)
        ]
    return Made({cue: checked.count(cue) for cue in names}, checker.summary)


def needs_detector(store: Store, cues: Sequence[str], dataset: str | None) -> bool:
    """False if labels say where every one of the cues is."""
    names = {cue_name(cue) for cue in cues}
    with store.write() as db:
        cue_lists.intern(db, names)
        sources = [dataset] if dataset else datasets.folders(db)
        labelled = all(names <= cutouts.fully_labelled(db, each) for each in sources)
        db.discard()
    return not (names and labelled)


def _cues_of_findings(checker: BoxChecker, dataset: str | None) -> list[str]:
    scope = Scope(dataset=dataset)
    with checker.store.read() as db:
        audits = [each.audit_id for each in Chosen(db, scope).audits()]
    check_leading_cues(checker, audits)
    found = overview(checker.store, scope).findings
    if not (names := sorted({each.cue for each in found if each.beyond_luck})):
        raise SpurlensError("No finding names a cue. Say with --cue what to cut out.")
    return names
