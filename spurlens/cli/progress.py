"""Progress on stderr: a bar in a terminal, and plain lines anywhere else."""

import sys
import time
from datetime import timedelta

from spurlens.cli import terminal
from spurlens.progress import Progress

_SECONDS_BETWEEN_LINES = 15


def on_stderr() -> Progress:
    return _Bar() if sys.stderr.isatty() else _Lines()


class _Lines(Progress):
    def __init__(self) -> None:
        self._said: set[str] = set()

    def note(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            terminal.note(message)

    def start(self, label: str, total: int, unit: str) -> None:
        self._label, self._total, self._unit, self._done = label, total, unit, 0
        self._began = self._shown = time.monotonic()
        self._show()

    def advance(self, count: int) -> None:
        self._done += count
        if self._due():
            self._shown = time.monotonic()
            self._show()

    def _due(self) -> bool:
        return self._done == self._total or time.monotonic() - self._shown > _SECONDS_BETWEEN_LINES

    def _show(self) -> None:
        terminal.note(f"{self._label}: {self._figures()}")

    def _figures(self) -> str:
        if self._done > self._total:  # a search can only guess its total
            return f"{self._done:,} {self._unit}s, more than expected"
        text = f"{self._done:,}/{self._total:,} {self._unit}s"
        if not self._done:
            return text
        rate = self._done / max(time.monotonic() - self._began, 1e-6)
        left = timedelta(seconds=round((self._total - self._done) / rate))
        return f"{text}, {rate:,.1f}/s, {left} left"


class _Bar(_Lines):
    def start(self, label: str, total: int, unit: str) -> None:
        from rich.console import Console
        from rich.progress import BarColumn
        from rich.progress import Progress as Display

        columns = ("{task.description}", BarColumn(), "{task.fields[figures]}")
        self._display = Display(*columns, console=Console(stderr=True), refresh_per_second=4)
        self._task = self._display.add_task(label, total=total, figures="")
        self._display.start()
        super().start(label, total, unit)

    def finish(self) -> None:
        self._display.stop()

    def _due(self) -> bool:
        return True

    def _show(self) -> None:
        self._display.update(self._task, completed=self._done, figures=self._figures())
