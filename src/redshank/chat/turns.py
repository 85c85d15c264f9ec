"""Reads a line against the few before it, to tell an author's own words from a response."""

import re
from dataclasses import dataclass, field

from redshank.chat.scorer import LineScores

_RESPONSE_LINES = 6
"""How many lines later a message still counts as a response."""
_QUOTED_MESSAGES = 5
_CLEAR = 0.5
_SOMEONE = r"(?:he|she|they|someone|somebody|(?:this|that|a|some|the) (?:guy|man|dude|person|girl))"
_SAID = r"(?:said|says|saying|wrote|sent|sending|texted|messaged|dmed)"
_QUOTE_FOLLOWS = re.compile(
    rf"\b(?:(?:look (?:at )?|this is |here's |here is |guess )what {_SOMEONE}\b.{{0,30}}\b{_SAID}"
    rf"(?: to)?(?: me)?"
    rf"|(?<!what )(?<!like )(?<!as ){_SOMEONE}\b.{{0,30}}\b{_SAID}(?: to)?(?: me)?"
    rf"(?: (?:this|these)(?: \w+){{0,2}}|(?= ?:))"
    rf"|^(?:and |then |so )*{_SOMEONE} (?:just |literally )?{_SAID})\W*$"
)
_IN_QUOTES = re.compile(r"""(["']).+\1\W?""")


@dataclass(slots=True)
class Turn:
    line: int
    author: str
    signs: list[str]
    retelling: bool


@dataclass(slots=True)
class Turns:
    """The last few notable lines, and who is pasting someone else's messages."""

    recent: list[Turn] = field(default_factory=list)
    quoter: str | None = None
    quotes_left: int = 0

    def shown_by_others(self, author: str, toward: str | None) -> set[str]:
        """Signs that the person addressed has just shown."""
        return {
            sign
            for turn in self.recent
            if turn.author != author and toward in (None, turn.author)
            for sign in turn.signs
        }

    def is_quotation(self, author: str, plain_text: str) -> bool:
        """Whether the line passes on another's words: "he sent me this:", then the paste."""
        if author == self.quoter and self.quotes_left:
            return True
        retold = any(turn.retelling and turn.author == author for turn in self.recent)
        return retold and bool(_IN_QUOTES.fullmatch(plain_text))

    def advance(self, line: int, author: str, own_signs: list[str], scores: LineScores) -> None:
        """`own_signs` leaves out responses, or asking back would excuse the first asker too."""
        self.recent = [turn for turn in self.recent if line - turn.line < _RESPONSE_LINES]
        # A doubtful mark on one person's line must not excuse a clear sign on the other's.
        own_signs = [sign for sign in own_signs if scores.signs[sign] >= _CLEAR]
        if own_signs or scores.retelling:
            self.recent.append(Turn(line, author, own_signs, scores.retelling))
        if _QUOTE_FOLLOWS.search(scores.plain_text[-100:]):
            self.quoter, self.quotes_left = author, _QUOTED_MESSAGES
        elif author == self.quoter and self.quotes_left:
            self.quotes_left -= 1
        elif self.quotes_left < _QUOTED_MESSAGES:
            # Someone else has spoken since the paste began, which ends it.
            self.quotes_left = 0
