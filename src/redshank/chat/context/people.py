"""Who is in a chat, whom a message addresses, and who has given an age under 18."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache

from redshank.chat.context import traces
from redshank.lang import Language, any_of
from redshank.lang.scripts import TOUCHING
from redshank.records import Message
from redshank.text import fold

MAX_PEOPLE = 500
"""People kept by name in one chat. Past this, whoever has been silent longest leaves a trace."""
MAX_MINORS = 100_000
PARTNER_TURNS = 2
"""With fewer, one of a chat's first two writers may be a bot's greeting or a lobby's regular."""
_IDS_IN_A_GROUP = 500
_IDS_IN_A_PAIR = 10
_MENTION = re.compile(r"(?<![a-z0-9_.])<?@!?([^\s:,!?>、。،؟]{1,64})")
_OPENING_NAME = re.compile(r"\s*([^:,、،\n]{1,64})[:,、،]")

Pairs = tuple[tuple[str, str], ...]
"""Authors, each with an addressee."""


def states_minor_age(plain_text: str, language: Language, *, was_asked: bool) -> bool:
    """Whether the writer gives an age under 18, which a bare number does only as an answer."""
    is_answer = was_asked and language.match("age_as_answer", plain_text)
    return bool(is_answer or language.search("own_age", plain_text))


@dataclass(slots=True)
class Person:
    """`turns` counts their replies in a pair, up to PARTNER_TURNS. Being named fills it."""

    name: str | None = None
    minor: bool = False
    adult: bool = False
    messages: int = 0
    turns: int = 0


@dataclass(slots=True)
class People:
    """Who is in a chat. `members` runs from the least to the most recently active.

    Of those who were dropped from it, `traces` has fingerprints and `absent_minors` the keys of
    the ones who gave a minor's age, each with its fingerprint.
    """

    members: dict[str, Person] = field(default_factory=dict)
    recent_authors: dict[str, str] = field(default_factory=dict)
    absent_minors: dict[str, int] = field(default_factory=dict)
    traces: bytearray = field(default_factory=bytearray)

    @property
    def is_group(self) -> bool:
        return len(self.members) > 2

    def note(self, message: Message) -> Pairs:
        """Record a message's author and recipient.

        If that makes a group of a pair, it gives each of the two who may have been writing to the
        room, with the one whom they had seemed to address.
        """
        before = tuple(self.members) if len(self.members) <= 2 else ()
        if message.to:
            self._touch(message.to)
        author = self._touch(message.author)
        author.name = message.author_name or author.name
        if message.id is not None:
            self._note_id(message.id, message.author)
        if len(self.members) == 2:
            self._note_turn(message, is_reply=bool(before) and before[-1] != message.author)
        elif len(before) == 2:
            pairs = (before[0], before[1]), (before[1], before[0])
            return tuple(pair for pair in pairs if self.members[pair[1]].turns < PARTNER_TURNS)
        return ()

    def addressee(self, message: Message) -> str | None:
        """The one person whom `message` is for, or None for everyone."""
        if not self.is_group:
            return next((key for key in self.members if key != message.author), None)
        return self._named_in(message)

    def named(self, names: Iterable[str], besides: str) -> str | None:
        """The first person, other than `besides`, who goes by one of the case-folded `names`.

        Only people seen in the chat count: invented names must not scatter the evidence.
        """
        for name in names:
            for key, person in reversed(self.members.items()):
                if key != besides and name in _aliases(key, person.name):
                    return key
            if (traced := self._traced(name)) not in (None, besides):
                return traced
        return None

    def is_minor(self, key: str) -> bool:
        return self.members[key].minor if key in self.members else key in self.absent_minors

    def is_adult(self, key: str) -> bool:
        return key in self.members and self.members[key].adult

    def count_minors(self) -> int:
        return len(self.absent_minors) + sum(person.minor for person in self.members.values())

    def has_minor(self, toward: str | None, besides: str) -> bool:
        """Whether `toward`, or anyone but `besides` if that is None, has given a minor's age."""
        if toward is not None:
            return self.is_minor(toward)
        return any(key != besides for key in self.absent_minors) or any(
            person.minor for key, person in self.members.items() if key != besides
        )

    def rename(self, key: str, stand_in: str) -> None:
        """Keep nothing that identifies a person, but for their place in the chat and their age."""
        if key in self.members:
            self.members[key].name = None
        self.members = {stand_in if k == key else k: person for k, person in self.members.items()}
        self.recent_authors = {i: k for i, k in self.recent_authors.items() if k != key}
        if self.absent_minors.pop(key, None):
            self.absent_minors[stand_in] = traces.fingerprint(stand_in)
        self.traces = traces.without(self.traces, key)

    def _note_turn(self, message: Message, *, is_reply: bool) -> None:
        other, author = self.members.values()
        if is_reply and author.turns < PARTNER_TURNS:
            author.turns += 1
        if other.turns < PARTNER_TURNS and self._named_in(message):
            other.turns = PARTNER_TURNS

    def _named_in(self, message: Message) -> str | None:
        replied_to = message.reply_to and (
            self.recent_authors.get(message.reply_to) or self._traced(f"\0{message.reply_to}")
        )
        for key in (message.to, replied_to):
            if key and key != message.author:
                return key
        text = fold(message.text).text.casefold()
        names = [name for mention in _MENTION.findall(text) for name in _names_in(mention)]
        if opening := _OPENING_NAME.match(text):
            names.insert(0, opening[1].lstrip("@"))
        return self.named(names, message.author)

    def _touch(self, key: str) -> Person:
        person = self.members.pop(key, None) or Person(minor=bool(self.absent_minors.pop(key, 0)))
        self.members[key] = person
        if len(self.members) > MAX_PEOPLE:
            self._drop(next(iter(self.members)))
        return person

    def _drop(self, key: str) -> None:
        person = self.members.pop(key)
        traces.leave(self.traces, key, _aliases(key, person.name))
        if person.minor:
            self.absent_minors[key] = traces.fingerprint(key)
            if len(self.absent_minors) > MAX_MINORS:
                del self.absent_minors[next(iter(self.absent_minors))]

    def _note_id(self, message_id: str, author: str) -> None:
        self.recent_authors[message_id] = author
        if len(self.recent_authors) > (_IDS_IN_A_GROUP if self.is_group else _IDS_IN_A_PAIR):
            oldest = next(iter(self.recent_authors))
            key = self.recent_authors.pop(oldest)
            # In a crowd, a reply can come after many more messages than in a small group.
            if len(self.members) > MAX_PEOPLE // 2:
                traces.leave(self.traces, key, [f"\0{oldest}"])

    def _traced(self, alias: str) -> str | None:
        """The key of a dropped name's or id's owner, or a stand-in if the key is gone."""
        if (person := traces.follow(self.traces, alias)) is None:
            return None
        for key in (alias, *self.members):
            if traces.fingerprint(key) == person:
                return key
        known = (key for key, mark in self.absent_minors.items() if mark == person)
        return next(known, traces.stand_in(person))


def _names_in(mention: str) -> list[str]:
    """What it may name. In some scripts an honorific, or the whole sentence, touches the name."""
    end = None if mention.isascii() else _end_of_name().search(mention, 1)
    return [mention.rstrip("."), *([mention[: end.start()]] if end else [])]


@cache
def _end_of_name() -> re.Pattern[str]:
    return re.compile(f"(?<=[a-z0-9_])[{TOUCHING}]|{any_of('after_mention')}")


@lru_cache(maxsize=4 * MAX_PEOPLE)
def _aliases(key: str, name: str | None) -> tuple[str, ...]:
    folded = fold(name or key).text.casefold()
    return folded.partition(" ")[0], folded, key.casefold()
