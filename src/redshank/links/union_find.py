"""Disjoint sets of record numbers."""

from collections.abc import Sequence


class UnionFind:
    """Sets of the numbers below `size`. Each number starts alone, and `join` merges sets."""

    def __init__(self, size: int) -> None:
        self._parents = list(range(size))

    def root(self, item: int) -> int:
        """The lowest number in the item's set."""
        parents = self._parents
        while (parent := parents[item]) != item:
            parents[item] = item = parents[parent]
        return item

    def join(self, items: Sequence[int]) -> None:
        roots = [self.root(item) for item in items]
        lowest = min(roots)
        for root in roots:
            self._parents[root] = lowest
