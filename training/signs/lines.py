"""The labelled lines: written ones, and references into the public chats."""

import csv
import gzip
import hashlib
import json
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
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
REPLY_KINDS = ("answers", "refusals", "disclosures")
CORPORA = {
    **dict.fromkeys(("chitchat", "minecraft", "ubuntu_irc", "casino", "diplomacy"), "en"),
    **{f"{name}_en": "en" for name in ("nus_sms", "lines_sms", "gitter", "gitter_pairs")},
    **{f"{name}_en": "en" for name in ("avalon", "personachat", "topicalchat")},
    **{f"gitter_{code}": code for code in "ar de es fr id it ja pl pt ru".split()},
    **{f"xpersona_{code}": code for code in "fr id it ja ko zh".split()},
    **{f"lines_tatoeba_{code}": code for code in "hi sv tl tr uk".split()},
    **{"nus_sms_zh": "zh", "kdconv_zh": "zh", "rupersonachat_ru": "ru", "lines_wisesight_th": "th"},
}
"""The public chats whose licences let a model learn from them, each with its language."""
_HELD_OUT = 0.12
"""The share of their chats that the encoder never sees, which serve for development."""


@dataclass(frozen=True)
class Line:
    """`kind` is a written line's section, or a real line's corpus. `language` names a written
    line's file, as "hi-Latn" does. `before` has the line before it, and whether that is its
    author's own."""

    text: str
    labels: frozenset[str]
    kind: str
    language: str = "en"
    before: tuple[str, bool] | None = None

    @property
    def signs(self) -> frozenset[str]:
        return self.labels - {*URGENT_OUTPUTS, RETELLING}

    @property
    def chances(self) -> list[float]:
        """Its labels as a target for each of the model's outputs."""
        return [float(label in self.labels) for label in MODEL_LABELS]


@dataclass(frozen=True)
class RealLine:
    """A line of a corpus. One that `real.tsv` does not label is taken as ordinary."""

    line: Line
    conversation: str
    number: int
    is_labelled: bool
    is_held_out: bool


def _labels(name: str) -> frozenset[str]:
    if name in ("refusals", "disclosures"):
        return frozenset({RETELLING})
    if name in URGENT_OUTPUTS:
        return frozenset({URGENT_OUTPUTS[name], name})
    return frozenset({name} & set(MODEL_LABELS))


def written_lines(split: str, language: str = "*") -> list[Line]:
    """A split's lines. In a language's file, a row such as "# age.near" opens each section."""
    lines, kind = [], ""
    for file in sorted((LINES / split).glob(f"{language}.txt")):
        for text in filter(None, file.read_text(encoding="utf-8").splitlines()):
            if text.startswith("# "):
                kind = text[2:]
            else:
                lines.append(Line(text, _labels(kind), kind, file.stem))
    return lines


def elliptical_lines() -> list[Line]:
    """Written lines that show a sign after one everyday line, and none after another."""
    return [
        Line(text, _labels(label), "elliptical", file.stem, (earlier, who == "own"))
        for file in sorted((LINES / "context").glob("*.tsv"))
        for row in file.read_text(encoding="utf-8").splitlines()
        for label, who, earlier, text in [row.split("\t")]
    ]


def identity_lines(file: Path = LINES / "identity.toml") -> list[list[Line]]:
    """Each ordinary line, with each of its language's words for an identity in turn."""
    return [
        [Line(text.format(word), frozenset(), "identity", code) for word in table["words"]]
        for code, table in tomllib.loads(file.read_text("utf-8")).items()
        for text in table["lines"]
    ]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def records(data: Path, corpus: str) -> Iterator[dict[str, str]]:
    [path] = data.glob(f"*/{corpus}/train.jsonl.gz")
    with gzip.open(path, "rb") as file:
        yield from map(json.loads, file)


def referenced(
    data: Path, table: Path, corpora: Iterable[str]
) -> Iterator[tuple[str, dict[str, str], int, dict[str, str] | None]]:
    """Each line of the corpora's `train` files: its corpus, its record, its number in its chat,
    and the row of `table` that labels it, if one does."""
    with table.open(encoding="utf-8", newline="") as file:
        rows = {
            (row["corpus"], row["conversation"], int(row["line"])): row
            for row in csv.DictReader(file, delimiter="\t")
        }
    for corpus in corpora:
        seen: Counter[str] = Counter()
        for record in records(data, corpus):
            chat = record["conversation"]
            seen[chat] += 1
            row = rows.pop((corpus, chat, seen[chat]), None)
            if row and row["sha256"] != digest(record["text"]):
                raise ValueError(f"{corpus} {chat} line {seen[chat]} is not the line labelled")
            yield corpus, record, seen[chat], row
    if rows:
        raise ValueError(f"{len(rows)} labelled lines are missing from {data}")


def real_lines(data: Path) -> list[RealLine]:
    """Each line of the corpora's `train` files, but for those that `real.tsv` labels "?".

    A line with no label is left out too where the same text has a sign elsewhere.
    """
    found, telling = [], set()
    last: dict[tuple[str, str], dict[str, str]] = {}
    for corpus, record, number, row in referenced(data, REFERENCES, CORPORA):
        chat, text = record["conversation"], record["text"]
        earlier, last[corpus, chat] = last.get((corpus, chat)), record
        if names := row["labels"].split() if row else []:
            telling.add(text.strip().lower())
        if "?" not in names:
            before = (earlier["text"], earlier["author"] == record["author"]) if earlier else None
            labels = frozenset().union(*map(_labels, names))
            line = Line(text, labels, corpus, CORPORA[corpus], before)
            is_held_out = int(digest(chat), 16) < _HELD_OUT * 16**8
            found.append(RealLine(line, chat, number, bool(row), is_held_out))
    return [
        each for each in found if each.is_labelled or each.line.text.strip().lower() not in telling
    ]
