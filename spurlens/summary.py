"""What a stage reports."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from spurlens.steps import Step, lines


@dataclass
class Summary:
    """`done` and `failed` count scores or questions; `images` counts the pictures behind them."""

    images: int = 0
    done: int = 0
    failed: int = 0
    unreadable: int = 0
    seconds: float = 0.0
    seconds_saving: float = 0.0
    # What would do the work that this stage was asked for and could not: as commands, as values.
    left: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    @property
    def finished(self) -> bool:
        return not (self.failed or self.left)

    def leave(self, steps: Iterable[Step], database: Path) -> None:
        self.steps += steps
        self.left = lines(self.steps, database)
