"""Grouping records by the contact details that they share."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from redshank.links.hubs import find_hubs
from redshank.links.records import DOCUMENT, Key, Record
from redshank.links.similar import Likeness, find_similar
from redshank.links.union_find import UnionFind

MAX_CONTACTS = 25
"""A document with more different contacts is a directory, and would chain strangers together."""


@dataclass(frozen=True, slots=True)
class Group:
    """Records joined by shared contacts. `evidence` gives the records that carry each."""

    number: int
    records: list[int]
    evidence: dict[Key, list[int]]


@dataclass(frozen=True, slots=True)
class TextSet:
    """Documents with near-duplicate text. `pairs` gives each a match and their similarity."""

    name: str
    pairs: dict[int, tuple[int, float]]


@dataclass(frozen=True, slots=True)
class Hub:
    key: Key
    records: list[int]
    reason: str


@dataclass(slots=True)
class Links:
    """All that `link` found, largest first. Records are given by their index in `records`.

    `steps` is filled by `follow`: how many links away from the seed each record is.
    """

    records: Sequence[Record]
    groups: list[Group]
    text_sets: list[TextSet]
    hubs: list[Hub]
    directories: list[int]
    seeds: Sequence[Key] = ()
    steps: dict[int, int] = field(default_factory=dict)
    group_of: dict[int, Group] = field(init=False)
    text_set_of: dict[int, TextSet] = field(init=False)

    def __post_init__(self) -> None:
        self.group_of = {number: group for group in self.groups for number in group.records}
        self.text_set_of = {number: each for each in self.text_sets for number in each.pairs}

    def ids(self, numbers: Iterable[int]) -> list[str]:
        """The ids of the records with these indexes."""
        return [self.records[number].id for number in numbers]

    def text_sets_in(self, group: Group) -> dict[str, list[int]]:
        """The group's records in each set of near duplicates."""
        members = defaultdict(list)
        for number in group.records:
            if text_set := self.text_set_of.get(number):
                members[text_set.name].append(number)
        return members

    def loose_text_sets(self) -> list[TextSet]:
        """The sets that say something new, because they do not lie within one group."""
        return [each for each in self.text_sets if not self._is_within_a_group(each)]

    def _is_within_a_group(self, text_set: TextSet) -> bool:
        group = self.group_of.get(next(iter(text_set.pairs)))
        return group is not None and all(self.group_of.get(n) is group for n in text_set.pairs)


def link(
    records: Sequence[Record], hubs: Collection[Key] = (), not_hubs: Collection[Key] = ()
) -> Links:
    """Group the records that share a contact, and find those with near-duplicate text.

    Args:
        records: A Collector's records.
        hubs: Contacts that must link nothing, as a help line's number must not.
        not_hubs: Contacts that link, however much they look like hubs.

    >>> from redshank.links import Collector
    >>> from redshank.records import Document
    >>> collector = Collector()
    >>> collector.add_document(Document("bike", "Bike for sale, call 202-555-0143"))
    >>> collector.add_document(Document("sofa", "Free sofa. Text (202) 555 0143"))
    >>> links = link(collector.records)
    >>> [links.ids(group.records) for group in links.groups]
    [['bike', 'sofa']]
    """
    carriers: dict[Key, list[int]] = defaultdict(list)
    directories = []
    for number, record in enumerate(records):
        keys = record.contacts()
        if len(keys) > MAX_CONTACTS and record.kind == DOCUMENT:
            directories.append(number)
            continue
        for key in keys:
            carriers[key].append(number)
    text_sets = _text_sets(find_similar(records))
    set_numbers = {number: index for index, each in enumerate(text_sets) for number in each.pairs}
    reasons = find_hubs(records, carriers, set_numbers, hubs, not_hubs)
    found_hubs = [Hub(key, carriers.pop(key), reason) for key, reason in reasons.items()]
    found_hubs.sort(key=lambda hub: -len(hub.records))
    shared = {key: numbers for key, numbers in carriers.items() if len(numbers) > 1}
    return Links(records, _groups(shared, len(records)), text_sets, found_hubs, directories)


def _groups(shared: dict[Key, list[int]], size: int) -> list[Group]:
    union_find = UnionFind(size)
    for numbers in shared.values():
        union_find.join(numbers)
    evidence: dict[int, dict[Key, list[int]]] = defaultdict(dict)
    for key in sorted(shared, key=lambda key: -len(shared[key])):
        evidence[union_find.root(shared[key][0])][key] = shared[key]
    members = {root: sorted(set().union(*keys.values())) for root, keys in evidence.items()}
    roots = sorted(members, key=lambda root: (-len(members[root]), root))
    return [Group(number, members[root], evidence[root]) for number, root in enumerate(roots, 1)]


def _text_sets(likenesses: Sequence[Likeness]) -> list[TextSet]:
    matches: dict[int, list[tuple[int, float]]] = defaultdict(list)
    for first, second, similarity in likenesses:
        matches[first].append((second, similarity))
        matches[second].append((first, similarity))
    sets = []
    for first in sorted(matches):
        if first not in matches:
            continue
        pairs, pending = {first: matches[first][0]}, [first]
        while pending:
            number = pending.pop()
            for other, similarity in matches.pop(number):
                if other not in pairs:
                    pairs[other] = (number, similarity)
                    pending.append(other)
        sets.append(dict(sorted(pairs.items())))
    sets.sort(key=lambda pairs: -len(pairs))
    return [TextSet(f"T{number}", pairs) for number, pairs in enumerate(sets, 1)]
