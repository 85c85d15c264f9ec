"""Bounded tables of what has been worked out for a word or a character.

They are dictionaries, so `map` and `str.translate` look a whole text up without leaving C. Threads
can share one: at worst, an entry is worked out twice.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Value = TypeVar("Value")

MOST_ENTRIES = 65_536
"""A full table is emptied. The common words are soon back, and no hit pays to keep an order."""
LONGEST_KEY = 64
"""Longer ones are not kept, since the bound counts entries and not characters."""


class Memo(dict[str, Value]):
    """What `work` gives for each word.

    >>> list(Memo(len).of(["to", "the", "to"]))
    [2, 3, 2]
    """

    __slots__ = ("_work",)

    def __init__(self, work: Callable[[str], Value]) -> None:
        self._work = work

    def of(self, words: Iterable[str]) -> Iterator[Value]:
        return map(self.__getitem__, words)

    def __missing__(self, word: str) -> Value:
        value = self._work(word)
        if len(word) <= LONGEST_KEY:
            if len(self) >= MOST_ENTRIES:
                self.clear()
            self[word] = value
        return value


class Translation(dict[int, str]):
    """A table for `str.translate` that has what `work` gives for each character.

    >>> "ab".translate(Translation(str.upper))
    'AB'
    """

    __slots__ = ("_work",)

    def __init__(self, work: Callable[[str], str]) -> None:
        self._work = work

    def __missing__(self, code: int) -> str:
        if len(self) >= MOST_ENTRIES:
            self.clear()
        return self.setdefault(code, self._work(chr(code)))
