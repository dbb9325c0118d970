"""Averages over classes, in blocks whose rows cover the same classes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from statistics import fmean

from spurlens.errors import some_of
from spurlens.names import counted
from spurlens.results.overview import Overview
from spurlens.store.rows import Finding, StudyMeans
from spurlens.study import Study


@dataclass(frozen=True)
class Block:
    classes: list[str]
    rows: list[StudyMeans]

    @property
    def title(self) -> str:
        over = f"{counted(len(self.classes), 'class')}: {some_of(self.classes, 8)}"
        return f"{self.rows[0].setting}, averaged over {over}"


def side_by_side(found: Overview) -> list[Block]:
    """Averages that can be compared, although each model may have finished different classes.

    Each task and dataset gets a block for every set of classes that some study has finished, and
    one for the classes common to all. A block holds every study that has finished its classes.
    """
    settings: dict[str, dict[Study, dict[str, Finding]]] = defaultdict(lambda: defaultdict(dict))
    for finding in found.published:
        settings[finding.setting][finding.study][finding.class_] = finding
    blocks = []
    for studies in settings.values():
        sets = {frozenset(own) for own in studies.values()}
        sets.add(frozenset.intersection(*sets))
        for classes in sorted(map(sorted, filter(None, sets)), key=lambda each: (-len(each), each)):
            covering = [own for own in studies.values() if own.keys() >= set(classes)]
            blocks.append(Block(classes, [_means([own[c] for c in classes]) for own in covering]))
    return blocks


def _means(rows: list[Finding]) -> StudyMeans:
    return StudyMeans(
        **asdict(rows[0].study),
        classes=len(rows),
        classes_pending=0,
        classes_significant=sum(bool(row.best.significant) for row in rows),
        classes_skipped=0,
        classes_adaptive=0,
        rate_with=_mean(row.best.rate_with for row in rows),
        rate_without=_mean(row.best.rate_without for row in rows),
        gap=_mean(row.best.gap for row in rows),
        held_out_gap=_mean(row.held_out_gap for row in rows),
        chance_gap=_mean(row.best.chance_gap for row in rows),
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [each for each in values if each is not None]
    return fmean(known) if known else None
