"""The work folder: copies of the input while a run lasts, and finished parts until it succeeds."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from filelock import FileLock, Timeout

from redshank.cluster.frames import frames
from redshank.errors import RedshankError
from redshank.output import is_device
from redshank.scratch import Entry

FORMAT = 2
# Readers pass over such names, so the folder may stand among the input.
_PREFIX, _SUFFIX = ".redshank-", ".part"
_UNNAMED = f"{_PREFIX}work-"
_LOCK, _RUN, _DONE = "lock", "run-", "done-"
_PART = re.compile(r"(\d+)-(\d+)-([0-9a-f]{64})")


class FinishedPart(NamedTuple):
    buckets: range
    path: Path

    def entries(self) -> Iterator[Entry]:
        with self.path.open("rb") as stream:
            yield from frames(stream)


class WorkFolder:
    """Only a run that writes to a file can be resumed, by the next that writes to the same one.

    Workers write to `scratch` alone, which is new for each run. So a task that outlives its client
    cannot touch what a later run trusts.
    """

    def __init__(
        self, output: Path | None, parent: Path | None, say: Callable[[str], None]
    ) -> None:
        self.is_complete = False
        self._output = None if output is None or is_device(output) else output.resolve()
        default = self._output.parent if self._output else Path(tempfile.gettempdir())
        self._parent = (parent or default).absolute()
        self._say = say

    def __enter__(self) -> Self:
        if self._output:
            tag = hashlib.sha256(os.fsencode(self._output)).hexdigest()[:16]
            self.path = self._parent / f"{_PREFIX}{tag}{_SUFFIX}"
            self.path.mkdir(mode=0o700, exist_ok=True)
            if not _is_private(self.path):
                raise RedshankError(
                    f"{self.path} is not yours alone. Remove it, or use --work-dir."
                )
        else:
            _remove_abandoned(self._parent)
            self.path = Path(tempfile.mkdtemp(_SUFFIX, _UNNAMED, self._parent))
        try:
            self._lock = _locked(self.path)
        except Timeout:
            raise RedshankError(
                f"Another run is writing {self._output}. Wait for it, or choose a new name."
            ) from None
        self._remove(f"*{_RUN}*")
        self.scratch = Path(tempfile.mkdtemp(prefix=_RUN, dir=self.path))
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        try:
            self._remove(f"*{_RUN}*")
            has_succeeded = self.is_complete and kind is None
            if has_succeeded or not self._output or not any(self.path.glob(f"{_DONE}*/*")):
                self._remove(f"{_DONE}*")
        finally:
            self._lock.release()
        if any(self.path.glob(f"{_DONE}*")):
            self._say(f"the same command will resume from the results so far, in {self.path}.")
        else:
            shutil.rmtree(self.path, ignore_errors=True)

    def resume(self, fingerprint: str) -> list[FinishedPart]:
        """The sound parts of an earlier run with the same fingerprint. Any others are removed."""
        self._done = self.path / f"{_DONE}{FORMAT}-{fingerprint}"
        if not self._done.is_dir():
            if any(self.path.glob(f"{_DONE}*/*")):
                self._say("the input, model or options have changed, so the work starts again.")
            self._remove(f"{_DONE}*")
            self._done.mkdir(mode=0o700)
        parts = []
        for path in self._done.iterdir():
            with path.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
            if (name := _PART.fullmatch(path.name)) and name[3] == digest:
                parts.append(FinishedPart(range(int(name[1]), int(name[2])), path))
            else:
                path.unlink()
        if parts:
            self._say("resuming from the results of an interrupted run.")
        return parts

    def keep(self, buckets: range, digest: str) -> FinishedPart:
        """Take a part that a worker has written."""
        name = f"{buckets.start}-{buckets.stop}"
        return FinishedPart(buckets, (self.scratch / name).replace(self._done / f"{name}-{digest}"))

    def _remove(self, pattern: str) -> None:
        for path in list(self.path.glob(pattern)):
            # Under another name, no task that is still running can add to it.
            with suppress(OSError):
                path = path.rename(path.with_name(f"old-{_RUN}{os.urandom(8).hex()}"))
            shutil.rmtree(path, ignore_errors=True)
            if path.exists():
                self._say(f"{path} could not be removed, and may hold text from the input.")


def _locked(folder: Path) -> FileLock:
    lock = FileLock(folder / _LOCK, mode=0o600)
    lock.acquire(blocking=False)
    return lock


def _is_private(folder: Path) -> bool:
    if folder.is_symlink() or not hasattr(os, "getuid"):
        return not folder.is_symlink()
    status = folder.stat()
    return status.st_uid == os.getuid() and not status.st_mode & 0o077


def _remove_abandoned(parent: Path) -> None:
    """What a client that was killed outright has left. A folder is locked before it is used."""
    for folder in parent.glob(f"{_UNNAMED}*{_SUFFIX}"):
        with suppress(OSError):  # Timeout is one.
            if _is_private(folder) and any(folder.glob(f"*{_RUN}*")):
                _locked(folder).release()
                shutil.rmtree(folder)
