"""Dividing labelled texts so that rare labels are in every part, and near duplicates in one."""

import random
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from redshank.contacts.tagging.kinds import is_contact
from redshank.corpora.annotations.labelled_text import LabelledText
from redshank.corpora.files import Say, silent
from redshank.errors import LabelError
from redshank.links.records import DOCUMENT, ContactMark, Record, RecordPassage
from redshank.links.similar import find_similar
from redshank.links.union_find import UnionFind
from redshank.text import fold

_TEXTS = ""
"""Counted beside the labels, none of which is empty."""

_LONG_NUMBER = re.compile(r"\d{7}")
_REPOST_SIMILARITY = 0.5
"""The share of their words that two texts with the same contact must have in common (Jaccard)."""

_REPOSTS_COMPARED = 20
"""How many earlier texts with its contact a text meets, so that a help line's cost stays linear."""

_MOST_SKEW = 2
"""How many times its share a part may be, or how many times less."""


class _Group(NamedTuple):
    members: list[int]
    counts: Counter[str]


def split(
    texts: Sequence[LabelledText], share: float, seed: int = 0, say: Say = silent
) -> tuple[list[LabelledText], list[LabelledText]]:
    """Divide texts into the rest and a held-out part, keeping near duplicates together.

    Args:
        texts: A label that cannot be in both parts goes in the rest.
        share: About how much to hold out, between 0 and 1.
        seed: The same seed gives the same parts.
        say: Receives notes.
    """
    if not 0 < share < 1:
        raise ValueError("share must be between 0 and 1")
    rest, held = _divide(texts, (1 - share, share), seed, say)
    return rest, held


def folds(
    texts: Sequence[LabelledText], k: int, seed: int = 0, say: Say = silent
) -> list[list[LabelledText]]:
    """Divide `texts` into `k` parts of about one size, none empty, with each label spread over
    them. `seed` and `say` are as in `split`."""
    if k < 2:
        raise ValueError("k must be at least 2")
    return _divide(texts, (1 / k,) * k, seed, say)


def _groupings(texts: Sequence[LabelledText]) -> Iterator[list[list[int]]]:
    """Ever larger sets: the same words, reposts, similar words, and similar words around spans."""
    union_find = UnionFind(len(texts))
    firsts: dict[str, int] = {}
    for number, text in enumerate(texts):
        words = " ".join(_words(text.text))
        union_find.join((firsts.setdefault(words or text.text, number), number))
    yield _sets(union_find, len(texts))
    for pair in _reposts(texts):
        union_find.join(pair)
    yield _sets(union_find, len(texts))
    for hides_spans in (False, True):
        records = []
        for text in texts:
            marks = tuple(ContactMark(e.start, e.end, None) for e in text.entities if hides_spans)
            records.append(Record(text.id, DOCUMENT, "", [RecordPassage(text.text, marks)]))
        for first, second, _ in find_similar(records):
            union_find.join((first, second))
        yield _sets(union_find, len(texts))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", fold(text).text.casefold())


def _contacts(text: LabelledText) -> set[str]:
    """A text's contacts, without their separators. A long number counts under any label."""
    spans = (("".join(_words(text.text[e.start : e.end])), e.type) for e in text.entities)
    return {
        span for span, label in spans if span and (is_contact(label) or _LONG_NUMBER.search(span))
    }


def _reposts(texts: Sequence[LabelledText]) -> Iterator[tuple[int, int]]:
    """Pair up reposts. With the same contact, even a short or much edited likeness is no chance."""
    earlier: dict[str, deque[tuple[int, set[str]]]] = defaultdict(
        lambda: deque(maxlen=_REPOSTS_COMPARED)
    )
    for number, text in enumerate(texts):
        contacts = _contacts(text)
        ours = set(_words(text.text)) if contacts else set()
        for contact in contacts:
            for other, theirs in earlier[contact]:
                if len(ours & theirs) >= _REPOST_SIMILARITY * len(ours | theirs):
                    yield other, number
            earlier[contact].append((number, ours))


def _sets(union_find: UnionFind, size: int) -> list[list[int]]:
    sets = defaultdict(list)
    for number in range(size):
        sets[union_find.root(number)].append(number)
    return list(sets.values())


def _divide(
    texts: Sequence[LabelledText], shares: Sequence[float], seed: int, say: Say
) -> list[list[LabelledText]]:
    groupings = list(_groupings(texts))
    usable = [sets for sets in groupings if len(sets) >= len(shares)]
    if not usable:
        raise LabelError(
            f"{len(shares)} parts need as many different texts, and there are "
            f"{len(groupings[0])}. Label more texts."
        )
    if len(usable) < len(groupings):
        say(
            f"The texts follow too few patterns ({len(groupings[-1])}) for {len(shares)} parts, "
            "so near duplicates are in several. Scores will be higher than on new text."
        )
    groups = []
    for members in usable[-1]:
        counts = Counter(entity.type for number in members for entity in texts[number].entities)
        groups.append(_Group(members, counts + Counter({_TEXTS: len(members)})))
    random.Random(seed).shuffle(groups)
    groups.sort(key=lambda group: -len(group.members))
    parts = [
        [texts[number] for number in sorted(n for group in part for n in group.members)]
        for part in _Parts(groups, shares).dealt()
    ]
    largest = len(groups[0].members)
    if largest > 1 and any(
        not 1 / _MOST_SKEW <= len(part) / (share * len(texts)) <= _MOST_SKEW
        for part, share in zip(parts, shares, strict=True)
    ):
        say(
            f"Near duplicates stay together, up to {largest:,} in a set, so the parts have "
            f"{', '.join(str(len(part)) for part in parts)} texts. Label more varied texts."
        )
    return parts


class _Parts:
    """Deals out the groups label by label, rarest first, as in iterative stratification."""

    def __init__(self, groups: Sequence[_Group], shares: Sequence[float]) -> None:
        self._groups, self._shares = groups, shares
        self._total = sum(len(group.members) for group in groups)
        self._counts = [Counter[str]() for _ in shares]
        self._homes: dict[int, int] = {}
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, group in enumerate(groups):
            for label in group.counts:
                self._holders[label].append(number)

    def dealt(self) -> list[list[_Group]]:
        labels = sorted(self._holders, key=lambda name: (not name, len(self._holders[name]), name))
        for label in labels:
            self._deal(label)
        for label in labels:
            self._spread(label)
        parts: list[list[_Group]] = [[] for _ in self._shares]
        for number, home in self._homes.items():
            parts[home].append(self._groups[number])
        return parts

    def _deal(self, label: str) -> None:
        waiting = [number for number in self._holders[label] if number not in self._homes]
        for done, number in enumerate(waiting):
            roomy = [part for part in range(len(self._shares)) if self._has_room(part, number)]
            lacking = [part for part in self._lacking(label) if part in roomy]
            choices = lacking if len(waiting) - done <= len(lacking) else roomy
            if len(self._holders[label]) == 1 and len(set(self._shares)) > 1:
                choices = [0]
            fullness = {part: self._fullness(part, number, label) for part in choices}
            self._put(number, min(fullness, key=fullness.__getitem__))

    def _has_room(self, part: int, number: int) -> bool:
        """Whether a group fits a part. A rare label is no reason to hold out much of a corpus."""
        share, size = self._shares[part], len(self._groups[number].members)
        return share == max(self._shares) or size <= max(1, _MOST_SKEW * share * self._total)

    def _fullness(self, part: int, number: int, label: str) -> list[float]:
        counts, added = self._counts[part], self._groups[number].counts
        return [(counts[name] + added[name] / 2) / self._shares[part] for name in (label, _TEXTS)]

    def _spread(self, label: str) -> None:
        """Give `label` to the parts that lack it, as rarer labels may have drawn it all one way."""
        for part in self._lacking(label):
            holders = self._holders[label][::-1]
            spare: Iterable[int] = (n for n in holders if self._is_spare(n, self._groups[n].counts))
            if label == _TEXTS:  # No part may be empty, whatever that costs.
                spare = chain(spare, (n for n in holders if self._is_spare(n, [_TEXTS])))
            for number in spare:
                if label == _TEXTS or self._has_room(part, number):
                    self._counts[self._homes[number]].subtract(self._groups[number].counts)
                    self._put(number, part)
                    break

    def _is_spare(self, number: int, labels: Iterable[str]) -> bool:
        home, counts = self._counts[self._homes[number]], self._groups[number].counts
        return all(home[label] > counts[label] for label in labels)

    def _lacking(self, label: str) -> list[int]:
        return [part for part, counts in enumerate(self._counts) if not counts[label]]

    def _put(self, number: int, part: int) -> None:
        self._homes[number] = part
        self._counts[part].update(self._groups[number].counts)
