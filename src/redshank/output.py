"""Writing files and terminals so that users' text stays private, and stays text."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from redshank.errors import RedshankError

# Controls, line separators, direction overrides and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Put `text` on one line, spelling as an escape anything that could steer a terminal."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def json_line(record: Any) -> str:
    """One line of JSON Lines that is safe to print, and that no line splitter breaks."""
    return printable(json.dumps(record, ensure_ascii=False)) + "\n"


def is_device(path: Path) -> bool:
    """Whether `path` is a device or pipe, such as /dev/stdout, which must never be replaced."""
    return path.exists() and not (path.is_file() or path.is_dir())


def check_writable(*paths: Path | None) -> None:
    """Check before long work that `private_file` can write these. It leaves nothing behind."""
    for path in filter(None, paths):
        if not is_device(path):
            descriptor, name = _start_file(path)
            os.close(descriptor)
            Path(name).unlink()


def _start_file(path: Path) -> tuple[int, str]:
    if path.is_dir():
        raise RedshankError(f"{path} is a folder. Give the name of a file to write.")
    try:
        return tempfile.mkstemp(dir=path.resolve().parent, prefix=".redshank-", suffix=".part")
    except OSError as error:
        raise RedshankError(
            f"Cannot write {path}: {error.strerror}. Choose a folder that you can write to."
        ) from None


@contextmanager
def private_file(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """Open a UTF-8 file that only its owner can read. It replaces `path` only once it is whole."""
    target = Path(path)
    if is_device(target):
        with target.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            yield stream
        return
    descriptor, name = _start_file(target)
    target = target.resolve()
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8", errors="replace", newline="") as stream:
            yield stream
            stream.flush()
            os.fsync(descriptor)
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)
