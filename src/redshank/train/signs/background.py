"""The package's own model-written lines, which stand for all that a team's examples leave out."""

import random
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

EVERYDAY = "everyday.txt"
"""Ordinary talk, replies, and the built-in signs with their near misses, in each language."""
TALK = "talk.txt"
"""Small talk that is full of "you" and "I", of requests and of offers, as real chat is."""
INTENTS = "intents.txt"
"""Some 230 other things that people do in chats, each with near misses and translations."""
ABROAD = ".abroad"
"""Stands in the name of a section of lines in various languages."""
ORDINARY, CHATTER, NEAR = "ordinary", "talk", ".near"
_RUN_ON = 400


class Written(NamedTuple):
    text: str
    kind: str
    language: str


def sections(text: str) -> Iterator[Written]:
    """The lines of a file in which a row such as "# age.near fr" opens each section."""
    kind = language = ""
    for line in text.splitlines():
        if line.startswith("# "):
            kind, _, language = line[2:].partition(" ")
        elif line:
            yield Written(line, kind, language)


def written(name: str) -> list[Written]:
    return list(sections(files(__package__).joinpath(name).read_text("utf-8")))


def everyday_lines() -> list[Written]:
    """EVERYDAY and TALK, and some of their lines run together, since real messages ramble."""
    lines, rng = [*written(EVERYDAY), *written(TALK)], random.Random(0)
    plain = [text for text, kind, code in lines if kind in (ORDINARY, CHATTER) and code == "en"]
    for _ in range(_RUN_ON):
        joint, parts = rng.choice((" ", ", ", ". ")), rng.sample(plain, rng.choice((2, 2, 3)))
        lines.append(Written(joint.join(parts), CHATTER, "en"))
    return lines
