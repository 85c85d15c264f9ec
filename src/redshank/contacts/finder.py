"""One pass over a text for every kind of entity."""

import os
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from redshank.contacts.emails import find_emails
from redshank.contacts.handles.decoder import find_handles
from redshank.contacts.masks import without_cut_value, without_masked_value
from redshank.contacts.phones.decoder import find_phones
from redshank.contacts.phones.numbering_plans import check_region
from redshank.contacts.prefilter import Hints, hints
from redshank.records import Entity
from redshank.text import Folded, fold

if TYPE_CHECKING:
    from redshank.tagger import Tagger

Model: TypeAlias = "str | os.PathLike[str] | Tagger"
"""A tagger from `redshank train entities`, or its folder."""

ADDITIONS = ("labelled", "all", "none")
"""Which contacts that a tagger missed are added: of kinds that it has a label for, all or none."""


def find_contacts(text: str, region: str = "US") -> list[Entity]:
    """The phones, emails and handles in `text`, in order and not overlapping."""
    return decode(text, hints(text), check_region(region))


def extract(
    text: str, region: str = "US", model: "Model | None" = None, add: str = "labelled"
) -> list[Entity]:
    """The contacts, names and places in `text`, in order and not overlapping.

    With a `model`, they are its spans under its labels, and the contacts that `add` names.
    """
    return extract_many([text], region, model, add)[0]


def extract_many(
    texts: Iterable[str],
    region: str = "US",
    model: "Model | None" = None,
    add: str = "labelled",
    threads: int | None = None,
) -> list[list[Entity]]:
    """What `extract` gives for each text, sooner."""
    # Imported here so that reading contacts alone never loads the model's runtime.
    from redshank.contacts.tagging.names import find_names_many
    from redshank.contacts.tagging.tagged import open_tagger, with_values

    region, texts = check_region(region), list(texts)
    if model is not None:
        tagger = open_tagger(model, threads)
        return [
            with_values(text, spans, tagger.labels, region, add)
            for text, spans in zip(texts, tagger.find_many(texts), strict=True)
        ]
    return [
        _with_room(find_contacts(text, region), (without_cut_value(one, text) for one in names))
        for text, names in zip(texts, find_names_many(texts, threads), strict=True)
    ]


def decode(
    text: str, found: Hints, region: str, phone_expected: bool = False, after: int = 0
) -> list[Entity]:
    """Run the decoders that the hints call for. Only what ends past `after` is to be trusted."""
    may_be_phone, may_be_email, may_be_handle = found.phone, found.email, found.handle
    if not (may_be_phone or may_be_email or may_be_handle):
        return []
    folded = fold(text)
    emails = _with_room([], find_emails(folded.text)) if may_be_email else []
    handles = _with_room([], find_handles(folded)) if may_be_handle else []
    floor = max(bisect_left(folded.origins, after) - 1, 0)
    phones = list(find_phones(folded, region, phone_expected, floor)) if may_be_phone else []
    # Digits may be part of a handle, but a "handle" that is part of a number is not one.
    handles = [one for one in handles if not _is_within(one, phones)]
    named = [without_masked_value(one, folded.text) for one in _with_room(emails, handles)]
    return [without_cut_value(unfold(one, folded), text) for one in _with_room(named, phones)]


def unfold(entity: Entity, folded: Folded) -> Entity:
    start, end = folded.span(entity.start, entity.end)
    return replace(entity, start=start, end=end)


def _last_before(end: int, ordered: list[Entity]) -> Entity | None:
    place = bisect_left(ordered, end, key=lambda entity: entity.start)
    return ordered[place - 1] if place else None


def _is_within(entity: Entity, ordered: list[Entity]) -> bool:
    other = _last_before(entity.start + 1, ordered)
    return other is not None and other.end >= entity.end


def _with_room(ordered: list[Entity], others: Iterable[Entity]) -> list[Entity]:
    """`ordered`, and those of `others` that overlap nothing before them."""
    kept = ordered.copy()
    for entity in others:
        place = bisect_left(kept, entity.end, key=lambda one: one.start)
        if not place or kept[place - 1].end <= entity.start:
            kept.insert(place, entity)
    return kept
