"""Early warning of grooming signs in chats, for human reviewers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from redshank.errors import InputError, ModelError, RecordError, RedshankError, StateError
from redshank.records import Assessment, Entity, Message, ScanResult, Update

if TYPE_CHECKING:
    from redshank.accounts.results import AccountResult
    from redshank.chat.monitor import Monitor
    from redshank.contacts import extract
    from redshank.readers import read
    from redshank.scanning.files import scan, scan_accounts

__all__ = [
    "AccountResult",
    "Assessment",
    "Entity",
    "InputError",
    "Message",
    "ModelError",
    "Monitor",
    "RecordError",
    "RedshankError",
    "ScanResult",
    "StateError",
    "Update",
    "extract",
    "read",
    "scan",
    "scan_accounts",
]

# Imported on first use, so that `redshank --help` does not wait for the model runtime.
_HOMES = {
    "AccountResult": "accounts.results",
    "Monitor": "chat.monitor",
    "extract": "contacts",
    "read": "readers",
    "scan": "scanning.files",
    "scan_accounts": "scanning.files",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
