"""Finds how many pictures a server can work on at once.

An overloaded server just queues requests, and may drop a picture from its prompt cache between two
questions. So the limit is doubled, and the doubling is undone unless throughput rises.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import fmean, median_low

# Only a picture's first questions are timed, as pictures differ in how many they have.
_TIMED_QUESTIONS = 3
_MIN_GAIN = 0.25  # a doubling is kept if it brings this share of the ideal speed-up
_PICTURES_TO_TIME = 2  # at each limit; more than one, as the first may include a warm-up
_PICTURES_AFTER_STEP_DOWN = 10  # at least this many are timed before the next doubling
_TIMEOUT_MARGIN = 2.5  # double only if the slowest question could take this many times as long


class Stopped(BaseException):
    """Nothing more is to be sent. Not an Exception, so that the SDK lets it through."""


@dataclass
class _Turn:
    changes: int  # how often the limit had changed when the turn began
    seconds: list[float] = field(default_factory=list)


class Throttle:
    def __init__(self, first: int, most: int, timeout: float, tell: Callable[[str], None]) -> None:
        self.limit = first
        self._max_limit, self._timeout, self._tell = most, timeout, tell
        self._busy = self._changes = 0
        self._turns: list[list[float]] = []  # those timed since the limit last changed
        self._to_time = _PICTURES_TO_TIME
        # While a doubling is being timed: the limit before it, and the seconds per question then.
        self._baseline: tuple[int, float] | None = None
        self._stopped = False
        self._condition = threading.Condition()
        self._local = threading.local()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Held while one picture's questions are asked."""
        with self._condition:
            self._enter()
        try:
            yield
        finally:
            with self._condition:
                self._leave()

    def answered(self, seconds: float) -> None:
        with self._condition:
            if turn := getattr(self._local, "turn", None):
                turn.seconds.append(seconds)
                if len(turn.seconds) == _TIMED_QUESTIONS:
                    self._record_timing(turn)

    def overloaded(self, cause: str) -> None:
        """Halve the limit and wait for a free slot. Requests sent together halve it only once."""
        with self._condition:
            if not (turn := getattr(self._local, "turn", None)):
                return
            if turn.changes == self._changes and self.limit > 1:
                self._step_down(self.limit // 2, cause)
            turn.seconds.clear()
            self._leave()
            self._enter()

    def stop(self) -> None:
        with self._condition:
            self._stopped = True
            self._condition.notify_all()

    def _enter(self) -> None:
        self._condition.wait_for(lambda: self._busy < self.limit or self._stopped)
        if self._stopped:
            raise Stopped
        self._busy += 1
        self._local.turn = _Turn(self._changes)

    def _leave(self) -> None:
        if turn := self._local.turn:
            self._local.turn = None
            self._busy -= 1
            if 0 < len(turn.seconds) < _TIMED_QUESTIONS:
                self._record_timing(turn)
            self._condition.notify_all()

    def _record_timing(self, turn: _Turn) -> None:
        if turn.changes != self._changes or (self.limit == self._max_limit and not self._baseline):
            return
        self._turns.append(turn.seconds[:])
        if len(self._turns) < (_PICTURES_TO_TIME if self._baseline else self._to_time):
            return
        usual = median_low(map(fmean, self._turns))
        if self._baseline:
            fewer, before = self._baseline
            gain = (self.limit / usual) / (fewer / before) - 1
            if gain < _MIN_GAIN * (self.limit / fewer - 1):
                self._step_down(fewer, f"{self.limit} at once were no faster")
                return
            self._baseline, self._to_time = None, _PICTURES_TO_TIME
        slowest = median_low(map(max, self._turns))
        if self.limit < self._max_limit and _TIMEOUT_MARGIN * slowest < self._timeout:
            self._baseline = (self.limit, usual)
            self._set(min(self._max_limit, 2 * self.limit))
        self._turns = []

    def _step_down(self, limit: int, cause: str) -> None:
        self._tell(f"Sending {limit} at a time, as {cause}.")
        self._baseline = None
        self._to_time = max(_PICTURES_AFTER_STEP_DOWN, 2 * self._to_time)
        self._set(limit)

    def _set(self, limit: int) -> None:
        self.limit, self._turns = limit, []
        self._changes += 1
        self._condition.notify_all()
