"""Bytes to text."""

import codecs
import io
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import IO

from redshank.readers.account import Account
from redshank.readers.files import InputFile
from redshank.readers.limits import MAX_LINE_LENGTH
from redshank.readers.streams import CHUNK

SURROGATE = re.compile("[\ud800-\udfff]")
ENCODING_REMEDY = "Save it as UTF-8, or name its encoding with --encoding"

# Chat has too few accents to tell code pages apart: given more, chardet misreads Western names.
_LIKELY_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SAMPLE = 1 << 20

# Unlike U+FFFD, half an emoji cannot have been in the file, so it marks the bytes that were lost.
_LOST = "\udfff"
codecs.register_error("redshank.mark", lambda error: (_LOST, error.end))


def _unicode_encoding(file: InputFile) -> str:
    # Despite its home, this only reads the byte-order mark and the pattern of zero bytes.
    return json.detect_encoding(file.head)


def preview(file: InputFile, encoding: str | None) -> str:
    """The start of the file, decoded well enough to recognise its format. Empty if binary."""
    text = file.head.decode(encoding or _unicode_encoding(file), "replace").lstrip("\ufeff")
    if "\0" in text[:16] or text.count("\0") > len(text) // 4:
        return ""
    if "\ufffd" in text[:-1] and not encoding:
        return file.head.decode(_likely_encoding(file.head), "replace").lstrip("\ufeff")
    return text


def _likely_encoding(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_LIKELY_ENCODINGS)
    return found["encoding"] or "utf-8"  # None is for binary data, but a message can look so.


def text_stream(file: InputFile, encoding: str | None) -> io.TextIOWrapper:
    """The text of a format that is always Unicode. Undecodable bytes come out as surrogates."""
    encoding = encoding or _unicode_encoding(file)
    errors = "surrogatepass" if re.search("16|32", encoding) else "surrogateescape"
    return io.TextIOWrapper(file.stream, encoding, errors)


def unicode_chunks(file: InputFile, encoding: str | None, account: Account) -> Iterator[str]:
    """The text of a Unicode format, in chunks. Undecodable bytes are replaced and reported."""
    stream = io.TextIOWrapper(file.stream, encoding or _unicode_encoding(file), "redshank.mark", "")
    return _mended(file, stream.encoding, iter(partial(stream.read, CHUNK), ""), account)


def text_lines(
    file: InputFile, encoding: str | None, account: Account, newline: str | None = None
) -> Iterator[str]:
    """The lines of a file saved as Unicode or as Windows text. `newline` is None or "\\n"."""
    return chain.from_iterable(lots_of_lines(file, encoding, account, newline))


def lots_of_lines(
    file: InputFile, encoding: str | None, account: Account, newline: str | None = None
) -> Iterator[list[str]]:
    """The same lines, about 64 KB at a time."""
    with seekable_copy(file) as copy:
        # The first letter that tells the encodings apart may be anywhere.
        chunks = iter(partial(copy.read, CHUNK), b"")
        sample = next((chunk for chunk in chunks if not chunk.isascii()), file.head)
        encoding = encoding or _noted_encoding(file, sample + copy.read(_SAMPLE), account)
        copy.seek(0)
        stream = io.TextIOWrapper(copy, encoding, "redshank.mark", newline)
        pieces = iter(lambda: stream.read(CHUNK) + stream.readline(MAX_LINE_LENGTH + 1), "")
        done = 0
        for piece in _mended(file, stream.encoding, pieces, account):
            lines = io.StringIO(piece, "\n").readlines()
            done += len(lines)
            if lines and len(lines[-1]) > MAX_LINE_LENGTH:
                yield lines[:-1]
                too_long = f"is longer than {MAX_LINE_LENGTH:,} characters"
                raise file.error(too_long, "Check that it is the right file", done)
            yield lines


@contextmanager
def seekable_copy(file: InputFile) -> Iterator[IO[bytes]]:
    with tempfile.SpooledTemporaryFile(_SAMPLE) as copy:
        shutil.copyfileobj(file.stream, copy)
        copy.seek(0)
        yield copy


def whole_text(file: InputFile, encoding: str | None, account: Account) -> str:
    """All the text of a file saved as Unicode or as Windows text."""
    data = file.read_all()
    encoding = encoding or _noted_encoding(file, data, account)
    text = data.decode(encoding, "redshank.mark")
    return "".join(_mended(file, encoding, iter([text]), account))


def _noted_encoding(file: InputFile, sample: bytes, account: Account) -> str:
    encoding = _likely_encoding(sample)
    if encoding == "Windows-1252" and not sample.isascii():
        account.notices.append(
            f"{file.name}: is not UTF-8, and was read as Western European Windows text. "
            "If letters look wrong, name its encoding with --encoding."
        )
    return encoding


def _mended(
    file: InputFile, encoding: str, pieces: Iterator[str], account: Account
) -> Iterator[str]:
    """`pieces` without undecodable bytes."""
    line, is_reported = 1, False
    problem = f"is cut short or is not {encoding}, so some characters were lost"
    try:
        for number, piece in enumerate(pieces):
            if not piece.isascii() and not _is_encodable(piece):
                if _LOST in piece and not is_reported:
                    place = line + piece.count("\n", 0, piece.index(_LOST))
                    account.problem(file.error(problem, ENCODING_REMEDY, place))
                    is_reported = True
                piece = without_surrogates(piece)
            line += piece.count("\n")
            yield piece if number else piece.lstrip("\ufeff")
    except UnicodeError:  # UTF-16 with no byte-order mark.
        raise file.error(f"is not {encoding}", ENCODING_REMEDY, line) from None


def _is_encodable(text: str) -> bool:
    """Several times quicker than a search for half an emoji."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def without_surrogates(text: str) -> str:
    """`text` with U+FFFD for each half of an emoji, so that it can be encoded and offsets hold."""
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)
