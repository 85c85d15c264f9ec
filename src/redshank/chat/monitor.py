"""The one loop that every way of watching chats goes through."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from itertools import islice
from typing import Any

from redshank.chat.context.lines import add_contacts, attribute
from redshank.chat.context.passages import Wording, read_wordings
from redshank.chat.context.people import People
from redshank.chat.context.recent import Recent
from redshank.chat.context.rereading import reread
from redshank.chat.context.sharing import observe_contacts
from redshank.chat.deciders.protocol import Step
from redshank.chat.model import ChatModel
from redshank.chat.state import ConversationState, read_states, write_states
from redshank.contacts import check_region
from redshank.errors import failing_last
from redshank.records import Assessment, Message, Update

_BATCH_MESSAGES = 2_000
_BATCH_CHARACTERS = 500_000
_BATCHES_AHEAD = 2
_NOTHING_RECENT = Recent()

_Placed = tuple[Message, Recent, Recent]
"""A message, with what was recent before it and what is after it."""
_Encoded = Iterator[tuple[Message, list[Wording], Recent]]


class Monitor:
    """Watches any number of conversations, a message at a time. Call it from one thread.

    `model` is a model folder or a loaded model, by default the built-in one. `region` is the
    country in which to read phone numbers that have no country code.
    """

    def __init__(
        self, model: ChatModel | str | os.PathLike[str] | None = None, *, region: str = "US"
    ) -> None:
        self.region = check_region(region)
        self.model = model if isinstance(model, ChatModel) else ChatModel.load(model)
        self._respell = self.model.scorer.speller.as_english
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
        each = map if self.model.scorer.threads == 1 else _ahead
        read_ahead: dict[str, Recent] = {}
        with failing_last(messages, Exception) as given:
            placed = (self._place(message, read_ahead) for message in given)
            for batch in each(self._encode, _batches(placed)):
                for message, wordings, recent in batch:
                    if read_ahead.get(message.conversation) is recent:
                        del read_ahead[message.conversation]
                    yield self._step(message, wordings, recent)

    def assessment(self, conversation: str) -> Assessment:
        """The latest assessment. Raises KeyError for a conversation that it has not seen."""
        chat = self._states[conversation].conversation
        return chat.assessment(self._respell, self.model.decider.languages, self.model.signs)

    def people(self, conversation: str) -> People:
        """Who is in a conversation at its latest step. It is the monitor's own: only read it."""
        return self._states[conversation].conversation.people

    def export(self, conversation: str) -> dict[str, Any]:
        """One conversation's state, ready for JSON. Its "cache" may hold text, and may be left
        out."""
        return self._states[conversation].to_dict()

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a conversation from what `export` gave, in place of any state that it has."""
        restored = ConversationState.from_dict(state, self.model.decider, self.region)
        self._states[restored.conversation.key] = restored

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
    ) -> "Monitor":
        """A monitor that goes on from `save`, by default in the region that it was saved with."""
        monitor = cls(model)
        given = region and check_region(region)
        region, states = read_states(path, monitor.model.decider, given)
        monitor.region = region
        monitor._states = {state.conversation.key: state for state in states}
        return monitor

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
        read = read_wordings(messages, self.model.scorer)
        if self.model.scorer.context_head:
            places = [recent for each, recent in zip(read, before, strict=True) for _ in each]
            reread([wording for each in read for wording in each], places, self.model.scorer)
        self.model.decider.prepare(p for each in read for w in each for p in w.passages())
        return zip(messages, read, after, strict=True)

    def _step(self, message: Message, wordings: list[Wording], recent: Recent) -> Step:
        key, decider = message.conversation, self.model.decider
        if (state := self._states.get(key)) is None:
            state = self._states[key] = ConversationState.start(key, decider, self.region)
        state.recent = recent
        chat = state.conversation
        chat.admit(message)
        chat.language.add(chat.messages, message.text, self._respell, decider.languages)
        line = attribute(chat, message, wordings)
        sighting = observe_contacts(state.contacts, line.number, message)
        contacts = add_contacts(line, sighting, self.model.signs) if sighting.contacts else ()
        step = state.follower.decide(chat, line)
        if step.changed and chat.alert_line is None:
            chat.alert_line, step.new_alert = line.number, True
        step.contacts, step.replaces, step.risk = contacts, sighting.replaces, chat.risk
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
        )


def _batches(messages: Iterable[_Placed]) -> Iterator[list[_Placed]]:
    batch: list[_Placed] = []
    characters = 0
    for placed in messages:
        batch.append(placed)
        characters += len(placed[0].text)
        if len(batch) >= _BATCH_MESSAGES or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _ahead(
    encode: Callable[[list[_Placed]], _Encoded], batches: Iterator[list[_Placed]]
) -> Iterator[_Encoded]:
    """`map`, with the next batches encoded on other cores while the caller steps through this one.

    Two are under way at once, so that one's text is prepared while the other is in the network.
    """
    if (first := next(batches, None)) is None:
        return
    current = encode(first)
    # The pool starts no thread until there is a second batch.
    with ThreadPoolExecutor(_BATCHES_AHEAD) as pool:
        started = (pool.submit(encode, batch) for batch in batches)
        coming = deque(islice(started, _BATCHES_AHEAD))
        yield current
        while coming:
            current = coming.popleft().result()
            coming.extend(islice(started, 1))
            yield current
