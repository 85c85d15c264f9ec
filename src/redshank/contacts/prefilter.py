"""A quick look at a text's words, to spare most texts the decoders."""

import re
from functools import lru_cache

from redshank.contacts.emails import AT_WORDS, PROVIDER_SKELETONS
from redshank.contacts.phones.lexicon import IN_COMPANY, Form
from redshank.contacts.phones.numerals import read_word
from redshank.contacts.phones.runs import FEWEST_DIGITS
from redshank.platforms.names import NAMES, skeleton
from redshank.text import fold

# Each kind of hint has a field of its own in one integer, so that one sum counts them all.
_FIELD = 30
(
    _SURE_DIGIT,
    _ANY_DIGIT,
    _AT,
    _DOMAIN,
    _PLATFORM,
    _VAGUE_PLATFORM,
    _NAME,
    _LETTER,
    _TALK,
) = (1 << _FIELD * field for field in range(9))
_COUNT = (1 << _FIELD) - 1
_EVERYTHING = FEWEST_DIGITS * (_SURE_DIGIT + _ANY_DIGIT) + _AT + _DOMAIN + _PLATFORM + _TALK

_WORD = re.compile(r"(?:[^\W_]|[!|$])+")
_TOKEN = re.compile(r"[a-z0-9]+|[^\x00-\x7f]")
_AT_WORDS = frozenset(["at", "att", "4t", "chez", "atsign", "snabel", *AT_WORDS.split("|")])
_DOMAIN_WORDS = frozenset(
    "dot d0t dott period stop fullstop point punto punkt ponto punt kropka com c0m net org edu "
    "dotcom dotnet dotorg".split()
)
_NAME_ENDINGS = frozenset(
    map(skeleton, "fans fanz tok tock gamer cash bird yellow tube pal".split())
)
_VAGUE = frozenset(map(skeleton, "of x app add follow find dm message msg pm hit id name".split()))
_TALK_WORDS = frozenset(
    """number numbers num digits phone cell mobile email mail gmail whatsapp contact reach yours urs
    mine text txt call add user numero nummer socials""".split()
)
_NAME_MARK = re.compile(r"[_@]|\w:|^:$|[a-z]\d|\d[a-z]|[a-z][.][a-z]|underscore|^dot$")
_SELDOM_DIGITS = frozenset("i so to too for oh um once free sick lol ill".split())
_CONTRACTIONS = frozenset(["", "s", "t", "m", "d", "ll", "re", "ve"])
_NUMERIC = "0123456789-./(),"
_LONGEST_CHUNK = 200
_PLAIN_ENDS = ".,?!\"'()"


class Hints(int):
    """What a text may hold. Each answer errs on the side of yes."""

    __slots__ = ()

    @property
    def digits(self) -> int:
        return self & _COUNT

    @property
    def phone(self) -> bool:
        return (self.digits >= 4 and self // _ANY_DIGIT & _COUNT >= FEWEST_DIGITS) or self._spaced

    @property
    def email(self) -> bool:
        return (self._has(_AT) and self._has(_DOMAIN)) or self._spaced

    @property
    def handle(self) -> bool:
        vague = self._has(_VAGUE_PLATFORM) and self._has(_NAME)
        return self._has(_PLATFORM) or vague or self._spaced

    @property
    def continues(self) -> bool:
        """Whether the text may be the rest of a contact that began before it."""
        return self._has(_AT + _DOMAIN + _NAME + _SURE_DIGIT)

    @property
    def talk(self) -> bool:
        """Whether the text may ask for a contact, or announce one."""
        return self._has(_TALK) or self._has(_PLATFORM)

    @property
    def _spaced(self) -> bool:
        return self // _LETTER & _COUNT >= 2

    def _has(self, hint: int) -> bool:
        return bool(self & hint * _COUNT)


def hints(text: str) -> Hints:
    read = _chunk_hints if len(text) <= _LONGEST_CHUNK else _any_chunk_hints
    return Hints(sum(map(read, text.split())))


def is_plain_talk(found: int) -> bool:
    """Whether the hints rule out every contact, every part of one and every request for one."""
    if found & _ALWAYS_NOTABLE:
        return False
    if found & _AT * _COUNT and found & _DOMAIN * _COUNT:
        return False
    return not (found & _VAGUE_PLATFORM * _COUNT and found & _NAME * _COUNT)


_ALWAYS_NOTABLE = (_PLATFORM + _TALK) * _COUNT + (_SURE_DIGIT + _LETTER) * (_COUNT - 1)


def _any_chunk_hints(chunk: str) -> int:
    """Keeps long chunks out of the cache, whose size counts entries and not characters."""
    if len(chunk) <= _LONGEST_CHUNK:
        return _chunk_hints(chunk)
    return _EVERYTHING if chunk.strip(_NUMERIC) else FEWEST_DIGITS * (_SURE_DIGIT + _ANY_DIGIT)


@lru_cache(maxsize=65_536)
def _chunk_hints(chunk: str) -> int:
    word = chunk.strip(_PLAIN_ENDS).replace("’", "'")
    if word.isascii():
        head, _, ending = word.partition("'")
        if head.isalpha() and ending in _CONTRACTIONS and chunk != "(a)":
            if not ending:
                return _word_hints(head)
            return _token_hints(head.lower()) if len(head) > 1 else 0
    if not chunk.strip(_NUMERIC) and (digits := sum(map(str.isdigit, chunk))):
        return (digits + chunk.count("()")) * (_SURE_DIGIT + _ANY_DIGIT)
    text = chunk if chunk.isascii() else fold(chunk).text
    lower = text.lower()
    found = sum(map(_digit_hints, _WORD.findall(text))) + _case_hints(text)
    tokens = _TOKEN.findall(lower)
    if not lower.isascii() and any(char.isalpha() and not char.isascii() for char in lower):
        # How a word in another script folds depends on its neighbours.
        return _EVERYTHING
    found += sum(map(_token_hints, tokens))
    if re.search(r"[@#]|\w[*&]\w|%40|[\[({<]a[\])}>]|[^\x00-\x7f]", lower):
        found += _AT + _TALK * (lower.strip(_PLAIN_ENDS) in ("#", "@"))
    if re.search(r"\.[a-z]|^\.$|[a-z],[a-z]|[\[({<]\.|[^\x00-\x7f]", lower):
        found += _DOMAIN
    if _NAME_MARK.search(lower):
        found += _NAME
    if re.search(r"[$*][a-z]|\.[a-z]{2,3}/|^/$|f@n", lower) or skeleton("".join(tokens)) in NAMES:
        found += _PLATFORM
    return found + _PLATFORM * (skeleton(lower.strip(":,.")) in NAMES and not text.isalnum())


@lru_cache(maxsize=32_768)
def _word_hints(word: str) -> int:
    return _digit_hints(word) + _token_hints(word.lower()) + _case_hints(word)


def _digit_hints(word: str) -> int:
    found = _ANY_DIGIT * (word.lower() in IN_COMPANY)
    for piece in read_word(word):
        count = len(piece.digits) + (piece.form in (Form.REPEAT, Form.PLURAL))
        found += count * (_ANY_DIGIT + _SURE_DIGIT * (word.lower() not in _SELDOM_DIGITS))
    return found


def _case_hints(word: str) -> int:
    if word.strip(":") in ("OF", "X"):
        return _PLATFORM
    if word.islower() or word.istitle() or word == word.upper():
        return 0
    return _NAME + (_AT + _DOMAIN) * ("AT" in word) + _DOMAIN * ("DOT" in word)


@lru_cache(maxsize=32_768)
def _token_hints(token: str) -> int:
    bare = skeleton(token)
    found = 0
    if bare in _VAGUE:
        found += _VAGUE_PLATFORM
    elif bare in NAMES or bare in _NAME_ENDINGS or token in ("hmu", "slash"):
        found += _PLATFORM
    if token in _AT_WORDS:
        found += _AT
    if token in _DOMAIN_WORDS or bare in PROVIDER_SKELETONS:
        found += _DOMAIN + _AT * (token == "gmail")
    elif token.endswith(("dotcom", "dotorg", "dotnet", "dotedu")):
        found += _AT + _DOMAIN
    if token in ("dot", "underscore"):
        found += _NAME
    if len(token) == 1 and "b" <= token <= "z" and token not in "iu":
        found += _LETTER
    return found + _TALK * (token in _TALK_WORDS)
