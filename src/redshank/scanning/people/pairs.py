"""All that two people wrote to each other, across conversations, in time order."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from redshank.chat.context.people import People, Person
from redshank.records import Message, ScanResult, unix_seconds

Read = Callable[[str], Iterable[Message]]
Who = Callable[[str, str], str]
"""Given a conversation and an author's key in it, the person or account behind that."""


class PairLine(NamedTuple):
    """`moment` is in seconds. A line with no time has that of the one before it, or comes last.

    `side` is the position of its author in the pair's `people`.
    """

    moment: float
    conversation: str
    line: int
    side: int


@dataclass(slots=True)
class Pair:
    """Two people. The line numbers in `result`, if they were scanned as one chat, count `lines`."""

    people: tuple[str, str]
    lines: list[PairLine] = field(default_factory=list)
    conversations: dict[str, None] = field(default_factory=dict)
    result: ScanResult | None = None


class Pairs(dict[tuple[str, str], Pair]):
    """The pairs, under their people in sorted order."""

    def add(self, author: str, toward: str, line: PairLine) -> Pair:
        people = (author, toward) if author < toward else (toward, author)
        if (pair := self.get(people)) is None:
            pair = self[people] = Pair(people)
        pair.lines.append(line)
        pair.conversations[line.conversation] = None
        return pair

    def in_order(self) -> list[Pair]:
        """The pairs, with their lines sorted. Those of one moment stay as they were added."""
        for pair in self.values():
            pair.lines.sort(key=lambda line: line.moment)
        return list(self.values())


def addressed(
    conversation: str, read: Read, who: Who, silent: str | None = None
) -> Iterator[tuple[str, str, PairLine, Message]]:
    """Each message that is for one other person, with its author, that person and its place.

    `silent` is the other party, should the chat itself show none. In a group, a message is for
    the person in its `to`, its `reply_to` or a mention.
    """
    members: dict[str, Person] = {}
    moment = None
    for message in read(conversation):
        moment = moment or unix_seconds(message.time)
        for key in filter(None, (message.author, message.to)):
            if len(members) <= 2:
                members.setdefault(who(conversation, key), Person())
        if moment and len(members) > 2:
            break
    group = People(members) if len(members) > 2 else None
    for line, message in enumerate(read(conversation), 1):
        author, moment = who(conversation, message.author), unix_seconds(message.time) or moment
        if group:
            to = message.to and who(conversation, message.to)
            # Others mention an author by their name, or else by their key.
            name = message.author_name or message.author
            group.note(renamed := replace(message, author=author, to=to, author_name=name))
            toward = group.addressee(renamed)
        else:
            toward = next((key for key in members if key != author), silent)
        if toward and toward != author:
            place = PairLine(moment or math.inf, conversation, line, int(author > toward))
            yield author, toward, place, message
