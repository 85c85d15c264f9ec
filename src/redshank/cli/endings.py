"""Ending a command as tidily by `kill` or a closed terminal as by Ctrl-C."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def tidy_endings() -> Iterator[None]:
    """Exit tidily on a signal, or a half-written output or a hidden copy of the input stays."""
    is_main = threading.current_thread() is threading.main_thread()
    # One that is ignored, as under nohup, stays so.
    endings = [each for each in _ENDINGS if is_main and signal.getsignal(each) == signal.SIG_DFL]
    for ending in endings:
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for ending in endings:
            signal.signal(ending, signal.SIG_DFL)
