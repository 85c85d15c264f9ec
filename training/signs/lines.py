"""The labelled lines: written ones, and references into the public chats."""

import csv
import gzip
import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from redshank.chat.model import read_signs
from redshank.chat.signs.definitions import RETELLING

SIGNS = read_signs()
"""The built-in manifest's entries. Training keeps them, and sets their weights anew."""
SIGN_OUTPUTS = tuple(sign.source.output for sign in SIGNS if sign.source.output)
URGENT_OUTPUTS = {s.urgent.output: s.name for s in SIGNS if s.urgent and s.urgent.output}
"""Each output that makes a sign urgent, with that sign."""
MODEL_LABELS = (*SIGN_OUTPUTS, *URGENT_OUTPUTS, RETELLING)
LINES = Path(__file__).parents[1] / "lines"
REFERENCES = LINES / "real.tsv"
CORPORA = ("chitchat", "minecraft", "ubuntu_irc", "casino", "diplomacy")
REPLY_KINDS = ("answers", "refusals", "disclosures")


@dataclass(frozen=True)
class Line:
    """`kind` is a written line's file name without `.txt`, or a real line's corpus."""

    text: str
    labels: frozenset[str]
    kind: str

    @property
    def signs(self) -> frozenset[str]:
        return self.labels - {*URGENT_OUTPUTS, RETELLING}


def _labels(name: str) -> frozenset[str]:
    if name in ("refusals", "disclosures"):
        return frozenset({RETELLING})
    if name in URGENT_OUTPUTS:
        return frozenset({URGENT_OUTPUTS[name], name})
    return frozenset({name} & set(MODEL_LABELS))


def written_lines(split: str) -> list[Line]:
    return [
        Line(text, _labels(file.stem), file.stem)
        for file in sorted((LINES / split).glob("*.txt"))
        for text in file.read_text(encoding="utf-8").splitlines()
        if text
    ]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def corpus_lines(data: Path, corpus: str) -> Iterator[tuple[str, int, str]]:
    """(conversation, line, text) for each message of a corpus's `train` file."""
    seen: Counter[str] = Counter()
    with gzip.open(data / "chats" / corpus / "train.jsonl.gz", "rb") as file:
        for record in map(json.loads, file):
            seen[record["conversation"]] += 1
            yield record["conversation"], seen[record["conversation"]], record["text"]


def real_lines(data: Path) -> tuple[list[Line], list[Line]]:
    """The lines that `real.tsv` labels, and all the others, which are taken as ordinary.

    A label holds for every line with the same text. A line labelled "?" is used as neither.
    """
    with REFERENCES.open(encoding="utf-8", newline="") as file:
        references = {
            (row["corpus"], row["conversation"], int(row["line"])): row
            for row in csv.DictReader(file, delimiter="\t")
        }
    labelled, others, judged = [], [], set()
    for corpus in CORPORA:
        for conversation, line, text in corpus_lines(data, corpus):
            row = references.pop((corpus, conversation, line), None)
            if row is None:
                others.append(Line(text, frozenset(), corpus))
                continue
            if row["sha256"] != digest(text):
                raise ValueError(f"{corpus} {conversation} line {line} is not the line labelled")
            judged.add(text.strip().lower())
            if row["labels"] != "?":
                labels = frozenset().union(*map(_labels, row["labels"].split()))
                labelled.append(Line(text, labels, corpus))
    if references:
        raise ValueError(f"{len(references)} labelled lines are missing from {data}")
    return labelled, [line for line in others if line.text.strip().lower() not in judged]
