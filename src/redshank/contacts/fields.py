"""Contact details in a document's other fields, where the field's name is the only cue."""

from dataclasses import replace

from redshank.contacts import find_contacts
from redshank.records import Entity


def find_in_field(name: str, text: str, region: str) -> list[Entity]:
    """The contacts in a field, with spans in `text`, read as in "instagram: wren.mends.it"."""
    cue = "" if name == "title" else f"{name.replace('_', ' ')}: "
    return [
        replace(entity, start=max(entity.start - len(cue), 0), end=entity.end - len(cue))
        for entity in find_contacts(cue + text, region)
        if entity.end > len(cue)
    ]
