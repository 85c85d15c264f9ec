"""All that one message gives away by itself, from the tagger and from every other signal."""

from collections.abc import Iterable, Iterator
from itertools import islice

from redshank.contacts import extract_many
from redshank.records import Entity
from redshank.report.redact.cues import Codes
from redshank.report.redact.lines import Line
from redshank.report.redact.names import find_names
from redshank.report.redact.places import find_places
from redshank.report.redact.shapes import find_shapes
from redshank.report.redact.unspaced import RUN, find_unspaced
from redshank.report.redact.vocabulary import Familiarity, is_sexual, may_be_name

_TEXTS_AT_ONCE = 256


def findings(texts: Iterable[str], spoken: Codes) -> Iterator[list[Entity]]:
    """What identifies someone in each text, the surest source first. Spans may overlap."""
    waiting = iter(texts)
    while batch := list(islice(waiting, _TEXTS_AT_ONCE)):
        for text, entities in zip(batch, extract_many(batch), strict=True):
            yield _in_line(Line(text, spoken), entities)


def _in_line(line: Line, entities: list[Entity]) -> list[Entity]:
    kept, tagged = [], dict[int, float]()
    for entity in entities:
        indices = line.within(entity.start, entity.end)
        is_unspaced = RUN.search(line.folded.original, entity.start, entity.end)
        if entity.type in ("name", "location") and not is_unspaced and _is_german(line, indices):
            continue
        is_common = all(line.words[each].familiarity >= Familiarity.COMMON for each in indices)
        is_capital = any(line.words[each].is_capital for each in indices)
        if entity.type == "name" and not is_unspaced:
            tagged.update(dict.fromkeys(indices, entity.score))
        elif entity.type != "location" or is_unspaced or not is_common or is_capital:
            kept.append(entity)
    spans = (
        *find_places(line),
        *find_shapes(line),
        *find_names(line, tagged),
        *find_unspaced(line),
    )
    found = (Entity(start, end, kind, None, 0.0) for start, end, kind in spans)
    return [*kept, *(each for each in found if not _is_evidence(each, line))]


def _is_german(line: Line, indices: range) -> bool:
    """Whether they are plain German words, which the tagger takes for names by their capitals."""
    return "de" in line.codes and all(
        word.familiarity >= Familiarity.IN_DICTIONARY and not may_be_name(word.key, line.codes)
        for word in map(line.words.__getitem__, indices)
    )


def _is_evidence(entity: Entity, line: Line) -> bool:
    """Whether it is only an unknown word, and one of the terms that mark a line."""
    written = line.folded.original[entity.start : entity.end]
    return entity.type == "word" and is_sexual(written, line.codes)
