"""Chats with their labels, at any of three levels: conversation, author and line."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from redshank.errors import LabelError
from redshank.records import Message

BY_MODEL = "model"


@dataclass(slots=True)
class LabelledChat:
    """A chat with its labels. Where one is unknown, `label` is None or `authors` omits it.

    A line's labels are its message's `line_labels`: None is not labelled, and () is no label.
    """

    key: str
    messages: list[Message] = field(default_factory=list)
    label: int | None = None
    authors: dict[str, int] = field(default_factory=dict)


def labelled_chats(messages: Iterable[Message]) -> list[LabelledChat]:
    """Group `messages` into chats, in order of first appearance.

    A label need be on only one of the messages that it covers. Contradictions raise LabelError.

    >>> said = [Message("c1", "ana", "hi", conversation_label=0), Message("c1", "bo", "hey")]
    >>> [(chat.key, chat.label, len(chat.messages)) for chat in labelled_chats(said)]
    [('c1', 0, 2)]
    """
    chats: dict[str, LabelledChat] = {}
    for message in messages:
        chat = chats.setdefault(message.conversation, LabelledChat(message.conversation))
        chat.messages.append(message)
        if (label := message.conversation_label) is not None:
            if chat.label not in (None, label):
                raise _contradiction(chat, "conversation_label is both 0 and 1")
            chat.label = label
        label = message.author_label
        if label is not None and chat.authors.setdefault(message.author, label) != label:
            raise _contradiction(chat, f"author_label of {message.author} is both 0 and 1")
    return list(chats.values())


def _contradiction(chat: LabelledChat, problem: str) -> LabelError:
    return LabelError(
        f"Conversation {chat.key}, line {len(chat.messages)}: {problem}. "
        "Give it one value throughout the conversation."
    )


def implied_label(chat: LabelledChat) -> int | None:
    """What the authors' labels say of the chat, which is positive if one of its authors is."""
    return 1 if any(chat.authors.values()) else None if _unlabelled_authors(chat) else 0


def levels_disagree(chat: LabelledChat) -> bool:
    return chat.label is not None and implied_label(chat) == 1 - chat.label


def filled_in(chat: LabelledChat) -> LabelledChat:
    """Copy a chat, adding the conversation and author labels that follow from the others.

    Nothing follows from a line's labels: innocent chats have marked lines too. A model's own marks
    are no labels, so the copy is without them.
    """
    implied, unknown = implied_label(chat), _unlabelled_authors(chat)
    label = implied if chat.label is None else chat.label
    authors = dict(chat.authors)
    if label == 0 or (label == 1 and implied is None and len(unknown) == 1 and authors):
        authors |= dict.fromkeys(unknown, label)
    messages = [
        replace(line, line_labels=None) if line.line_labels_by == BY_MODEL else line
        for line in chat.messages
    ]
    return replace(chat, messages=messages, label=label, authors=authors)


def _unlabelled_authors(chat: LabelledChat) -> list[str]:
    speakers = dict.fromkeys(message.author for message in chat.messages)
    return [author for author in speakers if author not in chat.authors]
