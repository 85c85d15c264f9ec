"""Bytes to text."""

import io
import json
import re

from redshank.readers.account import Account
from redshank.readers.files import InputFile

SURROGATE = re.compile("[\ud800-\udfff]")
ENCODING_REMEDY = "Save it as UTF-8, or name its encoding with --encoding"


def _unicode_encoding(file: InputFile) -> str:
    # Despite its home, this only reads the byte-order mark and the pattern of zero bytes.
    return json.detect_encoding(file.head)


def preview(file: InputFile, encoding: str | None) -> str:
    """The start of the file, decoded well enough to recognise its format. Empty if binary."""
    text = file.head.decode(encoding or _unicode_encoding(file), "replace").lstrip("\ufeff")
    return "" if "\0" in text[:16] or text.count("\0") > len(text) // 4 else text


def text_stream(file: InputFile, encoding: str | None) -> io.TextIOWrapper:
    """For formats that are Unicode by definition. Undecodable bytes come out as surrogates."""
    encoding = encoding or _unicode_encoding(file)
    errors = "surrogatepass" if re.search("16|32", encoding) else "surrogateescape"
    return io.TextIOWrapper(file.stream, encoding, errors)


def whole_text(file: InputFile, encoding: str | None, account: Account) -> str:
    """For formats that people save in any encoding."""
    from charset_normalizer import from_bytes

    match = from_bytes(file.read_all(), cp_isolation=[encoding] if encoding else None).best()
    if match is None:
        raise file.error("is not text in a known encoding", ENCODING_REMEDY)
    return str(match).lstrip("\ufeff")


def without_surrogates(text: str) -> str:
    """Half an emoji cannot be encoded. One character replaces it, so that offsets hold."""
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)
