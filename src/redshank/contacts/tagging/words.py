"""Cuts text into the words that are labelled as names, places or neither."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from tokenizers import Tokenizer

from redshank.lang import pooled_pattern, pooled_words
from redshank.lang.lookalikes import as_letters
from redshank.lang.pieces import WORD_START, Pieces, tidied
from redshank.lang.scripts import ARABIC_VOWELS, SOUTH_ASIAN, TOUCHING
from redshank.memo import Memo

CASES = 4
_LONGEST_WORD = 24
_MARKS_PER_GAP = 3
_LETTER_WORDS = frozenset("aiouryc")
"""As in "r u a fan", which would close up into the Portuguese for a street."""
_VOWEL_MARKS = ARABIC_VOWELS + SOUTH_ASIAN

# Repeats are possessive or bounded, and matches start only where a word does: time is linear.
_WORD = re.compile(
    rf"""(?P<unspaced> [{TOUCHING}]++ )
      | (?P<link> \b (?i: https?:// | www\. ) \S*+
          | \b [\w-]{{1,63}}+ \. (?i: com | org | net | me(?=/) | co\.uk ) \b (?: /\S*+ )? )
      | (?P<blob> (?<![\w+/]) (?= [\w+/-]{{0,60}}? [a-z][A-Z]{{2}} ) [\w+/-]{{40,}}+ =*+ )
      | (?P<handle> @ \w++ (?: \.\w++ )*+
          | \b \w++ (?: [.+-]\w++ ){{0,4}}+ @ \w++ (?: [.-]\w++ )*+ )
      | (?P<spaced> (?<![\w'.]) [A-Za-z] (?P<gap> [ .*_-] ) (?: [A-Za-z] (?P=gap) ){{1,20}}
          [A-Za-z] (?![\w']) )
      | (?P<word> \#? (?<![^\W{TOUCHING}]) [\d_]*+ [^\W\d_{TOUCHING}]
          (?: [^\W{TOUCHING}] | [{_VOWEL_MARKS}] )*+ )""",
    re.VERBOSE,
)
_MARK = re.compile(r"(?P<number>\d++(?:[ .,:/()-]{1,3}\d++)*+)|(?P<mark>[\S\n])(?P=mark)*+")
_LETTERS = re.compile(rf"#?(?:[^\W\d_]|[{_VOWEL_MARKS}])++")
_LATIN_WORD = re.compile(r"#?[A-Za-z\xc0-\u024f]+")
_LEET_READINGS = as_letters(), as_letters(reading=-1)
_LEET = re.escape("".join(map(chr, as_letters())))
_MAY_BE_LEET = re.compile(f"[{_LEET}][A-Za-z]")
_LEET_WORD = re.compile(
    rf"\b[A-Za-z]{{1,12}}+(?:[{_LEET}]{{1,2}}+[A-Za-z]{{1,12}}+){{1,4}}+[0134]?\b"
)


class Word(NamedTuple):
    """A stretch of text and what the tagger reads there. Only `proper` ones can bound a span.

    In a script with no spaces, a word is one `token`.
    """

    start: int
    end: int
    reading: str
    proper: bool = False
    token: int | None = None


class WordReader(ABC):
    """Cuts folded text into words and token ids, in the same way for training and for use."""

    _letters: re.Pattern[str]
    """Matches a word that the model can read."""

    def __init__(self) -> None:
        self._readings, self._tokens = Memo(self._reading), Memo(self._cased_tokens)

    def words(self, text: str) -> list[Word]:
        """Cuts `text` into words. A link, handle or number reads as one stand-in."""
        if _MAY_BE_LEET.search(text):
            text = _LEET_WORD.sub(self._without_leet, text)
        words: list[Word] = []
        position = 0
        for match in _WORD.finditer(text):
            start, end = match.span()
            if text[position:start] not in " ":
                words += _marks(text, position, start)
            if match.lastgroup in ("word", "blob"):
                words.append(Word(start, end, *self._readings[match[0]]))
            else:
                words += self._read(match)
            position = end
        return [*words, *_marks(text, position, len(text))]

    def encode(self, words: Sequence[Word]) -> tuple[list[int], list[int]]:
        """Token ids, and where each word starts among them."""
        ids: list[int] = []
        firsts = []
        for word in words:
            firsts.append(len(ids))
            ids += self._tokens[word.reading] if word.token is None else (word.token,)
        return ids, firsts

    @abstractmethod
    def _cased_tokens(self, reading: str) -> list[int]:
        """The vocabulary is in lower case, so a word's case travels as a multiple of its size."""

    @abstractmethod
    def _is_word(self, lower: str) -> bool: ...

    def _reading(self, word: str) -> tuple[str, bool]:
        if len(word) <= _LONGEST_WORD and self._letters.fullmatch(word):
            return word, _may_be_name(word)
        return "#" if word[0] == "#" else "2nd" if word[0].isdigit() else "_", False

    def _unspaced(self, match: re.Match[str]) -> Iterator[Word]:
        yield Word(*match.span(), "_")

    def _without_leet(self, match: re.Match[str]) -> str:
        for table in _LEET_READINGS:
            plain = match[0].translate(table)
            if len(plain) > 3 and self._is_word(plain.lower()):
                return plain.upper() if match[0].isupper() else plain
        return match[0]

    def _read(self, match: re.Match[str]) -> Iterator[Word]:
        (start, end), text = match.span(), match[0]
        if match.lastgroup == "unspaced":
            yield from self._unspaced(match)
        elif match.lastgroup == "spaced":
            joined = text[::2]
            is_shorthand = _LETTER_WORDS.issuperset(joined.lower())
            if len(joined) > 4 or (self._is_word(joined.lower()) and not is_shorthand):
                yield Word(start, end, joined, _may_be_name(joined))
            else:
                yield from (Word(start + 2 * i, start + 2 * i + 1, c) for i, c in enumerate(joined))
        else:
            yield Word(start, end, "http" if match.lastgroup == "link" else "^")


class EnglishWords(WordReader):
    """For the English tagger, which has WordPiece tokens."""

    _letters = _LATIN_WORD

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__()
        self._tokenizer = tokenizer
        self._vocabulary = tokenizer.get_vocab()

    def _cased_tokens(self, reading: str) -> list[int]:
        lower, shift = reading.lower(), _case(reading) * len(self._vocabulary)
        if lower in self._vocabulary:
            return [self._vocabulary[lower] + shift]
        pieces = self._tokenizer.encode(lower, add_special_tokens=False).ids
        return [piece + shift for piece in pieces or [self._vocabulary["[UNK]"]]]

    def _is_word(self, lower: str) -> bool:
        return lower in self._vocabulary


class AnyLanguageWords(WordReader):
    """For the multilingual encoder, which keeps the ids with no case for the signs."""

    _letters = _LETTERS

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__()
        self._pieces = Pieces(tokenizer)

    def _cased_tokens(self, reading: str) -> list[int]:
        if len(reading) == 1 and not reading.isalnum():
            tokens = tuple(token for token, _ in self._pieces.as_written(tidied(reading) or " "))
        else:
            tokens = self._pieces.of_word(tidied(reading))
        return [token + (1 + _case(reading)) * self._pieces.size for token in tokens]

    def _is_word(self, lower: str) -> bool:
        return self._pieces.is_word(lower)

    def _unspaced(self, match: re.Match[str]) -> Iterator[Word]:
        start = match.start()
        opening = WORD_START * (start == 0 or match.string[start - 1].isspace())
        for token, written in self._tokens_apart(opening + match[0]):
            if letters := written.removeprefix(WORD_START):
                yield Word(start, start + len(letters), letters, True, token + self._pieces.size)
                start += len(letters)

    def _tokens_apart(self, text: str) -> Iterator[tuple[int, str]]:
        for token, written in self._pieces.as_written(text):
            letters = written.removeprefix(WORD_START)
            if len(letters) > 2 and letters[0] in pooled_words("before_place"):
                yield from self._pieces.as_written(letters[0])
                yield from self._pieces.as_written(letters[1:])
            else:
                yield token, written


def _may_be_name(word: str) -> bool:
    return not pooled_pattern("never_a_name").fullmatch(word.lower())


def _marks(text: str, start: int, end: int) -> Iterator[Word]:
    for match in islice(_MARK.finditer(text, start, end), _MARKS_PER_GAP):
        reading = "10" if match["number"] else match["mark"].replace("\n", ",")
        yield Word(*match.span(), reading)


def _case(reading: str) -> int:
    word = reading.lstrip("#")
    if word == word.lower():
        return 0
    return 1 if word.istitle() else 2 if word.isupper() else 3
