"""Errors meant for people. They carry files, places and ids, never chat text."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


class RedshankError(Exception):
    """A fault that the user can put right; the command prints it as one line."""


class RecordError(RedshankError, ValueError):
    """A record with a missing or unusable field."""


class InputError(RedshankError):
    """A file, or part of one, that could not be read."""

    def __init__(self, file: str, problem: str, remedy: str, place: str | None = None) -> None:
        super().__init__(file, problem, remedy, place)
        self.file = file
        self.problem = problem
        self.remedy = remedy
        self.place = place

    def __str__(self) -> str:
        where = f"{self.file}, {self.place}" if self.place else self.file
        return f"{where}: {self.problem}. {self.remedy}."


class ModelError(RedshankError):
    """A model folder that is missing, damaged or too new."""


class StateError(RedshankError):
    """Saved monitor state that is damaged or too new."""


class LabelError(RedshankError):
    """Labels that are missing, all of one class, or contradictory."""


@contextmanager
def failing_last(items: Iterable[Item], kind: type[Exception]) -> Iterator[Iterator[Item]]:
    """Gives `items` up to any error of that `kind`, which is raised only when the block ends.

    So an input that fails part-way does not swallow what came before the failure.
    """
    failures: list[Exception] = []

    def until_failure() -> Iterator[Item]:
        try:
            yield from items
        except kind as error:
            failures.append(error)

    yield until_failure()
    if failures:
        raise failures[0]
