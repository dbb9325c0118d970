"""Chooses a suite's unedited photographs, with each class and without it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from spurlens.language.vocabulary import builtin_cues
from spurlens.stages.cutouts.ranked_boxes import BoxChecker
from spurlens.stages.cutouts.search import Finder, id_of, scan, unlabelled_words
from spurlens.stages.remedy.sorting import Quota, Sorted, Sorter
from spurlens.store import cues, identities
from spurlens.store.remedy import Search
from spurlens.store.suites.trials import AskedClass, Trial, held_back_images, unedited
from spurlens.store.sweeps import SweptClass

_SCANNED_A_PHOTOGRAPH = 50  # the most that a detector looks at, for each that is wanted of a class


def topped_up(
    checker: BoxChecker,
    detector: Finder | None,
    classes: Sequence[AskedClass],
    chosen: Sequence[Trial],
    n: int,
) -> list[Trial]:
    """`n` of each kind for each class, as far as there are so many."""
    found = list(chosen)
    for dataset, group in groupby(classes, lambda each: each.dataset):
        own = list(group)
        if all(_lacking(found, each, present, n) <= 0 for each in own for present in (True, False)):
            continue
        pool = _Pool.scanned(checker, detector, dataset, own, n)
        for each in own:
            found += pool.more(each, True, found, pool.held_back, n)
        # One class's photographs serve the others too, which keeps the suite small.
        in_suite = sorted({each.image_id for each in found if each.present} & {*pool.held_back})
        for each in own:
            found += pool.more(each, False, found, in_suite, n)
            found += pool.more(each, False, found, pool.held_back, n)
    return found


@dataclass(frozen=True)
class _Pool:
    """Pictures that no training set would take, so that a later remedy loses none."""

    checker: BoxChecker
    detector_id: int | None
    held_back: list[int]

    @classmethod
    def scanned(
        cls,
        checker: BoxChecker,
        detector: Finder | None,
        dataset: str,
        classes: Sequence[AskedClass],
        n: int,
    ) -> "_Pool":
        with checker.store.write() as db:
            held_back = held_back_images(db, dataset)
            words = unlabelled_words(db, dataset, list(map(_swept, classes)), [])
            latest = max((each.id for each in identities.every(db, "detector")), default=None)
        if detector and words:
            scan(checker, detector, dataset, words, _SCANNED_A_PHOTOGRAPH * n, held_back)
        return cls(checker, id_of(checker.store, detector) or latest, held_back)

    def more(
        self, asked: AskedClass, present: bool, chosen: Sequence[Trial], among: list[int], n: int
    ) -> list[Trial]:
        if (lacking := _lacking(chosen, asked, present, n)) <= 0:
            return []
        taken = {each.image_id for each in chosen if each.class_ == asked.class_}
        quota = Quota(lacking, 0) if present else Quota(0, 0, lacking)
        found = self._sorted(asked, [each for each in among if each not in taken], quota)
        return [unedited(asked, e.image_id, present) for e in (*found.with_object, *found.plain)]

    def _sorted(self, asked: AskedClass, among: list[int], quota: Quota) -> Sorted:
        with self.checker.store.read() as db:
            setting = list(cues.active(db).get(asked.class_, builtin_cues(asked.class_)))
        search = Search(asked.dataset, among, _swept(asked), None, setting)
        return Sorter(self.checker, None, self.detector_id, search).pictures(quota)


def _lacking(chosen: Sequence[Trial], asked: AskedClass, present: bool, n: int) -> int:
    kind = asked.dataset, asked.class_, present
    return n - sum((each.dataset, each.class_, each.present) == kind for each in chosen)


def _swept(asked: AskedClass) -> SweptClass:
    return SweptClass(asked.class_, asked.phrase, asked.labelled_as)
