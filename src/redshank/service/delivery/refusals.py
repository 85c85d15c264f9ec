"""Reads a target's refusal: which fields it names, and how long it asks us to wait.

A refusal may quote what we sent, which can be chat text, so nothing but names is kept of it.
"""

import json
import re
import time
from collections.abc import Iterator, Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any

from redshank.service.store.outbox import LONGEST_WAIT

READ_BYTES = 64 * 2**10
_MOST_FIELDS = 8
_NAME = r"[\w/$][\w./\[\] -]{0,79}"
_WORD = r"[\w/][\w./\[\]-]{0,79}"
_QUOTE = r"""\\?['"`]"""
_QUOTED = rf"{_QUOTE}({_NAME}){_QUOTE}"
_KIND = "(?:field|property|parameter|attribute)"
_FAULT = r"(?:is (?:required|missing|invalid|not)|must|should|cannot|can't)\b"
_PLACE_KEYS = "field|pointer|instancePath|path|loc|param|parameter|property|missingProperty|name"

# These say that the name is a field's, so it may be one that we never sent.
_CERTAIN = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b{_KIND}:? {_QUOTED}",
        rf"{_QUOTED} is a required property",
        r"when the item was created: (\w{1,80})",  # Coop, of a thread with no time.
    )
]
# These may as well have found a value.
_LIKELY = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf'"(?:{_PLACE_KEYS})"\s*:\s*"#?({_NAME})"',
        rf"{_QUOTED} {_FAULT}",
        rf"\b(?:missing|unknown|unexpected|invalid|required) {_KIND}:? (?!roles for )({_WORD})",
    )
]
# These find ordinary words too, so they count only for a field that we sent.
_POSSIBLE = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![\w./\[\]-])({_WORD}):? {_FAULT}",
        rf"\b(?:invalid|missing|bad|{_KIND}):? (?:{_QUOTE})?({_WORD})",
        rf'"({_WORD})"\s*:\s*\[\s*"(?!/errors/)',
    )
]
_PLACE_LIST = re.compile(rf'"(?:{_PLACE_KEYS})"\s*:\s*\[([^\[\]]{{1,200}})\]')
_PHRASES = {
    "could not find an Item Type": "typeId",
    "thread messages must all be valid Content Types": "reportedItemThread",
}


def fields_named(answer: str, sent: bytes, headers: Mapping[str, str]) -> list[str]:
    """The fields that an answer blames, in JSON or in prose. It need not be whole."""
    parts = list(_parts(json.loads(sent)))
    keys = {text for is_key, text in parts if is_key}
    values = _bare(" ".join([*(text for is_key, text in parts if not is_key), *headers.values()]))

    def is_ours(name: str) -> bool:
        steps = [step for step in re.findall(r"\w+", name) if step != "body"]
        # A short number is a place in a list.
        named = [step for step in steps if not (step.isdigit() and len(step) < 4)]
        return name in keys or bool(named and keys.issuperset(named))

    def is_no_value(name: str) -> bool:
        last = re.findall(r"\w+", name)[-1:]
        return is_ours(name) or any(_bare(step) not in values for step in last)

    found = [m[1] for p in _CERTAIN for m in p.finditer(answer) if _bare(m[0]) not in values]
    likely = [".".join(re.findall(r"\w+", place)) for place in _PLACE_LIST.findall(answer)]
    likely += [name for pattern in _LIKELY for name in pattern.findall(answer)]
    found += filter(is_no_value, dict.fromkeys(likely))
    found += filter(is_ours, (name for pattern in _POSSIBLE for name in pattern.findall(answer)))
    if not found:
        found = [name for phrase, name in _PHRASES.items() if phrase in answer][:1]
    return list(dict.fromkeys(name.strip(". ") for name in found))[:_MOST_FIELDS]


def wait_asked(retry_after: str) -> float:
    """The seconds in a `Retry-After`, up to an hour. One that cannot be read asks for none."""
    try:
        if re.fullmatch(r"\d+(\.\d+)?", retry_after.strip()):
            seconds = float(retry_after)
        else:
            moment = parsedate_to_datetime(retry_after)
            seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), LONGEST_WAIT)


def _parts(content: Any) -> Iterator[tuple[bool, str]]:
    """Every key and every value in JSON, with whether it is a key."""
    if isinstance(content, dict):
        yield from ((True, key) for key in content)
        content = list(content.values())
    if isinstance(content, list):
        for item in content:
            yield from _parts(item)
    else:
        yield False, str(content)


def _bare(text: str) -> str:
    """A text's letters and digits, so that no escaping or spacing can hide a quotation."""
    return re.sub(r"[\W_]", "", text).casefold()
