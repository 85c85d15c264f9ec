"""The pet names that follow from a person's name, by the customs in `data/pet_names.toml`."""

import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, islice, product
from typing import Any, Generic

import regex

from redshank.report.html.page import Label, TextSpan
from redshank.report.redact.cues import DATA, bare, key, plain
from redshank.report.redact.lines import UNSPACED, Line
from redshank.report.redact.unspaced import language_of, to_katakana

LONGEST_NAME = 20
_MOST_READINGS = 50
_DEVANAGARI, _VIRAMA = regex.compile(r"\p{Devanagari}+"), "\u094d"
_SOUNDS = {"ssa": "sha", "ca": "cha", "r": "ri", "anusvara": "n", "virama": "", "nukta": ""}
"""By the last word of a letter's Unicode name, which otherwise is its sound."""
_DOUBLED = regex.compile(r"(.)\1")
_FIRST_SYLLABLE = regex.compile("[^aeiou]*[aeiou]")


@cache
def _customs() -> dict[str, dict[str, Any]]:
    return tomllib.loads((DATA / "pet_names.toml").read_text("utf-8"))


@cache
def _table(role: str) -> dict[str, list[str]]:
    table = defaultdict[str, list[str]](list)
    for customs in _customs().values():
        for entry in customs.get(role, "").split():
            name, _, others = key(plain(entry)).partition(":")
            table[bare(name)] += others.split(",")
    return dict(table)


def known_pets(name: str) -> list[str]:
    """Those of a name in lower case and with no accents, in any language.

    >>> known_pets("robert")
    ['bob', 'bobby', 'bert', 'robin']
    """
    return [bare(pet) for pet in _table("known").get(name, ())]


def made_pets(name: str, code: str) -> Iterator[str]:
    """Those that a language's rules make of it. Most are nobody's."""
    if syllable := _FIRST_SYLLABLE.match(name):  # "Jojo" and "Cricri", in any language.
        yield from (syllable[0] * 2, syllable[0].replace("chr", "cr") * 2)
    for pattern, forms in _customs().get(code, {}).get("rules", ()):
        if match := regex.fullmatch(pattern, name):
            yield from match.expandf(forms).split()


def in_latin(name: str) -> str:
    """A name in Devanagari as chat spells it in Latin letters. Any other is left as it is.

    >>> in_latin("सिद्धार्थ"), in_latin("पूजा")
    ('siddharth', 'puja')
    """
    if not _DEVANAGARI.fullmatch(name):
        return name
    spelled = ""
    for letter in name:
        *kind, sound = unicodedata.name(letter, "").lower().split() or [""]
        sound = _SOUNDS.get(sound, _DOUBLED.sub(r"\1", sound))
        # A consonant has its own "a", unless a vowel's sign or a virama takes that away.
        is_bound = "vowel" in kind or letter == _VIRAMA
        spelled = spelled.removesuffix("a" * is_bound) + sound
    return spelled.removesuffix("a" * name[-1].isalpha())


class Clippings(Generic[Label]):
    """The starts, ends and readings of names in scripts with no spaces, where used as names."""

    def __init__(self, names: Iterable[tuple[str, Label]]) -> None:
        self._labels: defaultdict[str, dict[str, Label]] = defaultdict(dict)
        for name, label in names:
            code = language_of(name, han="ja")
            for pet in _clippings(name[:LONGEST_NAME], code):
                self._labels[code].setdefault(pet, label)

    def find(self, line: Line) -> Iterator[TextSpan[Label]]:
        for code, labels in self._labels.items():
            is_spoken = code in line.codes or language_of(line.text) == code
            pets = tuple(pet for pet in labels if is_spoken and pet in line.text)
            for source in _customs()[code]["addressed"] if pets else ():
                choice = "|".join(map(regex.escape, sorted(pets, key=len, reverse=True)))
                pattern = plain(source).replace("{letter}", UNSPACED)
                for match in regex.finditer(pattern.replace("{pet}", f"({choice})"), line.text):
                    yield TextSpan(*line.folded.span(*match.span(1)), labels[match[1]])


def _clippings(name: str, code: str) -> list[str]:
    if code == "ko":  # The first syllable is the family's.
        return list(name[1:])
    spellings = [name]
    if code == "ja":
        readings = product(*(_table("readings").get(letter, [letter]) for letter in name))
        spellings = [each for said in islice(readings, _MOST_READINGS) for each in accumulate(said)]
        spellings += [to_katakana(each) for each in spellings]
    starts = [each[:end] for each in spellings for end in range(2, len(each) + 1)]
    return starts + [name[start:] for start in range(1, len(name) - 1)]
