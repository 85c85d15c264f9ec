"""The platforms: what people call them, and their rules for handles, from `names.toml`."""

import re
import tomllib
from enum import IntEnum
from importlib.resources import files
from typing import NamedTuple

from redshank.lang import pooled_words
from redshank.lang.lookalikes import as_letters


class Clarity(IntEnum):
    """How surely a word means the platform, as points of evidence."""

    VAGUE = 0
    SLANG = 1
    PLAIN = 2


class Platform(NamedTuple):
    """A platform: the `rule` that its handles match, and its own names by clarity.

    `numbers` captures an account's number where people give that in place of a name, and
    `by_phone` says that a phone number finds an account too.
    """

    name: str
    rule: str = r"[a-z0-9_][a-z0-9._-]{2,31}"
    plain: str = ""
    slang: str = ""
    vague: str = ""
    numbers: str = "(?!)"
    by_phone: bool = False

    def allows(self, handle: str) -> bool:
        return re.fullmatch(self.rule, handle) is not None and not handle.isdigit()


_DATA = tomllib.loads((files("redshank.platforms") / "names.toml").read_text("utf-8"))
OWN_TYPES = ("snapchat", "instagram", "twitter", "onlyfans")
"""The platforms whose handles have an entity type of their own."""
PLATFORMS = {name: Platform(name, **fields) for name, fields in _DATA["platforms"].items()}
UNKNOWN = PLATFORMS[""]

_STRETCH = re.compile(r"(.)\1\1+")
_UNLEET = as_letters(leave="29")


def skeleton(word: str) -> str:
    """A lower-case word with digits read as letters and stretched letters cut to one."""
    return _STRETCH.sub(lambda letters: letters[1], word.translate(_UNLEET))


NAMES = {
    skeleton(word): (platform, clarity)
    for platform in PLATFORMS.values()
    for clarity, words in zip(
        Clarity, (platform.vague, platform.slang, platform.plain), strict=True
    )
    for word in words.split()
}
"""Each platform and the clarity of a name for it, by that name's skeleton."""
_LOCAL = dict(pair.split("=") for pair in pooled_words("platform_names"))
NAMES |= {skeleton(word): NAMES[skeleton(name)] for word, name in _LOCAL.items() if word.isascii()}
LOCAL_NAMES = {
    word: NAMES.get(skeleton(name)) for word, name in _LOCAL.items() if not word.isascii()
}
"""The same for names in other scripts. A longer word that only holds such a name has None."""
TWO_WORD_NAMES = frozenset(map(skeleton, _DATA["two_word_names"].split()))
NAME_PARTS = frozenset(map(skeleton, _DATA["name_parts"].split()))
MAIL_PROVIDERS: dict[str, str] = _DATA["mail_providers"]
MAIL_ENDINGS = {kind: frozenset(each.split()) for kind, each in _DATA["mail_endings"].items()}
NOT_CONTACTS = {
    kind: re.sub(r"\n *", "", each).strip() for kind, each in _DATA["not_contacts"].items()
}
