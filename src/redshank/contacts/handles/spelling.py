"""Names spelled out to slip past a filter: "juno dot paints", "f r o g", "frogking seven"."""

import re

from redshank.contacts.phones.runs import compose, read_pieces
from redshank.lang import any_of, compiled
from redshank.platforms.profiles import NAME_END, PLAIN_NAME, Spelling

DOT_WORDS = any_of("dot_words")
_UNDERSCORE = any_of("underscore_words")
_MARK_WORDS = {
    ".": DOT_WORDS,
    "_": _UNDERSCORE,
    "-": any_of("dash_words", "minus_words"),
    "+": any_of("plus_words"),
}
_ANY_MARK_WORD = "|".join(_MARK_WORDS.values())


def set_off(words: str) -> str:
    """A pattern for `words` between brackets, marks or spaces."""
    inner, mark = r"""[ _*/\\"'-]?""", r"""[-_*~/|:=+.#!^"'`$%&@\\<>\[\]]{1,3}"""
    return (
        rf"(?: {{0,2}}[-_]?[\[({{<【「]{{1,2}}{inner}(?:{words}){inner}"
        rf"[\])}}>】」]{{1,2}}[-_]? {{0,2}}"
        rf"| ?{mark}(?:{words}){mark} ?| [-*~/|] (?:{words}) [-*~/|] | {{1,3}}(?:{words}) {{1,3}}"
        rf"| [-_\\](?:{words}) | (?:{words})[-_] )"
    )


_NUMBER_WORD = any_of("number_in_name")
SPOKEN_NUMBER = rf"{_NUMBER_WORD}(?:[ -]{_NUMBER_WORD}){{0,5}}(?![a-z0-9'])"
NUMBER_WORDS = rf"(?: {SPOKEN_NUMBER})"
BRACKETED_NUMBERS = rf"(?: ?\({_NUMBER_WORD}\)){{1,6}}"
SPACED_LETTERS = r"(?:[a-z0-9] (?:[._-] )?){2,40}[a-z0-9](?![a-z0-9'])"
SPELLED_MARK = rf"(?:{set_off(_ANY_MARK_WORD)}| ?[\[({{<] ?[._-] ?[\])}}>] ?| _ )"
_ATOM = rf"(?:{SPACED_LETTERS}|{PLAIN_NAME})"
NAME = (
    rf"(?P<sigil>[@$] ?)?(?P<name>(?:{_UNDERSCORE} )?(?P<stem>{_ATOM})"
    rf"(?:{NUMBER_WORDS}?(?:{SPELLED_MARK}|(?<=[a-z]{{3}}) \. (?=\w+ ?(?:$|[.,(])))"
    rf"(?:{SPOKEN_NUMBER}|{_ATOM})){{0,5}}(?: {_UNDERSCORE}(?! \w)|{BRACKETED_NUMBERS})?"
    rf"(?:#\d{{4}})?){NAME_END}"
)
_SPELLED_MARKS = [(mark, set_off(words)) for mark, words in _MARK_WORDS.items()]


def respell(written: str) -> str:
    """The lower-case name that `written` spells."""
    name = compiled(NUMBER_WORDS).sub(_as_digits, re.sub(r"[\[\](){}<>]", " ", f" {written} "))
    name = re.sub(f"(?<= ){_UNDERSCORE}(?= )", "_", name)
    for mark, pattern in _SPELLED_MARKS:
        name = compiled(pattern).sub(mark, name)
    return "".join(name.split())


def _as_digits(match: re.Match[str]) -> str:
    pieces = compose(match[0], list(read_pieces(match[0])))
    return " " + "".join(piece.digits for piece in pieces)


DISGUISED = Spelling(
    dot=rf"(?:\.| \. |{set_off(DOT_WORDS)}| ?[\[(]\.[\])] ?)",
    slash=f"(?: ?/ ?| {any_of('slash_words')} )",
    name=NAME,
    respell=respell,
)
"""Reads profile addresses that are spelled out, as well as plain ones."""
