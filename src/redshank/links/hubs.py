"""Telling a hub, such as a site's help line, from the number of one busy advertiser."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from redshank.lang import pooled_pattern
from redshank.links.records import Key, Record
from redshank.links.union_find import UnionFind
from redshank.text import plain_character

MANY_PARTIES = 10
"""Parties with contacts of their own from which a value that they all carry is a hub."""

FEW_CLUSTERS = 20
"""One advertiser may rotate this many texts."""

COMMON = 50
"""Records from which a value is a hub if it reads as a help line."""

VERY_COMMON = 200
"""Records from which a value is a hub unless something else relates them."""

RELATED_SHARE = 0.8

_SHARED_BY = 4
"""One seller's email may stand beside fewer different phones."""
_HELP_DESK_PARTIES = 3
_CUE_REACH = 60
_REMARK = re.compile(r" ?[(（][^)）\n]{1,40}")
_SAMPLE = 25


def find_hubs(
    records: Sequence[Record],
    carriers: Mapping[Key, Sequence[int]],
    text_sets: Mapping[int, int],
    hubs: Collection[Key] = (),
    not_hubs: Collection[Key] = (),
) -> dict[Key, str]:
    """Each hub and why it is one.

    `carriers` gives each key's records, and `text_sets` each record's set of near duplicates.
    """
    found = {key: "you named it as a hub" for key in hubs if key in carriers}
    parties = UnionFind(len(records))
    # As `parties`, but not joined by what several share, such as a branch's number.
    sellers = UnionFind(len(records))
    has_contact = bytearray(len(records))
    doubtful = []
    # Narrowest first, so that an advertiser's own contacts define a party before a site's do.
    for key in sorted(carriers, key=lambda key: _breadth(carriers[key], records)):
        if key in found:
            continue
        numbers, rivals = carriers[key], 0
        if (
            len(numbers) > 1
            and key not in not_hubs
            and _is_worded("crisis_line", key, numbers, records)
        ):
            found[key] = "it is worded as a crisis line"
            continue
        if len(numbers) >= _HELP_DESK_PARTIES and key not in not_hubs:
            rivals = len({parties.root(number) for number in numbers if has_contact[number]})
            common = len(numbers) >= COMMON
            if (common or rivals >= _HELP_DESK_PARTIES) and _is_worded(
                "help_desk", key, numbers, records
            ):
                found[key] = "it is worded as a help line or a support address"
                continue
            if rivals > 1:
                rivals = len({sellers.root(number) for number in numbers if has_contact[number]})
            if rivals >= MANY_PARTIES:
                found[key] = (
                    f"{rivals:,} parties with different contacts of their own carry it, "
                    "so it may be a site's, or that of one person behind them all"
                )
                continue
            if len(numbers) >= VERY_COMMON:
                doubtful.append(key)
        parties.join(numbers)
        if rivals < _SHARED_BY:
            sellers.join(numbers)
        for number in numbers:
            has_contact[number] = True
    unrelated = [
        key for key in doubtful if not _are_related(key, carriers[key], records, text_sets, found)
    ]
    return found | dict.fromkeys(unrelated, "its records share no other contact or text")


def _breadth(numbers: Sequence[int], records: Sequence[Record]) -> tuple[int, int]:
    """How many other contacts stand beside a value, if enough for a hub, and then its records.

    Records alone would mislead: a seller may repost more often than a site shows its number.
    """
    if len(numbers) < MANY_PARTIES:
        return 0, len(numbers)
    others = len({key for number in numbers for key in records[number].contacts()}) - 1
    return others if others >= MANY_PARTIES else 0, len(numbers)


def _is_worded(role: str, key: Key, numbers: Sequence[int], records: Sequence[Record]) -> bool:
    sample = numbers[:: max(1, len(numbers) // _SAMPLE)]
    worded = 0
    for number in sample:
        passage, mark = records[number].mentions(key)[0]
        # A cue beyond another contact belongs to that contact.
        earlier = [other.end for other in passage.marks if other.end <= mark.start]
        before = passage.text[max(0, mark.start - _CUE_REACH, *earlier) : mark.start]
        remark = _REMARK.match(passage.text, mark.end)
        words = f"{before} {key.value} {remark[0] if remark else ''}"
        worded += bool(pooled_pattern(role).search("".join(map(plain_character, words)).lower()))
    return worded > len(sample) / 2


def _are_related(
    key: Key,
    numbers: Sequence[int],
    records: Sequence[Record],
    text_sets: Mapping[int, int],
    hubs: Collection[Key],
) -> bool:
    """Whether, without `key`, a few parties would still hold most of its records."""
    forest = UnionFind(len(numbers))
    first_with: dict[Key | int, int] = {}
    for position, number in enumerate(numbers):
        ties: list[Key | int] = [
            other for other in records[number].contacts() if other != key and other not in hubs
        ]
        if number in text_sets:
            ties.append(text_sets[number])
        forest.join([position, *(first_with.setdefault(tie, position) for tie in ties)])
    sizes = Counter(map(forest.root, range(len(numbers))))
    return sum(size for _, size in sizes.most_common(FEW_CLUSTERS)) >= RELATED_SHARE * len(numbers)
