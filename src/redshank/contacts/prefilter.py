"""A quick look at a text's words, to spare most texts the decoders."""

import re
import unicodedata
from functools import cache, lru_cache

from redshank.contacts.emails.domains import PROVIDER_SKELETONS
from redshank.contacts.mentions import INITIAL, in_other_scripts
from redshank.contacts.number_words import IN_COMPANY, Form
from redshank.contacts.phones.numerals import read_word
from redshank.contacts.phones.runs import FEWEST_DIGITS, TOKEN
from redshank.contacts.rewriting import unescaped
from redshank.contacts.scripts import (
    FOREIGN,
    GLUED_PLATFORM,
    SCRIPTS,
    fold_apart,
    has_foreign_letters,
    set_apart,
)
from redshank.lang import compiled, languages, pooled_pattern, pooled_words
from redshank.lang.scripts import CYRILLIC
from redshank.memo import Memo
from redshank.platforms.names import NAME_PARTS, NAMES, skeleton
from redshank.platforms.profiles import names_platform
from redshank.text import fold, look_alike

_SURE_DIGIT, _ANY_DIGIT, _AT, _DOMAIN, _LETTER = "9", "0", "@", ".", "L"
_PLATFORM, _VAGUE_PLATFORM, _NAME, _TALK = "P", "V", "N", "T"
_ESCAPE, _OTHER_SCRIPT, _IN_COMPANY = "E", "S", "C"
_NUMBER = FEWEST_DIGITS * (_SURE_DIGIT + _ANY_DIGIT)
_EVERYTHING = _NUMBER + _AT + _DOMAIN + _PLATFORM + _TALK + _ESCAPE


def _cues(*roles: str) -> frozenset[str]:
    """The first words of all languages' phrases for these roles, other than single letters."""
    firsts = (re.split("[_-]", phrase)[0] for role in roles for phrase in pooled_words(role))
    return frozenset(word for word in firsts if len(word) > 1 or not word.isascii())


_WORD = re.compile(r"(?:[^\W_]|[!|$])+")
_TOKEN = re.compile(r"[a-z0-9]+|[^\x00-\x7f]")
_AT_WORDS = _cues("at_words", "everyday_at_words", "mail_nouns") | {"t", "cong"}
_DOMAIN_WORDS = _cues("dot_words") | {
    "com",
    "c0m",
    "net",
    "org",
    "edu",
    "gov",
    "ac",
    "dotcom",
    "dotnet",
    "dotorg",
}
_PLATFORM_WORDS = _cues("handle_slang", "slash_words")
_VAGUE = frozenset(map(skeleton, ["of", "x", "app", "line", "face", *_cues("handle_verbs")]))
_TALK_WORDS = _cues("phone_nouns", "email_nouns", "contact_talk")
_NAME_WORDS = _cues("unfinished_marks")
_ADDRESS = re.compile(r"\.(?:[a-z]{2,6}/|(?:t\.me|bsky|tumblr|etsy|vsco)\b)|:/")
_WEB_ADDRESS = re.compile(r"https?://[\w.~%/?#=&+-]+", re.ASCII)
_NAME_MARK = re.compile(r"[_@]|\w:|^:$|[a-z]\d|\d[a-z]|[a-z][.][a-z]|underscore")
_SELDOM_DIGITS = pooled_words("seldom_digits")
_CONTRACTIONS = {"", *pooled_words("contractions")}
_NUMERIC = "0123456789-./(),"
_LONGEST_CHUNK = 200
_SPACED_LETTERS = re.compile(
    r"(?<![^\W_])(?:(?:[^\W_][\W_]{1,3}){2}[^\W_]|(?i:s\W{1,3}c|o\W{1,3}f))(?![^\W_])"
    r"|[\u2460-\u24ff\U0001f100-\U0001f1ff]"
)
_ONLY_FOREIGN = rf"[{FOREIGN}。、，！？…～,.?!]+"
_TALK_ROLES = (
    *("names_phone", "names_email", "names_handle", "says_mine", "invites_call"),
    *("asks_to_call", "asks_to_add", "asks_in_return"),
)
_PLAIN_ENDS = ".,?!\"'()"


class Hints(str):
    """What a text may hold, as one character for each hint. Each answer errs on the side of yes."""

    __slots__ = ()

    @property
    def digits(self) -> int:
        return self.count(_SURE_DIGIT)

    @property
    def phone(self) -> bool:
        is_enough = self.digits >= 4 or self.count(_IN_COMPANY) >= FEWEST_DIGITS
        return (is_enough and self.count(_ANY_DIGIT) >= FEWEST_DIGITS) or self._spaced

    @property
    def email(self) -> bool:
        return (_AT in self and _DOMAIN in self) or self._spaced

    @property
    def handle(self) -> bool:
        return _PLATFORM in self or (_VAGUE_PLATFORM in self and _NAME in self) or self._spaced

    @property
    def escaped(self) -> bool:
        return _ESCAPE in self

    @property
    def continues(self) -> bool:
        """Whether the text may be the rest of a contact that began before it."""
        return _AT in self or _DOMAIN in self or _NAME in self or _SURE_DIGIT in self

    @property
    def talk(self) -> bool:
        """Whether the text may ask for a contact, or announce one."""
        return _TALK in self or _PLATFORM in self

    @property
    def is_plain_talk(self) -> bool:
        """Whether the text can hold no contact, no part of one and no request for one."""
        if not self.strip(_ANY_DIGIT):
            return True
        return not (_TALK in self or self.digits > 1 or self.phone or self.email or self.handle)

    @property
    def _spaced(self) -> bool:
        return self.count(_LETTER) >= 2


def hints(text: str) -> Hints:
    """The hints of all the words in `text`. Each word's are worked out once, and remembered."""
    found = "".join(_CHUNKS.of(text.split()))
    if found.count(_LETTER) > 1 and not _SPACED_LETTERS.search(text):
        found = found.replace(_LETTER, "")
    if _OTHER_SCRIPT in found:
        found = found.replace(_OTHER_SCRIPT, "") + _TALK * _is_talk_in_other_script(text)
    return Hints(found)


def _is_talk_in_other_script(text: str) -> bool:
    """Words of these scripts touch or take endings, so the patterns themselves are tried."""
    lower = unicodedata.normalize("NFKC", text).lower()
    return any(letters.search(lower) and talk.search(lower) for letters, talk in _talk_by_script())


@cache
def _talk_by_script() -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    found = []
    for script, letters in SCRIPTS.items():
        written = (each.patterns for each in languages() if each.script == script)
        sources = [
            patterns[role] for patterns in written for role in _TALK_ROLES if role in patterns
        ]
        found.append((re.compile(f"[{letters}]"), re.compile("|".join(sources))))
    return found


def _any_chunk_hints(chunk: str) -> str:
    """A chunk's hints. A long one is not read closely."""
    if len(chunk) <= _LONGEST_CHUNK:
        return _chunk_hints(chunk)
    if _is_other_site(chunk):
        return ""
    return _EVERYTHING if chunk.strip(_NUMERIC) else _NUMBER


_CHUNKS = Memo(_any_chunk_hints)


def _chunk_hints(chunk: str) -> str:
    word = chunk.strip(_PLAIN_ENDS).replace("’", "'")
    if word.isascii():
        head, _, ending = word.partition("'")
        if head.isalpha() and ending in _CONTRACTIONS and chunk != "(a)":
            if not ending:
                return _word_hints(head)
            return _token_hints(head.lower()) if len(head) > 1 else ""
    if not chunk.strip(_NUMERIC) and (digits := sum(map(str.isdigit, chunk))):
        return (digits + chunk.count("()")) * (_SURE_DIGIT + _ANY_DIGIT)
    if _is_other_site(chunk):
        return ""
    if unescaped(chunk):
        return _EVERYTHING
    if has_foreign_letters(chunk):
        return _mixed_hints(chunk)
    return _latin_hints(chunk if chunk.isascii() else fold(chunk).text)


def _is_other_site(chunk: str) -> bool:
    """Whether a chunk is just a web address that can hold no contact."""
    if not _WEB_ADDRESS.fullmatch(chunk):
        return False
    plain = unescaped(chunk)
    lower = (plain.text if plain else chunk).lower()
    return not ("@" in lower or "phone=" in lower or names_platform(lower))


def _mixed_hints(chunk: str) -> str:
    """The hints of a chunk that has letters of another script."""
    is_plain = compiled(_ONLY_FOREIGN).fullmatch(chunk) is not None
    text = set_apart(unicodedata.normalize("NFKC", chunk)) if is_plain else fold_apart(chunk).text
    lower = text.lower()
    found = _OTHER_SCRIPT + _PLATFORM * any(in_other_scripts(lower))
    found += _PLATFORM * bool(pooled_pattern("group_number").search(lower))
    for word in TOKEN.findall(lower if is_plain else text):
        found += _digit_hints(word) + _AT * (word in _AT_WORDS) + _DOMAIN * (word in _DOMAIN_WORDS)
    rest = [] if is_plain else compiled(f"[{FOREIGN}。、・]+").sub(" ", text).split()
    # Among Latin words, one of only look-alike letters is read as Latin.
    if compiled(f"[{CYRILLIC}]").search(text) and all(map(look_alike, filter(str.isalpha, text))):
        latin = _latin_hints("".join(look_alike(char) or char for char in text))
        found += latin.replace(_LETTER, "") if is_plain else latin
    latin = "".join(_latin_hints(part, digits=False) for part in rest)
    return found + latin.replace(_VAGUE_PLATFORM, _PLATFORM)


@lru_cache(maxsize=8_192)
def _latin_hints(text: str, digits: bool = True) -> str:
    lower = text.lower()
    found = "".join(map(_digit_hints, _WORD.findall(text) if digits else ())) + _case_hints(text)
    tokens = _TOKEN.findall(lower)
    if not lower.isascii() and any(char.isalpha() and not char.isascii() for char in lower):
        # How a word in another script folds depends on its neighbours.
        return _EVERYTHING
    found += "".join(map(_token_hints, tokens))
    if re.search(
        r"[@#>]|\w[*&%$^!=]\w|^\(\)$|[\[({]\w{2,12}[\])}]\w|\[\]|\{\}|[\[({<]a[\])}>]|[^\x00-\x7f]",
        lower,
    ):
        found += _AT + _TALK * (lower.strip(_PLAIN_ENDS) in ("#", "@"))
    if re.search(r"\.[a-z]|^\.$|[a-z]>|[a-z],[a-z]|[\[({<`\"']\.|[^\x00-\x7f]", lower):
        found += _DOMAIN
    if digits and re.search("[0-9]{10}|[0-9]{4}[pw][0-9]", lower):
        found += _NUMBER
    if _NAME_MARK.search(lower):
        found += _NAME
    if _ADDRESS.search(lower) or compiled(f"{INITIAL}|{GLUED_PLATFORM}").search(lower):
        found += _PLATFORM
    if re.search(r"[$*][a-z]|^/$|f@n", lower) or skeleton("".join(tokens)) in NAMES:
        found += _PLATFORM
    return found + _PLATFORM * (skeleton(lower.strip(":,.")) in NAMES and not text.isalnum())


@lru_cache(maxsize=32_768)
def _word_hints(word: str) -> str:
    return _digit_hints(word) + _token_hints(word.lower()) + _case_hints(word)


def _digit_hints(word: str) -> str:
    found = (_ANY_DIGIT + _IN_COMPANY) * (word.lower() in IN_COMPANY)
    for piece in read_word(word):
        count = len(piece.digits) + (piece.form in (Form.REPEAT, Form.PLURAL))
        found += count * (_ANY_DIGIT + _SURE_DIGIT * (word.lower() not in _SELDOM_DIGITS))
    return found


def _case_hints(word: str) -> str:
    if word.strip(":") in ("OF", "X", "LINE"):
        return _PLATFORM
    if word.islower() or word.istitle() or word == word.upper():
        return ""
    return _NAME + (_AT + _DOMAIN) * ("AT" in word) + _DOMAIN * ("DOT" in word)


@lru_cache(maxsize=32_768)
def _token_hints(token: str) -> str:
    bare = skeleton(token)
    found = ""
    if bare in _VAGUE:
        found += _VAGUE_PLATFORM
    elif bare in NAMES or bare in NAME_PARTS or token in _PLATFORM_WORDS:
        found += _PLATFORM
    if token in _AT_WORDS:
        found += _AT
    if token in _DOMAIN_WORDS or bare in PROVIDER_SKELETONS:
        found += _DOMAIN + _AT * (bare in PROVIDER_SKELETONS)
    elif token.endswith(("dotcom", "dotorg", "dotnet", "dotedu")):
        found += _AT + _DOMAIN
    if token in _NAME_WORDS:
        found += _NAME
    if len(token) == 1 and "b" <= token <= "z" and token not in "iu":
        found += _LETTER
    return found + _TALK * (token in _TALK_WORDS)
