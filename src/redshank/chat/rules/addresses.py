"""Tells a team's own domains and handles from any others.

They are compared as typed, in any letter case. A look-alike is somebody else's.
"""

import re
from collections.abc import Collection
from itertools import accumulate

from redshank.chat.rules.phrases import without, words_in
from redshank.platforms.names import LOCAL_NAMES, NAMES, Clarity, skeleton
from redshank.records import Entity

_LONGEST = 300
_MOST_WORDS = 16
"""Of a clause that only points to an address. A longer one says more."""
_REACH = 3
"""How many words from a handle its platform's name may stand."""
_ADDRESS = re.compile(r"[@0-9a-z_][!#-&*+\--:=?-Z_a-z~\u00c0-\u052f]*+", re.IGNORECASE)
_OPENING = re.compile(r"^(?:https?://)?(?:www\.|\*\.)?")
_DOMAIN = re.compile(r"(?:[\w-]+\.)+[^\W\d]{2,}(?:/[\w.@+-]+)*")
_HANDLE = re.compile(r"\w[\w.#-]+")
_LOOKS_LIKE_ONE = re.compile(r"@|\w[._]\w|\d{5}")
_CALL = re.compile(r"call|phone|video|cam\b|voice|\bvc\b|\btext", re.IGNORECASE)
_CLAUSE = re.compile(r"[^.?!;,\n。？！，、；،؟।]+")
_DOMAIN_MARK, _HANDLE_MARK = "\0", "\1"
_NO_MARKS = str.maketrans(_DOMAIN_MARK + _HANDLE_MARK, "  ")


def as_domain(text: str) -> str | None:
    domain = _OPENING.sub("", text.strip().lower()).rstrip("/")
    return domain if len(domain) <= _LONGEST and _DOMAIN.fullmatch(domain) else None


def as_handle(text: str) -> str | None:
    handle = text.strip().lower().removeprefix("@")
    return handle if _HANDLE.fullmatch(handle) else None


class OwnAddresses:
    """A domain covers its subdomains, its pages and its email addresses."""

    def __init__(self, domains: Collection[str], handles: Collection[str]) -> None:
        self._domains, self._handles = frozenset(domains), frozenset(handles)

    def __bool__(self) -> bool:
        return bool(self._domains or self._handles)

    def has(self, contact: Entity) -> bool:
        value = (contact.value or "").lower()
        return value in self._handles or self._is_domain(value)

    def without_pointers(self, text: str) -> str:
        """`text` less each clause that points to an own address, and to nowhere else.

        Without its address, "message me on" would still read as a move to another app.
        """
        masked = _ADDRESS.sub(self._masked, text.translate(_NO_MARKS))
        if _DOMAIN_MARK not in masked and _HANDLE_MARK not in masked:
            return text
        cuts = (each.span() for each in _CLAUSE.finditer(masked) if _only_points(each[0]))
        return without(text, cuts)

    def _masked(self, match: re.Match[str]) -> str:
        """An address as a mark of its kind and of its length, so that its dots end no clause."""
        typed = match[0].rstrip(".!?:")
        if (address := typed.lower()).removeprefix("@") in self._handles:
            mark = _HANDLE_MARK
        elif "." in address and self._is_domain(address):
            mark = _DOMAIN_MARK
        elif _LOOKS_LIKE_ONE.search(address):
            mark = "@"
        else:
            return match[0]
        return mark.ljust(len(typed)) + match[0][len(typed) :]

    def _is_domain(self, address: str) -> bool:
        if len(address) > _LONGEST:
            return False
        host, *path = re.split("[/?#]", _OPENING.sub("", address))
        labels = host.rpartition("@")[2].split(".")
        hosts = (".".join(labels[at:]) for at in range(len(labels) - 1))
        pages = ["", *accumulate(f"/{part}" for part in path)]
        return any(each + page in self._domains for each in hosts for page in pages)


def _only_points(clause: str) -> bool:
    chunks = clause.split()
    if len(chunks) > _MOST_WORDS or "@" in clause or _CALL.search(clause):
        return False
    handles = [at for at, chunk in enumerate(chunks) if _HANDLE_MARK in chunk]
    if not (apps := [at for at, chunk in enumerate(chunks) if _names_an_app(chunk)]):
        return bool(handles) or _DOMAIN_MARK in clause
    return len(apps) == 1 and any(abs(apps[0] - at) <= _REACH for at in handles)


def _names_an_app(chunk: str) -> bool:
    known = (NAMES.get(skeleton(word.lower())) for word in words_in(chunk))
    return any(each and each[1] > Clarity.VAGUE for each in known) or (
        not chunk.isascii() and any(name in chunk.lower() for name in LOCAL_NAMES)
    )
