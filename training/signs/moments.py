"""Real chats as a policy sees them, and the same spliced or overlaid (synthetic)."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import NamedTuple

from redshank.chat.context.lines import Line
from redshank.chat.context.turns import CLEAR
from redshank.chat.deciders.protocol import Step
from redshank.chat.deciders.signs import SignDecider
from redshank.chat.evidence.bond import Bond
from redshank.chat.evidence.conversation import Conversation
from redshank.chat.evidence.patterns import ClearestLine, Signs, joined
from redshank.chat.evidence.policy import Policy
from redshank.chat.model import ChatModel
from redshank.chat.monitor import Monitor
from redshank.records import Message

Marks = Mapping[str, float]


class Moment(NamedTuple):
    """What a policy is given at one marked line."""

    line: int
    author: str
    signs: Signs
    bond: Bond


@dataclass
class Chat:
    """`written` counts each author's messages, `urgency` is the highest of any line, and `split`
    names the file that it came from."""

    written: Counter[str] = field(default_factory=Counter)
    moments: list[Moment] = field(default_factory=list)
    urgency: float = 0.0
    split: str = ""

    @property
    def messages(self) -> int:
        return self.written.total()

    def shown(self) -> list[Signs]:
        """Each author's signs by the end."""
        return [joined(*(m.signs for m in self.moments if m.author == a)) for a in self.written]

    def peak(self, policy: Policy, urgent_above: float = math.inf) -> float:
        """The highest threshold at which it alerts."""
        if self.urgency >= urgent_above:
            return math.inf
        return max((policy.pattern_score(m.signs, m.bond) for m in self.moments), default=0.0)


@dataclass(frozen=True)
class _Recorder(SignDecider):
    chats: defaultdict[str, Chat] = field(default_factory=lambda: defaultdict(Chat))

    def decide(self, chat: Conversation, line: Line) -> Step:
        step, author = super().decide(chat, line), line.message.author
        record = self.chats[chat.key]
        record.written[author] += 1
        if step.signs:
            toward = chat.addressee(line.message)
            signs, bond = chat.sent(author, toward), chat.relayed_bond(author, toward)
            record.moments.append(Moment(line.number, author, signs, bond))
            record.urgency = max(record.urgency, line.own.top_urgency, line.relayed.top_urgency)
        return step


class _Recording(ChatModel):
    @cached_property
    def decider(self) -> _Recorder:
        respell = self.scorer.speller.as_english
        return _Recorder(self.signs, self.policy, self.threshold, respell, self.sign_languages)


def recorded(messages: Iterable[Message], model: ChatModel) -> list[Chat]:
    """The chats, read once by the monitor. Nothing in them depends on the policy's numbers."""
    recording = _Recording(**{each.name: getattr(model, each.name) for each in fields(model)})
    for _ in Monitor(recording).steps(messages):
        pass
    return list(recording.decider.chats.values())


def spliced(chat: Chat, lines: Sequence[Marks], rng: random.Random) -> Chat:
    """One author's side of a chat of one or two, with `lines` added to it at random places."""
    author = rng.choice(sorted(chat.written))
    pace = chat.written[author] / chat.messages
    added = []
    for marks in lines:
        line = rng.randint(1, chat.messages)
        signs = {sign: ClearestLine(strength, line) for sign, strength in marks.items()}
        added.append(Moment(line, author, signs, Bond(1 + round(pace * line))))
    held: Signs = {}
    mutual: frozenset[str] = frozenset()
    moments = []
    for moment in sorted([*chat.moments, *added], key=lambda each: each.line):
        if moment.author == author:
            held = joined(held, moment.signs)
            moments.append(moment._replace(signs=held, bond=replace(moment.bond, mutual=mutual)))
        else:
            mutual = frozenset(s for s, seen in moment.signs.items() if seen.strength >= CLEAR)
    return Chat(chat.written, moments)


def overlaid(chats: Sequence[Chat], rng: random.Random) -> Chat:
    """One side of each of these chats, as if a single author had written them all at once."""
    sides = [(chat, rng.choice(sorted(chat.written))) for chat in chats]
    shown = (moment for chat, author in sides for moment in chat.moments if moment.author == author)
    held: Signs = {}
    mutual: frozenset[str] = frozenset()
    moments = []
    for moment in sorted(shown, key=lambda each: each.bond.messages):
        held, mutual = joined(held, moment.signs), mutual | moment.bond.mutual
        moments.append(moment._replace(signs=held, bond=replace(moment.bond, mutual=mutual)))
    return Chat(chats[0].written, moments)
