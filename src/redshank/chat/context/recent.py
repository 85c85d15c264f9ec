"""The last few messages of a chat, as far as they bear on how the next one reads."""

import re
from typing import NamedTuple, Self

from redshank.records import Message

LONGEST_PIECE = 60
"""Characters. A longer message is no part of a sentence that goes on in the next."""
LONGEST_RUN, MOST_PIECES = 160, 30
PATIENCE = 2
"""How many of others' messages can fall between two pieces of a run."""
KEPT = 200
"""How many characters of the latest message are kept, from its end."""
FINISHED = re.compile(r"(?:[?!。？！؟।]|(?<!\.)\.)\W*$|\A\s*>|\n")
"""A message that ends its sentence, or is a quotation or several lines."""
_QUESTION = re.compile(r"[?？؟]\W*$")


class Run(NamedTuple):
    """An author's short, unfinished messages, and how many of others' have come since."""

    author: str
    pieces: tuple[str, ...]
    waited: int = 0


class Recent(NamedTuple):
    """The latest message's `author` and `text`, and the runs that are still open."""

    author: str | None = None
    text: str = ""
    runs: tuple[Run, ...] = ()

    def pieces_of(self, author: str) -> tuple[str, ...]:
        for run in self.runs:
            if run.author == author:
                return run.pieces
        return ()

    def asks(self, author: str, toward: str | None) -> bool:
        """Whether the latest message ends in a question, and is from the one addressed."""
        is_theirs = self.author == toward if toward else self.author != author
        return is_theirs and bool(_QUESTION.search(self.text))

    def after(self, message: Message) -> Self:
        # The fullest wording, or editing each piece down would erase a run.
        text = max(message.wordings, key=len) if message.earlier else message.text
        author = message.author
        runs = [
            Run(run.author, run.pieces, run.waited + 1)
            for run in self.runs
            if run.author != author and run.waited < PATIENCE
        ]
        if len(text) <= LONGEST_PIECE and not (message.is_forward or FINISHED.search(text)):
            pieces = (*self.pieces_of(author)[1 - MOST_PIECES :], text)
            while len("".join(pieces)) > LONGEST_RUN:
                pieces = pieces[1:]
            runs.append(Run(author, pieces))
        return type(self)(author, text[-KEPT:], tuple(runs))
