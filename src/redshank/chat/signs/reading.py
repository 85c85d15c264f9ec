"""How a sign model turns a message into tokens, and into the plain text that the rules read."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from tokenizers import Tokenizer

from redshank.chat.signs.spelling import AnyLanguageSpeller, Speller
from redshank.lang import Language
from redshank.lang.pieces import LEET, MIXED_SCRIPTS, STRETCH, Pieces
from redshank.memo import Memo

ENGLISH_WORDS = "english.json"
"""In a multilingual model's folder, the WordPiece tokenizer that is the speller's dictionary."""
DISGUISE = re.compile("|".join(each.pattern for each in (STRETCH, LEET, MIXED_SCRIPTS)))


class Read(NamedTuple):
    """A text in plain spelling, its language, the text in which to look for terms, and tokens."""

    plain: str
    language: Language
    for_terms: str
    ids: list[int]


class AnyLanguageReader:
    """For a multilingual encoder, whose tokens do not depend on any language's rules."""

    def __init__(self, tokenizer: Tokenizer, english: Tokenizer) -> None:
        self.speller = AnyLanguageSpeller(english)
        self._pieces = Pieces(tokenizer)
        self.stops = self._pieces.stops

    def read(self, text: str) -> Read:
        return self.read_many([text])[0]

    def read_many(self, texts: Sequence[str]) -> list[Read]:
        # One job at a time over all the texts keeps its tables in the processor's cache.
        spoken = list(map(self.speller.language_in, texts))
        plain = list(map(self.speller.spelt_in, texts, spoken))
        ids = list(map(self._pieces.of_text, texts))
        return list(map(Read, plain, spoken, map(self._for_terms, texts, plain, spoken), ids))

    def tokens(self, text: str) -> list[int]:
        return self._pieces.of_text(text)

    def _for_terms(self, text: str, plain: str, spoken: Language) -> str:
        # Only English is respelled, and two foreign words must not hide a disguised term.
        is_disguised = not spoken.respell and DISGUISE.search(plain)
        return f"{plain}. {self.speller.as_english(text)}" if is_disguised else plain


class EnglishReader:
    """For an English encoder, which reads the speller's text in WordPiece tokens."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.speller = Speller(tokenizer)
        self._tokenizer = tokenizer
        self._remembered = Memo(self._of_word)
        self.stops = frozenset(self._of_word(". ! ?"))

    def read(self, text: str) -> Read:
        plain, spoken = self.speller.read(text)
        encoded = self.speller.for_encoder(text, plain, spoken)
        # WordPiece splits each word alone, so the words can be remembered.
        ids = list(chain.from_iterable(self._remembered.of(encoded.split(" "))))
        return Read(plain, spoken, plain if plain is encoded else f"{plain}. {encoded}", ids)

    def read_many(self, texts: Sequence[str]) -> list[Read]:
        return list(map(self.read, texts))

    def tokens(self, text: str) -> list[int]:
        return self.read(text).ids

    def _of_word(self, text: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)
