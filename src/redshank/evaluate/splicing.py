"""What a threshold costs: signs are put into a sample of the user's own chats, and looked for."""

import csv
import heapq
import random
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from zlib import crc32

from redshank.chat.model import ChatModel
from redshank.chat.monitor import Monitor
from redshank.evaluate.score_history import Rise
from redshank.lang import ENGLISH
from redshank.records import Message
from redshank.scratch import text_key

SIGNS_SPLICED = 3
_CHATS = 200
_LINES = 200
_CHARACTERS = 2_000


class Sample:
    """The first lines of some chats. They are chosen by key, so the order given does not matter."""

    def __init__(self) -> None:
        self.chats: dict[str, list[Message]] = {}
        self._lots: list[tuple[int, str]] = []

    def add(self, message: Message, line: int) -> None:
        key = message.conversation
        if line == 1:
            self.chats[key] = []
            heapq.heappush(self._lots, (crc32(text_key(key)), key))
            if len(self._lots) > _CHATS:
                del self.chats[heapq.heappop(self._lots)[1]]
        if key in self.chats and line <= _LINES and len(message.text) <= _CHARACTERS:
            self.chats[key].append(message)


def spliced_peaks(
    sample: Sample, wanted: Container[str], languages: Mapping[str, str], model: ChatModel
) -> list[float]:
    """The highest score of each `wanted` chat, once one of its authors shows a few signs."""
    chats = [chat for key, chat in sorted(sample.chats.items()) if chat and key in wanted]
    rises: defaultdict[str, Rise] = defaultdict(Rise)
    for step in Monitor(model).steps(_spliced(chats, languages, model.decider.languages)):
        rises[step.message.conversation].add(step)
    return [rise.peak for rise in rises.values()]


def _spliced(
    chats: Iterable[Sequence[Message]], languages: Mapping[str, str], known: Container[str]
) -> Iterator[Message]:
    rng = random.Random(0)
    for chat in chats:
        key, like = chat[0].conversation, rng.choice(chat)
        code = languages.get(key, ENGLISH)
        lines = sign_lines().get(code if code in known else ENGLISH) or sign_lines()[ENGLISH]
        spliced = list(chat)
        for sign in rng.sample(sorted(lines), SIGNS_SPLICED):
            text = rng.choice(lines[sign])
            added = Message(key, like.author, text, author_age=like.author_age, to=like.to)
            spliced.insert(rng.randint(0, len(spliced)), added)
        yield from spliced


@cache
def sign_lines() -> dict[str, dict[str, list[str]]]:
    """Single sentences that the built-in model never learned from, by language and sign."""
    lines: dict[str, dict[str, list[str]]] = {}
    rows = files(__package__).joinpath("sign_lines.tsv").read_text("utf-8").splitlines()
    for code, sign, text in csv.reader(rows, delimiter="\t", quoting=csv.QUOTE_NONE):
        lines.setdefault(code, {}).setdefault(sign, []).append(text)
    return lines
