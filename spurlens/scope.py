"""Which part of a database a command is about."""

from collections.abc import Sequence
from dataclasses import dataclass

from spurlens.errors import unknown
from spurlens.names import class_name

TASKS = ("recognition", "hallucination", "masked")
NEGATIVES = ("all", "related")
MIN_POOL = 10  # the same figure as in macros/group_size.sql


@dataclass(frozen=True)
class Scope:
    """Classes, tasks, a dataset and a prompt set. Whatever is left empty is not narrowed.

    A stage that is given no task does `recognition`, and with no prompt set asks the default one.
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
