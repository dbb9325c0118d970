"""Makes masked cut-outs of a cue, each checked to show it. All models and classes share them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from spurlens.defaults import ENOUGH_CUTOUTS, FEWEST_CUTOUTS
from spurlens.errors import SpurlensError
from spurlens.imaging.pictures import is_intact
from spurlens.models.protocols import Detector, Unloaded
from spurlens.names import cue_name
from spurlens.progress import SILENT, Progress
from spurlens.results.overview import overview
from spurlens.running import detecting
from spurlens.running.cluster import Cluster
from spurlens.running.examiner import Examiners, WitnessChoice
from spurlens.running.image_folders import require_pictures
from spurlens.running.recording import readmit_images
from spurlens.running.runners import runner_for
from spurlens.scope import Scope, listed
from spurlens.stages.cutouts.files import path_of
from spurlens.stages.cutouts.leading_cues import check_leading_cues
from spurlens.stages.cutouts.ranked_boxes import CLAIM, BoxChecker, RankedBoxes
from spurlens.store import Session, Store, cutouts, identities
from spurlens.store import cues as cue_lists
from spurlens.store.cutouts import Wanted
from spurlens.store.findings.chosen import Chosen
from spurlens.store.ingest import datasets
from spurlens.summary import Summary

_SCANNED_AT_ONCE = 600  # pictures, after which the search stops for the cues that have enough
_MOST_SCANNED = 6000  # of a dataset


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
        datasets.classes_in(db, Scope(dataset=dataset))
        sources = [dataset] if dataset else sorted(datasets.folders(db))
        cue_lists.intern(db, names)
    for source in sources:
        _make_from(source, checker, detector, names)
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


def cut_out(checker: BoxChecker, wanted: Sequence[Wanted]) -> list[Wanted]:
    """Use the labels and the scores that there are. Returns what is still short of enough."""
    with checker.store.claim(CLAIM, "the witness"):
        if checker.check(rankings := _candidates(checker, wanted), "cut"):
            rankings = _candidates(checker, wanted)
    return [
        each
        for each, own in zip(wanted, rankings, strict=True)
        if sum(bool(box.passed) for box in own.boxes) < (own.enough or 0)
    ]


def _candidates(checker: BoxChecker, wanted: Sequence[Wanted]) -> list[RankedBoxes]:
    digest, rankings = checker.examiners.required_digest, []
    with checker.store.read() as db:
        for each in wanted:
            boxes = cutouts.candidates(db, each, digest)
            # Enough masks of whole things, or of the user's own cut-outs, spare the models.
            if len(masked := [box for box in boxes if box.is_ready]) >= FEWEST_CUTOUTS:
                boxes = masked
            supplied = each.among is None and _is_supplied(checker.store, db, each)
            rankings.append(RankedBoxes(each.cue, boxes, 0 if supplied else ENOUGH_CUTOUTS))
    return rankings


def _is_supplied(store: Store, db: Session, wanted: Wanted) -> bool:
    usable = cutouts.listed(db, wanted.cue, wanted.dataset, wanted.class_)
    given = [each for each in usable if each.checked_by == "user"]
    intact = [each for each in given if is_intact(path_of(store, each), each.content_hash)]
    return len(intact) >= FEWEST_CUTOUTS


def _make_from(
    dataset: str,
    checker: BoxChecker,
    detector: Detector | Unloaded[Detector] | None,
    cues: list[str],
) -> None:
    """Start with what is known, and scan more pictures while a cue has too few cut-outs."""
    store = checker.store
    for scanned in count(_SCANNED_AT_ONCE, _SCANNED_AT_ONCE):
        with store.read() as db:
            known = identities.find(db, "detector", detector.identity) if detector else None
            labelled, size = (
                cutouts.fully_labelled(db, dataset),
                len(datasets.image_ids(db, dataset)),
            )
        short = cut_out(
            checker, [Wanted(dataset, cue, known.id if known else None) for cue in cues]
        )
        cues = [each.cue for each in short if each.cue not in labelled]
        if not (cues and detector) or scanned - _SCANNED_AT_ONCE >= min(size, _MOST_SCANNED):
            return
        _scan(dataset, checker, detector, cues, scanned)


def _scan(
    dataset: str,
    checker: BoxChecker,
    detector: Detector | Unloaded[Detector],
    cues: list[str],
    most: int,
) -> None:
    store, identity = checker.store, detector.identity
    with (
        store.claim(detecting.claim_of(identity), identity.checkpoint),
        runner_for(detector, checker.cluster) as runner,
    ):
        with store.read() as db:
            known = identities.find(db, "detector", identity)
            todo = cutouts.unscanned(store, db, dataset, known.id if known else 0, cues, most)
            require_pictures(store, db, [dataset], bool(todo.images))
        if not todo.images:
            return
        runner.load()
        with store.write() as db:
            own_id = identities.register(db, "detector", identity)
        detecting.detect(
            store, runner, identity, own_id, todo, todo.images, Summary(), checker.progress
        )


def _cues_of_findings(checker: BoxChecker, dataset: str | None) -> list[str]:
    scope = Scope(dataset=dataset)
    with checker.store.read() as db:
        audits = [each.audit_id for each in Chosen(db, scope).audits()]
    check_leading_cues(checker, audits)
    found = overview(checker.store, scope).findings
    if not (names := sorted({each.cue for each in found if each.beyond_luck})):
        raise SpurlensError("No finding names a cue. Say with --cue what to cut out.")
    return names
