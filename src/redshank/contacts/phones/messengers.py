"""The app that a phone number is given for, as in "WhatsApp: 0812..." or "0812... (Viber)"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from redshank.contacts.mentions import find_mentions
from redshank.contacts.phones.numbering_plans import is_mobile
from redshank.contacts.scripts import WORD_END, WORD_START, either
from redshank.lang import compiled, pooled_pattern, pooled_words
from redshank.platforms.names import Clarity
from redshank.platforms.profiles import DIAL_LINKS
from redshank.records import Entity
from redshank.text import Folded

_VAGUE = dict(pair.split("=") for pair in pooled_words("vague_messenger_names"))
_NAMES = dict(pair.split("=") for pair in pooled_words("messenger_names")) | _VAGUE
_APPS = {name.replace("_", ""): app for name, app in _NAMES.items()}
MESSENGER = rf"{WORD_START}{either(_NAMES.keys() - _VAGUE.keys())}{WORD_END}"
"""Matches a name that means a messenger wherever it stands."""
VAGUE_MESSENGER = rf"(?<![a-z]){either(_VAGUE)}(?![a-z])"

_REACH = 32
_MOST_WORDS_BETWEEN = 3
_BREAK = re.compile(r"[.!?。]\s+\w|[,;|]\s*(?:\w|$)|\n\s*\w|\d{3}")
_IN_A_LIST = re.compile(r"[\s/,&|-]{1,4}")
_WASHINGTON_OR_WESTERN_AUSTRALIA = ("+1", "+61")


def with_messengers(entities: list[Entity], folded: Folded) -> list[Entity]:
    """`entities`, with a platform on each phone that is given for one. Spans are in `folded`."""
    lower = folded.text.lower()
    apps = _Apps(folded, lower)
    found: list[Entity] = []
    for index, entity in enumerate(entities):
        if entity.type == "phone":
            previous = found[-1] if found else None
            following = entities[index + 1].start if index + 1 < len(entities) else None
            app = apps.before(entity, previous) or apps.after(entity, following)
            found.append(replace(entity, platform=app))
        else:
            found.append(entity)
    return found


class _Apps:
    def __init__(self, folded: Folded, lower: str) -> None:
        self._folded, self._lower = folded, lower
        self._claimed = 0

    def before(self, phone: Entity, previous: Entity | None) -> str | None:
        lower = self._lower
        start = max(phone.start - _REACH * 2, previous.end if previous else 0, self._claimed)
        for app, link in DIAL_LINKS.items():
            if compiled(rf"(?:{link})$").search(lower, start, phone.start):
                return app
        is_listed = previous and _IN_A_LIST.fullmatch(lower, previous.end, phone.start)
        if previous and previous.type == "phone" and is_listed:
            return previous.platform if phone.value and is_mobile(phone.value) else None
        for first, end, app in sorted(self._named(start, phone.start, phone), reverse=True):
            between = lower[end : phone.start].lstrip(".")
            # A short name just after a sum is its currency, as Kazakhstan's "тг" is.
            is_unit = end - first < 3 and lower[max(0, first - 4) : first].endswith("00 ")
            if len(between) <= _REACH and _is_close(between) and not is_unit:
                return app
        return None

    def after(self, phone: Entity, following: int | None) -> str | None:
        lower = self._lower
        limit = min(phone.end + _REACH, following or len(lower))
        for start, end, app in sorted(self._named(phone.end, limit, phone))[:1]:
            between = lower[phone.end : start]
            leads_on = following is not None and _is_close(lower[end : min(following, end + 99)])
            if leads_on and not lower.startswith(")", end):
                return None
            is_refused = pooled_pattern("refusal").search(between)
            if "\n" not in between and _is_close(between.strip(", ")) and not is_refused:
                self._claimed = end
                return app
        return None

    def _named(self, start: int, end: int, phone: Entity) -> Iterator[tuple[int, int, str]]:
        lower = self._lower
        is_a_state = (phone.value or "").startswith(_WASHINGTON_OR_WESTERN_AUSTRALIA)
        for name in _any_name().finditer(lower, start, end):
            word = name[0].replace(" ", "")
            if word not in _VAGUE or not is_a_state or lower.startswith((":", ")"), name.end()):
                yield *name.span(), _APPS[word]
        text, origins = self._folded.text[start:end], self._folded.origins[start:end]
        for mention in find_mentions(Folded(self._folded.original, text, origins), text.lower()):
            if mention.platform.by_phone and mention.clarity > Clarity.VAGUE:
                yield start + mention.start, start + mention.end, mention.platform.name


@cache
def _any_name() -> re.Pattern[str]:
    return re.compile(f"{MESSENGER}|{VAGUE_MESSENGER}")


def _is_close(between: str) -> bool:
    return len(re.findall(r"\w+", between)) <= _MOST_WORDS_BETWEEN and not _BREAK.search(between)
