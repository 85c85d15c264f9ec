"""Links as text for a terminal."""

from collections.abc import Iterator, Sequence
from typing import TextIO

from redshank.links import CAUTION, Links
from redshank.links.groups import MAX_CONTACTS
from redshank.links.records import AUTHOR
from redshank.output import printable
from redshank.text import counted

_SHOWN = 8
_NOTED_HUBS = 20
_HUB_RECORDS = 96


def write_table(stream: TextIO, links: Links) -> None:
    stream.writelines(printable(line) + "\n" for line in _lines(links))


def summary(links: Links) -> str:
    return (
        f"Found {counted(len(links.groups), 'group')} of {counted(len(links.group_of), 'record')}, "
        f"{counted(len(links.loose_text_sets()), 'further set')} of similar texts "
        f"and {counted(len(links.hubs), 'hub')}."
    )


def notes(links: Links, with_hubs: bool = False) -> Iterator[str]:
    """What a reader must know that the groups do not show."""
    for hub in links.hubs[:_NOTED_HUBS] if with_hubs else ():
        yield (
            f"{hub.key} is a hub on {counted(len(hub.records), 'record')}, and links none of "
            f"them: {hub.reason}. It is on {_some(links, hub.records)}; --all lists them. "
            "To link by it, use --not-hub."
        )
    if links.directories:
        yield (
            f"{counted(len(links.directories), 'document')} with over {MAX_CONTACTS} different "
            f"contacts each linked nothing: {_some(links, links.directories)}. "
            "A page of many listings can be split with --selectors."
        )
    if places := _relayed_places(links):
        more = f" and {len(places) - _SHOWN:,} more" if len(places) > _SHOWN else ""
        yield (
            "contacts that were only forwarded, quoted or pasted link nobody. They are in "
            f"{counted(len(places), 'message')}: {'; '.join(places[:_SHOWN])}{more}."
        )
    if alone := [number for number in links.steps if number not in links.group_of]:
        yield f"the seed is on {_some(links, alone)}, which no contact links to another record."


def _relayed_places(links: Links) -> list[str]:
    places = (
        f"{passage.conversation}, line {passage.line}"
        for record in links.records
        if record.kind == AUTHOR
        for passage, key in record.relayed()
        if not links.seeds or key in links.seeds
    )
    return list(dict.fromkeys(places))


def _lines(links: Links) -> Iterator[str]:
    for group in links.groups:
        yield f"Group {group.number}: {counted(len(group.records), 'record')}"
        shown = list(group.evidence.items())[:_SHOWN]
        kinds = max(len(key.kind) for key, _ in shown)
        values = max(len(key.value) for key, _ in shown)
        for key, numbers in shown:
            yield f"  {key.kind:{kinds}}  {key.value:{values}}  {_some(links, numbers)}"
        if len(group.evidence) > _SHOWN:
            yield f"  and {counted(len(group.evidence) - _SHOWN, 'more contact')}"
        yield ""
    if text_sets := links.loose_text_sets():
        yield "Similar text (weaker evidence, which joins no groups)"
        for text_set in text_sets:
            yield f"  {text_set.name}  {_some(links, list(text_set.pairs), with_groups=True)}"
        yield ""
    if links.hubs:
        yield "Hubs (these link nothing; overrule with --not-hub)"
        for hub in links.hubs:
            yield f"  {hub.key}, on {counted(len(hub.records), 'record')}: {hub.reason}"
            for start in range(0, min(len(hub.records), _HUB_RECORDS), _SHOWN):
                yield f"    {_some(links, hub.records[start : start + _SHOWN])}"
            if len(hub.records) > _HUB_RECORDS:
                yield f"    and {len(hub.records) - _HUB_RECORDS:,} more, which --all lists"
        yield ""
    yield summary(links)
    yield CAUTION


def _some(links: Links, numbers: Sequence[int], with_groups: bool = False) -> str:
    names = []
    for number in numbers[:_SHOWN]:
        group = links.group_of.get(number) if with_groups else None
        names.append(links.records[number].id + (f" (group {group.number})" if group else ""))
    more = f" and {len(numbers) - _SHOWN:,} more" if len(numbers) > _SHOWN else ""
    return ", ".join(names) + more
