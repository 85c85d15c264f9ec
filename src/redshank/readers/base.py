"""The loop that every kind of reading shares: walk, recognise, read, and keep the account."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import ClassVar, Generic, TypeVar

from redshank.errors import InputError, RedshankError
from redshank.readers.account import JOURNAL, REPEATED, UNRECOGNISED, Account
from redshank.readers.decoding import preview
from redshank.readers.files import InputFile, Walk, noting_failure
from redshank.readers.options import DEFAULT_OPTIONS, ReadOptions
from redshank.readers.streams import CHUNK, ExpansionError
from redshank.records import Source

Record = TypeVar("Record")

_BOMS_AND_SPACE = b"\xef\xbb\xbf\xff\xfe\0\t\r\n "


class Stray(Exception):
    """Raised by `read` for a file that proves to be none of its business, such as a cache."""


class Format(ABC, Generic[Record]):
    """One file format. An instance lasts for one reading, so it can gather a thread's parts."""

    name: ClassVar[str]

    order: ClassVar[int] = 500
    """Lower is tried first. Tables and loose text, which can quote anything, are above 500."""

    comes_in_parts: ClassVar[bool] = False
    """True if an export is many files, so that one found with no records in it is no fault."""

    def __init__(self, options: ReadOptions, account: Account) -> None:
        self.options = options
        self.account = account

    @abstractmethod
    def recognises(self, file: InputFile, start: str) -> bool:
        """Whether `file` is in this format, by `start`, its first 64 KB. Read no further."""

    @abstractmethod
    def read(self, file: InputFile) -> Iterator[Record]:
        """The file's records. Put a bad row in the account; raise InputError to give up."""

    def finish(self) -> Iterator[tuple[Record, Source]]:
        """Records that had to wait until every file was seen."""
        return iter(())


class BaseReading(ABC, Generic[Record]):
    """Reads files of many formats. Iterating gives (record, source), and starts a new account.

    A bad file or row never raises: it goes into `problems`, and the rest is still read.
    """

    noun: ClassVar[str]
    """What the account calls a record."""

    column_names: ClassVar[Sequence[str]]
    """The fields that `ReadOptions.columns` may name."""

    def __init__(
        self, paths: Iterable[str | os.PathLike[str]], options: ReadOptions = DEFAULT_OPTIONS
    ) -> None:
        if isinstance(paths, str | os.PathLike):
            raise TypeError("Give a list of paths, not one path")
        self.paths = [os.fspath(path) for path in paths]
        self.options = options
        self.account = Account()
        self.on_gather: Callable[[], None] | None = None
        self.is_streaming = False
        """Whether the last record came straight from its file, without waiting for the others."""
        self._records = 0
        names = [format_.name for format_ in self.formats()]
        if options.format not in (None, *names):
            raise RedshankError(
                f"{options.format!r} is not a format. Choose from {', '.join(names)}."
                + "".join(f" Note that {each}" for each in self.account.broken_readers.values())
            )
        for name in options.columns:
            if name not in self.column_names:
                raise RedshankError(
                    f"{name!r} is not a field. Choose from {', '.join(self.column_names)}."
                )

    @abstractmethod
    def formats(self) -> Sequence[Format[Record]]:
        """New instances that write to `self.account`, in the order in which to try them."""

    @abstractmethod
    def refusal(self, file: InputFile, start: str) -> InputError | None:
        """Why no format reads `file`. None, for a stray such as a photo, only counts it."""

    def stray(self, file: InputFile, start: str) -> str:
        """What the account calls a file that is neither read nor refused."""
        return UNRECOGNISED

    @property
    def problems(self) -> list[InputError]:
        return self.account.problems

    def __iter__(self) -> Iterator[tuple[Record, Source]]:
        self.account = account = Account(on_gather=self.on_gather)
        formats = sorted(self.formats(), key=lambda format_: format_.name != self.options.format)
        walk, self.is_streaming = Walk(account), True
        for path in self.paths:
            before = self._outcomes()
            refused: Source | None = None
            for file in walk.files(path):
                if file.source is refused:
                    continue
                try:
                    with noting_failure(file.name, account):
                        yield from self.read_file(file, formats)
                except ExpansionError as error:
                    account.bad_file(error)
                    refused = file.source
            if self._outcomes() == before:
                problem = f"holds no file with {self.noun}s that can be read"
                account.problem(InputError(path, problem, "Check the path, or name the file"))
        self.is_streaming = False
        for format_ in formats:
            for item in format_.finish():
                account.found[self.noun] += 1
                yield item
        for fault in account.broken_readers.values():
            if account.problems or account.left_out[UNRECOGNISED]:  # It may have read those files.
                account.problem(fault)
            else:
                account.notices.append(str(fault))

    def strictly(self) -> Iterator[Record]:
        """The records alone, raising the first problem."""
        return (record for record, _ in self.strictly_with_sources())

    def strictly_with_sources(self) -> Iterator[tuple[Record, Source]]:
        """The records with their sources, raising the first problem."""
        for item in self:
            if self.account.problems:
                break
            yield item
        if self.problems:
            raise self.problems[0]

    def _outcomes(self) -> int:
        account = self.account
        read_elsewhere = account.left_out[REPEATED] + account.left_out[JOURNAL]
        return self._records + account.gathered + len(self.problems) + read_elsewhere

    def read_file(
        self, file: InputFile, formats: Sequence[Format[Record]]
    ) -> Iterator[tuple[Record, Source]]:
        """Read `file` with the first of `formats` that recognises it, or raise InputError.

        A subclass may override this to pass over the file, or to narrow the formats for it.
        """
        start = preview(file, self.options.encoding)
        if file.named and not file.head.strip(_BOMS_AND_SPACE) and len(file.head) < CHUNK:
            raise file.error("is empty", "Check that the export or the copy finished")
        if file.named and self.options.format:
            format_: Format[Record] | None = formats[0]
        else:
            format_ = next((each for each in formats if each.recognises(file, start)), None)
        if format_ is None:
            if error := self.refusal(file, start):
                raise error
            if file.named:
                raise file.error("is in no known format", "Name its format with --format")
            self.account.left_out[self.stray(file, start)] += 1
            return
        file.hash_source()
        before, gathered = self._outcomes(), self.account.gathered
        is_counted = False
        try:
            for record in format_.read(file):
                if not is_counted:
                    self.account.formats[format_.name] += 1
                    is_counted = True
                self._records += 1
                self.account.found[self.noun] += 1
                yield record, file.source
        except Stray:
            self.account.left_out[UNRECOGNISED] += 1
            return
        finally:  # What came before any damage is kept.
            if self.account.gathered > gathered and not is_counted:
                self.account.formats[format_.name] += 1
        if self._outcomes() != before:
            return
        if file.named or not format_.comes_in_parts:
            raise file.error(f"holds no {self.noun}s with text", "Check that it is the right file")
        self.account.formats[format_.name] += 1
