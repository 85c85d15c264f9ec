"""Reading labelled text: Doccano's exports, CoNLL, and our own entity JSON Lines."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from redshank.corpora.annotations.conll import read_conll
from redshank.corpora.annotations.labelled_text import LabelledText
from redshank.corpora.annotations.merging import PAPER, Merge, loose, merged, renamed
from redshank.corpora.annotations.offsets import check_unit
from redshank.corpora.annotations.span_fit import Marked, place_spans
from redshank.corpora.annotations.span_lines import SpanLine, read_span_lines
from redshank.corpora.files import Say, read_strictly, silent
from redshank.errors import InputError
from redshank.readers.account import Account
from redshank.readers.decoding import preview
from redshank.readers.files import InputFile
from redshank.records import Entity
from redshank.text import counted

__all__ = ["LabelledText", "read_labelled", "read_predictions", "read_together"]


def read_labelled(
    path: str | os.PathLike[str],
    offsets: str = "utf16",
    merge: Merge | None = None,
    say: Say = silent,
) -> list[LabelledText]:
    """Read all of a file's labelled texts, or raise InputError.

    Args:
        path: A Doccano export, CoNLL, or entity JSON Lines.
        offsets: What Doccano's offsets count: "utf16", "codepoints" or "graphemes".
        merge: New names for labels. An empty name drops the label.
        say: Receives notes, such as on spans that fit badly.
    """
    return read_together([path], offsets, merge, say)[0]


def read_together(
    paths: Sequence[str | os.PathLike[str]],
    offsets: str = "utf16",
    merge: Merge | None = None,
    say: Say = silent,
    other_labels: Iterable[str] = (),
) -> list[list[LabelledText]]:
    """Read each file's texts, noting the rules of `merge` that no file or `other_labels` needs."""
    files = [_read_texts(path, offsets, say) for path in paths]
    labels = {entity.type for texts in files for text in texts for entity in text.entities}
    known = set(map(loose, [*labels, *other_labels, *PAPER]))
    if unused := [old for old in merge or () if loose(old) not in known]:
        say(f"found no label {', '.join(unused)} to merge.")
    if numbers := sorted(label for label in labels if renamed(label, merge).isdigit()):
        say(f"some labels are numbers. Name them, as in --merge {numbers[0]}=Location.")
    return [[replace(t, entities=merged(t.entities, merge)) for t in texts] for texts in files]


def _read_texts(path: str | os.PathLike[str], offsets: str, say: Say) -> list[LabelledText]:
    name, lines = _read(path)
    for line in lines:
        if line.text is None:
            raise InputError(name, 'has no "text"', "Give each text with its spans", line.place)
    lines = _in_code_points(name, lines, check_unit(offsets), say, are_guesses=False)
    return [LabelledText(line.id, line.text or "", tuple(line.entities)) for line in lines]


def read_predictions(
    path: str | os.PathLike[str],
    gold: Sequence[LabelledText],
    offsets: str = "utf16",
    merge: Merge | None = None,
    say: Say = silent,
) -> list[tuple[Entity, ...]]:
    """The entities that a file predicts for each text of `gold`. It may leave out the text."""
    name, lines = _read(path)
    paired = [
        line._replace(text=text.text)
        for line, text in zip(_paired(name, lines, gold), gold, strict=True)
    ]
    placed = _in_code_points(name, paired, check_unit(offsets), say, are_guesses=True)
    return [merged(line.entities, merge) for line in placed]


def _read(path: str | os.PathLike[str]) -> tuple[str, list[SpanLine]]:
    name = os.fspath(path)
    if not (lines := list(read_strictly(path, _lines))):
        raise InputError(name, "holds no texts", "Give a Doccano export, CoNLL or JSON Lines")
    return name, lines


def _lines(file: InputFile, account: Account) -> Iterator[SpanLine]:
    start = preview(file, None).lstrip()
    if re.match(r'\{\s*["}]|\[\s*(?:\{\s*"|\]\s*$)', start) or file.suffix in (".jsonl", ".json"):
        yield from read_span_lines(file, account, is_array=start.startswith("["))
    else:
        for text in read_conll(file, account):
            place = f"line {text.id.rpartition(':')[2]}"
            yield SpanLine(place, text.id, text.text, list(text.entities), is_ours=True)


def _in_code_points(
    name: str, lines: Sequence[SpanLine], unit: str, say: Say, are_guesses: bool
) -> list[SpanLine]:
    placed = {}
    for is_ours in (True, False):
        chosen = {n: line for n, line in enumerate(lines) if line.is_ours == is_ours}
        if is_ours and are_guesses:  # A tagger may cut words, so only the impossible is refused.
            chosen = {
                n: line
                for n, line in chosen.items()
                if any(entity.end > len(line.text or "") for entity in line.entities)
            }
        marked = [
            Marked(line.place, line.text or "", [(each.start, each.end) for each in line.entities])
            for line in chosen.values()
        ]
        found = place_spans(name, marked, "codepoints" if is_ours else unit, say, is_fixed=is_ours)
        for (number, line), spans in zip(chosen.items(), found, strict=True):
            entities = [
                replace(entity, start=start, end=end)
                for entity, (start, end) in zip(line.entities, spans, strict=True)
            ]
            # Old versions of Doccano repeat a span for each annotator who marked it.
            placed[number] = line._replace(
                entities=entities if is_ours else list(dict.fromkeys(entities))
            )
    return [placed.get(number, line) for number, line in enumerate(lines)]


def _paired(name: str, lines: list[SpanLine], gold: Sequence[LabelledText]) -> list[SpanLine]:
    """Pair lines with gold texts: in order, unless their texts or ids show another order."""
    by_id = {line.id: line for line in lines}
    ids = {text.id for text in gold}
    remedy = "Give one line for each gold text, in the same order"
    if len(by_id) == len(lines) and len(ids) == len(gold) and by_id.keys() <= ids:
        # Pre-annotations have no line for an empty text.
        blank = {t.id: SpanLine("", t.id, t.text, [], True) for t in gold if not t.text.strip()}
        ordered = [line for text in gold if (line := by_id.get(text.id, blank.get(text.id)))]
        if len(ordered) == len(gold) and _first_stranger(ordered, gold) is None:
            # `extract` numbers documents that have no id, so such ids may match by chance.
            by_chance = all(e.text is None and e.id == str(n) for n, e in enumerate(lines, 1))
            if by_chance and ordered != lines:
                problem = "has no texts, and has the gold's ids in another order"
                raise InputError(name, problem, f'{remedy}, or give each its "text"')
            return ordered
    if len(lines) != len(gold):
        problem = f"has {counted(len(lines), 'text')}, and the gold has {len(gold):,}"
        raise InputError(name, problem, remedy)
    if (at := _first_stranger(lines, gold)) is not None:
        problem = f"has another text than number {at + 1:,} of the gold"
        raise InputError(name, problem, remedy, lines[at].place)
    return lines


def _first_stranger(lines: Sequence[SpanLine], gold: Sequence[LabelledText]) -> int | None:
    pairs = enumerate(zip(lines, gold, strict=True))
    return next((at for at, (line, text) in pairs if line.text not in (None, text.text)), None)
