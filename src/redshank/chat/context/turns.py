"""Reads a line against the few before it, to tell an author's own words from a response."""

from collections.abc import Container
from dataclasses import dataclass, field

from redshank.chat.signs.scorer import LineScores
from redshank.lang import Language
from redshank.records import Message

RESPONSE_LINES = 6
"""How many lines later a message still counts as a response."""
QUOTED_MESSAGES = 5
SEVERAL_QUOTED_MESSAGES = 12
PASTE_PAUSE = 3
"""How many lines later a paste can go on, past a friend's "omg"."""
GROUP_PACE = 5
"""How many times as many lines a paste can wait in a group, where others talk meanwhile."""
CLEAR = 0.5
_MOST_PASTED_IDS = 100
_TAIL = 100


@dataclass(slots=True)
class Turn:
    line: int
    author: str
    signs: list[str]
    retelling: bool
    toward: str | None = None


@dataclass(slots=True)
class Paste:
    """An announced paste: how many messages are `left`, and the line by which one is `due`."""

    left: int
    due: int


@dataclass(slots=True)
class Turns:
    """The last few notable lines, and who is pasting someone else's messages."""

    recent: list[Turn] = field(default_factory=list)
    pastes: dict[str, Paste] = field(default_factory=dict)
    pasted_ids: list[str] = field(default_factory=list)
    """The latest messages that were wholly another's words, as an edit of one still is."""
    asker: str | None = None
    """Who has just asked what a third person said."""
    just_relayed: Turn | None = None
    """The signs that were last passed on. They may be its writer's, and be asked back."""

    def shown_by_others(
        self, author: str, toward: str | None, grave: Container[str] = ()
    ) -> set[str]:
        """Signs that the person addressed has just shown to `author`, or to everyone.

        The `grave` signs are left out where that person only passed them on.
        """
        if not (self.recent or self.just_relayed):
            return set()
        return {
            sign
            for turn in (*self.recent, self.just_relayed)
            if turn
            and turn.author != author
            and toward in (None, turn.author)
            and turn.toward in (None, author)
            for sign in turn.signs
            if sign not in grave or turn is not self.just_relayed
        }

    def expects_paste(self, message: Message) -> bool:
        """Whether the next message is another's words, as it is after "he sent me this:"."""
        author = message.author
        is_edit = message.id is not None and message.id in self.pasted_ids
        return is_edit or author in self.pastes or self.asker not in (None, author)

    def note_pasted(self, message_id: str) -> None:
        self.pasted_ids = [*self.pasted_ids[1 - _MOST_PASTED_IDS :], message_id]

    def advance(
        self, turn: Turn, relayed: list[str], scores: LineScores, *, is_group: bool, continues: bool
    ) -> None:
        """Remember `turn`, and the `relayed` signs that can be asked back.

        Both leave out responses, or asking back would excuse the first asker too. A line that
        `continues` a sentence is still the same response, however many lines that takes.
        """
        line, author = turn.line, turn.author
        if self.recent:
            self.recent = [
                each
                for each in self.recent
                if line - each.line < RESPONSE_LINES or (continues and each.author != author)
            ]
        if turn.signs or turn.retelling:
            self.recent.append(turn)
        if relayed:
            self.just_relayed = Turn(line, author, relayed, False, turn.toward)
        elif self.just_relayed and line - self.just_relayed.line >= RESPONSE_LINES:
            self.just_relayed = None
        # Only someone who has spoken of a third person's doings has words of theirs to pass on.
        disclosed = self.recent and any(t.retelling and t.author != author for t in self.recent)
        end, language = scores.plain_text[-_TAIL:], scores.language
        self.asker = author if disclosed and language.search("asks_for_quote", end) else None
        self._follow_pastes(turn, end, language, GROUP_PACE if is_group else 1)

    def _follow_pastes(self, turn: Turn, end: str, language: Language, pace: int) -> None:
        line, author = turn.line, turn.author
        if language.has("speech", end) and language.search("announces_quote", end):
            is_several = language.search("announces_several", end)
            left = SEVERAL_QUOTED_MESSAGES if is_several else QUOTED_MESSAGES
            self.pastes[author] = Paste(left, line + pace * RESPONSE_LINES)
        elif paste := self.pastes.get(author):
            self.pastes[author] = Paste(paste.left - 1, line + pace * PASTE_PAUSE)
        if self.pastes:
            self.pastes = {key: p for key, p in self.pastes.items() if p.left and line < p.due}
