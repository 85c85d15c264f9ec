"""Lets threads take turns at Python, each going on until it calls a network.

Left alone, they would take the interpreter from each other every millisecond. Each would find the
processor's caches cold, and a network that has finished would queue behind all of them.
"""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

_PATIENCE = 0.7
"""Seconds after which a thread goes on out of turn. Whoever has it may have stopped for good."""


class Turn:
    """One thread's place among those that share a `lock`. Only speed may depend on it."""

    def __init__(self, lock: threading.Lock) -> None:
        self._lock = lock
        self._is_held = False

    def __enter__(self) -> None:
        self._is_held = self._lock.acquire(timeout=_PATIENCE)

    def __exit__(self, *_: object) -> None:
        if self._is_held:
            self._is_held = False
            self._lock.release()

    @contextmanager
    def given_up(self) -> Iterator[None]:
        """Let another thread have it for the block. One that is out of turn stays so."""
        was_held = self._is_held
        self.__exit__()
        yield
        if was_held:
            self.__enter__()


_CURRENT: ContextVar[Turn | None] = ContextVar("turn", default=None)


@contextmanager
def in_turn(lock: threading.Lock) -> Iterator[None]:
    """Run the block in turn with the other threads, but for any `aside` within it."""
    token = _CURRENT.set(turn := Turn(lock))
    try:
        with turn:
            yield
    finally:
        _CURRENT.reset(token)


def aside() -> AbstractContextManager[None]:
    """Marks a block that does its work outside the interpreter."""
    return turn.given_up() if (turn := _CURRENT.get()) else nullcontext()
