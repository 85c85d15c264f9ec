"""Names spelled out to slip past a filter: "juno dot paints", "f r o g", "frogking seven"."""

import re

from redshank.contacts.phones.runs import compose, read_pieces

DOT_WORDS = "d[o0]t+|d o t|period|full ?stop|point|punto|punkt|ponto|punt|kropka"
_MARK_WORDS = {
    ".": DOT_WORDS,
    "_": "under ?score|under ?dash|guion bajo|unterstrich|tiret bas",
    "-": "dash|hyphen|minus|guion|bindestrich|tiret",
    "+": "plus",
}
_ANY_MARK_WORD = "|".join(_MARK_WORDS.values())


def set_off(words: str) -> str:
    """A pattern for `words` between brackets, marks or spaces."""
    return (
        rf"(?: {{0,2}}[\[({{<]{{1,2}} ?(?:{words}) ?[\])}}>]{{1,2}} {{0,2}}"
        rf"| ?[-_*~/|:=+.\"']{{1,3}}(?:{words})[-_*~/|:=+.\"']{{1,3}} ?"
        rf"| [-*~/|] (?:{words}) [-*~/|] | {{1,3}}(?:{words}) {{1,3}})"
    )


_NUMBER_WORD = (
    r"(?:zero|one|two|three|(?:four|six|seven|nine)(?:teen|ty)?|five|eight(?:een|y)?|ten|eleven"
    r"|twelve|thirteen|fifteen|twenty|thirty|forty|fifty|hundred|thousand"
    r"|(?:oh|double|triple)(?= ))"
)
SPOKEN_NUMBER = rf"{_NUMBER_WORD}(?:[ -]{_NUMBER_WORD}){{0,5}}(?![a-z0-9'])"
NUMBER_WORDS = rf"(?: {SPOKEN_NUMBER})"
BRACKETED_NUMBERS = rf"(?: ?\({_NUMBER_WORD}\)){{1,6}}"
SPACED_LETTERS = r"(?:[a-z0-9] (?:[._-] )?){2,40}[a-z0-9](?![a-z0-9'])"
SPELLED_MARK = rf"(?:{set_off(_ANY_MARK_WORD)}| ?[\[({{<] ?[._-] ?[\])}}>] ?| _ )"
_PLAIN_NAME = r"[a-z0-9_]{1,40}(?:[.-][a-z0-9_]{1,40}){0,20}"
_ATOM = rf"(?:{SPACED_LETTERS}|{_PLAIN_NAME})"
NAME = (
    rf"(?P<sigil>[@$] ?)?(?P<name>(?:underscore )?(?P<stem>{_ATOM})"
    rf"(?:{NUMBER_WORDS}?(?:{SPELLED_MARK}|(?<=[a-z]{{3}}) \. (?=\w+ ?(?:$|[.,(])))"
    rf"(?:{SPOKEN_NUMBER}|{_ATOM})){{0,5}}(?: underscore(?! \w)|{BRACKETED_NUMBERS})?"
    r"(?:#\d{4})?)(?![a-z0-9_]|'[a-z]|://|@[\w-]|[.-][a-z0-9])"
)
RUN_TOGETHER = re.compile(
    r"(?:no|without|remove|minus|drop|delete|take out|sin|sans|ohne) (?:any |the )?"
    r"(?:spaces?|gaps|espacios)"
    r"|(?:one|1) word|all ?together|run together|joined up|todo junto"
)
_SPELLED_MARKS = [(mark, re.compile(set_off(words))) for mark, words in _MARK_WORDS.items()]
_NUMBER_WORDS = re.compile(NUMBER_WORDS)


def respell(written: str) -> str:
    """The lower-case name that `written` spells."""
    name = _NUMBER_WORDS.sub(_as_digits, re.sub(r"[\[\](){}<>]", " ", f" {written} "))
    name = re.sub("(?<= )under ?score(?= )", "_", name)
    for mark, pattern in _SPELLED_MARKS:
        name = pattern.sub(mark, name)
    return "".join(name.split())


def _as_digits(match: re.Match[str]) -> str:
    pieces = compose(match[0], list(read_pieces(match[0])))
    return " " + "".join(piece.digits for piece in pieces)
