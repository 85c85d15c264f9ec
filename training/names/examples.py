"""What the name head learns from in one pass."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from faker import Faker

from redshank.contacts.tagging.decoding import LABELS
from redshank.contacts.tagging.names import WINDOW
from redshank.contacts.tagging.words import WordReader
from redshank.lang import ENGLISH
from redshank.text import fold
from training.loop import PAD
from training.names.corpus import Text, read_split
from training.names.invent import Inventor
from training.signs.lines import CORPORA, LINES, referenced, written_lines

SPLITS = [("wnut17", "train"), ("wnut17", "dev"), ("btc", "train")]
_EMPTY_SHARE, _RENAMED_SHARE, _JOINED_SHARE = 0.5, 0.3, 0.08
_INVENTED = 1_000
_NAMELESS, _REAL_EMPTY_SHARE = 3_500, 0.5
_MAY_HAVE_NAMES = ("ordinary", "answers", "off_platform", "gift")
_MARKED = re.compile(r"\[([PLO]) ([^\[\]]+)\]")
_KINDS = {"P": "name", "L": "location", "O": "other"}
_LOCALES = {
    locale[:2]: locale
    for locale in "es_ES pt_BR fr_FR de_DE it_IT nl_NL pl_PL sv_SE ru_RU uk_UA tr_TR ar_AA hi_IN "
    "id_ID vi_VN th_TH zh_CN ja_JP ko_KR".split()
}


def marked_text(row: str) -> Text:
    """A written sentence, whose names stand as "[P Ana]", "[L Porto]" or "[O Lidl]"."""
    text, spans, position = "", [], 0
    for match in _MARKED.finditer(row):
        text += row[position : match.start()]
        spans.append((len(text), len(text) + len(match[2]), _KINDS[match[1]]))
        text, position = text + match[2], match.end()
    return Text(text + row[position:], spans)


def real_texts(data: Path) -> list[Text]:
    """The lines of the corpora that `names.tsv` labels, with spans such as "P:4:7"."""
    foreign = (name for name, code in CORPORA.items() if code != ENGLISH)
    found = []
    for _, record, _, row in referenced(data, LINES / "names.tsv", foreign):
        if row:
            spans = (each.split(":") for each in row["spans"].split())
            found.append(Text(record["text"], [(int(a), int(b), _KINDS[k]) for k, a, b in spans]))
    return found


def labelled_tokens(text: Text, reader: WordReader) -> tuple[list[int], list[int]]:
    """Token ids, and a label at the first token of each word."""
    folded = fold(text.text)
    words = reader.words(folded.text)
    ids, firsts = reader.encode(words)
    labels = [PAD] * len(ids)
    previous = None
    for word, first in zip(words, firsts, strict=True):
        start, end = folded.span(word.start, word.end)
        span = next((span for span in text.spans if span[0] < end and start < span[1]), None)
        label = f"{'I' if span == previous else 'B'}-{span[2]}" if span else "O"
        labels[first], previous = LABELS.index(label), span
    return ids, labels


def unlabelled_tokens(text: str, reader: WordReader) -> tuple[list[int], list[int]]:
    ids = reader.encode(reader.words(fold(text).text))[0][:WINDOW]
    return ids, [PAD] * len(ids)


class NameLessons:
    """The English corpora, invented listings, and written and real lines in each language."""

    def __init__(self, data: Path) -> None:
        self.english = [text for split in SPLITS for text in read_split(data, *split)]
        self.real = real_texts(data)
        # Without these, any word that the model does not know passes for a name.
        self.nameless = [
            line.text
            for line in written_lines("train")
            if line.language != ENGLISH and line.kind.partition(".")[0] not in _MAY_HAVE_NAMES
        ]
        self.written = {
            file.stem: [row for row in file.read_text("utf-8").splitlines() if row]
            for file in sorted((LINES / "entities").glob("*.txt"))
        }

    def texts(self) -> Iterator[str]:
        """The text whose tokens the vocabulary should keep."""
        rows = (marked_text(row) for rows in self.written.values() for row in rows)
        return (fold(text.text).text for text in (*self.english, *rows))

    def examples(
        self, reader: WordReader, rng: random.Random
    ) -> Iterator[tuple[list[int], list[int]]]:
        """Every text with an entity and a share of the rest, varied afresh, with invented ones."""
        inventor = Inventor(rng)
        chosen = [text for text in self.english if text.spans or rng.random() < _EMPTY_SHARE]
        named = [text for text in chosen if any(kind != "other" for *_, kind in text.spans)]
        chosen += [inventor.renamed(text) for text in named if rng.random() < _RENAMED_SHARE]
        chosen += [inventor.text() for _ in range(_INVENTED)]
        for code, rows in self.written.items():
            chosen += map(marked_text, _some_renamed(code, rows, rng))
        chosen += [text for text in self.real if text.spans or rng.random() < _REAL_EMPTY_SHARE]
        for text in rng.sample(self.nameless, _NAMELESS):
            chosen.append(Text(text.capitalize() if rng.random() < 0.5 else text, []))
        rng.shuffle(chosen)
        ids: list[int] = []
        labels: list[int] = []
        for text in chosen:
            more_ids, more_labels = labelled_tokens(inventor.recased(text), reader)
            ids, labels = ids + more_ids, labels + more_labels
            # Posts are short, and the far end of a window needs training too.
            if ids and rng.random() > _JOINED_SHARE:
                yield ids[:WINDOW], labels[:WINDOW]
                ids, labels = [], []


def _some_renamed(code: str, rows: list[str], rng: random.Random) -> list[str]:
    """Half of the names give way to another row's, or to one of Faker's."""
    names = defaultdict(list)
    for kind, name in _MARKED.findall("".join(rows)):
        names[kind].append(name)
    if code in _LOCALES:
        faker = Faker(_LOCALES[code])
        faker.seed_instance(rng.getrandbits(32))
        makers = (faker.first_name, faker.last_name)
        names["P"] += [rng.choice(makers)() for _ in names["P"]]

    def swap(match: re.Match[str]) -> str:
        return f"[{match[1]} {rng.choice(names[match[1]])}]" if rng.random() < 0.5 else match[0]

    return [_MARKED.sub(swap, row) for row in rows]
