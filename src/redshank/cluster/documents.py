"""The jobs of `extract` and `link`, whose results the client takes in the order of the input."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, fields, replace
from itertools import tee
from typing import Any

import msgspec

from redshank.cluster.jobs import Entry, Job, Sourced
from redshank.contacts.extraction import Extracted, Extraction
from redshank.links import Collector
from redshank.links.chat_contacts import Listener, Told
from redshank.packing import unpacked_message
from redshank.readers.documents import Listing
from redshank.records import Entity, Message
from redshank.scratch import Shelf


class _WithTagger(Job):
    @staticmethod
    def load(model: str | None) -> Any:
        if model is None:
            return None
        from redshank.tagger import Tagger

        return Tagger.load(model, threads=1)

    def packed(self, record: Message | Listing) -> tuple[str | None, Any]:
        if isinstance(record, Message):
            return super().packed(record)
        return None, _packed(record)


@dataclass(frozen=True)
class Extract(_WithTagger):
    add: str

    def entries(self, model: Any, sourced: Sourced) -> Iterator[Entry]:
        given, again = tee(sourced)
        listings = ((_unpacked(packed), source.file) for _, packed, source in given)
        results = Extraction(self.region, model, self.add, threads=1).results(listings)
        for (place, packed, _), result in zip(again, results, strict=True):
            entities = [astuple(entity) for entity in result.entities]
            in_fields = [(name, astuple(entity)) for name, entity in result.field_entities]
            yield (place,), (packed, result.source, entities, in_fields, float(result.certainty))

    @staticmethod
    def results(entries: Iterable[Entry]) -> Iterator[Extracted]:
        for packed, file, entities, in_fields, certainty in _in_order(entries):
            found = [(name, Entity(*values)) for name, values in in_fields]
            yield Extracted(_unpacked(packed), file, _entities(entities), found, certainty)


class Link(_WithTagger):
    """Workers find the contacts. Grouping needs every record, so it is left to the client."""

    def entries(self, model: Any, sourced: Sourced) -> Iterator[Entry]:
        extraction, listener = Extraction(self.region, model), Listener(self.region)
        for place, packed, source in sourced:
            if isinstance(packed, dict):
                if (listing := _unpacked(packed)).entities is None:
                    listing = replace(listing, entities=extraction.contacts(listing))
                yield (place,), (source.file, _packed(listing), None)
            elif told := listener.observe(unpacked_message(packed)):
                yield (place,), (source.file, None, msgspec.to_builtins(told))

    @staticmethod
    def collect(entries: Iterable[Entry], collector: Collector) -> None:
        for file, listing, told in _in_order(entries):
            if told:
                collector.add_told(msgspec.convert(told, Told), file)
            else:
                collector.add_document(_unpacked(listing), file)


def _in_order(entries: Iterable[Entry]) -> Iterator[Any]:
    with Shelf[Any]() as shelf:
        for key, value in entries:
            shelf.add(key, value)
        yield from shelf


def _packed(listing: Listing) -> dict[str, Any]:
    values = {item.name: getattr(listing, item.name) for item in fields(listing)}
    if listing.entities is not None:
        values["entities"] = {
            name: [astuple(entity) for entity in entities]
            for name, entities in listing.entities.items()
        }
    return values


def _unpacked(values: dict[str, Any]) -> Listing:
    if (found := values["entities"]) is not None:
        values = {**values, "entities": {name: _entities(each) for name, each in found.items()}}
    return Listing(**values)


def _entities(packed: Iterable[tuple[Any, ...]]) -> list[Entity]:
    return [Entity(*values) for values in packed]
