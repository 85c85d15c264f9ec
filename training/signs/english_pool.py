"""The lines that the English teacher learns from, and those on which it teaches."""

import random
from collections.abc import Iterable, Iterator
from itertools import chain

from redshank.lang import ENGLISH
from training.signs.augment import begun, retold
from training.signs.everyday import fragment
from training.signs.examples import SignLessons
from training.signs.lines import Line, identity_lines

MIXED = "mixed"
"""The kind of a line that is made of two, and so has no label."""
_FOR_TEACHER = {"chitchat": 1_500, "nus_sms_en": 1_400, "personachat_en": 600}
_FOR_TEACHER_OTHERWISE = 120
_REAL = {"chitchat": 66_000, "personachat_en": 5_000, "gitter_en": 14_000}
_REAL_OTHERWISE = 4_500
"""Lines drawn from a corpus. Most are plainly ordinary, and are then screened out."""
_MIXTURES = 45_000
_SWAP_CHANCE = 0.2
_MOST_WORDS = 14


def for_teacher(lessons: SignLessons, rng: random.Random) -> list[Line]:
    """One pass. It retypes fewer lines than the student's, since real lines matter most here."""
    written, real = _english(lessons.written), _english(lessons.labelled)
    lines = [lessons.varied(line, rng) if rng.random() < 0.35 else line for line in written]
    real = [line for line in real if line.labels or rng.random() < 0.6]
    lines += (lessons.varied(line, rng) if rng.random() < 0.2 else line for line in real)
    lines += (lessons.varied(line, rng) for line in real if line.signs)
    for corpus, ordinary in lessons.ordinary.items():
        if ordinary[0].language == ENGLISH:
            drawn = rng.sample(ordinary, _FOR_TEACHER.get(corpus, _FOR_TEACHER_OTHERWISE))
            lines += (fragment(line, rng) for line in drawn)
    lines += (retold(line, rng) for line in written if line.signs and rng.random() < 0.1)
    lines += (begun(line, rng) for line in written if rng.random() < 0.03)
    return lines + _english(line for swaps in identity_lines() for line in rng.sample(swaps, 4))


def labelled(lessons: SignLessons) -> list[Line]:
    """Lines whose labels count beside the teacher's view."""
    return _english((*lessons.written, *lessons.labelled))


def unlabelled(lessons: SignLessons, rng: random.Random) -> Iterator[Line]:
    """Real English lines, and mixtures of the labelled ones, in which a telling word stands in new
    company. Many are no sentences, which does no harm: the teacher says what each one shows."""
    for corpus, lines in lessons.ordinary.items():
        if lines[0].language == ENGLISH:
            most = min(len(lines), _REAL.get(corpus, _REAL_OTHERWISE))
            yield from (fragment(line, rng) for line in rng.sample(lines, most))
    real = _english(lessons.labelled)
    talk = [*real, *lessons.ordinary["nus_sms_en"], *lessons.ordinary["personachat_en"]]
    pools = [
        [words for line in lines if (words := line.text.split())]
        for lines in (talk, [line for line in real if line.signs], _english(lessons.written))
    ]
    running = list(chain.from_iterable(pools[0]))
    for _ in range(_MIXTURES):
        one, two = (_cropped(rng.choice(pool), rng) for pool in rng.choices(pools, (4, 2, 4), k=2))
        if rng.random() < 0.5:
            one = one[: rng.randint(1, len(one))] + two[rng.randrange(len(two)) :]
        else:
            one = [rng.choice(running) if rng.random() < _SWAP_CHANCE else word for word in one]
        yield Line(" ".join(one), frozenset(), MIXED)


def _english(lines: Iterable[Line]) -> list[Line]:
    return [line for line in lines if line.language == ENGLISH]


def _cropped(words: list[str], rng: random.Random) -> list[str]:
    start = rng.randint(0, max(len(words) - _MOST_WORDS, 0))
    return words[start : start + _MOST_WORDS]
