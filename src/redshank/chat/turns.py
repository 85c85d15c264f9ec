"""Reads a line against the few before it, to tell an author's own words from a response."""

import re
from dataclasses import dataclass, field

from redshank.chat.quotations import POINTING, PRONOUN, SAID, SPEECH, TOLD, WHEN

RESPONSE_LINES = 6
"""How many lines later a message still counts as a response."""
QUOTED_MESSAGES = 5
SEVERAL_QUOTED_MESSAGES = 12
PASTE_PAUSE = 3
"""How many lines later a paste can go on, past a friend's "omg"."""
CLEAR = 0.5
ANNOUNCEMENT = re.compile(
    rf"(?:(?:{POINTING}){WHEN}(?:,? (?:and i'm|what (?:do|should) i)(?: [\w']+){{1,4}})?"
    rf"|(?<!what )(?<!like )(?<!as )\b{PRONOUN}\b.{{0,30}}{SAID} (?:this|these)(?: \w+){{1,2}}"
    rf"|{TOLD}{WHEN}(?= ?:)"
    rf"|^(?:and |then |so )*{PRONOUN} (?:just |literally )?(?:{SAID}|was like)"
    rf"|^(?:and |then |so )*(?:this|that|a|some|the) (?:guy|man|dude|person|girl) "
    rf"(?:just |literally )?{SAID}"
    rf"|^(?:fwd?|forwarded(?: message)?))\W*$"
)
SEVERAL = re.compile(r"\b(?:these|messages|texts|dms)\b")
REQUEST = re.compile(
    rf"\b(?:what(?: did| does|'d|'s| is) {PRONOUN} (?:say|saying|send|write|text)"
    rf"(?: to)?(?: you)?(?: exactly)?|(?:show|send) me what {PRONOUN} (?:said|sent|wrote)"
    rf"(?: to)?(?: you)?)\W*$"
)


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
    paste_due: int = 0
    """The last line at which an announced paste can begin, or go on."""
    asker: str | None = None
    """Who has just asked what a third person said."""
    just_relayed: Turn | None = None
    """The signs that were last passed on. They may be its writer's, and be asked back."""

    def shown_by_others(self, author: str, toward: str | None, *, asks: bool = False) -> set[str]:
        """Signs that the person addressed has just shown to `author`, or to everyone.

        A passed-on threat excuses only a line that `asks`, as in repeating it in disbelief.
        """
        return {
            sign
            for turn in (*self.recent, self.just_relayed)
            if turn
            and turn.author != author
            and toward in (None, turn.author)
            and turn.toward in (None, author)
            for sign in turn.signs
            if asks or sign != "threat" or turn is not self.just_relayed
        }

    def expects_paste(self, author: str) -> bool:
        """Whether `author`'s next line is another's words, as it is after "he sent me this:"."""
        return bool(author == self.quoter and self.quotes_left) or self.asker not in (None, author)

    def advance(
        self, turn: Turn, own: dict[str, float], relayed: dict[str, float], plain_text: str
    ) -> None:
        """Remember `turn`, with those of its `own` and `relayed` signs that are clear.

        Both leave out responses, or asking back would excuse the first asker too.
        """
        line, author = turn.line, turn.author
        self.recent = [each for each in self.recent if line - each.line < RESPONSE_LINES]
        # A doubtful mark on one person's line must not excuse a clear sign on the other's.
        turn.signs = [sign for sign, strength in own.items() if strength >= CLEAR]
        if turn.signs or turn.retelling:
            self.recent.append(turn)
        if relayed and (clear := [sign for sign in relayed if relayed[sign] >= CLEAR]):
            self.just_relayed = Turn(line, author, clear, False, turn.toward)
        elif self.just_relayed and line - self.just_relayed.line >= RESPONSE_LINES:
            self.just_relayed = None
        # Only someone who has spoken of a third person's doings has words of theirs to pass on.
        disclosed = any(each.retelling and each.author != author for each in self.recent)
        self.asker = author if disclosed and _asks_for_paste(plain_text) else None
        self._follow_paste(line, author, plain_text)

    def _follow_paste(self, line: int, author: str, plain_text: str) -> None:
        if _announces_paste(plain_text):
            several = _announces_several(plain_text)
            self.quotes_left = SEVERAL_QUOTED_MESSAGES if several else QUOTED_MESSAGES
            self.quoter, self.paste_due = author, line + RESPONSE_LINES
        elif author == self.quoter and self.quotes_left:
            self.quotes_left -= 1
            self.paste_due = line + PASTE_PAUSE
        elif line >= self.paste_due:
            self.quotes_left = 0


def _announces_paste(plain_text: str) -> bool:
    """Whether another's words come next, as after "my coach sent me this"."""
    end = plain_text[-100:]
    return bool(SPEECH.search(end) and ANNOUNCEMENT.search(end))


def _announces_several(plain_text: str) -> bool:
    return SEVERAL.search(plain_text[-100:]) is not None


def _asks_for_paste(plain_text: str) -> bool:
    """Whether it asks for a third person's words: "what did he say?"."""
    return REQUEST.search(plain_text[-100:]) is not None
