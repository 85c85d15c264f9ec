"""Works through a stream in batches, some way ahead of whoever takes the results."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from redshank.models.turns import Turn, in_turn

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_ITEMS = 4_000
"""A network reads texts of one length together, so a larger batch takes few more calls."""
_MOST_CHARACTERS = 500_000
_FIRST_SIZE = 500
_AHEAD = 3


def batches(
    items: Iterable[Item], characters_of: Callable[[Item], int], *, start_small: bool
) -> Iterator[list[Item]]:
    """`items` in lists. Those that `start_small` double in size, so other cores soon have work."""
    batch: list[Item] = []
    characters, size = 0, min(_FIRST_SIZE, MOST_ITEMS) if start_small else MOST_ITEMS
    for item in items:
        batch.append(item)
        characters += characters_of(item)
        if len(batch) >= size or characters >= _MOST_CHARACTERS:
            yield batch
            batch, characters, size = [], 0, min(2 * size, MOST_ITEMS)
    if batch:
        yield batch


def ahead(work: Callable[[Item], Result], waiting: Iterator[Item]) -> Iterator[Result]:
    """`map`, with the next batches under way on other threads while the caller uses this one.

    There are several, so that one's text is prepared while the others are in the network.
    """
    first = list(islice(waiting, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    lock = threading.Lock()

    def work_in_turn(batch: Item) -> Result:
        with in_turn(lock):
            return work(batch)

    turn = Turn(lock)
    with ThreadPoolExecutor(_AHEAD) as pool, turn:
        started = (pool.submit(work_in_turn, batch) for batch in chain(first, waiting))
        coming = deque(islice(started, _AHEAD))
        while coming:
            with turn.given_up():
                result = coming.popleft().result()
            coming.extend(islice(started, 1))
            yield result
