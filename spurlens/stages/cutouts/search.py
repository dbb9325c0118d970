"""Looks for a cue's cut-outs: in the labels and scores that there are, then in more pictures."""

from collections.abc import Iterator, Sequence
from functools import cache

from spurlens.defaults import ENOUGH_CUTOUTS, FEWEST_CUTOUTS
from spurlens.identity import Identity
from spurlens.models.protocols import Detector, KeepsFeatures, Unloaded
from spurlens.names import cue_name
from spurlens.running import detecting, execution
from spurlens.running.features import FeatureCache
from spurlens.running.image_folders import require_pictures
from spurlens.running.runners import runner_for
from spurlens.stages.cutouts.files import intact
from spurlens.stages.cutouts.ranked_boxes import CLAIM, BoxChecker, RankedBoxes
from spurlens.store import Session, Store, cutouts, identities
from spurlens.store import cues as cue_lists
from spurlens.store.cutouts import Wanted
from spurlens.store.ingest import datasets
from spurlens.store.sweeps import SweptClass
from spurlens.summary import Summary

FIRST_SCANNED = 150  # pictures; each later scan doubles the total
MOST_SCANNED = 6000  # of a dataset
_KEPT_FEATURES = 3 * 10**9  # bytes, enough for a sweep's first scan with OWLv2

Finder = Detector | Unloaded[Detector]


def loaded_once(detector: Finder | None) -> Finder | None:
    """For a stage that has work for it at several points."""
    if isinstance(detector, Unloaded):
        return Unloaded(detector.identity, cache(detector.load))
    return detector


def search(
    checker: BoxChecker,
    detector: Finder | None,
    dataset: str,
    cues: Sequence[str],
    enough: int,
) -> None:
    """Start with what is known, and scan more pictures while a cue has too few cut-outs."""
    with checker.store.read() as db:
        labelled = cutouts.fully_labelled(db, dataset)
        depths = list(scan_depths(len(datasets.image_ids(db, dataset))))
    for depth in [*depths, None]:
        finder = id_of(checker.store, detector)
        short = cut_out(checker, [Wanted(dataset, cue, finder) for cue in cues], enough)
        cues = [each.cue for each in short if each.cue not in labelled]
        if not (cues and detector and depth):
            return
        scan(checker, detector, dataset, cues, depth)


def scan_depths(pictures: int, first: int | None = None) -> Iterator[int]:
    """How many pictures have been looked at after each scan."""
    depth, last = first or FIRST_SCANNED, min(pictures, MOST_SCANNED)
    while depth < last:
        yield depth
        depth *= 2
    yield last


def id_of(store: Store, detector: Finder | None) -> int | None:
    with store.read() as db:
        known = identities.find(db, "detector", detector.identity) if detector else None
    return known.id if known else None


def cut_out(
    checker: BoxChecker, wanted: Sequence[Wanted], enough: int = ENOUGH_CUTOUTS
) -> list[Wanted]:
    """Use the labels and the scores that there are. Returns what is still short of enough."""
    with checker.store.claim(CLAIM, "the witness"):
        if checker.check(rankings := _candidates(checker, wanted, enough), "cut"):
            rankings = _candidates(checker, wanted, enough)
    return [
        each
        for each, own in zip(wanted, rankings, strict=True)
        if sum(bool(box.passed) for box in own.boxes) < (own.enough or 0)
    ]


def scan(
    checker: BoxChecker,
    detector: Finder,
    dataset: str,
    cues: Sequence[str],
    most: int,
    among: Sequence[int] | None = None,
) -> bool:
    """Have the first `most` pictures scored for the cues: of the dataset, or `among` these.

    Returns whether any was not scored yet.
    """
    store, identity = checker.store, detector.identity
    with (
        store.claim(detecting.claim_of(identity), identity.checkpoint),
        runner_for(detector, checker.cluster) as runner,
    ):
        known = id_of(store, detector)
        with store.read() as db:
            todo = cutouts.unscanned(store, db, dataset, known, cues, most, among)
            require_pictures(store, db, [dataset], bool(todo.images))
        if not todo.images:
            return False
        runner.load()
        with store.write() as db:
            own_id = identities.register(db, "detector", identity)
        work = _work(checker, identity, runner.local_model)
        detecting.detect(
            store, runner, identity, own_id, todo, todo.images, Summary(), checker.progress, work
        )
    return True


def unlabelled_words(
    db: Session, dataset: str, classes: Sequence[SweptClass], things: Sequence[str]
) -> list[str]:
    """What a detector has to look for, since no label says where it is."""
    words = {each: each for each in things} | {cue_name(each.name): each.word for each in classes}
    cue_lists.intern(db, [*words, *words.values()])
    labelled = cutouts.fully_labelled(db, dataset)
    return sorted({word for name, word in words.items() if name not in labelled})


def _work(checker: BoxChecker, identity: Identity, model: object) -> execution.Work:
    """A search comes back to its pictures with each new word, so their features are kept."""
    if not isinstance(model, KeepsFeatures):
        return execution.detecting
    cache = FeatureCache(checker.store.path, identity, _KEPT_FEATURES)
    if not cache.folder.is_dir():
        checker.progress.note(
            f"Keeping up to {_KEPT_FEATURES / 1e9:.0f} GB in {cache.root}, to look for new things "
            "faster. You can delete it."
        )
    return cache


def _candidates(checker: BoxChecker, wanted: Sequence[Wanted], enough: int) -> list[RankedBoxes]:
    digest, rankings = checker.examiners.required_digest, []
    with checker.store.read() as db:
        given = cutouts.given_by_user(db)
        for each in wanted:
            boxes = cutouts.candidates(db, each, digest)
            # Enough masks of whole things, or of the user's own cut-outs, spare the models.
            if len(masked := [box for box in boxes if box.is_ready]) >= FEWEST_CUTOUTS:
                boxes = masked
            supplied = each.cue in given and _is_supplied(checker.store, db, each)
            rankings.append(RankedBoxes(each.cue, boxes, 0 if supplied else enough))
    return rankings


def _is_supplied(store: Store, db: Session, wanted: Wanted) -> bool:
    usable = cutouts.listed(db, wanted.cue, wanted.dataset, wanted.class_)
    given = [each for each in usable if each.checked_by == "user"]
    return wanted.among is None and len(intact(store, given)) >= FEWEST_CUTOUTS
