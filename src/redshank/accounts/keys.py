"""Tells a key that stands for one person from one that stands for many."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

from redshank.chat.context.traces import fingerprint, stand_in

_SHARED = tomllib.loads(files(__package__).joinpath("shared_keys.toml").read_text("utf-8"))
_OWNER, _MISSING, _ANYONE = (frozenset(_SHARED[kind]) for kind in ("owner", "missing", "anyone"))
_TAG = re.compile(r"(?:#[0-9a-f]{10})+\Z")
_FILLER = re.compile(r"[\s()\[\]<>_\u200b-\u200f\u2060\ufeff-]+")


@lru_cache(maxsize=4_096)
def is_shared(key: str) -> bool:
    """Whether many people may write under `key`.

    Only the key counts. Anyone can take "Deleted User" as a display name, and must not hide by it.

    >>> [is_shared(key) for key in ("[deleted]", " ", "(account owner)", "ana")]
    [True, True, True, False]
    """
    words = _words(name := untagged(key))
    return not words or is_anyones(name) or (words in _OWNER and name == key)


def is_anyones(name: str) -> bool:
    """Whether `name` is one that an app gives to many people, with no tag to narrow it."""
    return name in _MISSING or _words(name) in _ANYONE


def is_app(key: str) -> bool:
    """Whether `key` is the one under which an app posts its own notices."""
    return _words(untagged(key)) == "system"


def untagged(key: str) -> str:
    """`key` without the tag that a reader adds to a display name."""
    return _TAG.sub("", key)


def account_key(conversation: str, author: str) -> str:
    """What an author is called across conversations. A shared key holds only within one."""
    return f"{author} in {conversation}" if is_shared(author) else author


def _words(name: str) -> str:
    return _FILLER.sub(" ", name).strip().casefold()


def keys_of(person: str) -> tuple[str, str]:
    """Their own key, and the one under which a crowded chat knows them once they fall silent."""
    return person, stand_in(fingerprint(person))
