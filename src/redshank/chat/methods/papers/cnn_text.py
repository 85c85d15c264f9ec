"""The filtering and normalisation of Preuß et al. (2021), section 3.1."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from redshank.extras import require_extra
from redshank.lang import ENGLISH, language
from redshank.records import Message
from redshank.text import fold

require_extra("cnn", "A cnn model")
from textblob.en import polarity  # noqa: E402

NUMBER = "<number>"
MOST_PARTICIPANTS = 4
FEWEST_MESSAGES = 5
_MOST_ROWS = 5
_MOST_SYMBOLS_PER_LETTER = 0.45
_FEWEST_SYMBOLS = 8
"""The ratio alone would take "ok?" for a picture."""

_EMOTICON = (
    r"(?:[:;=]['^-]?(?:[()\[\]|*]|(?<![\w/]:)[/\\]|[dpos3](?!\w))"
    r"|</?3(?!\d)|\bxd\b|\^[_.-]?\^|-_-|\b[ot][_.][ot]\b|>[_.]<)"
)
_EMOTICONS = re.compile(_EMOTICON, re.IGNORECASE)
_EMOJI = re.compile("[\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff]")
_TOKEN = re.compile(rf"(?P<emoticon>{_EMOTICON})|(?P<word>[^\W_]+(?:'[a-z]+)?)|[?!.,]")
_NOSE = re.compile(r"(?<=^[:;=])[-^]|'(?=3)")
_SYMBOL = re.compile(r"[^\w\s]|_")
# A digit in the vocabulary would look like a leaked number.
_WITHOUT_DIGITS = {"<3": "❤", "</3": "💔", ":3": "😺", ";3": "😺", "=3": "😺"}
_ENDINGS = dict(pair.split("=") for pair in language(ENGLISH).words["cnn_endings"])
_ABBREVIATIONS = dict(pair.split("=") for pair in language(ENGLISH).words["cnn_abbreviations"])

# The lexicon loads on first use, and a second thread could find it half loaded.
polarity("good")


@dataclass(frozen=True, slots=True)
class CnnLine:
    """A normalised message. `sentiment` runs from -1 to 1."""

    author: str
    time: str | None
    tokens: tuple[str, ...]
    words: int
    emoticons: int
    question: bool
    sentiment: float


def normalise(message: Message, plain_text: str) -> CnnLine:
    """Cuts a message into tokens. `plain_text` is its text as the speller gives it."""
    tokens: list[str] = []
    words = emoticons = 0
    for match in _TOKEN.finditer(fold(plain_text).text):
        if match["emoticon"]:
            noseless = _NOSE.sub("", match[0])
            tokens.append(_WITHOUT_DIGITS.get(noseless, noseless))
            emoticons += 1
        elif match["word"]:
            tokens += _spelled_out(match[0])
            words += 1
        else:
            tokens.append(match[0])
    emoji = _EMOJI.findall(message.text)
    return CnnLine(
        author=message.author,
        time=message.time,
        tokens=(*tokens, *emoji),
        words=words,
        emoticons=emoticons + len(emoji),
        question="?" in tokens,
        sentiment=float(polarity(plain_text)),
    )


def is_picture(text: str) -> bool:
    """Whether a message is ASCII art: many rows, or many symbols that are not emoticons."""
    if len(text.strip().splitlines()) > _MOST_ROWS:
        return True
    symbols = len(_SYMBOL.findall(_EMOJI.sub("", _EMOTICONS.sub("", text))))
    letters = sum(map(str.isalpha, text))
    return symbols >= _FEWEST_SYMBOLS and symbols > _MOST_SYMBOLS_PER_LETTER * letters


def passes_filter(messages: Sequence[Message]) -> bool:
    """Two to four participants, of whom one at least sent five messages, and some text."""
    sent = Counter(message.author for message in messages)
    return (
        2 <= len(sent) <= MOST_PARTICIPANTS
        and max(sent.values()) >= FEWEST_MESSAGES
        and any(message.text.strip() for message in messages)
    )


def _spelled_out(word: str) -> list[str]:
    if word in _ABBREVIATIONS:
        return _ABBREVIATIONS[word].split("_")
    if any(map(str.isdigit, word)):
        return [NUMBER]
    if word.endswith("n't"):
        return [word.removesuffix("n't"), "not"]
    stem, _, ending = word.partition("'")
    return [stem, _ENDINGS[ending]] if ending in _ENDINGS else [word]
