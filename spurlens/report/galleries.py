"""Fills what is left of the report's size limit with pictures, the strongest findings first."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from statistics import fmean

from markupsafe import Markup

from spurlens.errors import UnreadableImage
from spurlens.report.contents import Contents, FinishedAudit
from spurlens.report.figures import Figure, Group, Thumbnail, sample
from spurlens.report.page import Page
from spurlens.results.evidence import Member, by_size, evidence
from spurlens.results.trials import Trial, trials
from spurlens.store import Store

# Pictures per group, and their longest side in pixels. The first layout that fits is used.
_LAYOUTS = ((12, 640), (8, 640), (8, 560), (8, 480), (8, 400), (8, 320), (6, 320), (6, 240))
_TRIALS_SHOWN = 2  # of each experiment
_MARKUP_BYTES = 650  # the HTML around one picture
_MAX_AUDITS = 1500  # no more galleries than this would fit
_SIZE_SAMPLES = 24  # about how many pictures are encoded to estimate the size of all

# A file, and the recipe that altered it.
_Key = tuple[str, str | None]


@dataclass
class Galleries:
    by_audit: dict[int, Markup] = field(default_factory=dict)
    pairs: dict[int, Markup] = field(default_factory=dict)  # for the leading findings
    thumbnails: dict[_Key, Thumbnail] = field(default_factory=dict)
    missing: set[_Key] = field(default_factory=set)


@dataclass(frozen=True)
class _Evidence:
    audit: FinishedAudit
    members: list[Member]
    trials: list[Trial]

    def group(self, side: str) -> list[Member]:
        # A stage that is running may have moved an unjudged image into the group.
        return [member for member in self.members if member.side == side and member.exchanges]

    def experiments(self) -> dict[str, list[Trial]]:
        return {
            name: list(own) for name, own in groupby(self.trials, lambda trial: trial.experiment)
        }

    def pictures(self, per_group: int) -> Iterator[Member]:
        for side in ("top", "bottom"):
            yield from sample(self.group(side), per_group)
        for own in self.experiments().values():
            yield from (
                member for trial in own[:_TRIALS_SHOWN] for member in trial.pictures.values()
            )

    def clearest_pair(self) -> dict[str, Member]:
        """The two pictures that show the finding most clearly."""
        finding, edits = self.audit.finding, [t for t in self.trials if t.tests_cue]
        if finding.standing == "confirmed" and edits:
            # A cue that is put in is easier to see than one that is taken out.
            clearest = max(edits, key=lambda trial: (trial.moved, trial.original.side == "bottom"))
            return dict(list(clearest.pictures.items())[1:])
        if not (self.group("top") and self.group("bottom")):
            return {}
        top = max(self.group("top"), key=lambda m: (bool(m.shows_cue), m.yeses, -m.rank))
        return {
            f"{'With' if top.shows_cue else 'Ranks high for'} “{finding.cue}”": top,
            "Without": min(self.group("bottom"), key=lambda m: (m.yeses, m.rank)),
        }


def choose_galleries(
    store: Store, contents: Contents, images: Path | None, room: int, page: Page
) -> Galleries:
    """The galleries that fit in `room` bytes, with each distinct picture held once."""
    audits = _by_priority(contents)[:_MAX_AUDITS]
    groups = evidence(store, [(each.finding.audit_id, each.finding.cue) for each in audits], images)
    wanted = list(map(_Evidence, audits, groups.values(), trials(store, groups).values()))
    per_group, longest_side = _layout(wanted, room)
    chosen = Galleries()
    for place, own in enumerate(wanted):
        added = Galleries()

        def figure(member: Member, added: Galleries = added) -> Figure:
            return _figure(member, longest_side, chosen, added)

        html = _gallery(own, per_group, figure, page)
        pair = own.clearest_pair() if place < len(contents.leading) else {}
        shown = page.pair(own.audit, {caption: figure(member) for caption, member in pair.items()})
        room -= len((html + shown + page.embedded(added.thumbnails.values())).encode())
        if room < 0:
            break
        chosen.by_audit[own.audit.finding.audit_id] = html
        chosen.pairs[own.audit.finding.audit_id] = shown
        chosen.thumbnails |= added.thumbnails
        chosen.missing |= added.missing
    return chosen


def _by_priority(contents: Contents) -> list[FinishedAudit]:
    """The strongest first, except that each class gets one gallery before any gets a second."""
    firsts = [own[0] for own in contents.classes.values()]
    by_id = {each.finding.audit_id: each for each in (*contents.leading, *firsts, *contents.audits)}
    return list(by_id.values())


def _layout(wanted: list[_Evidence], room: int) -> tuple[int, int]:
    """The largest layout that is estimated to leave room for the pictures of every audit."""
    for per_group, side in _LAYOUTS:
        shown = [member for own in wanted for member in own.pictures(per_group)]
        distinct = {(member.content_hash, member.recipe): member for member in shown}
        sizes = [0]
        for member in islice(distinct.values(), 0, None, len(distinct) // _SIZE_SAMPLES + 1):
            with suppress(UnreadableImage):
                sizes.append(len(Thumbnail.of(member, 0, side).webp))
        if len(distinct) * fmean(sizes[1:] or sizes) + len(shown) * _MARKUP_BYTES < 0.9 * room:
            break
    return per_group, side


def _gallery(
    own: _Evidence, per_group: int, figure: Callable[[Member], Figure], page: Page
) -> Markup:
    groups = [
        Group(Counter(each.outcome for each in group), list(map(figure, sample(group, per_group))))
        for group in map(own.group, ("top", "bottom"))
    ]
    experiments = {
        name: (
            every,
            [{c: figure(m) for c, m in trial.pictures.items()} for trial in every[:_TRIALS_SHOWN]],
        )
        for name, every in own.experiments().items()
    }
    sizes = by_size(own.members) if own.audit.finding.standing == "confounded" else {}
    return page.gallery(own.audit, groups=groups, experiments=experiments, sizes=sizes)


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
