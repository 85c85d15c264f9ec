"""Phone numbers, emails and handles, however they are written, and names and places."""

from redshank.contacts.finder import extract, find_contacts
from redshank.contacts.phones import check_region

__all__ = ["check_region", "extract", "find_contacts"]
