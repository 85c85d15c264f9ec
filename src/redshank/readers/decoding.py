"""Bytes to text."""

import io
import json
import re

from redshank.readers.account import Account
from redshank.readers.files import InputFile

SURROGATE = re.compile("[\ud800-\udfff]")
ENCODING_REMEDY = "Save it as UTF-8, or name its encoding with --encoding"

# Chat has too few accents to tell code pages apart: given more, chardet misreads Western names.
_LIKELY_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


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
    """For formats that are Unicode by definition. Undecodable bytes come out as surrogates."""
    encoding = encoding or _unicode_encoding(file)
    errors = "surrogatepass" if re.search("16|32", encoding) else "surrogateescape"
    return io.TextIOWrapper(file.stream, encoding, errors)


def whole_text(file: InputFile, encoding: str | None, account: Account) -> str:
    """For formats that people save as Unicode or as Windows text."""
    data = file.read_all()
    if encoding is None:
        encoding = _likely_encoding(data)
        if encoding == "Windows-1252" and not data.isascii():
            account.notices.append(
                f"{file.name}: is not UTF-8, and was read as Western European Windows text. "
                "If letters look wrong, name its encoding with --encoding."
            )
    text = data.decode(encoding, "replace")
    if "\ufffd" in text:
        _note_damage(file, data, encoding, account)
    return text.lstrip("\ufeff")


def _note_damage(file: InputFile, data: bytes, encoding: str, account: Account) -> None:
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        problem = f"is cut short or is not {encoding}, so some characters were lost"
        account.problem(file.error(problem, ENCODING_REMEDY, line))


def without_surrogates(text: str) -> str:
    """Half an emoji cannot be encoded. One character replaces it, so that offsets hold."""
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)
