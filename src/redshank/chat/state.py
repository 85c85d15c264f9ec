"""The saved form of a monitor's state. docs/monitor.md describes it."""

import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import msgspec

from redshank.chat.conversation import Conversation
from redshank.chat.judge import Judgement, Memory
from redshank.chat.model import ChatModel
from redshank.chat.scorer import LineScores
from redshank.contacts.tracker import ContactTracker
from redshank.errors import StateError
from redshank.output import json_line, private_file
from redshank.records import Message

FORMAT = 1
_DAMAGED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass(slots=True)
class Watch:
    """All that a monitor keeps for one conversation."""

    conversation: Conversation
    model: ChatModel
    contacts: ContactTracker
    memory: Memory | None

    @classmethod
    def start(cls, conversation: Conversation, model: ChatModel, region: str) -> Self:
        memory = model.judge.memory() if model.judge else None
        return cls(conversation, model, ContactTracker(region), memory)

    def judge(self, message: Message, scores: LineScores, encoded: Any) -> Judgement | None:
        """A trained model's view. One that raises the alerts never remembers a refusal or another's
        words, or it could come to name the person who passed them on."""
        if not (self.memory and self.model.judge):
            return None
        if self.model.decides and self.conversation.is_anothers(message, scores):
            passing = self.model.judge.memory(self.memory.to_dict())
            return Judgement(0.0, labels=passing.step(message, encoded).labels, set_aside=True)
        return self.memory.step(message, encoded)

    def to_dict(self) -> dict[str, Any]:
        evidence = msgspec.to_builtins(self.conversation)
        cache = {"text": evidence["language"].pop("pending"), "contacts": self.contacts.to_dict()}
        if self.memory:
            cache |= {"model": self.model.judge_id, "memory": self.memory.to_dict()}
        return {"format": FORMAT, "evidence": evidence, "cache": cache}

    @classmethod
    def from_dict(cls, state: Mapping[str, Any], model: ChatModel, region: str) -> Self:
        try:
            _check_format(state["format"])
            watch = cls.start(msgspec.convert(state["evidence"], Conversation), model, region)
            if cache := state.get("cache"):
                watch.conversation.language.pending = msgspec.convert(cache["text"], str)
                watch.contacts = ContactTracker.from_dict(cache["contacts"], region)
                # Another model's memory would mean nothing to this one.
                if model.judge and cache.get("model") == model.judge_id:
                    watch.memory = model.judge.memory(cache["memory"])
        except (msgspec.ValidationError, *_DAMAGED):
            raise StateError("The saved state is damaged. Restore it from a backup.") from None
        return watch


def _check_format(number: int) -> None:
    if number > FORMAT:
        raise StateError(
            f"The saved state has format {number}, and this Redshank reads up to format {FORMAT}. "
            "Upgrade Redshank."
        )


def write_watches(path: str | os.PathLike[str], region: str, watches: Collection[Watch]) -> None:
    with private_file(path) as stream:
        # The count tells a whole file from one cut off at the end of a line.
        stream.write(json_line({"format": FORMAT, "region": region, "conversations": len(watches)}))
        stream.writelines(json_line(watch.to_dict()) for watch in watches)


def read_watches(
    path: str | os.PathLike[str], model: ChatModel, region: str | None
) -> tuple[str, list[Watch]]:
    """The region, which is the saved one unless one is given, and the conversations."""
    with Path(path).open("rb") as stream, suppress(*_DAMAGED):
        header = json.loads(stream.readline())
        _check_format(header["format"])
        region = region or str(header["region"])
        watches = [Watch.from_dict(json.loads(line), model, region) for line in stream]
        if len(watches) == header["conversations"]:
            return region, watches
    raise StateError(f"{path} is not a whole monitor state. Restore it from a backup.")
