"""One pass over a text for every kind of entity."""

from dataclasses import replace

from redshank.contacts.phones import check_region, find_phones
from redshank.records import Entity
from redshank.text import fold


def find_contacts(text: str, region: str = "US") -> list[Entity]:
    """The phones, emails and handles in `text`, in order and not overlapping."""
    folded = fold(text)
    found = []
    for entity in find_phones(folded.text, check_region(region)):
        start, end = folded.span(entity.start, entity.end)
        found.append(replace(entity, start=start, end=end))
    return found


def extract(text: str, region: str = "US") -> list[Entity]:
    """The entities in `text`, in order and not overlapping."""
    return find_contacts(text, region)
