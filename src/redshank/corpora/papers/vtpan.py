"""VTPAN: the part of PAN12 that Villatoro-Tello et al. (2012) keep."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from redshank.corpora.labelled import LabelledChat

_LEAST_MESSAGES_EACH = 6
# They give no length for "long sequences of special characters". Typed emphasis stays under this.
_DRAWING = re.compile(r"(?:(?:[^\w\s]|_)\s*+){30}")


def vtpan(chats: Iterable[LabelledChat]) -> Iterator[LabelledChat]:
    """The chats with several authors, six messages or more from each, and no ASCII art."""
    for chat in chats:
        sent = Counter(message.author for message in chat.messages if message.text.strip())
        if (
            len(sent) > 1
            and min(sent.values()) >= _LEAST_MESSAGES_EACH
            and not any(_DRAWING.search(message.text) for message in chat.messages)
        ):
            yield chat
