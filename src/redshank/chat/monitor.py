"""The one loop that every way of watching chats goes through."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from itertools import chain
from typing import Any

from redshank.chat.batches import ahead, batches
from redshank.chat.context.lines import Line, add_contacts, attribute
from redshank.chat.context.passages import Wording, read_wordings
from redshank.chat.context.recent import Recent
from redshank.chat.context.rereading import reread
from redshank.chat.context.sharing import observe_contacts
from redshank.chat.context.tally import words_reader
from redshank.chat.deciders.protocol import Step, marks_of
from redshank.chat.evidence.conversation import Conversation
from redshank.chat.model import ChatModel, GivenRules
from redshank.chat.rules.scorer import RuledScorer
from redshank.chat.state import ConversationState, read_states, write_states
from redshank.contacts import check_region
from redshank.contacts.intent import invites
from redshank.contacts.prefilter import Hints, hints
from redshank.errors import failing_last
from redshank.lang import ENGLISH
from redshank.records import Assessment, Contact, Message, Update

_NOTHING_RECENT = Recent()

_Placed = tuple[Message, Recent, Recent]
"""A message, with what was recent before it and what is after it."""
_Encoded = Iterator[tuple[Message, list[Wording], Recent, str, Hints]]
"""A message, its wordings, what is recent after it, its words for the tally, and its hints."""


class Monitor:
    """Watches any number of conversations, a message at a time. Call it from one thread.

    `model` is a model folder or a loaded model, by default the built-in one. `region` is the
    country in which to read phone numbers that have no country code. `rules` is a file of the
    team's own rules.
    """

    def __init__(
        self,
        model: ChatModel | str | os.PathLike[str] | None = None,
        *,
        region: str = "US",
        rules: GivenRules = None,
    ) -> None:
        self.region = check_region(region)
        loaded = model if isinstance(model, ChatModel) else ChatModel.load(model)
        self.model = loaded.with_rules(rules)
        scorer = self.model.scorer
        self._ruled = scorer if isinstance(scorer, RuledScorer) else None
        self._respell = scorer.speller.as_english
        self._states: dict[str, ConversationState] = {}

    @property
    def conversations(self) -> list[str]:
        return list(self._states)

    def observe(self, message: Message) -> Update:
        """Take the next message of its conversation, and give the updated assessment."""
        return self.observe_many([message])[0]

    def observe_many(self, messages: Iterable[Message]) -> list[Update]:
        """`observe` on each message in turn: the same results, on all the cores."""
        # Listed first, so that an input that fails part-way cannot swallow an alert.
        return [self._update(step) for step in self.steps(list(messages))]

    def steps(self, messages: Iterable[Message]) -> Iterator[Step]:
        """Replay recorded messages. It reads ahead, so a live feed needs `observe`."""
        is_alone = self.model.scorer.threads == 1
        each = map if is_alone else ahead
        read_ahead: dict[str, Recent] = {}
        with failing_last(messages, Exception) as given:
            placed = (self._place(message, read_ahead) for message in given)
            waiting = batches(placed, lambda one: len(one[0].text), start_small=not is_alone)
            for batch in each(self._encode, waiting):
                for message, wordings, recent, words, found in batch:
                    if read_ahead.get(message.conversation) is recent:
                        del read_ahead[message.conversation]
                    yield self._step(message, wordings, recent, words, found)

    def assessment(self, conversation: str) -> Assessment:
        """The latest assessment. Raises KeyError for a conversation that it has not seen."""
        chat = self._states[conversation].conversation
        return chat.assessment(self._respell, self.model.decider.languages, self.model.signs)

    def evidence(self, conversation: str) -> Conversation:
        """A conversation's evidence at its latest step. It is the monitor's own: only read it."""
        return self._states[conversation].conversation

    def export(self, conversation: str) -> dict[str, Any]:
        """One conversation's state, ready for JSON. Its "cache" may hold text, and may be left
        out."""
        return self._states[conversation].to_dict()

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a conversation from what `export` gave, in place of any state that it has."""
        self._take_up(ConversationState.from_dict(state, self.model.decider, self.region))

    def forget(self, conversation: str) -> None:
        self._states.pop(conversation, None)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write every conversation's state to a file that only its owner can read."""
        write_states(path, self.region, self._states.values())

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        model: ChatModel | str | os.PathLike[str] | None = None,
        *,
        region: str | None = None,
        rules: GivenRules = None,
    ) -> "Monitor":
        """A monitor that goes on from `save`, by default in the region that it was saved with."""
        monitor = cls(model, rules=rules)
        given = region and check_region(region)
        region, states = read_states(path, monitor.model.decider, given)
        monitor.region = region
        for state in states:
            monitor._take_up(state)
        return monitor

    def _take_up(self, state: ConversationState) -> None:
        chat, model = state.conversation, self.model
        # Release 0.1.0 saved no languages. Its signs read English alone, and a judge its own.
        assumed = model.languages if model.judge and model.decides else (ENGLISH,)
        chat.language.hand_over(chat.messages, self._respell, model.decider.languages, assumed)
        self._states[chat.key] = state

    def _place(self, message: Message, read_ahead: dict[str, Recent]) -> _Placed:
        """`read_ahead` has the conversations with messages that are not yet stepped through."""
        if self.model.scorer.context_head is None:
            return message, _NOTHING_RECENT, _NOTHING_RECENT
        key = message.conversation
        if (before := read_ahead.get(key)) is None:
            before = self._states[key].recent if key in self._states else _NOTHING_RECENT
        after = read_ahead[key] = before.after(message)
        return message, before, after

    def _encode(self, batch: list[_Placed]) -> _Encoded:
        """All the work that needs no conversation's evidence."""
        messages, before, after = zip(*batch, strict=True)
        scorer = self.model.scorer
        with scorer.sharing():
            read = read_wordings(messages, scorer)
            if scorer.context_head:
                places = [recent for each, recent in zip(read, before, strict=True) for _ in each]
                reread([wording for each in read for wording in each], places, scorer)
        if self._ruled:
            for wording in chain.from_iterable(read):
                self._ruled.mark(wording)
        self.model.decider.prepare(p for each in read for w in each for p in w.passages())
        # One job at a time over the whole batch keeps its tables in the processor's cache.
        texts = [message.text for message in messages]
        words = list(map(words_reader(self.model.decider.languages), texts))
        return zip(messages, read, after, words, list(map(hints, texts)), strict=True)

    def _step(
        self, message: Message, wordings: list[Wording], recent: Recent, words: str, found: Hints
    ) -> Step:
        key, decider = message.conversation, self.model.decider
        if (state := self._states.get(key)) is None:
            state = self._states[key] = ConversationState.start(key, decider, self.region)
        before, state.recent = state.recent, recent
        chat = state.conversation
        mistaken = chat.admit(message)
        chat.language.add(chat.messages, words, self._respell, decider.languages)
        line = attribute(chat, message, wordings)
        sighting = observe_contacts(state.contacts, line.number, message, found)
        contacts: tuple[Contact, ...] = ()
        if sighting.contacts:
            is_own = self._ruled and self._ruled.is_own(sighting.contacts)
            contacts = add_contacts(line, sighting, () if is_own else self.model.signs)
        step = state.follower.decide(chat, line)
        if self._ruled and (line.own.signs or line.relayed.signs):
            _name_rules(step, line)
        if step.changed and chat.alert_line is None:
            chat.alert_line, step.new_alert = line.number, True
        step.contacts, step.replaces, step.risk = contacts, sighting.replaces, chat.risk
        step.mistaken = mistaken
        if contacts and before.asks(message.author, chat.people.addressee(message)):
            step.follows_question = not invites(message.text)
        return step

    def _update(self, step: Step) -> Update:
        assessment = self.assessment(step.message.conversation)
        return Update(
            **{item.name: getattr(assessment, item.name) for item in fields(assessment)},
            new_alert=step.new_alert,
            escalated=step.escalated,
            signs=step.signs,
            contacts=step.contacts,
            replaces=step.replaces,
            relayed_signs=step.relayed_signs,
            rules=dict(step.rules),
        )


def _name_rules(step: Step, line: Line) -> None:
    """Say which rules marked the line. Their marks stand even where a judge gives the others."""
    passages = (*line.wholes, *line.own_passages, *line.relayed_passages)
    shown = line.own.signs | line.relayed.signs
    step.rules = {s: rule for p in passages for s, rule in p.scores.rules.items() if s in shown}
    own = {*step.signs} - {*step.relayed_signs} | (step.rules.keys() & line.own.signs)
    step.signs, step.relayed_signs = marks_of(own, {*step.signs, *step.rules})
