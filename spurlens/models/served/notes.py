"""What a served model has to tell the user."""

import threading
from collections.abc import Callable


class Notes:
    """Keeps them until somebody listens, as a server is checked before any stage begins."""

    def __init__(self) -> None:
        self._listener: Callable[[str], None] | None = None
        self._waiting: list[str] = []
        self._lock = threading.RLock()

    def add(self, message: str) -> None:
        with self._lock:
            if self._listener:
                self._listener(message)
            else:
                self._waiting.append(message)

    def listen(self, listener: Callable[[str], None]) -> None:
        with self._lock:
            self._listener = listener
            while self._waiting:
                listener(self._waiting.pop(0))
