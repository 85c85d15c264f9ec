"""The jobs of `extract` and `link`, whose results the client takes in the order of the input."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import tee
from typing import Any

from msgspec import convert, to_builtins

from redshank.cluster.jobs import ClusterJob, Sourced
from redshank.contacts.extraction import Extracted, Extraction
from redshank.links import Collector
from redshank.links.chat_contacts import Listener, SharedContacts
from redshank.readers.documents import Listing
from redshank.records import Message
from redshank.scratch import Entry, Shelf


class _WithTagger(ClusterJob):
    @staticmethod
    def load(model: str | None) -> Any:
        if model is None:
            return None
        from redshank.tagger import Tagger

        return Tagger.load(model, threads=1)

    def packed(self, record: Message | Listing) -> tuple[str | None, Any]:
        if isinstance(record, Message):
            return super().packed(record)
        return None, to_builtins(record)


@dataclass(frozen=True)
class Extract(_WithTagger):
    add: str

    def entries(self, model: Any, sourced: Sourced) -> Iterator[Entry]:
        given, again = tee(sourced)
        listings = ((convert(packed, Listing), source.file) for _, packed, source in given)
        results = Extraction(self.region, model, self.add, threads=1).results(listings)
        for (place, _, _), result in zip(again, results, strict=True):
            yield (place,), to_builtins(result._replace(certainty=float(result.certainty)))

    @staticmethod
    def results(entries: Iterable[Entry]) -> Iterator[Extracted]:
        return (convert(values, Extracted) for values in _in_order(entries))


class Link(_WithTagger):
    """Workers find the contacts. Grouping needs every record, so it is left to the client."""

    def entries(self, model: Any, sourced: Sourced) -> Iterator[Entry]:
        extraction, listener = Extraction(self.region, model), Listener(self.region)
        for place, packed, source in sourced:
            if isinstance(packed, dict):
                if (listing := convert(packed, Listing)).entities is None:
                    listing = replace(listing, entities=extraction.contacts(listing))
                yield (place,), (source.file, to_builtins(listing), None)
            elif shared := listener.observe(Message(*packed)):
                yield (place,), (source.file, None, to_builtins(shared))

    @staticmethod
    def collect(entries: Iterable[Entry], collector: Collector) -> None:
        for file, listing, shared in _in_order(entries):
            if shared:
                collector.add_shared(convert(shared, SharedContacts), file)
            else:
                collector.add_document(convert(listing, Listing), file)


def _in_order(entries: Iterable[Entry]) -> Iterator[Any]:
    with Shelf[Any]() as shelf:
        shelf.extend(entries)
        yield from shelf
