"""Records made from templates, so that these tests do not depend on decoding."""

import random
import re

from redshank.links import Collector
from redshank.readers.documents import Listing
from redshank.records import Entity

WORDS = [f"{a}{b}{c}" for a in "bcdfghklmnprst" for b in "aeiou" for c in "bdglmnprst"]


def prose(seed, length=25):
    return " ".join(random.Random(seed).choices(WORDS, k=length))


def listing(id_, template, date=None):
    """In `template`, {phone:+1} or {username/kik:wren} is an entity. {phone:} is in doubt."""
    text, entities = "", []
    for index, piece in enumerate(re.split(r"\{(\w+(?:/\w+)?:[^{}]*)\}", template)):
        if index % 2:
            kind, _, value = piece.partition(":")
            type_, _, platform = kind.partition("/")
            piece = value or "555 01??"
            end = len(text) + len(piece)
            entities.append(Entity(len(text), end, type_, value or None, 1.0, platform or None))
        text += piece
    return Listing(id_, text, date=date, entities={None: entities})


def records(*templates):
    """Each is a template, whose id is its index, or a Listing."""
    collector = Collector()
    for index, each in enumerate(templates):
        collector.add_document(listing(str(index), each) if isinstance(each, str) else each, "f")
    return collector.records
