"""Tells, from one message alone, which of its words are someone else's.

A cue that is wrongly taken for a quotation costs only the writer's name, since passed-on words
still alert. One that is missed can name a child, so the patterns lean toward quotation.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from redshank.text import fold

Span = tuple[int, int]

PRONOUN = r"(?:he|she|they|someone|somebody)"
_NOT_ANOTHER = (
    r"(?!(?:i|i'?(?:m|ve|d|ll)|we|we'\w+|you|you'\w+|u|your|ur|it|that|this|which|just|have|had"
    r"|already|who|everyone|everybody|people|nobody)\b)"
)
_FILLERS = r"(?:(?:and|then|so|omg|help|ok|okay|um|but|like|also)\W+){0,4}"
# A name stands only at the start: further in, any word could pass for one.
_SOMEONE = (
    rf"(?:\b{PRONOUN}\b.{{0,30}}"
    rf"|\b(?:this|that|a|some|the) (?:\w+ )?(?:guy|man|dude|person|girl|boy|woman|stranger|creep"
    rf"|account|player|user)\b.{{0,30}}"
    rf"|(?:^|(?<=what )){_FILLERS}"
    rf"(?:(?:my|this|that|a|some|the|our) (?:[\w']+ )?)?{_NOT_ANOTHER}[a-z][\w']* "
    rf"(?:(?:just|literally|keeps|kept|has been|is|was) ){{0,3}})"
)
SAID = (
    r"(?<!\bi )(?<!\bi just )(?<!\bwe )(?<!\byou )(?<!\bu )"
    r"\b(?:said|says|saying|wrote|writes|typed|sent|sending|texted|texting|messaged|msged|dmed"
    r"|dm'd|told|replied|asked|asks)(?: to)?(?: me)?"
)
_MESSAGES = r"(?:message|msg|text|txt|dm|email)s?"
WHEN = r"(?: (?:to me|last night|yesterday|today|earlier|just now|again|on \w+)){0,4}"
TOLD = rf"(?<!what )(?<!like )(?<!as ){_SOMEONE}{SAID}"
POINTING = "|".join(
    (
        rf"\b(?:look (?:at )?|this is |here'?s |here is |guess |show you |copy(?:ing)? "
        r"|past(?:e|ing) )(?:what|wat) "
        rf"(?:{_SOMEONE}{SAID}|i (?:just )?(?:got|received) from (?:\w+ )?\w+)",
        rf"{TOLD} (?:(?:this|these)(?: {_MESSAGES})?|(?:stuff|things) like(?: this)?)",
        rf"\b(?:here are|these are|here'?s|this is|look at|read|copy|paste|forwarding(?: you)?) "
        rf"(?:(?:his|her|their) {_MESSAGES}|the {_MESSAGES} (?:that )?{PRONOUN} {SAID})",
        r"\b(?:this is|these are|it'?s) from (?:him|her|(?:my|this|that|a|some) \w+)",
        rf"\bi (?:just )?(?:got|received|keep getting) (?:this|these) {_MESSAGES}"
        rf"(?: from (?:\w+ )?\w+)?",
    )
)
SPEECH = re.compile(
    r"said|say|wr[io]te|typed|sen[td]|te?xt|messag|msg|dm|told|repl|ask|mail|got|getting|receiv"
    r"|look|read|see|(?:was|be|s) like|goes|fw|forw|accord|from|telling"
)
"""Every mention of another's speech has one of these. Most lines are spared the slow search."""

# What follows these is reported speech, in the writer's own words: "he said that...".
_REPORTED = (
    r"(?!(?:that|to|not to|for|about|whether|me|my|us|it|no|yes|nothing|something|this|these"
    r"|(?:he|she|they)(?:'?(?:s|d|ll|re))?|(?:if|how old|where|what \w+|when) (?:i|i'?m|my))\b)"
)
_SPEAKER = rf"{PRONOUN}|(?:my|this|that|a|some|the|our) [\w']+(?: [\w']+)?"
INTRODUCTION = re.compile(
    rf"(?:(?:{POINTING}){WHEN} ?[:.,-]+|{TOLD}{WHEN} ?(?::| -+ |\.\.+))\s*(?=\S)"
    rf"|^{_FILLERS}(?:(?:{_SPEAKER})"
    rf"(?:'?s| just| literally| keeps| kept| then| also| even| was| is){{0,2}}"
    rf" (?:said|says|saying|wrote|writes|typed|texted|messaged|dmed|replied|asked|asks|told|goes"
    rf"|asking|telling|(?:sent|sending)(?= me (?!an? |the |some |his |her |\d))"
    rf"|(?:(?<=s )|be )like)|it (?:said|says)"
    rf"|{_NOT_ANOTHER}[a-z][\w']* (?:said|wrote|typed|texted|was like))"
    rf"(?: to)?(?: me)?{WHEN}(?: saying| and said| that)?[,:]?\s+{_REPORTED}(?=\S)"
    rf"|^{_FILLERS}(?:(?:{_SPEAKER}) (?:just |keeps )?(?:sent|sending) me"
    rf"|i (?:just )?(?:got|received))"
    rf" (?:an? )?{_MESSAGES}(?: from (?:\w+ )?\w+)?{WHEN} (?:saying|that sa(?:ys|id))[,:]?\s+"
    rf"{_REPORTED}"
    rf"|^{_FILLERS}(?:look|read|see)(?: at)?(?: this| these)?:\s+"
    rf"|^according to [\w' ]{{1,30}}[,:]\s+"
    rf"|^{_FILLERS}(?:i )?(?:just )?(?:got |received )?(?:this|these)(?: is| are| {_MESSAGES})? "
    rf"from [^:]{{1,30}}?(?::| - )\s*|^from (?:my |this |a |some )\w+ - "
)
INTRODUCTION_REACH = 300
AFTERWORD = re.compile(
    rf"(?:[,.?!(<-]\W{{0,3}}| )(?:(?:that'?s|that is|this is|is) what (?:{_SPEAKER}|\w+) {SAID}"
    rf"|{PRONOUN} (?:said|says|wrote|keeps saying)(?: to me)?"
    rf"|(?:his|her|their) words|(?<=- )from [\w ]{1, 30}){WHEN}\W{{0,5}}$"
)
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
    r"|unknown(?: \w+)?:|[a-z]\w{0,30}>(?= )"
    r"|<\d*[a-z][\w .|^`-]{0,30}>(?= )|\[quote[^\]]{0,40}\]|\[[a-z][\w .>-]{0,30}\](?= )"
    r"|\w{1,30}(?:@[\w.]{1,30}| \([\w ]{1,20}\)):(?= )"
    r"|on .{5,80} wrote:$|rt @\w+:"
    r"|\W{0,12}(?:fwd?|forward(?:ed)?|quot(?:e|ed|ing)|copied|pasted|(?:begin forwarded|original)"
    r"(?= message))(?: message| msg)?(?: from [^:\])]{1,40})?(?:\s*[:\])>-]+|\s*$)"
    r"|fwd? (?=\S)"
    r"|(?:message |msg |text |dm )?from:? [^:]{1,30}:(?= ))\s*"
)
"""Opens a line of a pasted log or a forward. All that follows in the message belongs to it."""
LABEL = re.compile(
    r"\s*[^\w\s]{0,2} ?(\d{0,4}[^\W\d][\w'.#-]{0,31}(?: [\w'.#-]{1,31}){0,2}) ?[^\w\s:]{0,4}: +"
)
NO_NAMES = frozenset(
    """i i'm im you u your ur we us it is are be do dont don't so and but also ok okay hey hi yo
    oh um well lol omg btw fyi ps p.s. pls please sorry anyway now first second next last one
    more thing question q rule rules note tip hint idea plan deal offer update edit reminder
    remember warning important listen look wait honestly seriously real talk serious quick fact
    secret promise example answer step option choice name number phone cell email address link
    snap snapchat sc insta instagram ig discord telegram whatsapp kik tiktok twitter skype user
    username code error""".split()
)
"""Words that show a label, as in "quick question: ...", to be no speaker's name."""
IN_QUOTES = re.compile(
    r"""```([^`]{3,})```|[「『]([^」』]{9,})[」』]|(?<![\w"])" ?((?:[^"\s]+\s+){2}[^"]+)(?:"|$)"""
    r"""|^\s*[`'](\S+\s\S+\s.+)[`']\W{0,3}$"""
)
_LINE = re.compile(r"[^\r\n]+")
_MAY_QUOTE = re.compile(rf"""[:"`\n\r>|]|^\s*['&(\[]|\d\.\d\d|words|quot|copied|pasted|"""
                        rf"{SPEECH.pattern}")  # fmt: skip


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
    if text.isascii() and not _MAY_QUOTE.search(text.lower()):
        return None
    folded = fold(text)
    # One character each, so that positions hold.
    lower = folded.text.replace("İ", "I").lower()
    parting = _part_lines(lower)
    if not parting.relayed:
        return None
    for spans in (parting.own, parting.relayed):
        spans[:] = [folded.span(start, end) for start, end in spans if lower[start:end].strip()]
    return parting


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
        header = HEADER.match(line, mark.end() if mark else 0) or (label if is_log else None)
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
    if SPEECH.search(start) and (found := INTRODUCTION.search(start)):
        return found.span()
    found = AFTERWORD.search(text, max(len(text) - AFTERWORD_REACH, 1))
    return found.span() if found else None


def _lines_of(text: str, start: int, end: int) -> Iterator[Span]:
    for match in _LINE.finditer(text, start, end):
        if line := match[0].strip(' "'):
            first = match.start() + match[0].index(line)
            yield first, first + len(line)


def _label(line: str) -> re.Match[str] | None:
    match = LABEL.match(line)
    return match if match and NO_NAMES.isdisjoint(match[1].split()) else None


def _part_at_label(lines: list[Span], labels: list[re.Match[str] | None], parting: Parting) -> None:
    for (start, _), label in zip(lines, labels, strict=True):
        if label:
            parting.own = [(0, start)]
            parting.relayed = [(start + label.end(), lines[-1][1])]
            parting.label = label[1]
