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

CASES = 4
_LONGEST_WORD = 24
_MARKS_PER_GAP = 3
_LETTER_WORDS = frozenset("aiouryc")
"""As in "r u a fan", which would close up into the Portuguese for a street."""
# Thai, kana, Han and Hangul. Korean has spaces, but joins a particle to a name.
_UNSPACED = "\u0e01-\u0e3a\u0e40-\u0e4e\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
# To `re`, those of Arabic and Devanagari are no letters.
_VOWEL_MARKS = "\u064b-\u0652\u0900-\u0963"

# Repeats are possessive or bounded, and matches start only where a word does: time is linear.
_WORD = re.compile(
    rf"""(?P<unspaced> [{_UNSPACED}]++ )
      | (?P<link> \b (?i: https?:// | www\. ) \S*+
          | \b [\w-]{{1,63}}+ \. (?i: com | org | net | me(?=/) | co\.uk ) \b (?: /\S*+ )? )
      | (?P<blob> (?<![\w+/]) (?= [\w+/-]{{0,60}}? [a-z][A-Z]{{2}} ) [\w+/-]{{40,}}+ =*+ )
      | (?P<handle> @ \w++ (?: \.\w++ )*+
          | \b \w++ (?: [.+-]\w++ ){{0,4}}+ @ \w++ (?: [.-]\w++ )*+ )
      | (?P<spaced> (?<![\w'.]) [A-Za-z] (?P<gap> [ .*_-] ) (?: [A-Za-z] (?P=gap) ){{1,20}}
          [A-Za-z] (?![\w']) )
      | (?P<word> \#? (?<![^\W{_UNSPACED}]) [\d_]*+ [^\W\d_{_UNSPACED}]
          (?: [^\W{_UNSPACED}] | [{_VOWEL_MARKS}] )*+ )""",
    re.VERBOSE,
)
_MARK = re.compile(r"(?P<number>\d++(?:[ .,:/()-]{1,3}\d++)*+)|(?P<mark>[\S\n])(?P=mark)*+")
_LETTERS = re.compile(rf"#?(?:[^\W\d_]|[{_VOWEL_MARKS}])+")
_LATIN_WORD = re.compile(r"#?[A-Za-z\xc0-\u024f]+")
_LEET_READINGS = as_letters(), as_letters(reading=-1)
_LEET = re.escape("".join(map(chr, as_letters())))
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

    def words(self, text: str) -> list[Word]:
        """Cuts `text` into words. A link, handle or number reads as one stand-in."""
        text = _LEET_WORD.sub(self._without_leet, text)
        words: list[Word] = []
        position = 0
        for match in _WORD.finditer(text):
            if text[position : match.start()] != " ":
                words += _marks(text, position, match.start())
            words += self._read(match)
            position = match.end()
        return [*words, *_marks(text, position, len(text))]

    def encode(self, words: Sequence[Word]) -> tuple[list[int], list[int]]:
        """Token ids, and where each word starts among them.

        The vocabulary is in lower case, so a word's case travels as a multiple of its size.
        """
        ids: list[int] = []
        firsts = []
        for word in words:
            firsts.append(len(ids))
            ids += self._tokens(word, _case(word.reading.lstrip("#")))
        return ids, firsts

    @abstractmethod
    def _tokens(self, word: Word, case: int) -> list[int]: ...

    @abstractmethod
    def _is_word(self, lower: str) -> bool: ...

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
        elif match.lastgroup == "link":
            yield Word(start, end, "http")
        elif match.lastgroup == "handle":
            yield Word(start, end, "^")
        elif len(text) <= _LONGEST_WORD and self._letters.fullmatch(text):
            yield Word(start, end, text, _may_be_name(text))
        else:
            yield Word(start, end, "#" if text[0] == "#" else "2nd" if text[0].isdigit() else "_")


class EnglishWords(WordReader):
    """For the English tagger, which has WordPiece tokens."""

    _letters = _LATIN_WORD

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._vocabulary = tokenizer.get_vocab()

    def _tokens(self, word: Word, case: int) -> list[int]:
        lower, shift = word.reading.lower(), case * len(self._vocabulary)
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
        self._pieces = Pieces(tokenizer)

    def _tokens(self, word: Word, case: int) -> list[int]:
        if word.token is not None:
            tokens: Sequence[int] = [word.token]
        elif len(word.reading) == 1 and not word.reading.isalnum():
            tokens = [token for token, _ in self._pieces.as_written(tidied(word.reading) or " ")]
        else:
            tokens = self._pieces.of_word(tidied(word.reading))
        return [token + (1 + case) * self._pieces.size for token in tokens]

    def _is_word(self, lower: str) -> bool:
        return self._pieces.is_word(lower)

    def _unspaced(self, match: re.Match[str]) -> Iterator[Word]:
        start = match.start()
        opening = WORD_START * (start == 0 or match.string[start - 1].isspace())
        for token, written in self._tokens_apart(opening + match[0]):
            if letters := written.removeprefix(WORD_START):
                yield Word(start, start + len(letters), letters, True, token)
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


def _case(word: str) -> int:
    if word == word.lower():
        return 0
    return 1 if word.istitle() else 2 if word.isupper() else 3
