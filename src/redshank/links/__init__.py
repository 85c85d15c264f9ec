"""Grouping documents and chat authors that share a contact. docs/linking.md has the rules."""

from redshank.links.collect import Collector
from redshank.links.groups import Group, Hub, Links, TextSet, link
from redshank.links.records import CAUTION, Key, Record
from redshank.links.seeds import Typed, follow

__all__ = [
    "CAUTION",
    "Collector",
    "Group",
    "Hub",
    "Key",
    "Links",
    "Record",
    "TextSet",
    "Typed",
    "follow",
    "link",
]
