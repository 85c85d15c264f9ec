"""Following one lead."""

import re
from collections.abc import Collection, Sequence
from itertools import chain

from redshank.contacts import find_contacts
from redshank.errors import RedshankError
from redshank.links.groups import Links
from redshank.links.records import Key, Record
from redshank.text import fold

_HANDLE = re.compile(r"(?:(?P<platform>\w+)\s*[:/ ]\s*)?[@$]?(?P<name>[\w.#-]{2,64})")


class Typed:
    """A phone number, email or handle as a person types or pastes it."""

    def __init__(self, text: str, region: str = "US") -> None:
        text = fold(text).text.strip().strip("\"'<>")
        # A bare run of digits needs a cue to pass for a phone number.
        entities = find_contacts(text, region) or find_contacts(f"call me on {text}", region)
        self._keys = {key for entity in entities if (key := Key.of(entity))}
        self._handle = _HANDLE.fullmatch(text.lower())
        if not self._keys and not (self._handle and re.search(r"[^\W\d]|@", text)):
            raise RedshankError(
                "That value is not a whole phone number, an email or a handle. "
                "Give a number with its country code, or set --region."
            )
        if re.fullmatch(r"\d{11,15}", text):  # Spreadsheets drop the plus sign.
            self._keys.add(Key("phone", f"+{text}"))

    def __str__(self) -> str:
        return " or ".join(sorted(map(str, self._keys))) or "a handle"

    def among(self, records: Sequence[Record]) -> list[Key]:
        """The keys that it could mean. A handle without a platform means each platform's."""
        own = (key for each in records for key in each.contacts())
        relayed = (key for each in records for _, key in each.relayed())
        return list(dict.fromkeys(filter(self._means, chain(own, relayed))))

    def _means(self, key: Key) -> bool:
        if key in self._keys:
            return True
        return (
            self._handle is not None
            and key.value == self._handle["name"]
            and self._handle["platform"] in (None, key.kind)
        )


def carrying(records: Sequence[Record], keys: Collection[Key]) -> list[int]:
    return [n for n, record in enumerate(records) if any(key in keys for key in record.contacts())]


def follow(links: Links, seeds: Sequence[Key]) -> Links:
    """Keep only what `seeds` lead to. Hubs and similar text are shown, but never followed."""
    hub_keys = {hub.key for hub in links.hubs}
    frontier = carrying(links.records, set(seeds) - hub_keys)
    steps = dict.fromkeys(frontier, 0)
    reached = {links.group_of[number].number for number in frontier if number in links.group_of}
    groups = [group for group in links.groups if group.number in reached]
    unused = {key: numbers for group in groups for key, numbers in group.evidence.items()}
    for number in frontier:  # The list grows as it is walked, nearest records first.
        if number not in links.group_of:
            continue
        for key in links.records[number].contacts():
            for other in unused.pop(key, ()):
                if other not in steps:
                    steps[other] = steps[number] + 1
                    frontier.append(other)
    text_sets = [each for each in links.text_sets if not steps.keys().isdisjoint(each.pairs)]
    hubs = [
        hub for hub in links.hubs if hub.key in seeds or not steps.keys().isdisjoint(hub.records)
    ]
    directories = [number for number in links.directories if number in steps]
    return Links(links.records, groups, text_sets, hubs, directories, seeds, steps)
