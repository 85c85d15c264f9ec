"""The work that `extract` and `link` do on each document, and the row that `extract` prints."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from redshank.contacts import check_region, extract_many, find_contacts
from redshank.contacts.tagging.kinds import Model
from redshank.readers.documents import Listing
from redshank.records import Document, Entity

if TYPE_CHECKING:
    from redshank.tagger import Tagger

_BATCH = 256
_DESCRIBING = ("title", "date", "location", "region")
_DOUBT = 0.5
"""The most certainty for a text with a doubtful value, or with a contact that a tagger missed."""


class Extracted(NamedTuple):
    """One listing with all that was found in it. `source` is its file, if worth naming."""

    listing: Listing
    source: str | None
    entities: list[Entity]
    field_entities: list[tuple[str, Entity]]
    certainty: float

    def to_dict(self, with_text: bool = False) -> dict[str, Any]:
        listing = self.listing
        optional: dict[str, Any] = {
            "field_entities": [
                {**entity.to_dict(), "field": name} for name, entity in self.field_entities
            ],
            "source": self.source,
            "url": listing.url if listing.address or with_text else None,
        }
        row = {"id": listing.id, "entities": [entity.to_dict() for entity in self.entities]}
        if with_text:
            row["text"] = listing.text
            described = {name: getattr(listing, name) for name in _DESCRIBING}
            optional = {**listing.fields, **described, **optional}
        return row | {name: value for name, value in optional.items() if value}

    def to_draft(self) -> tuple[Document, list[Entity], float]:
        """What `write_doccano` takes."""
        return self.listing, self.entities, self.certainty


@dataclass(frozen=True)
class Extraction:
    """The settings of `extract`. A document's own region overrides `region`."""

    region: str = "US"
    model: "Model | None" = None
    add: str = "labelled"
    threads: int | None = None

    def __post_init__(self) -> None:
        # A mistake is found now, and not after a long reading.
        check_region(self.region)
        _ = self.tagger

    def results(self, listings: Iterable[tuple[Listing, str | None]]) -> Iterator[Extracted]:
        """What is found in each listing, in order. No result depends on another listing."""
        waiting, tagger = iter(listings), self.tagger
        while batch := list(islice(waiting, _BATCH)):
            texts = [listing.text for listing, _ in batch]
            regions = [self._region_of(listing) for listing, _ in batch]
            found = (
                self._tagged(tagger, texts, regions) if tagger else self._built_in(texts, regions)
            )
            for (listing, file), (entities, certainty) in zip(batch, found, strict=True):
                in_fields = [
                    (name, entity)
                    for name, text in listing.fields.items()
                    for entity in self._in_field(name, text, tagger, self._region_of(listing))
                ]
                yield Extracted(listing, file, entities, in_fields, certainty)

    def contacts(self, document: Document) -> dict[str | None, Sequence[Entity]]:
        """What a document can link by, under the built-in types. None stands for its text."""
        fields, region = fields_of(document), self._region_of(document)
        found: dict[str | None, Sequence[Entity]] = {None: self._contacts_in(document.text, region)}
        for name, text in fields.items():
            is_title = name == "title"
            found[name] = (
                self._contacts_in(text, region) if is_title else find_in_field(name, text, region)
            )
        return found

    @cached_property
    def tagger(self) -> "Tagger | None":
        if self.model is None:
            return None
        from redshank.contacts.tagging.tagged import open_tagger

        return open_tagger(self.model, self.threads)

    def _region_of(self, document: Document) -> str:
        return check_region(document.region or self.region)

    def _contacts_in(self, text: str, region: str) -> list[Entity]:
        if (tagger := self.tagger) is None:
            return find_contacts(text, region)
        from redshank.contacts.tagging.tagged import linking_contacts

        return linking_contacts(text, tagger.find_many([text])[0], region)

    def _built_in(
        self, texts: list[str], regions: list[str]
    ) -> Iterator[tuple[list[Entity], float]]:
        for entities in extract_many(texts, regions, threads=self.threads):
            scores = (each.score if each.value else each.score * _DOUBT for each in entities)
            yield entities, min(scores, default=1.0)

    def _tagged(
        self, tagger: "Tagger", texts: list[str], regions: list[str]
    ) -> Iterator[tuple[list[Entity], float]]:
        from redshank.contacts.tagging.tagged import with_values

        for text, tagged, region in zip(texts, tagger.tag_many(texts), regions, strict=True):
            spans, certainty = tagged.entities, tagged.certainty
            entities = with_values(text, spans, tagger.labels, region, self.add)
            agrees = [(e.start, e.end) for e in entities] == [(e.start, e.end) for e in spans]
            yield entities, certainty if agrees else min(certainty, _DOUBT)

    def _in_field(self, name: str, text: str, tagger: "Tagger | None", region: str) -> list[Entity]:
        """The entities in a field. A tagger reads only a title, since it has learnt from prose."""
        if tagger is None:
            return find_in_field(name, text, region)
        from redshank.contacts.tagging.tagged import relabelled

        if name == "title":
            return extract_many([text], region, tagger, self.add)[0]
        found = find_in_field(name, text, region)
        return [entity for each in found if (entity := relabelled(each, tagger.labels, self.add))]


def fields_of(document: Document) -> Mapping[str, str]:
    """What is searched beside a document's text."""
    if isinstance(document, Listing):
        return document.fields
    return {"title": document.title} if document.title else {}


def find_in_field(name: str, text: str, region: str) -> list[Entity]:
    """The contacts in a field, with spans in `text`, read as in "instagram: wren.mends.it"."""
    cue = "" if name == "title" else f"{name.replace('_', ' ')}: "
    return [
        replace(entity, start=max(entity.start - len(cue), 0), end=entity.end - len(cue))
        for entity in find_contacts(cue + text, region)
        if entity.end > len(cue)
    ]
