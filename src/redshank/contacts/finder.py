"""One pass over a text for every kind of contact."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace

from redshank.contacts.emails import find_emails
from redshank.contacts.handles.decoder import find_handles
from redshank.contacts.masks import without_cut_value, without_masked_value
from redshank.contacts.phones.decoder import find_phones
from redshank.contacts.phones.messengers import with_messengers
from redshank.contacts.phones.numbering_plans import check_region, has_short_numbers
from redshank.contacts.prefilter import Hints, hints
from redshank.contacts.rewriting import unescaped
from redshank.contacts.scripts import fold_apart
from redshank.platforms.invites import find_invites
from redshank.records import Entity
from redshank.text import Folded


def find_contacts(text: str, region: str = "US") -> list[Entity]:
    """The phones, emails, handles and invitations in `text`, in order and not overlapping.

    Args:
        text: Any text. The entities' offsets are into it.
        region: The two-letter country from which a number with no country code is dialled.

    >>> find_contacts("write to jo at example dot com")[0].value
    'jo@example.com'
    """
    return decode(text, hints(text), check_region(region))


def decode(
    text: str, found: Hints, region: str, phone_expected: bool = False, after: int = 0
) -> list[Entity]:
    """Run the decoders that the hints call for. Only what ends past `after` is to be trusted."""
    if found.escaped and (plain := unescaped(text)):
        entities = _decode(plain.text, hints(plain.text), region, phone_expected, 0)
        return list(map(plain.restore, entities))
    return _decode(text, found, region, phone_expected, after)


def _decode(text: str, found: Hints, region: str, phone_expected: bool, after: int) -> list[Entity]:
    may_be_phone = found.phone or (found.digits >= 4 and has_short_numbers(region))
    may_be_email, may_be_handle = found.email, found.handle
    if not (may_be_phone or may_be_email or may_be_handle):
        return []
    folded = fold_apart(text)
    emails = add_non_overlapping([], find_emails(folded.text)) if may_be_email else []
    handles: list[Entity] = []
    if may_be_handle:
        handles = add_non_overlapping([], [*find_invites(folded.text), *find_handles(folded)])
    floor = max(bisect_left(folded.origins, after) - 1, 0)
    phones = list(find_phones(folded, region, phone_expected, floor)) if may_be_phone else []
    # Digits may be part of a handle, but only an account's own number may be part of a phone's.
    handles = [one for one in handles if _is_numbered(one) or not _is_within(one, phones)]
    named = [without_masked_value(one, folded.text) for one in add_non_overlapping(emails, handles)]
    entities = add_non_overlapping(named, phones)
    if phones:
        entities = with_messengers(entities, folded)
    return [without_cut_value(unfold(one, folded), text) for one in entities]


def unfold(entity: Entity, folded: Folded) -> Entity:
    start, end = folded.span(entity.start, entity.end)
    return replace(entity, start=start, end=end)


def _is_numbered(handle: Entity) -> bool:
    return (handle.value or "").isdigit()


def _is_within(entity: Entity, ordered: list[Entity]) -> bool:
    place = bisect_left(ordered, entity.start + 1, key=lambda one: one.start)
    return place > 0 and ordered[place - 1].end >= entity.end


def add_non_overlapping(ordered: list[Entity], others: Iterable[Entity]) -> list[Entity]:
    """`ordered`, and those of `others` that overlap nothing before them."""
    kept = ordered.copy()
    for entity in others:
        place = bisect_left(kept, entity.end, key=lambda one: one.start)
        if not place or kept[place - 1].end <= entity.start:
            kept.insert(place, entity)
    return kept
