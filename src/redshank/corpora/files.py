"""Finding and opening a corpus's files. A corpus is read whole or not at all."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from redshank.errors import InputError
from redshank.readers.account import Account
from redshank.readers.files import InputFile, Walk, noting_failure

Item = TypeVar("Item")
Say = Callable[[str], None]
"""Takes notes on what was left out or could not be matched."""


def silent(note: str) -> None:
    """Drop a note. It is the default wherever a function takes `say`."""


def read_strictly(
    path: str | os.PathLike[str], read: Callable[[InputFile, Account], Iterator[Item]]
) -> Iterator[Item]:
    """What `read` finds in one file, plain or gzip. Raises InputError at the first problem."""
    name = os.fspath(path)
    if Path(name).is_dir():
        raise InputError(name, "is a folder", "Give the file itself")
    account = Account()
    for number, file in enumerate(Walk(account).files(name)):
        if number:
            raise InputError(name, "holds several files", "Unpack it first")
        with noting_failure(file.name, account):
            for item in read(file, account):
                if account.problems:
                    break
                yield item
    if account.problems:
        raise account.problems[0]


def find(folder: Path, pattern: str) -> Path | None:
    """The one file under `folder` whose name matches, in any case and perhaps with `.gz`."""
    if not folder.is_dir():
        raise InputError(str(folder), "is not a folder", "Give the folder of the unpacked corpus")
    found = []
    for file in sorted(folder.rglob("*")):
        name = Path(file.name.lower().removesuffix(".gz") or "gz")
        # macOS keeps a file's metadata under its name, after "._".
        if name.match(pattern) and not file.name.startswith("._") and file.is_file():
            found.append(file)
    if len(found) > 1:
        first, second = (file.relative_to(folder) for file in found[:2])
        raise InputError(str(folder), f"holds both {first} and {second}", "Keep only one there")
    return found[0] if found else None
