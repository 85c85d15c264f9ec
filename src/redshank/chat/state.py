"""The saved form of a monitor's state. docs/monitor.md describes it."""

import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import msgspec

from redshank.chat.context.people import PARTNER_TURNS
from redshank.chat.context.recent import Recent
from redshank.chat.context.tally import TEXT_FIELDS
from redshank.chat.deciders.protocol import Decider, Follower
from redshank.chat.evidence.conversation import Conversation
from redshank.contacts.tracker import ContactTracker
from redshank.errors import StateError
from redshank.output import json_line, private_file

FORMAT = 2
_WORDS = ("language", "recent", "text")
"""The parts of the cache that hold the words of the last few messages."""
_DAMAGED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass(slots=True)
class ConversationState:
    """All that a monitor keeps for one conversation."""

    conversation: Conversation
    contacts: ContactTracker
    follower: Follower
    recent: Recent = Recent()  # noqa: RUF009  (it is immutable)

    @classmethod
    def start(cls, key: str, decider: Decider, region: str) -> Self:
        return cls(Conversation(key), ContactTracker(region), decider.follow({}))

    def to_dict(self) -> dict[str, Any]:
        evidence = msgspec.to_builtins(self.conversation)
        text = {name: evidence["language"].pop(name) for name in TEXT_FIELDS}
        cache = {"language": text, "contacts": self.contacts.to_dict(), **self.follower.to_dict()}
        if self.recent.author is not None:
            cache["recent"] = msgspec.to_builtins(self.recent)
        return {"format": FORMAT, "evidence": evidence, "cache": cache}

    @classmethod
    def from_dict(cls, state: Mapping[str, Any], decider: Decider, region: str) -> Self:
        try:
            _check_format(state["format"])
            evidence, cache = dict(state["evidence"]), dict(state.get("cache") or {})
            if state["format"] == 1:
                _migrate_from_1(evidence, cache)
            evidence["language"] = {**evidence.get("language", {}), **cache.get("language", {})}
            return cls(
                msgspec.convert(evidence, Conversation),
                ContactTracker.from_dict(cache.get("contacts", {}), region),
                decider.follow(cache),
                msgspec.convert(cache.get("recent", ()), Recent),
            )
        except (msgspec.ValidationError, *_DAMAGED):
            raise StateError("The saved state is damaged. Restore it from a backup.") from None


@dataclass(slots=True)
class StoredState:
    """A conversation's exported state, in parts that a store can keep for different times.

    `evidence` and `memory` hold no chat text, and `cache` may.
    """

    evidence: dict[str, Any] | None = None
    memory: dict[str, Any] | None = None
    cache: dict[str, Any] | None = None

    @classmethod
    def of(cls, exported: Mapping[str, Any], decider: Decider) -> Self:
        cache, memory = dict(exported["cache"]), None
        if not decider.remembers_text:
            memory = {name: cache.pop(name) for name in cache.keys() - {*_WORDS, "contacts"}}
        return cls({**exported["evidence"], "format": exported["format"]}, memory or None, cache)

    @property
    def risk(self) -> float:
        """The conversation's risk after its last scored line."""
        return float((self.evidence or {}).get("risk", 0))

    @property
    def names(self) -> dict[str, str]:
        """The display names of the people who have one, by their keys."""
        members = self.evidence["people"]["members"] if self.evidence else {}
        return {key: person["name"] for key, person in members.items() if person["name"]}

    def cache_without_old_words(self) -> dict[str, Any]:
        """The cache less the last few messages' words, which may be of any age."""
        return {k: v for k, v in (self.cache or {}).items() if k not in _WORDS}

    def joined(self, key: str, messages: int) -> dict[str, Any]:
        """What `Monitor.restore` takes. `messages` is the store's own count, so that a line which
        was never scored leaves the later ones their numbers."""
        evidence = {"format": FORMAT, **(self.evidence or {}), "key": key, "messages": messages}
        cache = {**(self.memory or {}), **(self.cache or {})}
        return {"format": evidence.pop("format"), "evidence": evidence, "cache": cache}


def without_author(
    evidence: Mapping[str, Any], author: str, stand_in: str
) -> tuple[dict[str, Any], bool]:
    """A `StoredState`'s evidence less one author's, and whether it still has an alert."""
    _check_format(evidence["format"])
    conversation = msgspec.convert(evidence, Conversation)
    conversation.forget(author, stand_in)
    left = {**msgspec.to_builtins(conversation), "format": FORMAT}
    return left, conversation.alert_line is not None


def _migrate_from_1(evidence: dict[str, Any], cache: dict[str, Any]) -> None:
    if cache.get("text"):
        cache["language"] = {"pending": [(evidence["messages"], cache["text"].strip())]}
    members = (people := evidence.get("people", {})).get("members", {})
    if 0 < len(members) <= 2:
        # Nobody's own messages were counted. An even share keeps old friends from seeming new.
        share = {"messages": evidence["messages"] // len(members)}
        share["turns"] = min(share["messages"], PARTNER_TURNS) * (len(members) == 2)
        evidence["people"] = {**people, "members": {k: share | p for k, p in members.items()}}
    turns = evidence.get("turns", {})
    if turns.get("quotes_left"):
        due = max(turns["paste_due"], evidence["messages"] + 1)
        paste = {"left": turns["quotes_left"], "due": due}
        evidence["turns"] = {**turns, "pastes": {turns["quoter"]: paste}}


def _check_format(number: int) -> None:
    if number > FORMAT:
        raise StateError(
            f"The saved state has format {number}, and this Redshank reads up to format {FORMAT}. "
            "Upgrade Redshank."
        )


def write_states(
    path: str | os.PathLike[str], region: str, states: Collection[ConversationState]
) -> None:
    with private_file(path) as stream:
        # The count tells a whole file from one cut off at the end of a line.
        stream.write(json_line({"format": FORMAT, "region": region, "conversations": len(states)}))
        stream.writelines(json_line(state.to_dict()) for state in states)


def read_states(
    path: str | os.PathLike[str], decider: Decider, region: str | None
) -> tuple[str, list[ConversationState]]:
    """The region, which is the saved one unless one is given, and the conversations."""
    with Path(path).open("rb") as stream, suppress(*_DAMAGED):
        header = json.loads(stream.readline())
        _check_format(header["format"])
        region = region or str(header["region"])
        states = [ConversationState.from_dict(json.loads(line), decider, region) for line in stream]
        if len(states) == header["conversations"]:
            return region, states
    raise StateError(f"{path} is not a whole monitor state. Restore it from a backup.")
