"""The lists of each language's words and names, from `data/words.tsv.gz`."""

import gzip
from functools import cache

from redshank.report.redact.cues import DATA, Codes

TABLE = "words.tsv.gz"
"""Rows of a language's code, a kind and its words. `training.redaction_words` writes it."""
NAME_KINDS = ("given", "words_too", "family")
"""`words_too` has the rarer given names that are also ordinary words."""


@cache
def rows() -> dict[tuple[str, str], str]:
    """Each row's words, by its language and kind."""
    lines = gzip.decompress((DATA / TABLE).read_bytes()).decode().splitlines()
    return {(code, kind): words for code, kind, words in (line.split("\t") for line in lines)}


@cache
def listed(code: str, kind: str) -> frozenset[str]:
    """One row of the table."""
    return frozenset(rows().get((code, kind), "").split())


def is_listed(word: str, codes: Codes, kind: str) -> bool:
    return any(word in listed(code, kind) for code in codes)


def is_listed_name(word: str, codes: Codes) -> bool:
    return any(is_listed(word, codes, kind) for kind in NAME_KINDS)


@cache
def all_names() -> frozenset[str]:
    """The given and family names of every language."""
    names = (row for (_, kind), row in rows().items() if kind in NAME_KINDS)
    return frozenset(word for row in names for word in row.split())
