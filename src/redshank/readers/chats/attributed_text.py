"""The text that Apple's Messages keeps in archives: `attributedBody`, and the history of edits."""

import plistlib
import re
from typing import Any

from redshank.readers.jsonstream import mapping, mappings

# In a typedstream, the string is the first object, and "+" is the type of its bytes.
_STRING = re.compile(rb"NSString.{1,8}?\x84\x01\+(?:\x81(..)|\x82(....)|(.))", re.DOTALL)


def archived_text(archive: Any) -> str | None:
    """The string of an archived NSAttributedString, or None if it is damaged."""
    if not isinstance(archive, bytes) or (found := _STRING.search(archive)) is None:
        return None
    end = found.end() + int.from_bytes(found[1] or found[2] or found[3], "little")
    return archive[found.end() : end].decode(errors="replace") if end <= len(archive) else None


def history(summary: Any) -> tuple[list[str], bool]:
    """From `message_summary_info`: each wording, oldest first, and whether a part was unsent."""
    try:
        info = mapping(plistlib.loads(summary, fmt=plistlib.FMT_BINARY))
    except (ValueError, TypeError, RecursionError):
        return [], False
    edits = (edit for part in mapping(info.get("ec")).values() for edit in mappings(part))
    return [text for edit in edits if (text := archived_text(edit.get("t")))], bool(info.get("rp"))
