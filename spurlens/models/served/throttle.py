"""Finds how many pictures a server can work on at once.

A server that queues what it cannot serve only answers later, and may drop a picture from its prompt
cache between two questions. So the limit doubles on trial, and stays only if answers come faster.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import fmean, median_low

# Only a picture's first questions are timed, as pictures differ in how many they have.
_TIMED_QUESTIONS = 3
_LEAST_GAIN = 0.25  # of what the added requests would give on a server with room for them
_PICTURES_BETWEEN_TRIALS = 10


class Stopped(BaseException):
    """Nothing more is to be sent. Not an Exception, so that the SDK lets it through."""


@dataclass
class _Turn:
    changes: int  # of the limit, when it began
    seconds: list[float] = field(default_factory=list)


class Throttle:
    def __init__(self, first: int, most: int, timeout: float, tell: Callable[[str], None]) -> None:
        self.limit = first
        self._most, self._timeout, self._tell = most, timeout, tell
        self._busy = self._changes = 0
        self._turns: list[list[float]] = []  # those timed since the limit last changed
        self._patience = 2  # the first may find the server cold
        self._before_trial: tuple[int, float] | None = None  # the limit, and seconds a question
        self._stopped = False
        self._room = threading.Condition()
        self._own = threading.local()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Held while one picture's questions are asked."""
        with self._room:
            self._enter()
        try:
            yield
        finally:
            with self._room:
                self._leave()

    def answered(self, seconds: float) -> None:
        with self._room:
            if turn := getattr(self._own, "turn", None):
                turn.seconds.append(seconds)
                if len(turn.seconds) == _TIMED_QUESTIONS:
                    self._timed(turn)

    def overloaded(self, cause: str) -> None:
        """Halve the limit, once for all that were sent under it, and wait for room again."""
        with self._room:
            if not (turn := getattr(self._own, "turn", None)):
                return
            if turn.changes == self._changes and self.limit > 1:
                self._step_down(self.limit // 2, cause)
            turn.seconds.clear()
            self._leave()
            self._enter()

    def stop(self) -> None:
        with self._room:
            self._stopped = True
            self._room.notify_all()

    def _enter(self) -> None:
        self._room.wait_for(lambda: self._busy < self.limit or self._stopped)
        if self._stopped:
            raise Stopped
        self._busy += 1
        self._own.turn = _Turn(self._changes)

    def _leave(self) -> None:
        if turn := self._own.turn:
            self._own.turn = None
            self._busy -= 1
            if 0 < len(turn.seconds) < _TIMED_QUESTIONS:
                self._timed(turn)
            self._room.notify_all()

    def _timed(self, turn: _Turn) -> None:
        if turn.changes != self._changes or (self.limit == self._most and not self._before_trial):
            return
        self._turns.append(turn.seconds[:])
        if len(self._turns) < (2 if self._before_trial else self._patience):
            return
        usual = median_low(map(fmean, self._turns))
        if self._before_trial:
            fewer, before = self._before_trial
            gain = (self.limit / usual) / (fewer / before) - 1
            if gain < _LEAST_GAIN * (self.limit / fewer - 1):
                self._step_down(fewer, f"{self.limit} at once were no faster")
                return
            self._before_trial, self._patience = None, 2
        # In a queue twice as long, the slowest question must still be answered in time.
        if self.limit < self._most and 2.5 * median_low(map(max, self._turns)) < self._timeout:
            self._before_trial = (self.limit, usual)
            self._set(min(self._most, 2 * self.limit))
        self._turns = []

    def _step_down(self, limit: int, cause: str) -> None:
        self._tell(f"Sending {limit} at a time, as {cause}.")
        self._before_trial = None
        self._patience = max(_PICTURES_BETWEEN_TRIALS, 2 * self._patience)
        self._set(limit)

    def _set(self, limit: int) -> None:
        self.limit, self._turns = limit, []
        self._changes += 1
        self._room.notify_all()
