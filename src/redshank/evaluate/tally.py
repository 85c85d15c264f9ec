"""Each chat's counts as one row of numbers, so that any sample of the chats is a sum of rows."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redshank.evaluate.metrics import Counts, ratio
from redshank.evaluate.traces import Labels, Trace

Rows = NDArray[np.int64]
LEVELS = ("conversations", "authors", "lines")

# A row is the latency of a correct alert (or 0), the lines with exactly the right labels, and
# then the four Counts of each level and of each line label.
LATENCY, _EXACT, _COUNTS = 0, 1, 2
_WIDTH = len(Counts._fields)


@dataclass(frozen=True)
class CountRows:
    """A row of counts for each chat. Of the line `labels`, the truth has the `true_labels`."""

    rows: Rows
    labels: Sequence[str]
    true_labels: Sequence[str]

    @classmethod
    def of(cls, traces: Sequence[Trace], ignore_labels: Collection[str] = ()) -> "CountRows":
        lines = [_without(trace, frozenset(ignore_labels)) for trace in traces]
        true = {label for chat in lines for truth, _ in chat for label in truth}
        labels = sorted(true.union(*(given for chat in lines for _, given in chat)))
        rows = np.zeros((len(traces), _COUNTS + _WIDTH * (len(LEVELS) + len(labels))), np.int64)
        for row, trace, authors, chat in zip(rows, traces, _authors(traces), lines, strict=True):
            pairs = list(chat.elements())
            counts = [
                Counts.of([] if trace.label is None else [(trace.label, trace.alert)]),
                authors,
                Counts.of(pairs),
                *(Counts.of((name in a, name in b) for a, b in pairs) for name in labels),
            ]
            row[LATENCY] = (trace.label and trace.latency) or 0
            row[_EXACT] = sum(truth == given for truth, given in pairs)
            row[_COUNTS:] = [number for four in counts for number in four]
        return cls(rows, labels, sorted(true))

    def counts(self, total: Rows) -> tuple[dict[str, Counts], dict[str, Counts]]:
        """A sum of rows as the counts of each level, and of each line label."""
        fours = [Counts(*four) for four in total[_COUNTS:].reshape(-1, _WIDTH).tolist()]
        levels = dict(zip(LEVELS, fours, strict=False))
        return levels, dict(zip(self.labels, fours[len(LEVELS) :], strict=True))

    def figures(self, total: Rows) -> dict[str, Any]:
        """The ratios of each level, or None for a level that the rows do not have."""
        levels, labels = self.counts(total)
        found = {level: four.figures() if any(four) else None for level, four in levels.items()}
        if (lines := found["lines"]) is not None:
            lines["macro_f1"] = self._macro_f1(labels)
            lines["two_class_f1"] = levels["lines"].two_class_f1
            lines["accuracy"] = ratio(int(total[_EXACT]), sum(levels["lines"]))
        return found

    def _macro_f1(self, labels: dict[str, Counts]) -> float:
        # One label makes two classes, with and without it. scikit-learn reads it so too.
        if len(self.true_labels) == 1:
            return labels[self.true_labels[0]].two_class_f1
        return fmean([labels[name].f() for name in self.true_labels] or [0])


def _without(trace: Trace, ignored: Labels) -> Counter[tuple[Labels, Labels]]:
    lines: Counter[tuple[Labels, Labels]] = Counter()
    for (truth, given), number in trace.lines.items():
        lines[truth - ignored, given - ignored] += number
    return lines


def _authors(traces: Sequence[Trace]) -> Iterator[Counts]:
    """Count authors once each. As in PAN12, one is positive, or named, if so in any chat.

    The count goes to their first chat, so that resampling chats leaves each verdict whole.
    """
    positive = {author for trace in traces for author, label in trace.authors.items() if label}
    named = {author for trace in traces for author in trace.named}
    counted: set[str] = set()
    for trace in traces:
        new = trace.authors.keys() - counted
        counted |= new
        yield Counts.of((author in positive, author in named) for author in new)
