"""What a scorer or decider may know of a conversation, beyond the message in hand."""

from dataclasses import dataclass, field

from redshank.chat.context.people import People
from redshank.chat.context.tally import LanguageTally
from redshank.chat.context.turns import Turns


@dataclass(slots=True)
class Context:
    """A conversation's surroundings at its latest line. It is bounded, and never looks ahead.

    Attributes:
        key: The conversation's key.
        messages: The number of the latest line.
        people: Who is there, and so whom a message addresses.
        turns: The last few notable lines, and so what is a response or a paste.
        language: What the chat has been written in.
    """

    key: str
    messages: int = 0
    people: People = field(default_factory=People)
    turns: Turns = field(default_factory=Turns)
    language: LanguageTally = field(default_factory=LanguageTally)
