"""Cuts text in any language into the multilingual encoder's tokens, however it was typed.

Nothing here asks which language a text is in, so a change to a language's file never changes
what a model reads.
"""

import re
import unicodedata
from itertools import chain
from operator import itemgetter

from tokenizers import Tokenizer

from redshank.lang.lookalikes import as_letters
from redshank.memo import Memo, Translation
from redshank.text import fold, plain_character

WORD_START = "▁"
"""Opens each token that begins a word."""
STOPS = ".!?"
LONGEST_WORD = 64
"""A longer run of characters with no space is read as it is written."""
LEET_READINGS = as_letters(leave="29l!"), as_letters(leave="29l!", reading=-1)
SPACED_LETTERS = re.compile(r"(?<![\w'])[^\W\d_]([ .*_-])(?:[^\W\d_]\1){2,40}[^\W\d_](?![\w'])")
MAY_BE_SPACED = re.compile(r"[ .*_-][^ .*_-][ .*_-]++[^ .*_-](?![\w'])")
"""Far quicker to look for than spaced letters, and found wherever they are."""
LINE_BREAK = re.compile(r"(?<=[^\s.!?])[ \t]*[\r\n]")
REPEATED_MARK = re.compile(r"([^\w\s])\1+")
STRETCH = re.compile(r"([^\W\d])\1{2,}")
LEET = re.compile(r"[a-z][0134578@$]|[0134578@$][a-z]")
MIXED_SCRIPTS = re.compile("[a-z][\u0370-\u052f]|[\u0370-\u052f][a-z]")
"""Greek or Cyrillic letters among Latin ones, which shows that whole words may be look-alikes."""
AMOUNT = re.compile(r"[$@]?[1-9][0-9:.]*[a-z]{1,2}\W*")
"""Such as "5am" or "10k", whose digits are no letters."""
_OWN_STOPS = {"。": ".", "｡": ".", "।": ".", "۔": ".", "؟": "?", "،": ",", "、": ","}
# Arabic's lengthening stroke and its vowel marks, which few people type.
_OPTIONAL = frozenset(map(chr, (0x640, *range(0x64B, 0x653))))


def read_character(char: str) -> str:
    """A lower-case character without its styling. Accents stay, and an emoji is a space."""
    if char in _OPTIONAL:
        return ""
    if char.isalpha() and unicodedata.is_normalized("NFKC", char) and plain_character(char):
        return char
    plain = _OWN_STOPS.get(char) or plain_character(char).lower()
    is_symbol = not plain.isascii() and unicodedata.category(plain[0]) in ("So", "Sk", "Co", "Cn")
    return " " if is_symbol else plain


_CHARACTERS = Translation(read_character)


def tidied(text: str) -> str:
    """`text` in lower case and plain characters, with a full stop for each line break."""
    if text.isascii() and text.isprintable():
        text = text.lower()
    else:
        text = unicodedata.normalize("NFC", text).lower().translate(_CHARACTERS)
        text = LINE_BREAK.sub(". ", text)
        if MIXED_SCRIPTS.search(text):
            text = fold(text).text
    if MAY_BE_SPACED.search(text):
        text = SPACED_LETTERS.sub(lambda match: match[0][::2], text)
    return text


def spellings(word: str) -> list[str]:
    """What a word of `tidied` text may stand for, the closest to its own spelling first."""
    if word.isascii() and word.isalpha() and not STRETCH.search(word):
        return [word]
    word = REPEATED_MARK.sub(itemgetter(1), word)
    found = [word]
    if STRETCH.search(word):
        found = [STRETCH.sub(r"\1\1", word), STRETCH.sub(r"\1", word)]
    if len(word) <= LONGEST_WORD:
        plainest = found[:] if word.isascii() else [fold(each).text for each in found]
        found += plainest
        if LEET.search(plainest[-1]) and not AMOUNT.fullmatch(plainest[-1]):
            found += [each.translate(table) for table in LEET_READINGS for each in plainest]
    return list(dict.fromkeys(found))


class Pieces:
    """Reads each word in whichever of its `spellings` takes the fewest tokens.

    So the vocabulary, which is a Unigram model's, serves as a dictionary of every language.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._model = tokenizer.model
        self.size = tokenizer.get_vocab_size()
        self._remembered = Memo(self._of_word)
        marks = (start + stop for stop in STOPS for start in ("", WORD_START))
        self.stops = frozenset(filter(None, map(self._model.token_to_id, marks)))

    def of_text(self, text: str) -> list[int]:
        return list(chain.from_iterable(self._remembered.of(tidied(text).split())))

    def of_word(self, word: str) -> tuple[int, ...]:
        return self._remembered[word]

    def is_word(self, word: str) -> bool:
        return self._model.token_to_id(WORD_START + word) is not None

    def as_written(self, text: str) -> list[tuple[int, str]]:
        """Each token's id and characters, for text that has its own `WORD_START` marks."""
        return [(token.id, token.value) for token in self._model.tokenize(text)]

    def _of_word(self, word: str) -> tuple[int, ...]:
        readings = [self._model.tokenize(WORD_START + each) for each in spellings(word)]
        return tuple([token.id for token in min(readings, key=len)])
