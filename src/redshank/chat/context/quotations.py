"""Tells, from one message alone, which of its words are someone else's.

A cue that is wrongly taken for a quotation costs only the writer's name, since passed-on words
still alert. One that is missed can name a child, so the patterns lean toward quotation.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from redshank.lang import Language, languages, pooled_pattern, pooled_quick, pooled_words
from redshank.lang.scripts import UNSPACED
from redshank.text import fold

Span = tuple[int, int]

INTRODUCTION_REACH = 300
AFTERWORD_REACH = 80
QUOTE_MARK = re.compile(r"\s*(?:(?:>|&gt;|[|│┃▎▌])[ \t]*)+(?![._^w]<|[:;=]-?[()\[\]dpo3](?!\w))")
_TIME = r"\d\d?[:.]\d\d(?:[:.]\d\d)?(?: ?[ap]\.? ?m\.?)?"
_DATE = r"\d{1,4}[/.-]\d\d?(?:[/.-]\d{1,4})?"
_STAMP = rf"(?:{_DATE}(?:,? | at |t))?{_TIME}(?:,? {_DATE})?"
# Within square brackets, a time can have a date beside it in any language.
_BRACKETED = rf"(?:\[[^\[\]]{{0,30}}{_TIME}[^\[\]]{{0,20}}\]|\({_STAMP}\))"
_WRITER = r"(?:<[^<>]{1,40}>|[^:]{1,40}:(?= |$))"
HEADER = re.compile(
    rf"\s*(?:{_BRACKETED} ?(?:- )?{_WRITER}?"
    rf"|(?:\S{{1,10}} ){{0,3}}\S{{1,10}}, {_TIME} - {_WRITER}|{_STAMP}(?: -|,)?\s{_WRITER}"
    rf"|[^:]{{1,40}}?(?: - (?:today at |yesterday at |(?={_DATE})|(?={_TIME}$)){_STAMP}"
    rf"|,? {_BRACKETED}(?::|$))"
    rf"|(?:[^\s:]{{1,30}} +){{0,2}}{_TIME}$"
    r"|\[[^\[\]]{1,20}\] ?[^:]{1,30}:(?= )|\+?[\d ()-]{7,20}:(?= )"
    r"|[a-z]\w{0,30}>(?= )"
    r"|<\d*[a-z][\w .|^`-]{0,30}>(?= )|\[quote[^\]]{0,40}\]|\[[a-z][\w .>-]{0,30}\](?= )"
    r"|\w{1,30}(?:@[\w.]{1,30}| \([\w ]{1,20}\)):(?= )"
    r")\s*"
)
"""Opens a line of a pasted log. All that follows in the message belongs to it."""
# The vowel marks of Devanagari and Thai are no word characters to `re`.
_IN_A_NAME = r"[\w\u0900-\u0963\u0e31-\u0e4e'.#-]"
LABEL = re.compile(
    rf"\s*[^\w\s]{{0,2}} ?(\d{{0,4}}[^\W\d]{_IN_A_NAME}{{0,31}}(?: {_IN_A_NAME}{{1,31}}){{0,2}})"
    r" ?[^\w\s:]{0,4}: +"
)
IN_QUOTES = re.compile(
    r"""```([^`]{3,})```|[「『]([^「『」』]{9,})[」』]"""
    r"""|(?<![\w"])" ?((?:[^"\s]+\s+){2}[^"]+)(?:"|$)"""
    r"""|^\s*[`'](\S+\s\S+\s.+)[`']\W{0,3}$"""
    # Thai, Japanese and Chinese have no spaces to count words by.
    rf"""|"([{UNSPACED}][^"]{{8,}})["]"""
)
_LINE = re.compile(r"[^\r\n]+")
_MAY_QUOTE = re.compile(r"""[:"`\n\r>|.](?:(?<!\.)|(?<=\d\.)\d\d)""")
"""A mark, or a time such as 5.30. With the marks first, `re` skips the letters quickly."""
_OPENS_QUOTE = tuple("'&([")


@dataclass(slots=True)
class Parting:
    """A text's `own` and `relayed` stretches, in code points. The cues are in neither.

    `is_marked` says that each relayed stretch has lines to itself, so that the rest can be read
    alone. With a `label`, the one relayed stretch follows "name: ", which is either a pasted
    line's speaker or the person addressed.
    """

    own: list[Span] = field(default_factory=list)
    relayed: list[Span] = field(default_factory=list)
    is_marked: bool = True
    label: str | None = None


def part(text: str) -> Parting | None:
    """Where `text` passes on another's words, or None if it is all the writer's own."""
    if _is_plainly_own(text):
        return None
    folded = fold(text)
    # Most English that is not ASCII has only a curly apostrophe.
    if not text.isascii() and _is_plainly_own(folded.text):
        return None
    lower = folded.text.lower()
    parting = _part_lines(lower)
    if not parting.relayed:
        return None
    for spans in (parting.own, parting.relayed):
        spans[:] = [folded.span(start, end) for start, end in spans if lower[start:end].strip()]
    return parting


def _is_plainly_own(text: str) -> bool:
    return text.isascii() and not (
        _MAY_QUOTE.search(text)
        or text.lstrip().startswith(_OPENS_QUOTE)
        or pooled_quick("speech").search(text.lower())
    )


def _part_lines(text: str) -> Parting:
    parting = Parting()
    lines = [match.span() for match in _LINE.finditer(text)]
    labels = [_label(text[start:end]) for start, end in lines]
    is_log = sum(map(bool, labels)) > 1
    is_pasting = False
    own: list[Span] = []
    follows_own = False
    for (start, end), label in zip(lines, labels, strict=True):
        line = text[start:end]
        mark = QUOTE_MARK.match(line)
        after = mark.end() if mark else 0
        header = HEADER.match(line, after) or pooled_pattern("heads_forward").match(line, after)
        header = header or (label if is_log else None)
        if header and header.end() == len(line) and end == lines[-1][1]:
            header = None  # "meet at 5:30" heads nothing.
        is_pasting = is_pasting or line.startswith(">>> ") or bool(header and not mark)
        if mark or is_pasting:
            cue = header or mark
            parting.relayed.append((start + (cue.end() if cue else 0), end))
        elif follows_own:
            own[-1] = own[-1][0], end
        else:
            own.append((start, end))
        follows_own = not (mark or is_pasting)
    for start, end in own:
        _part_prose(text[start:end], start, parting)
    if not parting.relayed and lines:
        _part_at_label(lines, labels, parting)
    return parting


def _part_prose(text: str, offset: int, parting: Parting) -> None:
    if cue := _cue(text):
        stretches = [(0, cue[0]), (cue[1], len(text))]
        quoted = [span for start, end in stretches for span in _lines_of(text, start, end)]
        own = []
    else:
        matches = list(IN_QUOTES.finditer(text))
        quoted = [span for m in matches for span in _lines_of(text, *m.span(m.lastindex or 0))]
        edges = [0, *(edge for match in matches for edge in match.span()), len(text)]
        own = list(zip(edges[::2], edges[1::2], strict=True))
    parting.is_marked = parting.is_marked and not quoted
    parting.own += ((offset + start, offset + end) for start, end in own)
    parting.relayed += ((offset + start, offset + end) for start, end in quoted)


def _cue(text: str) -> Span | None:
    """The words that give the rest to someone else: "he said:" before, or "his words" after."""
    # A line break ends an introduction as a full stop does.
    start = text[:INTRODUCTION_REACH].replace("\n", ".").replace("\r", " ")
    end = max(len(text) - AFTERWORD_REACH, 1)
    # Every language is tried, since a cue need not be in that of the words passed on.
    places = pooled_quick("speech").starts(start)
    for speech, each in _speech_patterns() if places else ():
        for at in places:
            if speech.match(start, at):
                if found := each.pattern("introduces_quote").search(start):
                    return found.span()
                break
    found = pooled_pattern("closes_quote").search(text, end)
    return found.span() if found else None


@cache
def _speech_patterns() -> list[tuple[re.Pattern[str], Language]]:
    return [(each.pattern("speech"), each) for each in languages()]


def _lines_of(text: str, start: int, end: int) -> Iterator[Span]:
    for match in _LINE.finditer(text, start, end):
        if line := match[0].strip(' "'):
            first = match.start() + match[0].index(line)
            yield first, first + len(line)


def _label(line: str) -> re.Match[str] | None:
    match = LABEL.match(line)
    return match if match and pooled_words("no_names").isdisjoint(match[1].split()) else None


def _part_at_label(lines: list[Span], labels: list[re.Match[str] | None], parting: Parting) -> None:
    for (start, _), label in zip(lines, labels, strict=True):
        if label:
            parting.own = [(0, start)]
            parting.relayed = [(start + label.end(), lines[-1][1])]
            parting.label = label[1]
