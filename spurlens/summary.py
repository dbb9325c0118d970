"""What a stage reports."""

from dataclasses import dataclass, field


@dataclass
class Summary:
    """`done` and `failed` count scores or questions; `images` counts the pictures behind them."""

    images: int = 0
    done: int = 0
    failed: int = 0
    unreadable: int = 0
    seconds: float = 0.0
    seconds_saving: float = 0.0
    # The commands that would do what this stage was asked for and could not.
    left: list[str] = field(default_factory=list)

    @property
    def finished(self) -> bool:
        return not (self.failed or self.left)
