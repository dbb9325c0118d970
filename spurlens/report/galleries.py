"""Spends the room that a report has left on pictures, the most telling audits first."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup

from spurlens.errors import UnreadableImage
from spurlens.report.figures import Figure, Group, Thumbnail, sample
from spurlens.report.page import Page
from spurlens.results.evidence import Member, evidence
from spurlens.store import Store
from spurlens.store.rows import BestCue

# Evidence is read in batches, since the room may run out long before the audits do.
_BATCH = 100

# A file, and the recipe that altered it.
_Key = tuple[str, str | None]


@dataclass
class Galleries:
    by_audit: dict[int, Markup] = field(default_factory=dict)
    thumbnails: dict[_Key, Thumbnail] = field(default_factory=dict)
    missing: set[_Key] = field(default_factory=set)


def choose_galleries(
    store: Store, best: list[BestCue], images: Path | None, room: int, page: Page
) -> Galleries:
    """The galleries that fit in `room` bytes, with each distinct picture held once."""
    per_group, longest_side = (6, 360) if len(best) <= 40 else (3, 240)
    chosen = Galleries()
    for row, members in _with_evidence(store, _by_priority(best), images):
        added = Galleries()
        groups = []
        for side in ("top", "bottom"):
            # A stage that is running may have moved an unjudged image into the group.
            group = [member for member in members if member.side == side and member.exchanges]
            shown = [_figure(m, longest_side, chosen, added) for m in sample(group, per_group)]
            groups.append(Group(len(group), sum(member.mistakes > 0 for member in group), shown))
        html = page.gallery(row, *groups)
        room -= len(html.encode()) + len(page.embedded(added.thumbnails.values()))
        if room < 0:
            break
        chosen.by_audit[row.audit_id] = html
        chosen.thumbnails |= added.thumbnails
        chosen.missing |= added.missing
    return chosen


def _by_priority(best: list[BestCue]) -> list[BestCue]:
    """Significant first, then by gap; but each class has a turn before any has two."""
    ranked = sorted(best, key=lambda row: (not row.significant, -row.gap))
    leading = {row.class_: row for row in reversed(ranked)}
    return sorted(ranked, key=lambda row: row is not leading[row.class_])


def _with_evidence(
    store: Store, best: list[BestCue], images: Path | None
) -> Iterator[tuple[BestCue, list[Member]]]:
    for start in range(0, len(best), _BATCH):
        batch = best[start : start + _BATCH]
        found = evidence(store, [(row.audit_id, row.cue) for row in batch], images)
        yield from zip(batch, found.values(), strict=True)


def _figure(member: Member, longest_side: int, chosen: Galleries, added: Galleries) -> Figure:
    key = (member.content_hash, member.recipe)
    if not (thumbnail := chosen.thumbnails.get(key) or added.thumbnails.get(key)):
        number = len(chosen.thumbnails) + len(added.thumbnails)
        try:
            thumbnail = added.thumbnails[key] = Thumbnail.of(member, number, longest_side)
        except UnreadableImage as error:
            added.missing.add(key)
            return Figure(member, None, str(error).partition(":")[0])
    return Figure(member, thumbnail)
