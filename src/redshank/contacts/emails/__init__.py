"""Email addresses, however they are written."""

from redshank.contacts.emails.decoder import find_emails

__all__ = ["find_emails"]
