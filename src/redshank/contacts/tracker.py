"""Contact details in a running conversation."""

from dataclasses import dataclass
from typing import Any, Self

from redshank.contacts.finder import find_contacts
from redshank.contacts.plans import check_region
from redshank.records import Contact


@dataclass(frozen=True, slots=True)
class Sighting:
    contacts: tuple[Contact, ...] = ()
    offered: bool = False
    answered: bool = False


class ContactTracker:
    def __init__(self, region: str = "US") -> None:
        self.region = check_region(region)

    def observe(self, line: int, author: str, text: str) -> Sighting:
        found = find_contacts(text, self.region)
        return Sighting(tuple(Contact(entity, line, author) for entity in found), bool(found))

    def to_dict(self) -> dict[str, Any]:
        return {}

    @classmethod
    def from_dict(cls, data: dict[str, Any], region: str = "US") -> Self:
        return cls(region)
