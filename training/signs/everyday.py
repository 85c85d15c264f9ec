"""What the sign head learns from last: mostly lines with no sign, as in real traffic."""

import random
import string
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from redshank.lang import ENGLISH
from training.signs.examples import SignLessons
from training.signs.lines import MODEL_LABELS, Line

_ENGLISH_SHARE, _OTHER_SHARE = 0.6, 0.27
"""How much of the usual lesson a pass keeps."""
_REAL = {"nus_sms_en": 2_200, "lines_sms_en": 600, "chitchat": 1_200, "lines_wisesight_th": 900}
_REAL_OTHERWISE = 120
_LONGEST = 200
_JUMBLES = 330
_UNSPACED = ("zh", "ja", "th")


def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]


def jumbles(lines: Iterable[Line], vocabulary: Iterable[str], rng: random.Random) -> list[Line]:
    """Each language's words at random, with strange ones among them. Where there is no real text
    to learn from, they teach that what the model cannot make out is no sign."""
    running, strange = defaultdict(list), defaultdict(list)
    for line in lines:
        if line.language not in (ENGLISH, *_UNSPACED):
            running[line.language] += line.text.split()
    for word in filter(str.isalpha, vocabulary):
        strange[_script(word)].append(word)
    found = []
    for code, words in running.items():
        script = _script(max(words[:50], key=len))
        pools = (words, words, sorted(set(words)), strange[script] or words)
        for _ in range(_JUMBLES):
            text = " ".join(rng.choice(rng.choice(pools)) for _ in range(rng.randint(4, 13)))
            found.append(Line(text, frozenset(), "jumble", code))
    return found


def fragment(line: Line, rng: random.Random) -> Line:
    """The scorer also reads a long line in pieces."""
    words = line.text.split()
    if len(words) < 12 or (len(line.text) < _LONGEST and rng.random() < 0.6):
        return line
    start = rng.randrange(len(words) - 8)
    return replace(line, text=" ".join(words[start : start + rng.choice((6, 9, 12, 24))]))


def _posted(line: Line, rng: random.Random) -> Line:
    """Now and then with a mention or a link."""
    if rng.random() > 0.08:
        return line
    noise = "".join(rng.choices(string.ascii_lowercase + "_079", k=rng.randint(5, 10)))
    form = rng.choice(("@user {0}", "@{1} {0}", "@{1} {0}", "{0} https://t.co/{1}", "{0} #{1}"))
    return replace(line, text=form.format(line.text, noise))


class EverydayLessons:
    """After each line's chances, its target has whether it is outside English."""

    def __init__(self, signs: SignLessons, vocabulary: list[str]) -> None:
        self._signs, self._vocabulary = signs, vocabulary
        self.sample = signs.sample

    def targets(self, rng: random.Random) -> Iterator[tuple[Line, list[float]]]:
        signs, nothing = self._signs, [0.0] * len(MODEL_LABELS)
        usual = [
            (line, target)
            for line, target in signs.targets(rng)
            if line.kind in ("ordinary", "identity", "elliptical")
            or rng.random() < (_ENGLISH_SHARE if line.language == ENGLISH else _OTHER_SHARE)
        ]
        plain = jumbles(signs.written, self._vocabulary, rng)
        for corpus, lines in signs.ordinary.items():
            drawn = rng.sample(lines, min(len(lines), _REAL.get(corpus, _REAL_OTHERWISE)))
            plain += (fragment(line, rng) for line in drawn)
        for line, target in (*usual, *((line, nothing) for line in plain)):
            yield _posted(line, rng), [*target, float(line.language != ENGLISH)]
