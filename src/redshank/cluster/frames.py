"""The files in a work folder are runs of frames: a length, and then plain values."""

import marshal
import os
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

_LENGTH = struct.Struct("<Q")
# Later versions record which objects are shared, so equal values can give different bytes.
_MARSHAL_VERSION = 2


def frame(value: Any) -> bytes:
    packed = marshal.dumps(value, _MARSHAL_VERSION)
    return _LENGTH.pack(len(packed)) + packed


def frames(stream: IO[bytes], end: int | None = None) -> Iterator[Any]:
    """The values from the stream's position up to `end`, or to the end of the file."""
    while (end is None or stream.tell() < end) and (start := stream.read(_LENGTH.size)):
        yield marshal.loads(stream.read(*_LENGTH.unpack(start)))


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """A private file that gets its name once whole, since Dask may run a task twice at once."""
    descriptor, name = tempfile.mkstemp(dir=path.parent)
    with os.fdopen(descriptor, "wb") as stream:
        yield stream
    Path(name).replace(path)
