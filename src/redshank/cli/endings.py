"""Ending a command promptly, and as tidily by `kill` or a closed terminal as by Ctrl-C."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

Loaded = TypeVar("Loaded")

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_KEPT: list[object] = []


def keep_past_exit(loaded: Loaded) -> Loaded:
    """Leave the latest such object for the system to free, which is far quicker than Python."""
    # Only the collector frees a list that holds itself, and `main` freezes that at the exit.
    _KEPT[:] = loaded, _KEPT
    return loaded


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
