"""Text with the shape of something that identifies a person, in any language.

`contacts.extract` keeps out whatever it doubts, since a wrong contact links strangers. Redaction
has the opposite duty, so it also takes every link, mention, long number and likely handle.
"""

import re
from collections.abc import Iterator

from redshank.report.html.page import TextSpan
from redshank.report.redact.lines import Line
from redshank.report.redact.points import ENOUGH, points
from redshank.report.redact.vocabulary import Familiarity, familiarity
from redshank.text import fold

_DEGREES = (
    r"""\d{1,3} ?[°º] ?\d{1,2}(?:[.,]\d+)? ?'(?: ?\d{1,2}(?:[.,]\d+)? ?(?:"|''))?(?: ?[nsew]\b)?"""
)
_DECIMAL = r"-?\d{1,3}[.,]\d{%d,}°?(?: ?[nsew]\b)?"
# The look-behinds let a match start only where a run does, which keeps the search linear.
_SHAPES = [
    ("link", r"(?:\bhttps?://|\bwww\.|(?<![\w.-])[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}/)\S*[^\s.,;:!?)>]"),
    ("email", r"(?<![\w.+-])[\w.+-]+@[a-z](?:[\w.-]*\w)?"),
    ("username", r"(?<=(?<!\w)@)\w[\w.-]*\w|(?<![\w.])[\w.]+#\d{4}\b"),
    # Coordinates: decimal, in degrees, as a plus code and as three words.
    ("location", rf"(?<![\d.])(?:{_DECIMAL % 3}[,;/ ]{{1,3}}{_DECIMAL % 3}|{_DECIMAL % 4})"),
    ("location", rf"(?<!\d){_DEGREES}(?:,? ?{_DEGREES})?"),
    ("location", r"\b[2-9cfghjmpqrvwx]{4,8}\+[2-9cfghjmpqrvwx]{2,3}\b|///\w+\.\w+\.\w+"),
    # Postcodes: US, UK, Canadian, Irish, Dutch, Polish, Portuguese and Swedish.
    ("location", r"\b(?-i:[A-Z]{2}),? \d{5}(?:-\d{4})?\b|\b[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}\b"),
    ("location", r"\b[a-z]\d[a-z] ?\d[a-z]\d\b|\b[a-z]\d\d (?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{4}\b"),
    ("location", r"\b[1-9]\d{3}(?:(?-i: [A-Z]{2})|(?!am|pm|th|[mkg][bmgl]|px)[a-z]{2})\b"),
    ("location", r"(?<![\d.,-])(?:\d\d-\d{3}|[1-9]\d\d (?!00)\d\d)(?![\d-]|[.,:]\d)"),
    ("number", r"\+?\d(?:[ .()/_-]{0,3}\d){6,}"),
    # Most other postcodes, and halves of phone numbers. Round amounts and Thai's "55555" stay.
    ("number", r"(?<!\d)(?!5+\b)\d{5,6}(?<!000)(?!\d)"),
]
_PATTERNS = [(kind, re.compile(shape, re.IGNORECASE)) for kind, shape in _SHAPES]
_DUTCH_POSTCODE = re.compile(r"[1-9]\d{3} [a-z]{2}")
_TIED = re.compile(r"[._]+")
_LETTERS_OR_DIGITS = re.compile(r"[^\W\d]+|\d+")
_HUMP = re.compile("[a-z]{2}[A-Z][a-z]")
_NUMBERED = re.compile(r"[a-z]{6,}\d+")
_LONGEST_AGE = 2


def find_shapes(line: Line) -> Iterator[TextSpan[str]]:
    """Finds the stretches with such a shape. They may overlap."""
    folded = fold(line.folded.original)
    for kind, pattern in _PATTERNS:
        for match in pattern.finditer(folded.text):
            yield TextSpan(*folded.span(*match.span()), kind)
    for index, word in enumerate(line.words if "nl" in line.codes else ()):
        letters = line.beside(index, 1)  # "2593 ld" is a postcode, and "2015 en" is not.
        is_word = not letters or letters.familiarity == Familiarity.GRAMMAR
        if letters and not is_word and _DUTCH_POSTCODE.fullmatch(f"{word.key} {letters.key}"):
            yield line.span(index, index + 1, "location")
    first = 0
    for last in range(len(line.words)):
        if (
            last + 1 == len(line.words)
            or not _TIED.fullmatch(line.words[last + 1].gap)
            or (".." in line.words[last + 1].gap)
        ):
            if _is_handle(line, range(first, last + 1)):
                yield line.span(first, last, "username")
            first = last + 1


def _is_handle(line: Line, indices: range) -> bool:
    """Whether words that only dots and underscores join are a handle, such as "tq.swims"."""
    words = [line.words[index] for index in indices]
    if sum(letter.isalpha() for word in words for letter in word.key) < 3:
        return False
    is_latin = any(word.key.isascii() for word in words)  # Others' hashtags have underscores.
    if is_latin and any("_" in word.gap for word in words[1:]):
        return True
    for word in words:
        if word.familiarity <= Familiarity.IN_DICTIONARY and _HUMP.search(word.written):
            return True
        if word.familiarity == Familiarity.UNKNOWN and not _is_word_and_number(word.key, line):
            return True
        if word.familiarity == Familiarity.MISSPELT and _NUMBERED.fullmatch(word.key):
            return True
    # "ok.see you" lacks a space, and "n.u.d.e" is spelled out.
    return (
        is_latin
        and len(words) > 1
        and any(len(word.key) > 1 for word in words)
        and (
            len(words) > 2
            or all(word.familiarity < Familiarity.COMMON for word in words)
            or any(
                len(line.words[each].key) > 1 and points(line, each) >= ENOUGH for each in indices
            )
        )
    )


def _is_word_and_number(word: str, line: Line) -> bool:
    """Whether it has no digits, or is such as "im13" or "10min"."""
    parts = _LETTERS_OR_DIGITS.findall(word)
    if not any(map(str.isdigit, parts)):
        return True
    if len(parts) != 2:
        return False
    if parts[0].isdigit():
        return len(parts[1]) <= 2 or familiarity(parts[1], line.codes) >= Familiarity.EVERYDAY
    is_grammar = familiarity(parts[0], line.codes) == Familiarity.GRAMMAR
    return is_grammar and len(parts[1]) <= _LONGEST_AGE
