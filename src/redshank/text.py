"""Unicode folding: styled, invisible and look-alike characters read as plain ones."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from redshank.memo import Memo, Translation

# Accents, overlays, keycap frames and variation selectors, which belong to no one script.
DECORATION = re.compile(
    "[\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff"
    "\ufe00-\ufe0f\ufe20-\ufe2f\U000e0100-\U000e01ef]"
)
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\u17b4\u17b5"
# Small capitals, boxed letters and flag letters have no compatibility form, only a telling name.
_STYLED_LETTER_NAME = re.compile(
    r"(?:LATIN (?:(?P<small>SMALL LETTER|LETTER SMALL CAPITAL)|CAPITAL LETTER)"
    r"|REGIONAL INDICATOR SYMBOL LETTER) (?:DOTLESS |SCRIPT )?(?P<letter>[A-Z])(?: WITH .*)?$"
)
_PLAIN = {
    **dict.fromkeys("‘’‚‛ʼ´′", "'"),
    **dict.fromkeys("“”„‟«»″", '"'),
    **dict.fromkeys("‐‑‒–—―−➖", "-"),
    **dict.fromkeys("\u2028\u2029\x85\x0b\x0c", "\n"),
    "\u2800": " ",
    "🔟": "10",
}
# Favourites of "fancy font" sites that Unicode's confusables list leaves out or reads otherwise.
_FANCY_LETTERS = dict(zip("яєεωшщηипт∂ƒ¢кнвмτκχµμӏ", "reewwwnnntdfckhbmtkxuul", strict=True))
WORD = re.compile(r"(?:[^\W\d_]|[∂¢])+")
_ASCII_LETTER = re.compile("[A-Za-z]")
_FIRST_IDEOGRAPH, _LAST_IDEOGRAPH = "\u2e80", "\u9fff"
_LATIN_OR_MIXED, _ALL_ALIKE, _FOREIGN = range(3)


@dataclass(frozen=True, slots=True)
class Folded:
    """Plain text, with the position in `original` that each of its characters came from."""

    original: str
    text: str
    origins: Sequence[int]

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of the original that `text[start:end]` came from, with its last accents."""
        original_end = self.origins[end - 1] + 1
        while DECORATION.match(self.original, original_end):
            original_end += 1
        return self.origins[start], original_end


def fold(text: str, *, keep_accents: bool = False) -> Folded:
    """Fold `text`, keeping its letter case, its emoji and any words in another script.

    Accents go, as a disguise may use them, unless `keep_accents` says that they are spelling.
    """
    if text.isascii() and text.isprintable():
        return Folded(text, text, range(len(text)))
    table = _ACCENTED if keep_accents else _UNACCENTED
    plain = text.translate(table)
    origins: Sequence[int] = range(len(text))
    if len(plain) != len(text) or (plain != text and "" in map(table.__getitem__, map(ord, text))):
        origins = [position for position, char in enumerate(text) for _ in table[ord(char)]]
    is_done = keep_accents or plain.isascii()
    return Folded(text, plain if is_done else _fold_look_alikes(plain), origins)


def _accented_or_plain(char: str) -> str:
    is_spelling = char.isalpha() and unicodedata.is_normalized("NFKC", char)
    return char if is_spelling and char not in _BLANK_LETTERS else plain_character(char)


@lru_cache(maxsize=16_384)
def plain_character(char: str) -> str:
    if char in _PLAIN:
        return _PLAIN[char]
    if char in "\t\n\r":
        return char
    category = unicodedata.category(char)
    if category in ("Cc", "Cf", "Cs") or char in _BLANK_LETTERS or DECORATION.match(char):
        return ""
    if char.isspace():
        return " "
    if (digit := unicodedata.digit(char, None)) is not None:
        return str(digit)
    decomposed = DECORATION.sub("", unicodedata.normalize("NFKD", char))
    if decomposed.isascii():
        return decomposed[1:-1] if re.fullmatch(r"\(\w+\)", decomposed) else decomposed
    if styled := _STYLED_LETTER_NAME.search(unicodedata.name(decomposed[0], "")):
        return styled["letter"].lower() if styled["small"] else styled["letter"]
    return unicodedata.normalize("NFKC", char)


def _fold_look_alikes(text: str) -> str:
    """Replace letter for letter, so that positions hold.

    A word that mixes scripts is a disguise. A word wholly in another script is one only among
    disguised or Latin words: alone, Cyrillic "сор" is Russian, not "cop".
    """
    if text.translate(_AS_LATIN) == text:
        return text
    kinds = list(_KINDS.of(WORD.findall(text)))
    if _LATIN_OR_MIXED not in kinds:
        return text
    is_among_latin = kinds.count(_LATIN_OR_MIXED) > kinds.count(_FOREIGN)
    disguised = (_LATIN_OR_MIXED, _ALL_ALIKE) if is_among_latin else (_LATIN_OR_MIXED,)

    def replace(match: re.Match[str]) -> str:
        word = match[0]
        is_kept = word.isascii() or word in "∂¢" or _KINDS[word] not in disguised
        return word if is_kept else word.translate(_AS_LATIN)

    return WORD.sub(replace, text)


def _kind(word: str) -> int:
    if _ASCII_LETTER.search(word):
        return _LATIN_OR_MIXED
    if not word.translate(_AS_LATIN).isascii():
        return _FOREIGN
    scripts = {unicodedata.name(char, "").partition(" ")[0] for char in word}
    return _LATIN_OR_MIXED if len(scripts) > 1 else _ALL_ALIKE


@lru_cache(maxsize=16_384)
def look_alike(char: str) -> str:
    """The ASCII letter that `char` passes for, or an empty string."""
    if char.isascii():
        return char
    if char in _FANCY_LETTERS:
        return _FANCY_LETTERS[char]
    if _FIRST_IDEOGRAPH <= char <= _LAST_IDEOGRAPH:
        return ""
    for form in (char, char.swapcase()):
        for entry in _confusables().get(form, ()):
            letter = "".join(map(plain_character, entry["c"]))
            if _ASCII_LETTER.fullmatch(letter):
                # Unicode files every upright stroke under "l", capitals included.
                letter = "I" if letter == "l" and form.isupper() else letter
                return letter if form == char else letter.swapcase()
    return ""


@cache
def _confusables() -> dict[str, list[dict[str, str]]]:
    """Unicode's list, from the package's file. Its own loader would import an HTTP client too."""
    from importlib.resources import files

    import msgspec

    content = files("confusable_homoglyphs").joinpath("confusables.json").read_bytes()
    return msgspec.json.decode(content, type=dict[str, list[dict[str, str]]])


_ACCENTED, _UNACCENTED = Translation(_accented_or_plain), Translation(plain_character)
_KINDS = Memo(_kind)
_AS_LATIN = Translation(lambda char: (look_alike(char) if WORD.match(char) else "") or char)


def counted(number: int, noun: str) -> str:
    """A number with its noun in the singular or plural, as in "1,200 messages"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
