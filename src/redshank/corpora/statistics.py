"""The size and shape of a set of labelled chats, as the papers' tables give them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev
from typing import Any

from redshank.corpora.labelled import LabelledChat

CLASSES = {1: "positive", 0: "negative", None: "unlabelled"}


def statistics(chats: Iterable[LabelledChat]) -> dict[str, Any]:
    """Count chats, authors and labels in one pass. Lengths count only messages that have text."""
    lengths: defaultdict[int | None, list[tuple[int, int]]] = defaultdict(list)
    authors: set[str] = set()
    positive_authors: set[str] = set()
    lines: Counter[tuple[str, ...] | None] = Counter()
    for chat in chats:
        words = [len(message.text.split()) for message in chat.messages]
        lengths[chat.label].append((sum(map(bool, words)), sum(words)))
        authors.update(message.author for message in chat.messages)
        positive_authors.update(author for author, label in chat.authors.items() if label)
        lines.update(message.line_labels for message in chat.messages)
    labels = Counter(name for names in lines.elements() for name in set(names or ()))
    return {
        "conversations": sum(map(len, lengths.values())),
        "messages": lines.total(),
        "authors": len(authors),
        "positive_authors": len(positive_authors),
        "labelled_lines": lines.total() - lines[None],
        "line_labels": dict(labels.most_common()),
        **{name: _class(lengths[label]) for label, name in CLASSES.items()},
    }


def _class(lengths: Sequence[tuple[int, int]]) -> dict[str, Any]:
    return {
        "conversations": len(lengths),
        "messages": spread([messages for messages, _ in lengths]),
        "words": spread([words for _, words in lengths]),
    }


def spread(values: Sequence[float]) -> dict[str, float | None]:
    """The mean and the sample standard deviation, each None with too few values."""
    return {
        "mean": fmean(values) if values else None,
        "deviation": stdev(values) if len(values) > 1 else None,
    }
