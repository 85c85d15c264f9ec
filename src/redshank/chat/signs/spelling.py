"""Chat spelling to plain spelling, so that the encoder reads words that it knows."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import groupby, product
from operator import itemgetter

from tokenizers import Tokenizer

from redshank.lang import ENGLISH, Language, chat_words, language, language_of, languages
from redshank.lang.identify import identify, likeliest
from redshank.lang.lookalikes import as_letters
from redshank.lang.pieces import MAY_BE_SPACED
from redshank.memo import Memo, Translation
from redshank.text import fold

LEET = as_letters()
# To `re`, the vowel marks of Hebrew, Arabic and the scripts of South and East Asia are no letters.
_SCRIPTS = (*range(0x591, 0x671), *range(0x900, 0x10A0), *range(0x1780, 0x1800), 0x3099, 0x309A)
_VOWEL_MARKS = "".join(chr(code) for code in _SCRIPTS if unicodedata.category(chr(code))[0] == "M")
SYMBOL = re.compile(rf"[^\w\s!-~£€{_VOWEL_MARKS}]")
LINE_BREAK = re.compile(r"(?<=\w)[ \t]*[\r\n]")
REPEATED_MARK = re.compile(r"([^\w\s])\1+")
SPACED_LETTERS = re.compile(r"(?<![\w'])[a-z]([ .*_-])(?:[a-z]\1){1,20}[a-z](?![\w'])")
WORD = re.compile(r"[a-z0-9]+(?:['@$][a-z0-9]+)*")
STRETCH = re.compile(r"([a-z])\1{2,}")
_DOUBLE = re.compile(r"([a-z])\1")
_SURE, _LIKELY, _ENOUGH_WORDS = 0.9, 0.5, 3
_ANY_WORD = re.compile(r"[^\W_]+")
WHOLE_WORD = re.compile(rf"[\w{_VOWEL_MARKS}]+")
_SAMPLE, _COMMON_TOKENS = 300, 15_000
_FEW_WORDS = 4
_TELLING_ROLES = ("sexual_term", "own_age")
LONGEST_WORD = 30
MOST_DOUBLES = 5


class Speller:
    """Undoes styling, stretching, digits for letters and shorthand.

    The tokenizer's vocabulary serves as the dictionary, and its order as word frequency. It
    is English, so a message in another language gets only that language's own shorthand.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._english = language(ENGLISH)
        self._commonest = tokenizer.token_to_id("the") or 0
        self._remembered = Memo(self._respell_chunk)

    def plain(self, text: str) -> str:
        """`text` in lower case and plain spelling."""
        return self.read(text)[0]

    def read(self, text: str) -> tuple[str, Language]:
        """`text` in lower case and plain spelling, and the language that it was taken for."""
        spoken = language_of(text)
        if spoken is None:
            plain = self.as_english(text)
            if (spoken := self._other_language(text, plain)) is None:
                return plain, self._english
        return self.spelt_in(text, spoken), spoken

    def spelt_in(self, text: str, spoken: Language) -> str:
        """`plain`, for text that is taken to be in this language."""
        return self.as_english(text) if spoken.respell else _tidied(text, spoken)

    def for_encoder(self, text: str, plain: str, spoken: Language) -> str:
        """What the English encoder should read, given what `read` gave.

        That is the English spelling wherever the rest of the words are mostly English, or a couple
        of foreign ones would keep a disguised sign from being read.
        """
        if spoken.respell:
            return plain
        english = self.as_english(text)
        telltales = spoken.telltales.intersection(_ANY_WORD.findall(plain[:_SAMPLE]))
        own = set(_ANY_WORD.findall(self.as_english(" ".join(telltales))))
        rest = [word for word in _ANY_WORD.findall(english[:_SAMPLE]) if word not in own]
        common = [word for word in rest if self._is_common(word)]
        is_english = 2 * len(common) > len(rest) and any(len(word) > 2 for word in common)
        return english if is_english else plain

    def _other_language(self, text: str, plain: str) -> Language | None:
        """Asks the identifier, which is slow, only where reading `text` as English changed it."""
        lower, plain = text[:_SAMPLE].lower(), plain[:_SAMPLE]
        if lower == plain or (words := _ANY_WORD.findall(lower)) == _ANY_WORD.findall(plain):
            return None
        is_accented = not "".join(words).isascii()
        rare = sum(not self._is_common(word) for word in _ANY_WORD.findall(plain))
        if not is_accented and (len(words) < _ENOUGH_WORDS or 2 * rare < len(words)):
            return None
        code, chance = likeliest(lower)
        is_sure = chance >= _SURE and is_accented
        is_likely = rare and (chance >= _LIKELY or is_accented)
        is_other = is_sure or (is_likely and identify(lower, self.as_english) == code)
        return language(code) if is_other and code != ENGLISH else None

    def _is_common(self, word: str) -> bool:
        return (self._tokenizer.token_to_id(word) or _COMMON_TOKENS) < _COMMON_TOKENS

    def as_english(self, text: str) -> str:
        """`plain`, for text that is taken to be English."""
        text = (text if text.isascii() and text.isprintable() else fold(text).text).lower()
        if not text.isascii():
            # WordPiece would read a word with an emoji stuck to it as one unknown token.
            text = SYMBOL.sub(" ", text)
        if "\n" in text or "\r" in text:
            text = LINE_BREAK.sub(". ", text)
        if MAY_BE_SPACED.search(text):
            closed = SPACED_LETTERS.sub(self._close_up, _squeezed(text))
            return " ".join(self._respell(closed).split())
        return " ".join(self._remembered.of(text.split()))

    def _known(self, word: str) -> bool:
        return word in self._english.shorthand or self._tokenizer.token_to_id(word) is not None

    def _close_up(self, match: re.Match[str]) -> str:
        word = match[0][::2]
        return word if self._known(word) or len(word) > 5 else match[0]

    def _respell_chunk(self, chunk: str) -> str:
        if chunk.isascii() and chunk.isalpha() and not STRETCH.search(chunk):
            return self._respell_word(chunk)
        return self._respell(_squeezed(chunk))

    def _respell(self, text: str) -> str:
        return WORD.sub(lambda match: self._respell_word(match[0]), text)

    def _respell_word(self, word: str) -> str:
        if len(word) <= LONGEST_WORD and not self._known(word):
            unleeted = word.translate(LEET)
            letters = sum(map(str.isalpha, word))
            # The letter count keeps amounts such as "5am" and "10k" as they are.
            if letters >= (3 if word[0].isdigit() else 2) and self._known(unleeted):
                word = unleeted
            elif word.isascii() and letters and _DOUBLE.search(word):
                word = self._unstretch(word)
        return self._english.shorthand.get(word, word)

    def _unstretch(self, word: str) -> str:
        runs = [(letter, len(list(run))) for letter, run in groupby(word)]
        choices = [
            (letter, letter * 2) if length > 1 and letter.isalpha() else (letter * length,)
            for letter, length in runs
        ]
        if not 0 < sum(len(choice) > 1 for choice in choices) <= MOST_DOUBLES:
            return STRETCH.sub(r"\1", word)
        spellings = ["".join(letters) for letters in product(*choices)]
        if STRETCH.search(word):
            return min(spellings, key=self._strangeness)
        # A mere double letter is usually right, so only a common word may replace it.
        common = [s for s in spellings if len(s) > 2 and self._known(s)]
        return min(common, key=self._strangeness, default=word)

    def _strangeness(self, word: str) -> tuple[int, float]:
        """Fewest tokens first, then the commoner word; a double letter gets the benefit of doubt,
        because "meeeet" is "meet" far more often than "met"."""
        ids = self._tokenizer.encode(
            self._english.shorthand.get(word, word), add_special_tokens=False
        ).ids
        doubles = len(word) - len(list(groupby(word)))
        rank = abs(max(ids, default=0) - self._commonest)
        return 1 if word in self._english.shorthand else len(ids), rank / 2**doubles


class AnyLanguageSpeller(Speller):
    """For a model that reads many languages, so that each line gets its own language's rules."""

    def read(self, text: str) -> tuple[str, Language]:
        spoken = self.language_in(text)
        return self.spelt_in(text, spoken), spoken

    def language_in(self, text: str) -> Language:
        """Goes by the line's chat words, then by its telltales, then by a rule that it matches."""
        lower = text[:_SAMPLE].lower()
        if not lower.isascii():
            lower = fold(lower, keep_accents=True).text.lower()
        words = chat_words.split(lower)
        if not self._english.telltales.isdisjoint(words) and chat_words.is_english(words):
            return self._english
        code, lead, over_english = chat_words.guess(words)
        is_clear = lead >= chat_words.CLEAR
        if is_clear and lower.isascii():
            return language(code)
        if code == ENGLISH and chat_words.is_english(words):
            return self._english
        told = language_of(text)
        if told and told.script:
            best = language(code) if is_clear and language(code).script == told.script else told
            # A word or two seldom tell Ukrainian from Russian, or Japanese from Chinese.
            is_short = len(words) <= _FEW_WORDS
            return (is_short and self._by_rules(lower, [best, *_in_scripts()])) or best
        if is_clear:
            return language(code)
        if told and told is not self._english:
            return told
        spelt = [word for word in words if not word.isdigit()]
        is_odd = len(words) <= _FEW_WORDS and not chat_words.is_english(spelt)
        if is_odd and (matching := self._by_rules(lower, languages())):
            return matching
        return language(code) if over_english >= chat_words.CLEAR else self._english

    def _by_rules(self, lower: str, candidates: Sequence[Language]) -> Language | None:
        """The first with a stated age in the line, or a term that is no everyday word elsewhere."""
        for each, role in product(candidates, _TELLING_ROLES):
            if found := each.pattern(role).search(lower):
                code, _, over_english = chat_words.guess([found[0]])
                is_everyday = self._is_common(found[0]) or (over_english and code != each.code)
                if each.script or not is_everyday:
                    return each
        return None


@cache
def _in_scripts() -> list[Language]:
    return [each for each in languages() if each.script]


def _squeezed(text: str) -> str:
    """With no mark repeated, and no letter more than three times."""
    text = STRETCH.sub(lambda run: run[0][:3], REPEATED_MARK.sub(itemgetter(1), text))
    return text.replace("'lll", "'ll")


@cache
def _stops_and_symbols(stops: str) -> Translation:
    return Translation(
        lambda char: "." if char in stops else " " if unicodedata.category(char) == "So" else char
    )


def _tidied(text: str, spoken: Language) -> str:
    """Without styling, emoji and the language's own shorthand, and with every letter kept."""
    text = fold(unicodedata.normalize("NFC", text), keep_accents=spoken.keep_accents).text.lower()
    text = LINE_BREAK.sub(". ", text).translate(_stops_and_symbols(spoken.stops))
    text = REPEATED_MARK.sub(itemgetter(1), text)
    return " ".join(WHOLE_WORD.sub(lambda m: spoken.shorthand.get(m[0], m[0]), text).split())
