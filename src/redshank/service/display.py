"""Times, languages and users' text, as the console and the case file put them before people."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime, time
from typing import Any

from babel import Locale

ACTIONS = {
    "open": "Opened",
    "reopen": "Reopened",
    "update": "Updated",
    "report": "A player's report was sent in",
    "claim": "Claimed",
    "release": "Released",
    "view": "Viewed",
    "reveal": "Text read",
    "escalate": "Escalated",
    "dismiss": "Dismissed",
    "note": "Note",
    "label": "Line corrected",
    "hold": "Put on hold",
    "unhold": "Hold lifted",
    "export.case": "Exported",
    "deliver": "Delivered",
    "erase.author": "An author erased",
    "erase.evidence": "Some evidence erased",
    "erase.overrule": "Protection from erasure overruled",
}
_LETTERS_LOOKED_AT = 1_000


def action(entry: Mapping[str, Any]) -> str:
    """What an entry in a case's history did."""
    if entry["detail"].get("wrong_person"):
        return "Dismissed as the wrong person"
    return ACTIONS.get(entry["action"], str(entry["action"]))


def direction(text: str) -> str:
    """The way that most of a text's letters run. A browser would go by the first, which is often
    a name or an app's in Latin letters."""
    kinds = Counter(map(unicodedata.bidirectional, text[:_LETTERS_LOOKED_AT]))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def language_names(codes: Iterable[str]) -> str:
    return ", ".join(Locale("en").languages.get(code, code) for code in codes)


def zoned(iso: str) -> str:
    """An ISO 8601 time with its zone spelled out, or with the fact that it came without one.

    >>> zoned("2026-03-14T16:02:00Z"), zoned("2026-03-14T16:02+05:30"), zoned("16:02")
    ('2026-03-14 16:02:00 UTC', '2026-03-14 16:02:00 UTC+05:30', '16:02 (zone not given)')
    """
    for kind in (datetime, time):
        try:
            moment = kind.fromisoformat(iso)
        except ValueError:
            continue
        if moment.tzinfo:
            bare = moment.replace(tzinfo=None, microsecond=0)
            return f"{bare} {moment.tzname()}"
    return f"{iso.replace('T', ' ')} (zone not given)"


def duration(seconds: float) -> str:
    """
    >>> [duration(seconds) for seconds in (5, 600, 9000, 400_000)]
    ['5 s', '10 min', '2.5 h', '4.6 days']
    """
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 48 * 3600 else f"{seconds / 86400:.1f} days"
