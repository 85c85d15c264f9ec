"""Reads a line against the few before it, to tell an author's own words from a response."""

import re
from dataclasses import dataclass, field

from redshank.chat.scorer import LineScores

RESPONSE_LINES = 6
"""How many lines later a message still counts as a response."""
QUOTED_MESSAGES = 5
SEVERAL_QUOTED_MESSAGES = 12
CLEAR = 0.5
_PRONOUN = r"(?:he|she|they|someone|somebody)"
_NOT_ANOTHER = (
    r"(?!(?:i|i'\w+|we|we'\w+|you|you'\w+|your|it|that|this|which|just|have|had|already)\b)"
)
# A name stands only at the start: further in, any word could pass for one.
_SOMEONE = (
    rf"(?:\b{_PRONOUN}\b.{{0,30}}"
    rf"|\b(?:this|that|a|some|the) (?:\w+ )?(?:guy|man|dude|person|girl|boy|woman|stranger|creep"
    rf"|account|player|user)\b.{{0,30}}"
    rf"|(?:^|(?<=what ))(?:(?:and|then|so|omg|help|ok|okay|um)\W+)*"
    rf"(?:(?:my|this|that|a|some|the|our) (?:[\w']+ )?)?{_NOT_ANOTHER}[a-z][\w']* "
    rf"(?:(?:just|literally|keeps|kept|has been|is|was) )*)"
)
_SAID = (
    r"(?<!\bi )(?<!\bi just )(?<!\bwe )(?<!\byou )"
    r"\b(?:said|says|saying|wrote|sent|sending|texted|texting|messaged|dmed|dm'd|told|replied)"
    r"(?: to)?(?: me)?"
)
_MESSAGES = r"(?:message|text|dm|email)s?"
_WHEN = r"(?: (?:to me|last night|yesterday|today|earlier|just now|again|on \w+))*"
_TOLD = rf"(?<!what )(?<!like )(?<!as ){_SOMEONE}{_SAID}"
_POINTING = "|".join(
    (
        rf"\b(?:look (?:at )?|this is |here's |here is |guess |copying |pasting )what "
        rf"(?:{_SOMEONE}{_SAID}|i (?:just )?(?:got|received) from (?:\w+ )?\w+)",
        rf"{_TOLD} (?:(?:this|these)(?: {_MESSAGES})?|(?:stuff|things) like(?: this)?)",
        rf"\b(?:here are|these are|here's|this is|look at|read) "
        rf"(?:(?:his|her|their) {_MESSAGES}|the {_MESSAGES} (?:that )?{_PRONOUN} {_SAID})",
        rf"\bi (?:just )?(?:got|received|keep getting) (?:this|these) {_MESSAGES}"
        rf"(?: from (?:\w+ )?\w+)?",
    )
)
ANNOUNCEMENT = re.compile(
    rf"(?:(?:{_POINTING}){_WHEN}(?:,? (?:and i'm|what (?:do|should) i)(?: [\w']+){{1,4}})?"
    rf"|(?<!what )(?<!like )(?<!as )\b{_PRONOUN}\b.{{0,30}}{_SAID} (?:this|these)(?: \w+){{1,2}}"
    rf"|{_TOLD}{_WHEN}(?= ?:)"
    rf"|^(?:and |then |so )*{_PRONOUN} (?:just |literally )?(?:{_SAID}|was like)"
    rf"|^(?:and |then |so )*(?:this|that|a|some|the) (?:guy|man|dude|person|girl) "
    rf"(?:just |literally )?{_SAID}"
    rf"|^(?:fwd?|forwarded(?: message)?))\W*$"
)
_MAY_ANNOUNCE = re.compile(
    r"said|say|wrote|sen[td]|text|messag|dm|told|repl|mail|got|rec|was l|fw|forw"
)
"""Every announcement has one of these, and most lines are spared the slow search."""
INTRODUCTION = re.compile(rf"(?:(?:{_POINTING}){_WHEN} ?[:.]|{_TOLD} ?:) \S")
INTRODUCTION_REACH = 300
SEVERAL = re.compile(r"\b(?:these|messages|texts|dms)\b")
REQUEST = re.compile(
    rf"\b(?:what(?: did| does|'d|'s| is) {_PRONOUN} (?:say|saying|send|write|text)"
    rf"(?: to)?(?: you)?(?: exactly)?|(?:show|send) me what {_PRONOUN} (?:said|sent|wrote)"
    rf"(?: to)?(?: you)?)\W*$"
)
_TIME = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?"
_DATE = r"\d{1,4}[/.-]\d\d?(?:[/.-]\d{1,4})?"
LOG = re.compile(
    rf"\[(?:{_DATE},? )?{_TIME}(?:,? {_DATE})?\] [^:]{{1,40}}: "
    rf"|{_DATE},? {_TIME} - [^:]{{1,40}}: "
    rf"|[^:]{{1,40}} - (?:today at|yesterday at|{_DATE},?) {_TIME}"
    r"|([a-z][\w ]{0,30}): .{1,300}?[.?!] \1: "
)
SENTENCE_BREAK = re.compile(r"[.?!] (?!>)")
IN_QUOTES = re.compile(r"""(["']).+\1\W?""")


@dataclass(slots=True)
class Turn:
    line: int
    author: str
    signs: list[str]
    retelling: bool
    toward: str | None = None


@dataclass(slots=True)
class Turns:
    """The last few notable lines, and who is pasting someone else's messages."""

    recent: list[Turn] = field(default_factory=list)
    quoter: str | None = None
    quotes_left: int = 0
    paste_begun: bool = False
    paste_due: int = 0
    """The last line at which an announced paste can begin."""
    asker: str | None = None
    """Who has just asked what a third person said."""
    threatener: str | None = None

    def shown_by_others(self, author: str, toward: str | None) -> set[str]:
        """Signs that the person addressed has just shown to `author`, or to everyone."""
        return {
            sign
            for turn in self.recent
            if turn.author != author
            and toward in (None, turn.author)
            and turn.toward in (None, author)
            for sign in turn.signs
        }

    def is_quotation(self, author: str, plain_text: str) -> bool:
        """Whether the line passes on another's words: "he sent me this:", then the paste."""
        if author == self.quoter and self.quotes_left:
            return True
        if self.asker not in (None, author) or _is_paste(plain_text):
            return True
        # However much later, quoting a threat back is a reply to it.
        if self.threatener not in (None, author) and plain_text.startswith(('"', "> ")):
            return True
        retold = any(turn.retelling and turn.author == author for turn in self.recent)
        return retold and bool(IN_QUOTES.fullmatch(plain_text))

    def advance(
        self, line: int, author: str, toward: str | None, own_signs: list[str], scores: LineScores
    ) -> None:
        """`own_signs` leaves out responses, or asking back would excuse the first asker too."""
        self.recent = [turn for turn in self.recent if line - turn.line < RESPONSE_LINES]
        # A doubtful mark on one person's line must not excuse a clear sign on the other's.
        own_signs = [sign for sign in own_signs if scores.signs[sign] >= CLEAR]
        if own_signs or scores.retelling:
            self.recent.append(Turn(line, author, own_signs, scores.retelling, toward))
        if "threat" in own_signs:
            self.threatener = self.threatener or author
        # Only someone who has spoken of a third person's doings has words of theirs to pass on.
        disclosed = any(turn.retelling and turn.author != author for turn in self.recent)
        self.asker = author if disclosed and _asks_for_paste(scores.plain_text) else None
        self._follow_paste(line, author, scores.plain_text)

    def _follow_paste(self, line: int, author: str, plain_text: str) -> None:
        if _announces_paste(plain_text):
            several = _announces_several(plain_text)
            self.quotes_left = SEVERAL_QUOTED_MESSAGES if several else QUOTED_MESSAGES
            self.quoter, self.paste_begun, self.paste_due = author, False, line + RESPONSE_LINES
        elif author == self.quoter and self.quotes_left:
            self.quotes_left -= 1
            self.paste_begun = True
        elif self.paste_begun or line >= self.paste_due:
            # Someone else has spoken since the paste began, or it never came.
            self.quotes_left = 0


def _announces_paste(plain_text: str) -> bool:
    """Whether another's words come next, as after "my coach sent me this"."""
    end = plain_text[-100:]
    return bool(_MAY_ANNOUNCE.search(end) and ANNOUNCEMENT.search(end))


def _announces_several(plain_text: str) -> bool:
    return SEVERAL.search(plain_text[-100:]) is not None


def _asks_for_paste(plain_text: str) -> bool:
    """Whether it asks for a third person's words: "what did he say?"."""
    return REQUEST.search(plain_text[-100:]) is not None


def _is_paste(plain_text: str) -> bool:
    """Whether the message itself shows it: by an introduction, a log's headers or quote marks."""
    if plain_text.startswith("> "):
        # A reply may follow the quoted line, and that is the writer's own.
        return not SENTENCE_BREAK.search(plain_text)
    return bool(LOG.match(plain_text) or INTRODUCTION.search(plain_text[:INTRODUCTION_REACH]))
