"""Counts the words that people use in each language, for `redshank.lang.chat_words`.

    python -m training.chat_words REAL

REAL is the folder of real chats. It reads their `train` files, and the written training lines.
"""

import gzip
import json
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from redshank.lang import ENGLISH, language
from redshank.lang.chat_words import TABLE, split
from redshank.lang.mixture import spoken_words
from redshank.text import fold

HERE = Path(__file__).parent
UNSEEN = 1e-5
"""The frequency taken for a word that a language's texts never had."""
MOST_LINES = 6_000
FEWEST_WRITERS = 3
"""A real word needs this many, which keeps out one person's names and habits."""
RAREST = 2
OWN_SCRIPT_ONLY = {"ja", "ko", "ru", "th", "uk", "zh"}


def written() -> Iterator[tuple[str, Counter[str]]]:
    """Each way of writing a language, such as `hi-Latn`, with its words."""
    for path in sorted((HERE / "lines" / "train").glob("*.txt")):
        lines = (line for line in path.read_text("utf-8").splitlines() if line[:1] != "#")
        yield path.stem, Counter(word for line in lines for word in split(spoken_words(line)))


def real(folder: Path) -> Iterator[tuple[str, Counter[str]]]:
    """Each set's language, with its words."""
    for path in sorted(folder.glob("*_??/train.jsonl.gz")):
        code = path.parent.name[-2:]
        counts: Counter[str] = Counter()
        writers: defaultdict[str, set[str]] = defaultdict(set)
        with gzip.open(path, "rt", encoding="utf-8") as stream:
            for row in map(json.loads, islice(stream, MOST_LINES)):
                words = split(spoken_words(row["text"]))
                if code == ENGLISH or language(ENGLISH).telltales.isdisjoint(words):
                    counts.update(words)
                    for word in words:
                        writers[word].add(row["author"])
        yield code, Counter({w: n for w, n in counts.items() if len(writers[w]) >= FEWEST_WRITERS})


def table(folder: Path) -> str:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, words in (*written(), *real(folder)):
        counts[name] += words
    weights: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, words in counts.items():
        code, total = name[:2], words.total()
        for word, count in words.items():
            if word.isdigit() or (code in OWN_SCRIPT_ONLY and word.isascii()):
                continue
            weight = max(round(2 * math.log(count / total / UNSEEN)), RAREST)
            # Many people type without accents.
            for spelt, worth in ((word, weight), (fold(word).text, weight - 1)):
                weights[code][spelt] = max(weights[code][spelt], worth)
    rows: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
    for code, words in weights.items():
        for word, weight in sorted(words.items()):
            rows[code, weight].append(word)
    return "".join(f"{code}\t{n}\t{' '.join(rows[code, n])}\n" for code, n in sorted(rows))


if __name__ == "__main__":
    target = HERE.parent / "src" / "redshank" / "lang" / TABLE
    target.write_text(table(Path(sys.argv[1])), "utf-8")
