"""CoNLL: a token on each line, its tag in the last column, and a blank line between texts."""

import re
from collections.abc import Iterator
from itertools import chain

from redshank.corpora.annotations.labelled_text import LabelledText
from redshank.readers.account import Account
from redshank.readers.decoding import text_lines
from redshank.readers.files import InputFile
from redshank.records import Entity

_TAG = re.compile(r"O|(?P<role>[BIESLUM])-(?P<label>(?:(?!,[BI]-).)+)")
_REMEDY = "Give JSON Lines, or CoNLL with a token and a tag such as O or B-name on each line"


def read_conll(file: InputFile, account: Account) -> Iterator[LabelledText]:
    """Read CoNLL texts, joining tokens by one space. Tags may be IOB1, IOB2, BIOES or BILOU."""
    tokens: list[tuple[str, re.Match[str]]] = []
    first = 0
    for number, line in enumerate(chain(text_lines(file, None, account), [""]), 1):
        # Other kinds of space can be part of a token, and a label between tabs can have spaces.
        line = line.lstrip("\ufeff").strip(" \t\r\n")
        columns = re.split(r" *\t[ \t]*" if "\t" in line else " +", line)
        if not line.strip() or columns[0] == "-DOCSTART-":
            if tokens:
                yield _text(file, first, tokens)
            tokens = []
        elif len(columns) > 1 and (tag := _TAG.fullmatch(columns[-1])):
            if tokens or not re.match(r"# \w+ = ", line):
                first = first if tokens else number
                tokens.append((columns[0], tag))
        elif tokens or not line.startswith("#"):
            raise file.error("is not a token and its tag", _REMEDY, number)


def _text(file: InputFile, line: int, tokens: list[tuple[str, re.Match[str]]]) -> LabelledText:
    if len(tokens) > 10 and all(token == str(n) for n, (token, _) in enumerate(tokens, 1)):
        raise file.error("numbers its tokens", "Keep only the token and tag columns", line)
    entities: list[Entity] = []
    start, open_label = 0, None
    for token, tag in tokens:
        role, label, end = tag["role"], tag["label"], start + len(token)
        if label:
            continues = label == open_label and role in "IELM"
            entities.append(
                Entity(entities.pop().start if continues else start, end, label, None, 1)
            )
        open_label = label if label and role in "BIM" else None
        start = end + 1
    text = " ".join(token for token, _ in tokens)
    return LabelledText(f"{file.path.name}:{line}", text, tuple(entities))
