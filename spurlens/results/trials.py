"""The pictures of an experiment, each beside its edits. The TUI and the report share them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from spurlens.experiments import KINDS
from spurlens.results.evidence import Member
from spurlens.store import Store
from spurlens.store.groups import arms


@dataclass(frozen=True)
class Trial:
    experiment: str
    original: Member
    with_cue: Member
    without_cue: Member

    @property
    def tests_cue(self) -> bool:
        return KINDS[self.experiment].tests_cue

    @property
    def moved(self) -> int:
        """How many more answers were yes with the cue."""
        return self.with_cue.yeses - self.without_cue.yeses

    @property
    def pictures(self) -> dict[str, Member]:
        """By caption: the original, the treatment and any control."""
        by_arm = {"with": self.with_cue, "without": self.without_cue}
        edited = {caption: by_arm[arm] for arm, caption in KINDS[self.experiment].captions.items()}
        return {"Original": self.original, **edited}


def trials(
    store: Store, groups: Mapping[tuple[int, str], Sequence[Member]]
) -> dict[tuple[int, str], list[Trial]]:
    """The answered trials on the groups of each (audit_id, cue).

    Within an experiment, the trials in which the cue moved the answers most come first. An
    experiment that edits both groups is ordered by rank instead.
    """
    with store.read() as db:
        stored = arms(db, list(groups))
    originals = {(*key, each.content_hash): each for key, group in groups.items() for each in group}
    edited: dict[tuple[int, str, str, str], dict[str, Member]] = defaultdict(dict)
    for row in stored:
        if original := originals.get((row.audit_id, row.cue, row.content_hash)):
            arm = replace(original, recipe=row.recipe, replies=row.replies, box=None)
            edited[row.audit_id, row.cue, row.content_hash, row.experiment][row.arm] = arm
    found: dict[tuple[int, str], list[Trial]] = {key: [] for key in groups}
    for (audit_id, cue, picture, experiment), pair in edited.items():
        if len(pair) == 2:
            trial = Trial(
                experiment, originals[audit_id, cue, picture], pair["with"], pair["without"]
            )
            found[audit_id, cue].append(trial)
    for own in found.values():
        own.sort(key=_order)
    return found


def _order(trial: Trial) -> tuple[object, ...]:
    moved = trial.moved if trial.tests_cue else 0
    return list(KINDS).index(trial.experiment), -moved, trial.original.rank, trial.original.side
