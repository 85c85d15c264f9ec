"""What each command has the workers do. Models are imported only where they are loaded."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from redshank.records import Message, Source
from redshank.scratch import Entry, packed_message

if TYPE_CHECKING:
    from redshank.chat.rules.file import Rules

Sourced = Iterable[tuple[int, Any, Source]]
"""Packed records, each with its place in the input and its source."""


@dataclass(frozen=True)
class ClusterJob(ABC):
    """A command's work, with the options that decide its results.

    `model` is a path that holds on every worker.
    """

    region: str
    model: str | None

    @staticmethod
    @abstractmethod
    def load(model: str | None) -> Any:
        """The model, on one thread. A worker keeps it, and its threads share it."""

    def packed(self, record: Any) -> tuple[str | None, Any]:
        """The conversation that the record must stay with, if any, and the record's values."""
        return record.conversation, packed_message(record)

    @abstractmethod
    def entries(self, model: Any, sourced: Sourced) -> Iterator[Entry]:
        """Do the job on whole conversations. No entry may depend on which others come with it."""


def shared_path(model: Path | None) -> str | None:
    return None if model is None else os.fspath(model.absolute())


@dataclass(frozen=True)
class Scan(ClusterJob):
    by_account: bool = False
    rules: "Rules | None" = None

    @staticmethod
    def load(model: str | None) -> Any:
        from redshank.chat.model import ChatModel

        return ChatModel.load(model, threads=1)

    def entries(self, model: Any, sourced: Sourced) -> Iterator[Entry]:
        from redshank.chat.monitor import Monitor
        from redshank.scanning.spilling import scan_entries

        placed = ((place, (Message(*row), source)) for place, row, source in sourced)
        monitor = Monitor(model, region=self.region, rules=self.rules)
        return scan_entries(placed, monitor, by_account=self.by_account)
