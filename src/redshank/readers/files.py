"""Turning paths into open files: folders, standard input, gzip and zip. Nothing is extracted."""

import errno
import gzip
import hashlib
import io
import os
import posixpath
import re
import stat
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath

from redshank.errors import InputError
from redshank.readers import limits
from redshank.readers.account import JOURNAL, MEDIA_FILE, REPEATED, UNRECOGNISED, Account
from redshank.readers.places import spelled
from redshank.readers.streams import (
    CHUNK,
    Expansion,
    ExpansionError,
    Readable,
    Tap,
    WatchedFile,
    tapped,
)
from redshank.records import Source
from redshank.scratch import no_room

STDIN = "-"
DAMAGE = (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile)
_ZIPPED_DOCUMENT_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}
_JOURNAL = re.compile(r"(.+)-(?:wal|shm|journal)", re.DOTALL)
_NUMBER, _WIDEST_NUMBER = re.compile("[0-9]+"), 20
_UFDR_REPORT = "report.xml"
_MEDIA_SUFFIXES = (
    *(".jpg", ".jpeg", ".png", ".gif", ".webp", ".heic", ".heif", ".avif", ".bmp", ".tif", ".tiff"),
    *(".mp4", ".mov", ".3gp", ".webm", ".mkv", ".avi", ".m4v", ".was", ".tgs"),
    *(".opus", ".ogg", ".mp3", ".m4a", ".aac", ".amr", ".wav", ".flac"),
)


@dataclass(frozen=True, slots=True)
class InputFile:
    """An open, unpacked file, valid until the walk moves on.

    `name` is for people, and runs on into a zip: `export.zip/_chat.txt`. `source` is the file on
    disk. `named` is false for a file that was only found in a folder or zip. `head` is the start
    of `stream`, for recognising the format. `beside` opens the file at a path relative to this
    one's folder, on disk or in the same zip, and gives None if there is none.
    """

    name: str
    source: Source
    named: bool
    head: bytes
    stream: io.BufferedReader
    disk_path: str | None = None
    beside: Callable[[str], AbstractContextManager["InputFile | None"]] = lambda _: nullcontext()

    @property
    def path(self) -> PurePosixPath:
        """The name in parts, without any `.gz`."""
        return PurePosixPath(self.name.replace("\\", "/").removesuffix(".gz"))

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def error(self, problem: str, remedy: str, line: int | None = None) -> InputError:
        return InputError(self.name, problem, remedy, f"line {spelled(line)}" if line else None)

    def read_all(self) -> bytes:
        whole = io.BytesIO()
        while chunk := self.stream.read(CHUNK):
            whole.write(chunk)
            if whole.tell() > limits.MAX_WHOLE_FILE:
                raise self.error(
                    f"is larger than {limits.MAX_WHOLE_FILE // 10**6} MB",
                    "Split or unpack it, or give JSON Lines, which can be of any size",
                )
        return whole.getvalue()

    def hash_source(self) -> None:
        """Hash a file on disk ahead of reading it. A pipe is hashed as it is read."""
        if self.disk_path and not self.source.sha256:
            with Path(self.disk_path).open("rb") as stream:
                self.source.sha256 = hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def noting_failure(name: str, account: Account) -> Iterator[None]:
    """Make whatever stops one file a problem in the account, so that the next file is read."""
    try:
        yield
    except ExpansionError:
        raise  # It ends the outermost archive, not just this member.
    except InputError as error:
        account.bad_file(error)
    except DAMAGE:
        account.bad_file(_damaged(name))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):  # Readers write only temporary files.
            raise no_room(error.strerror) from None
        problem = f"cannot be read ({error.strerror or type(error).__name__})"
        account.bad_file(InputError(name, problem, "Check the path and its permissions"))


def _damaged(name: str) -> InputError:
    return InputError(name, "is damaged or cut short", "Copy or export it again")


def _identity(status: os.stat_result, path: str) -> object:
    # Some network and FAT drives number every file 0.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def _name_order(name: str) -> tuple[str, str]:
    """Numbers sort by their value, so that a chat in `day2` and `day10` is read in order."""
    return _NUMBER.sub(lambda number: number[0].zfill(_WIDEST_NUMBER), name), name


class Walk:
    """Opens each file under the paths that it is given, once, in name order."""

    def __init__(self, account: Account) -> None:
        self._account = account
        self._seen: set[object] = set()
        # With `convert folder > folder/out.jsonl`, we would read our own output without end.
        self._output: object = None
        with suppress(OSError, ValueError, AttributeError):
            self._output = _identity(os.fstat(sys.stdout.fileno()), "")

    def files(self, path: str) -> Iterator[InputFile]:
        pending = [(path, True)]
        while pending:
            name, named = pending.pop()
            try:
                with noting_failure(name, self._account):
                    yield from self._visit(name, named, pending)
            except ExpansionError as error:
                self._account.bad_file(error)

    def _visit(
        self, path: str, named: bool, pending: list[tuple[str, bool]]
    ) -> Iterator[InputFile]:
        if path == STDIN and named:
            if self._is_new(STDIN):
                yield from self._pipe("standard input", Source(STDIN), sys.stdin.buffer)
            return
        status = os.stat(path)  # noqa: PTH116 (Path("") would be the current folder)
        identity = _identity(status, path)
        is_folder, is_file = stat.S_ISDIR(status.st_mode), stat.S_ISREG(status.st_mode)
        if not named and (identity == self._output or Path(path).match(".redshank-*.part")):
            return
        if not (named or is_folder or is_file):
            self._account.left_out[UNRECOGNISED] += 1  # Opening a stray pipe would hang.
        elif is_file and not named and path.lower().endswith(_MEDIA_SUFFIXES):
            self._account.left_out[MEDIA_FILE] += 1
        elif is_file and (journal := _JOURNAL.fullmatch(path)) and Path(journal[1]).is_file():
            self._account.left_out[JOURNAL] += 1  # It is read with its database.
        elif not self._is_new(identity):
            return
        elif is_folder:
            children = sorted(map(str, Path(path).iterdir()), key=_name_order, reverse=True)
            pending += [(child, False) for child in children]
        elif is_file:
            expansion = Expansion(path, status.st_size)
            with WatchedFile(path, lambda chunk: self._count(expansion, chunk)) as stream:
                file = _opened(path, Source(path), named, stream, path)
                file = replace(file, beside=partial(_on_disk, Path(path).parent))
                yield from self._unpack(file, expansion, 0, stream)
        else:
            with Path(path).open("rb") as pipe:
                yield from self._pipe(path, Source(path), pipe)

    def _is_new(self, identity: object) -> bool:
        if identity in self._seen:
            self._account.left_out[REPEATED] += 1
            return False
        self._seen.add(identity)
        return True

    def _count(self, expansion: Expansion, chunk: bytes) -> None:
        expansion.packed += len(chunk)
        self._account.bytes_read += len(chunk)

    def _pipe(self, name: str, source: Source, pipe: Readable) -> Iterator[InputFile]:
        expansion, digest = Expansion(name), hashlib.sha256()

        def watch(chunk: bytes) -> None:
            self._count(expansion, chunk)
            digest.update(chunk)
            if not chunk:
                source.sha256 = digest.hexdigest()

        yield from self._unpack(_opened(name, source, True, tapped(pipe, watch)), expansion, 0)

    def _unpack(
        self, file: InputFile, expansion: Expansion, depth: int, seekable: io.FileIO | None = None
    ) -> Iterator[InputFile]:
        is_gzip = file.head.startswith(b"\x1f\x8b")
        if not is_gzip and not file.head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            yield file
        elif depth == limits.MAX_ARCHIVE_DEPTH:
            raise file.error(f"has archives nested more than {depth} deep", "Unpack it first")
        elif is_gzip:
            with gzip.GzipFile(fileobj=file.stream, mode="rb") as packed:
                stream = tapped(packed, expansion.count_unpacked)
                inner = _opened(file.name, file.source, file.named, stream, file.disk_path)
                yield from self._unpack(inner, expansion, depth + 1)
        else:
            yield from self._zip(file, seekable or io.BytesIO(file.read_all()), expansion, depth)

    def _zip(
        self, file: InputFile, content: io.FileIO | io.BytesIO, expansion: Expansion, depth: int
    ) -> Iterator[InputFile]:
        try:
            archive = zipfile.ZipFile(content)
        except (ValueError, NotImplementedError):
            raise _damaged(file.name) from None
        with archive:
            if _ZIPPED_DOCUMENT_PARTS.intersection(archive.namelist()):
                content.seek(0)
                yield replace(file, stream=tapped(content))  # A workbook is one file to its user.
                return
            members, names = archive.filelist, archive.NameToInfo
            if file.suffix == ".ufdr" and _UFDR_REPORT in names:
                # The rest are the phone's own files, whose chats the report has decoded.
                members = [names[_UFDR_REPORT]]
                others = (not name.endswith("/") for name in names if name != _UFDR_REPORT)
                self._account.left_out["extracted file"] += sum(others)
            if len(members) > limits.MAX_ARCHIVE_MEMBERS:
                problem = f"holds more than {limits.MAX_ARCHIVE_MEMBERS:,} files"
                raise file.error(problem, "Unpack it and give the folder")
            for member in sorted(members, key=lambda member: _name_order(member.filename)):
                if member.filename.endswith("/"):
                    continue
                if member.filename.lower().endswith(_MEDIA_SUFFIXES):
                    self._account.left_out[MEDIA_FILE] += 1
                    continue
                if (journal := _JOURNAL.fullmatch(member.filename)) and journal[1] in names:
                    self._account.left_out[JOURNAL] += 1
                    continue
                with (
                    noting_failure(f"{file.name}/{_member_name(member)}", self._account),
                    _member(file, archive, expansion, member) as inner,
                ):
                    yield from self._unpack(inner, expansion, depth + 1)


@contextmanager
def _on_disk(folder: Path, relative: str) -> Iterator[InputFile | None]:
    if not (path := folder / relative).is_file():
        yield None
        return
    with path.open("rb") as stream:
        file = _opened(str(path), Source(str(path)), False, stream, str(path))
        yield replace(file, beside=partial(_on_disk, path.parent))


@contextmanager
def _member(
    file: InputFile, archive: zipfile.ZipFile, expansion: Expansion, member: zipfile.ZipInfo
) -> Iterator[InputFile]:
    def beside(relative: str) -> AbstractContextManager[InputFile | None]:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(member.filename), relative))
        other = archive.NameToInfo.get(path)
        return _member(file, archive, expansion, other) if other else nullcontext()

    name = f"{file.name}/{_member_name(member)}"
    _check_member(name, member)
    try:
        packed = archive.open(member)
    except (ValueError, RuntimeError):
        raise _damaged(name) from None
    with packed:
        stream = tapped(packed, expansion.count_unpacked)
        yield replace(_opened(name, file.source, False, stream, file.disk_path), beside=beside)


def _opened(
    name: str, source: Source, named: bool, stream: Readable, disk_path: str | None = None
) -> InputFile:
    head, pieces = b"", Tap(stream)
    try:
        while len(head) < CHUNK and (piece := pieces.read(CHUNK - len(head))):
            head += piece
    except EOFError:
        if not head.startswith(b"WARC/"):  # Its reader meets the cut again, and keeps the rest.
            raise
    return InputFile(name, source, named, head, tapped(stream, start=head), disk_path)


def _member_name(member: zipfile.ZipInfo) -> str:
    """Slack and macOS write names in UTF-8 without setting the flag that says so."""
    if not member.flag_bits & 0x800:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _check_member(name: str, member: zipfile.ZipInfo) -> None:
    if member.flag_bits & 1:
        raise InputError(name, "is protected by a password", "Unpack the zip and give the folder")
    # zipfile unpacks its other methods without a bound on memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(name, "is packed in an unusual way", "Unpack the zip and give the folder")
    if member.file_size > max(limits.FREE_EXPANSION, limits.MAX_EXPANSION * member.compress_size):
        bomb = ExpansionError.of(name)
        raise InputError(name, bomb.problem, bomb.remedy)
    path = PureWindowsPath(member.filename)
    if ".." in path.parts or path.root:
        raise InputError(name, "has a path that climbs out of the zip", "Ask for a new export")
