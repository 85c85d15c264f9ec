"""Names and places, from each word's logits.

Only some rows of labels are well formed: a span goes on only where one of its type has begun. So
each span has a chance among those rows, which is low if either end or the type is in doubt.
"""

import re
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from redshank.contacts.tagging.words import Word
from redshank.lang import any_of, compiled
from redshank.models.runtime import Logits
from redshank.records import Entity
from redshank.text import Folded

TYPES = ("name", "location")
# Learning brands, teams and titles as "other" keeps them from passing for names.
LABELS = ("O", "B-name", "I-name", "B-location", "I-location", "B-other", "I-other")
_KINDS = range(3)
_SURELY_OUTSIDE = 4
"""The lead of "O" over every other label from which a word is taken to be in no span."""
_LONGEST_ODDS = 1e12
_JOINTS = (".", "-", "'", "&", "·", "・")
_INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]")
_PARTICLE = rf"(?<=\w\w){any_of('after_name')}$"


@dataclass(frozen=True)
class Decoding:
    """A tagger's settings. `temperature` softens the chances of a network that is too sure.

    A span needs the chance `threshold`, or `unspaced_threshold` in a script with no spaces to show
    where it ends.
    """

    threshold: float
    unspaced_threshold: float = 0.5
    temperature: float = 1.0

    def entities(self, folded: Folded, words: Sequence[Word], logits: Logits) -> list[Entity]:
        """The names and places among `words`, each of which has a row of `logits`."""
        leads = (logits - logits[:, :1]).astype(np.float64) / self.temperature
        runs: list[list[int]] = []
        for at in np.flatnonzero(leads[:, 1:].max(axis=1) > -_SURELY_OUTSIDE).tolist():
            if words[at].proper or words[at].reading in _JOINTS:
                if not runs or runs[-1][-1] < at - 1:
                    runs.append([])
                runs[-1].append(at)
        found = []
        for run in runs:
            stretch = slice(run[0], run[-1] + 1)
            for span, kind, chance in _spans(words[stretch], np.exp(leads[stretch]).tolist()):
                needed = self.threshold if span[0].token is None else self.unspaced_threshold
                if chance >= needed and (entity := _entity(folded, span, kind, chance)):
                    found.append(entity)
        return found


def _spans(
    words: Sequence[Word], odds: list[list[float]]
) -> Iterator[tuple[list[Word], str, float]]:
    """The likeliest spans, each with its type and chance, by the forward-backward algorithm.

    `odds` has each word's odds of each label against "O".
    """
    # Given all that follows: each kind's chance to go on into a word, and else to begin there.
    goes_on, begins = [[0.0] * len(_KINDS)], []
    onward = goes_on[0]
    for word, row in zip(reversed(words), reversed(odds), strict=True):
        opening = [word.proper * row[1 + 2 * kind] * (1 + onward[kind]) for kind in _KINDS]
        fresh = 1 + sum(opening)
        onward = [min(row[2 + 2 * k] * (1 + onward[k]) / fresh, _LONGEST_ODDS) for k in _KINDS]
        goes_on.append([each / (1 + each) for each in onward])
        begins.append([each / fresh for each in opening])
    goes_on.reverse()
    inside, end = goes_on[-1], 0
    for at, begin in enumerate(reversed(begins)):
        stays = [inside[kind] * goes_on[at][kind] for kind in _KINDS]
        starts = [(1 - sum(stays)) * each for each in begin]
        inside = [stays[kind] + starts[kind] for kind in _KINDS]
        kind = int(starts[1] > starts[0])
        if at >= end and (chance := starts[kind]) > 1 / 3:
            end = at + 1
            while goes_on[end][kind] > 0.5:
                chance *= goes_on[end][kind]
                end += 1
            yield list(words[at:end]), TYPES[kind], chance * (1 - goes_on[end][kind])


def _entity(folded: Folded, span: list[Word], kind: str, chance: float) -> Entity | None:
    while not span[-1].proper:
        span.pop()
    start, end = span[0].start, span[-1].end
    value = name_value(span, kind)
    if span[-1].token is not None and len(span[-1].reading) > 1:
        if particle := compiled(_PARTICLE).search(value):
            value, end = value[: particle.start()], end - len(particle[0])
    elif _INITIALS.fullmatch(folded.text, start, end):
        value = value.replace(".", "").upper()
        end += folded.text.startswith(".", end)
    # "@ word" is a mention typed with a space, unless it says where something is.
    if end - start < 2 or (kind == "name" and folded.text.endswith("@ ", 0, start)):
        return None
    return Entity(*folded.span(start, end), kind, value, round(chance, 3))


def name_value(words: Sequence[Word], kind: str) -> str:
    """Plain letters with a capital to each word, except in "NYC" or a writer's own "McKay"."""
    value = ""
    for before, word in zip([words[0], *words], words, strict=False):
        text = word.reading.lstrip("#")
        short = kind == "location" and len(words) == 1 and len(text) <= 3 and text.isupper()
        if value.endswith("'") and text.lower() == "s":
            text = "s"
        elif (text.islower() or text.isupper()) and not short:
            text = string.capwords(text)
        value += " " * (word.start > before.end) + text
    return value
