"""Phone numbers, emails and handles, however they are written, and names and places."""

from redshank.contacts.entities import extract, extract_many
from redshank.contacts.finder import find_contacts
from redshank.contacts.phones.numbering_plans import check_region

__all__ = ["check_region", "extract", "extract_many", "find_contacts"]
