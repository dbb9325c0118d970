"""Finds the things that a sweep pastes, and their cut-outs."""

from collections import defaultdict
from collections.abc import Collection
from math import ceil

from spurlens.defaults import ENOUGH_CUTOUTS, FEWEST_CUTOUTS
from spurlens.errors import SpurlensError
from spurlens.language.naming import other_names
from spurlens.language.vocabulary import builtin_classes, builtin_cues
from spurlens.names import cue_name
from spurlens.stages.cutouts.files import intact
from spurlens.stages.cutouts.ranked_boxes import BoxChecker
from spurlens.stages.cutouts.search import (
    FIRST_SCANNED,
    Finder,
    cut_out,
    id_of,
    scan,
    scan_depths,
    search,
    unlabelled_words,
)
from spurlens.stages.sweeps.order import pairs_of
from spurlens.store import Session, Store, cues, cutouts, sweeps
from spurlens.store.cutouts import StoredCutout, Wanted
from spurlens.store.ingest import datasets
from spurlens.store.sweeps import Order

ENOUGH_THINGS = 24  # with fewer, more pictures are scanned
FEW_CUES = 6  # are all put to the test, with no screen
SCREENING_CUTOUTS = 4  # of a cue, at most
FEWEST_SCREENED = 3  # cut-outs make a thing, though confirming it takes more
_SCANNED_FOR_THINGS = 600  # pictures, at first

Things = dict[str, list[StoredCutout]]


def find_things(checker: BoxChecker, detector: Finder | None, order: Order) -> Things:
    """A cue that the user named is among them even if it has no cut-outs."""
    store = checker.store
    with store.write() as db:
        names, words = candidates(db, order), words_to_scan(db, order)
        size = len(datasets.image_ids(db, order.dataset))
    if order.cues:
        if detector and words:
            scan(checker, detector, order.dataset, words, first_scan(order))
        return topped_up(checker, detector, order, order.cues, order.cues)
    depths = list(scan_depths(size, first_scan(order))) if detector else [size]
    for depth in depths:
        if detector:
            scan(checker, detector, order.dataset, words, depth)
        things = _offered(checker, id_of(store, detector), order, names, depth / depths[-1])
        if len(things) >= ENOUGH_THINGS:
            break
    if not things:
        raise SpurlensError(
            f"The pictures of {order.dataset} offer too few checked cut-outs of anything. "
            "Use more pictures, or supply your own cut-outs with --cutouts DIR."
        )
    return things


def _offered(
    checker: BoxChecker, detector: int | None, order: Order, names: list[str], scanned: float
) -> Things:
    """The things with enough cut-outs to be screened, once this share of the pictures is `scanned`.

    While there are pictures left, a few each will do, and the search goes on for those that lead.
    """
    store, enough = checker.store, FEWEST_SCREENED if scanned < 1 else ENOUGH_CUTOUTS
    sightings = max(FEWEST_SCREENED, ceil(scanned * FEWEST_CUTOUTS))
    with store.read() as db:
        likely = sweeps.promising(db, order.dataset, detector, names, sightings)
    things = screenable(store, order, names)
    if not checker.examiners.required_digest:  # a named witness checks them all again
        likely = [cue for cue in likely if len(things.get(cue, ())) < enough]
    if not likely:
        return things
    cut_out(checker, [Wanted(order.dataset, cue, detector) for cue in likely], enough)
    return screenable(store, order, names)


def screenable(store: Store, order: Order, names: Collection[str]) -> Things:
    found = cutouts_of(store, order, names)
    return {cue: own for cue, own in found.items() if len(own) >= FEWEST_SCREENED}


def topped_up(
    checker: BoxChecker,
    detector: Finder | None,
    order: Order,
    cues: Collection[str],
    worth_a_scan: Collection[str],
) -> Things:
    """The cues, with the cut-outs that confirming takes, as far as there are any."""
    screened = 0 if 0 < len(order.cues) <= FEW_CUES else SCREENING_CUTOUTS
    if worth_a_scan:
        needed = screened + order.needed_cutouts
        search(checker, detector, order.dataset, sorted(worth_a_scan), needed)
    finder = id_of(checker.store, detector)
    wanted = [Wanted(order.dataset, cue, finder) for cue in sorted(cues)]
    cut_out(checker, wanted, screened + order.wanted_cutouts)
    return cutouts_of(checker.store, order, cues)


def first_scan(order: Order) -> int:
    return FIRST_SCANNED if order.cues else _SCANNED_FOR_THINGS


def candidates(db: Session, order: Order) -> list[str]:
    """The named cues, or else all that is worth looking for. A thing has only its first name."""
    if order.cues:
        return list(order.cues)
    lists = cues.active(db)
    names = [
        *sorted(cutouts.given_by_user(db)),
        *map(cue_name, sweeps.classes_of(db, order.dataset)),
        *sweeps.cues_cut_from(db, order.dataset),
        *(cue for own in order.classes for cue in lists.get(own.name, builtin_cues(own.name))),
        *builtin_classes(),
    ]
    kept: dict[str, None] = {}
    for name in names:
        if kept.keys().isdisjoint(other_names(name)) and pairs_of(order, [name]):
            kept[name] = None
    return list(kept)


def words_to_scan(db: Session, order: Order) -> list[str]:
    """The things and the classes that no label places. The classes steer the backgrounds."""
    return unlabelled_words(db, order.dataset, order.classes, candidates(db, order))


def cutouts_of(store: Store, order: Order, names: Collection[str]) -> Things:
    with store.read() as db:
        distinct, wanted = sweeps.distinct_cutouts(db, order.dataset), set(names)
        listed = [each for each in cutouts.listed(db) if each.cutout_id in distinct]
    found = defaultdict(list)
    for each in intact(store, [e for e in listed if e.cue in wanted and not e.went_out]):
        found[each.cue].append(each)
    return {cue: found[cue] for cue in names}
