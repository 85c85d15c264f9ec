"""The lines that the English teacher learns from, and those on which it teaches."""

import random
from collections.abc import Iterable, Iterator

from redshank.chat.signs.scorer import SignScorer
from redshank.lang import ENGLISH, language
from training.signs.augment import begun, retold
from training.signs.everyday import fragment
from training.signs.examples import SignLessons
from training.signs.lines import Line, identity_lines
from training.signs.mixtures import Mixer, Words

MIXED = "mixed"
"""The kind of a line that the mixer made, and so has no label."""
_FOR_TEACHER = {"chitchat": 1_500, "nus_sms_en": 1_400, "personachat_en": 600}
_FOR_TEACHER_OTHERWISE = 120
_REAL = {"chitchat": 66_000, "personachat_en": 5_000, "gitter_en": 14_000}
_REAL_OTHERWISE = 4_500
"""Lines drawn from a corpus. Most are plainly ordinary, and are then screened out."""
_TEXTING = "nus_sms_en", "lines_sms_en", "personachat_en"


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
    """Real English lines."""
    for corpus, lines in lessons.ordinary.items():
        if lines[0].language == ENGLISH:
            most = min(len(lines), _REAL.get(corpus, _REAL_OTHERWISE))
            yield from (fragment(line, rng) for line in rng.sample(lines, most))


def mixtures(lessons: SignLessons, scorer: SignScorer, rng: random.Random) -> Iterator[Line]:
    """Without end. None has a sexual term, which chance could otherwise put beside an age."""

    def has_no_term(text: str) -> bool:
        return not scorer.terms.signs_in(scorer.speller.as_english(text), language(ENGLISH))

    def split(lines: Iterable[Line]) -> list[Words]:
        return [words for line in lines if (words := line.text.lower().split())]

    real, written = _english(lessons.labelled), split(_english(lessons.written))
    texting = [line for corpus in _TEXTING for line in lessons.ordinary[corpus]]
    pools = split([*real, *texting]), split(line for line in real if line.signs), written
    mixer = Mixer([*pools[0], *written, *split(lessons.ordinary["chitchat"])], rng)
    for text in filter(has_no_term, mixer.mixed(pools, (3, 2, 5))):
        yield Line(text, frozenset(), MIXED)


def _english(lines: Iterable[Line]) -> list[Line]:
    return [line for line in lines if line.language == ENGLISH]
