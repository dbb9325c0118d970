"""Treats SIGTERM, from a scheduler, and SIGHUP, from a closed terminal, like Ctrl-C."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def ending_as_ctrl_c() -> Iterator[None]:
    """Leaves alone a signal that the caller handles or, as under nohup, ignores."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    endings = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    taken = [each for each in endings if signal.getsignal(each) == signal.SIG_DFL]

    def interrupt(*_: object) -> None:
        # They often come twice, and the second must not cut the saving short.
        for each in taken:
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt

    for each in taken:
        signal.signal(each, interrupt)
    try:
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)
