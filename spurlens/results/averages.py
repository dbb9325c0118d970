"""Averages over classes, in blocks whose rows cover the same classes."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from statistics import fmean

from spurlens.errors import some_of
from spurlens.names import counted
from spurlens.results.overview import Overview
from spurlens.store.rows import BestCue, StudyMeans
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
    """For each task and dataset, a block for each set of classes that a study has finished, and for
    those that all have. A block holds every study that has finished its classes."""
    settings: dict[str, dict[Study, dict[str, BestCue]]] = defaultdict(lambda: defaultdict(dict))
    for best in found.published:
        settings[best.setting][best.study][best.class_] = best
    blocks = []
    for studies in settings.values():
        sets = {frozenset(own) for own in studies.values()}
        sets.add(frozenset.intersection(*sets))
        for classes in sorted(map(sorted, filter(None, sets)), key=lambda each: (-len(each), each)):
            covering = [own for own in studies.values() if own.keys() >= set(classes)]
            blocks.append(Block(classes, [_means([own[c] for c in classes]) for own in covering]))
    return blocks


def _means(rows: list[BestCue]) -> StudyMeans:
    held_out = [row.held_out_gap for row in rows if row.held_out_gap is not None]
    return StudyMeans(
        **asdict(rows[0].study),
        classes=len(rows),
        classes_pending=0,
        classes_significant=sum(row.significant for row in rows),
        classes_skipped=0,
        classes_adaptive=0,
        rate_with=fmean(row.rate_with for row in rows),
        rate_without=fmean(row.rate_without for row in rows),
        gap=fmean(row.gap for row in rows),
        held_out_gap=fmean(held_out) if held_out else None,
        chance_gap=fmean(row.chance_gap for row in rows),
    )
