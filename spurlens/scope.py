"""Which part of a database a command is about."""

from collections.abc import Sequence
from dataclasses import dataclass

from spurlens.errors import unknown
from spurlens.names import class_name

TASKS = ("recognition", "hallucination", "masked")
NEGATIVES = ("all", "related")
MIN_POOL = 10  # a smaller pool is not audited; sql/groups/group_size.sql has the same figure


@dataclass(frozen=True)
class Scope:
    """Classes, tasks, a dataset and a prompt set. An empty field selects everything.

    The exceptions are in stages, which default to `recognition` and to the default prompt set.
    """

    classes: Sequence[str] = ()
    tasks: Sequence[str] = ()
    dataset: str | None = None
    negatives: str | None = None
    prompt_set: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "classes", distinct([class_name(c) for c in listed(self.classes)]))
        object.__setattr__(self, "tasks", distinct(listed(self.tasks)))
        for task in self.tasks:
            if task not in TASKS:
                raise unknown("task", task, TASKS)
        if self.negatives not in (None, *NEGATIVES):
            raise unknown("negatives", str(self.negatives), NEGATIVES)

    @property
    def stage_tasks(self) -> Sequence[str]:
        return self.tasks or TASKS[:1]


def listed(names: Sequence[str]) -> list[str]:
    """A lone string is one name, not a sequence of letters."""
    return [names] if isinstance(names, str) else list(names)


def distinct(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


EVERYTHING = Scope()
