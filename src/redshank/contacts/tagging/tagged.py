"""A trained tagger's spans, joined with what the decoders read in the same text."""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from redshank.contacts.finder import find_contacts
from redshank.contacts.tagging.kinds import (
    ADDITIONS,
    EMAIL,
    LOCATION,
    NAME,
    PHONE,
    USERNAME,
    Model,
    as_built_in,
    is_contact,
    is_handle,
    kind_of,
    label_for,
    platform_of,
)
from redshank.contacts.tagging.spans import Span
from redshank.errors import RedshankError
from redshank.models.folder import ModelFolder
from redshank.records import INVITE, Entity

if TYPE_CHECKING:
    from redshank.tagger import Tagger


def open_tagger(model: Model, threads: int | None = None) -> "Tagger":
    """Gives the tagger for `model`. A folder is loaded once, and again if it is trained anew."""
    if not isinstance(model, str | os.PathLike):
        return model
    return _load(os.fspath(model), ModelFolder.open(model, "entities").version, threads)


@lru_cache(maxsize=2)
def _load(path: str, _version: str, threads: int | None) -> "Tagger":
    from redshank.tagger import Tagger

    return Tagger.load(path, threads)


def with_values(
    text: str, spans: Sequence[Entity], labels: Sequence[str], region: str, add: str = "labelled"
) -> list[Entity]:
    """A tagger's `spans` with their values, and the contacts that it missed, as `add` says."""
    if add not in ADDITIONS:
        raise RedshankError(
            f"{add!r} names no contacts to add. Choose from {', '.join(ADDITIONS)}."
        )
    contacts = find_contacts(text, region)
    valued = [_valued(text, span, _touching(span, contacts), region) for span in spans]
    added, replaced = [], set[Entity]()
    for contact in contacts:
        entity, rivals = relabelled(contact, labels, add), _touching(contact, valued)
        if entity and all(_yields(rival, contact, contacts) for rival in rivals):
            added.append(entity)
            replaced.update(rivals)
    kept = [entity for entity in valued if entity not in replaced]
    return sorted([*kept, *added], key=lambda entity: entity.start)


def linking_contacts(text: str, spans: Sequence[Entity], region: str) -> list[Entity]:
    """Every contact that the decoders find, and those among `spans`, under the built-in types."""
    contacts = find_contacts(text, region)
    others = [span for span in spans if is_contact(span.type) and not _touching(span, contacts)]
    found = [as_built_in(_valued(text, span, [], region)) for span in others]
    for contact in contacts:
        # Where the text names no platform, a label may.
        is_vague = contact.type == USERNAME and not contact.platform
        named = (_valued(text, span, [contact], region) for span in _touching(contact, spans))
        platforms = (platform_of(each) for each in named if each.value) if is_vague else ()
        found.append(
            as_built_in(replace(contact, platform=next(iter(platforms), contact.platform)))
        )
    return sorted(found, key=lambda entity: entity.start)


def relabelled(contact: Entity, labels: Sequence[str], add: str) -> Entity | None:
    """A contact from the decoders under a tagger's label for its kind, if `add` takes it."""
    is_account = contact.type not in (PHONE, EMAIL, INVITE)
    kinds = [platform_of(contact), USERNAME] if is_account else [contact.type]
    fitting = filter(None, (label_for(kind, labels) for kind in kinds if kind))
    label = next(fitting, contact.type if add == "all" else None)
    return _under(label, contact, contact) if label and add != "none" else None


def _touching(entity: Entity, ordered: Sequence[Entity]) -> Sequence[Entity]:
    first = bisect_right(ordered, entity.start, key=lambda other: other.end)
    return ordered[first : bisect_left(ordered, entity.end, key=lambda other: other.start)]


def _shared(one: Entity, other: Entity) -> int:
    return min(one.end, other.end) - max(one.start, other.start)


def _length(entity: Entity) -> int:
    return entity.end - entity.start


def _valued(text: str, span: Entity, contacts: Sequence[Entity], region: str) -> Entity:
    """Gives `span` a value. The decoders read the whole sentence, so theirs comes first."""
    kind = kind_of(span.type)
    if kind in (NAME, LOCATION) or (kind and not contacts):
        value, platform = Span(text, span.start, span.end).read(kind, region)
        return replace(span, value=value, platform=None if platform == span.type else platform)
    if len(contacts) != 1:
        return span
    (contact,) = contacts
    if kind is None:
        agrees = 2 * _shared(span, contact) > max(_length(span), _length(contact))
    else:
        agrees = kind == contact.type or (is_handle(kind) and is_handle(contact.type))
        agrees = agrees and 2 * _shared(span, contact) >= min(_length(span), _length(contact))
    if not agrees or (contact.type == INVITE and span.type != INVITE):
        return span
    if contact.type == USERNAME and not contact.platform and kind not in (None, USERNAME):
        value, platform = Span(text, contact.start, contact.end).read(kind or "", region)
        contact = replace(contact, value=contact.value and value, platform=platform)
    return _under(span.type, span, contact)


def _under(label: str, span: Entity, contact: Entity) -> Entity:
    platform = platform_of(contact)
    return Entity(
        span.start,
        span.end,
        label,
        contact.value,
        span.score,
        None if platform == label else platform,
    )


def _yields(span: Entity, contact: Entity, contacts: Sequence[Entity]) -> bool:
    """Whether `span` gives way to `contact`, as a scrap of it or a span with no value does."""
    is_unread = span.value is None and contact.value is not None
    if is_contact(span.type) and (is_unread or len(_touching(span, contacts)) > 1):
        return True
    return _shared(span, contact) == _length(span) < _length(contact) / 2
