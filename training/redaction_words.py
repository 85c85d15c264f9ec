"""Lists each language's ordinary words and names, for `redshank.report.redact.table`.

    pip install faker mimesis
    python -m training.redaction_words REAL

REAL is the folder of real chats. It reads their `train` files, and the written training lines.
"""

import gzip
import json
import re
import sys
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.resources import files
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from redshank.lang import ENGLISH, language
from redshank.models.folder import BUILT_IN
from redshank.platforms.names import NAMES
from redshank.report.redact.cues import DATA, bare, key, plain, rules
from redshank.report.redact.dictionaries import in_dictionary
from redshank.report.redact.lines import WORD
from redshank.report.redact.table import TABLE
from redshank.report.redact.unspaced import GRAM, RUN, language_of

LINES = Path(__file__).parent / "lines"
NICKNAMES, EVERYDAY_WORDS = (
    tomllib.loads((LINES / name).read_text("utf-8"))
    for name in ("nicknames.toml", "everyday_words.toml")
)
MOST_LINES = 40_000
FEWEST_WRITERS = 3
"""A real word needs this many, which keeps out one person's names and habits."""
RATES = {"grammar": 1e-3, "common": 1e-4, "everyday": 0}
FAKER = {
    "ar": "ar_AA", "de": "de_DE de_AT", "en": "en_US en_GB en_IE en_NZ", "es": "es_ES es_MX es_AR",
    "fr": "fr_FR fr_CA", "hi": "hi_IN en_IN", "id": "id_ID", "it": "it_IT", "ja": "ja_JP",
    "ko": "ko_KR", "nl": "nl_NL", "pl": "pl_PL", "pt": "pt_BR pt_PT", "ru": "ru_RU", "sv": "sv_SE",
    "th": "th_TH", "tl": "es_MX", "tr": "tr_TR", "uk": "uk_UA", "vi": "vi_VN", "zh": "zh_CN zh_TW",
}  # fmt: skip
MONTHS = frozenset("april may june august abril julio juni juli maj".split())
"""Given names too, but a date to meet on is evidence."""
MARKED = re.compile(r"\[([PLO]) ([^\]]*)\]")
NOT_SPOKEN = re.compile(r"\S*(?:[@/_=<>{}`]|\w\.\w)\S*")
TO_KATAKANA = {code: code + 0x60 for code in range(0x3041, 0x3097)}


def written(code: str, folder: str) -> Iterator[str]:
    for path in sorted((LINES / folder).glob(f"{code}*.txt")):
        yield from (line for line in path.read_text("utf-8").splitlines() if line[:1] != "#")


def ordinary(code: str, real: Path) -> Iterator[tuple[str | None, str]]:
    """Each line with its writer, who is None for a written one. Marked names are left out."""
    for line in (*written(code, "train"), *written(code, "entities")):
        yield None, plain(MARKED.sub(lambda mark: mark[2] if mark[1] == "O" else " . ", line))
    for path in sorted(real.glob(f"*_{code}/train.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as stream:
            for row in map(json.loads, islice(stream, MOST_LINES)):
                text = row["text"] if code in GRAM else NOT_SPOKEN.sub(" . ", row["text"])
                if code == ENGLISH or language(ENGLISH).telltales.isdisjoint(text.lower().split()):
                    yield row["author"], plain(text)


class Tally:
    """Counts items, and leaves out those that too few people wrote."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._writers: defaultdict[str, set[str]] = defaultdict(set)
        self._written: set[str] = set()

    def add(self, writer: str | None, items: list[str]) -> None:
        self._counts.update(items)
        if writer is None:
            self._written.update(items)
            return
        for item in items:
            if len(writers := self._writers[item]) < FEWEST_WRITERS:
                writers.add(writer)

    def counts(self) -> Counter[str]:
        many = {item for item, writers in self._writers.items() if len(writers) >= FEWEST_WRITERS}
        return Counter({item: self._counts[item] for item in many | self._written})


def keys(names: Iterable[str]) -> set[str]:
    parts = (part for name in names for part in re.split(r"[\s-]", key(plain(name))))
    return {
        form for part in parts for form in (part, bare(part)) if len(part) > 1 or RUN.match(part)
    }


def flat(value: Any) -> list[str]:
    return [name for each in value.values() for name in each] if isinstance(value, dict) else value


def names_in(code: str) -> tuple[set[str], set[str], set[str]]:
    """Usual given names, rarer ones, and family names."""
    usual = NICKNAMES["usual"][code].split()
    family: list[str] = []
    for locale in FAKER[code].split():
        provider = import_module(f"faker.providers.person.{locale}").Provider
        for name in dir(provider):
            value = getattr(provider, name)
            if "romanized" not in name and isinstance(value, tuple | list | dict):
                usual += value if re.match("first_(kana_)?names", name) else ()
                family += value if re.search("last_(kana_)?names", name) else ()
    marks = (mark for line in written(code, "entities") for mark in MARKED.findall(line))
    rarer = [name for kind, name in marks if kind == "P"] + NICKNAMES["rarer"][code].split()
    if (path := files("mimesis") / "datasets" / code / "person.json").is_file():
        people = json.loads(path.read_text("utf-8"))
        rarer += flat(people.get("names", []))
        if code != "ko" and code != "zh":  # Theirs hold most of the language's syllables.
            family += flat(people.get("surnames", []))
    return keys(usual), keys(rarer), keys(family)


def spaced(code: str, real: Path) -> dict[str, set[str]]:
    usual, rarer, family = names_in(code)
    every_name = usual | rarer | family
    words, pairs, capitals = Tally(), Tally(), Counter[str]()
    for writer, text in ordinary(code, real):
        found = WORD.findall(text)
        capitals.update(key(word) for word in found[1:] if word.istitle())
        found = [key(word) for word in found]
        # "don't" is typed as "dont" too.
        closed = [key(word.replace("'", "")) for word in re.findall(r"\w+'\w+", text)]
        words.add(writer, [word for word in found + closed if word and not word.isdigit()])
        pairs.add(writer, [f"{a}_{b}" for a, b in pairwise(found) if {a, b} & every_name])
    counts = words.counts()
    total = counts.total()

    def is_ordinary(word: str) -> bool:
        if word not in every_name or word in MONTHS:
            return True
        is_often_lower = word not in usual and counts[word] - capitals[word] >= 2 * FEWEST_WRITERS
        if code != "de" and capitals[word] > 0.4 * counts[word] and not is_often_lower:
            return False
        is_entry = in_dictionary(word, code) or code in ("vi", "tl")
        if word not in usual:
            return is_entry or counts[word] >= 1e-4 * total
        return counts[word] >= 3e-4 * total or (is_entry and counts[word] > 1)

    counts = Counter({word: count for word, count in counts.items() if is_ordinary(word)})
    for word, count in list(counts.items()):
        if bare(word) != word:
            counts[bare(word)] += count
    rows = {
        kind: {word for word, count in counts.items() if count >= rate * total}
        for kind, rate in RATES.items()
    }
    shorthand = " ".join([*language(code).shorthand, *(NAMES if code == ENGLISH else ())])
    everyday = rows["everyday"] = rows["everyday"] | (
        keys([shorthand, EVERYDAY_WORDS.get(code, "")]) - usual
    )
    usual_pairs = {
        form
        for pair, count in pairs.counts().items()
        if count > max(code == ENGLISH, 0.002 * min(counts[word] for word in pair.split("_")))
        and everyday.issuperset(pair.split("_"))
        for form in (pair, bare(pair))
    }
    chosen = keys([NICKNAMES["rarer"][code]])
    entries = {name for name in rarer - everyday if in_dictionary(name, code)}
    words_too = (entries | (chosen & everyday)) - usual
    given = usual | (rarer - everyday - words_too)
    return rows | {"given": given, "words_too": words_too, "family": family, "pairs": usual_pairs}


def encoder_grams(code: str, names: set[str]) -> set[str]:
    """The runs inside the encoder's tokens, which know more words than these chats hold."""
    tokens = json.loads((BUILT_IN / "signs" / "tokenizer.json").read_bytes())["model"]["vocab"]
    runs = (run for token, _ in tokens for run in RUN.findall(plain(token)) if run not in names)
    own = (run for run in runs if language_of(run) in (code, "zh" * (code == "ja")))
    return {run[n : n + GRAM[code]] for run in own for n in range(len(run) - GRAM[code] + 1)}


def unspaced(code: str, real: Path) -> dict[str, set[str]]:
    usual, rarer, family = names_in(code)
    chosen = keys([NICKNAMES["rarer"][code]])
    if code == "ja":
        usual |= {name.translate(TO_KATAKANA) for name in usual | chosen}
    size, grams, seen = GRAM[code], Tally(), Counter[str]()
    names = {name for name in usual | rarer | family if RUN.fullmatch(name) and len(name) >= size}
    for writer, text in ordinary(code, real):
        for run in RUN.findall(text.replace(" ", "") if code == "ko" else text):
            grams.add(writer, [run[n : n + size] for n in range(len(run) - size + 1)])
        for run in RUN.findall(text):
            starts = range(1 if code == "ko" else len(run))  # A Korean name opens its word.
            pieces = (run[n : n + length] for length in range(size, size + 4) for n in starts)
            seen.update(names.intersection(pieces))
    counts = grams.counts()
    often = 2e-5 * counts.total()
    hiragana = {name for name in names if re.fullmatch("[ぁ-ゖ]{2,3}", name)}
    trusted = usual | chosen | family
    distinct = {name for name in names if seen[name] <= (max(often, 2) if name in trusted else 0)}
    letters = Counter(letter for name in usual | rarer if len(name) <= 2 for letter in name)
    return {
        "grams": set(counts) | encoder_grams(code, names),
        "words": {gram for gram, count in counts.items() if count > max(often, 3 * FEWEST_WRITERS)},
        "given": usual | chosen,
        "family": {name for name in family if len(name) == 1},
        "distinct": distinct - (hiragana - {name for name in usual if len(name) > 2}),
        "letters": set(letters) if code in ("zh", "ko") else set(),
    }


def table(real: Path) -> str:
    return "".join(
        f"{code}\t{kind}\t{' '.join(sorted(words))}\n"
        for code in sorted(rules())
        for kind, words in (unspaced if code in GRAM else spaced)(code, real).items()
    )


if __name__ == "__main__":
    Path(str(DATA / TABLE)).write_bytes(gzip.compress(table(Path(sys.argv[1])).encode(), mtime=0))
