"""Which beginnings of a labelled chat may stand for it, for a model that will judge live chats."""

from redshank.corpora.labelled import LabelledChat

_LATEST_GUESS = 50


def onset(chat: LabelledChat) -> int:
    """The fewest messages that deserve the chat's label. A positive chat may open innocently."""
    if not chat.label:
        return 1
    marked = (
        line
        for line, message in enumerate(chat.messages, 1)
        if message.line_labels and chat.authors.get(message.author) != 0
    )
    return next(marked, min(len(chat.messages) // 2 + 1, _LATEST_GUESS))
