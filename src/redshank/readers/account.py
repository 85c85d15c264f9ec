"""The account of a reading: what was read, what was left out, and what went wrong."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from redshank.errors import InputError
from redshank.readers.limits import MAX_PROBLEMS_PER_FILE
from redshank.text import counted

# Reasons for leaving something out. Each is a noun that takes a plain plural.
SYSTEM = "system line"
MEDIA = "media placeholder"
MEDIA_FILE = "media file"
DELETED = "deleted message"
EMPTY = "empty message"
BLANK = "blank row"
HEADING = "title row"
BAD_ROW = "bad row"
BAD_FILE = "unreadable file"
UNRECOGNISED = "unrecognised file"
REPEATED = "repeated file"
METADATA = "metadata file"
REACTION = "reaction"
JOURNAL = "database journal"
UNSENT = "unsent draft"


@dataclass(slots=True)
class Account:
    """What a reading has read and left out.

    `formats` counts files by format, `found` records by kind, and `left_out` all else by reason.
    A problem means that some input was not processed. A notice does not. `gathered` counts the
    records put aside until every file is seen, and `on_gather` is called now and then as it grows.
    `broken_readers` has the fault of each plug-in that could not be used.
    """

    formats: Counter[str] = field(default_factory=Counter)
    found: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    problems: list[InputError] = field(default_factory=list)
    unlisted_problems: int = 0
    notices: list[str] = field(default_factory=list)
    broken_readers: dict[str, InputError] = field(default_factory=dict)
    bytes_read: int = 0
    gathered: int = 0
    on_gather: Callable[[], None] | None = field(default=None, repr=False)
    _problems_by_file: Counter[str] = field(default_factory=Counter, repr=False)

    @property
    def files(self) -> int:
        return self.formats.total()

    @property
    def conversations(self) -> int:
        return self.found["conversation"]

    @property
    def messages(self) -> int:
        return self.found["message"]

    def problem(self, error: InputError) -> None:
        self._problems_by_file[error.file] += 1
        if self._problems_by_file[error.file] <= MAX_PROBLEMS_PER_FILE:
            self.problems.append(error)
        else:
            self.unlisted_problems += 1

    def bad_row(self, error: InputError) -> None:
        self.left_out[BAD_ROW] += 1
        self.problem(error)

    def bad_file(self, error: InputError) -> None:
        """Always listed, since it says that the rest of a file was not read."""
        self.left_out[BAD_FILE] += 1
        # A traceback would keep the file's text alive for as long as the error.
        self.problems.append(InputError(error.file, error.problem, error.remedy, error.place))

    def include(self, part: "Account", at: int) -> int:
        """Add what was read elsewhere, with its problems from place `at`. Gives the next place."""
        self.found.update(part.found)
        self.left_out.update(part.left_out)
        self.unlisted_problems += part.unlisted_problems
        later = self.problems[at:]
        del self.problems[at:]
        for error in part.problems:
            self.problem(error)
        at = len(self.problems)
        self.problems += later
        return at

    def __str__(self) -> str:
        found = ", ".join(counted(number, kind) for kind, number in sorted(self.found.items()))
        text = f"Read {counted(self.files, 'file')}"
        if self.formats:
            text += f" ({', '.join(sorted(self.formats))})"
        text += f": {found}." if found else "."
        if left_out := sorted((+self.left_out).items(), key=lambda item: (-item[1], item[0])):
            text += f" Left out: {', '.join(counted(n, reason) for reason, n in left_out)}."
        return text
