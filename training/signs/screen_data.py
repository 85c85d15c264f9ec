"""What the screen learns from: many stretches of tokens, each with the encoder's view of it."""

import random
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray

from redshank.chat.signs.scorer import WINDOW, Ids, SignScorer
from redshank.lang import ENGLISH
from redshank.models.runtime import Encoder
from training.encoder.network import Words
from training.signs.english_pool import mixtures
from training.signs.everyday import jumbles
from training.signs.examples import SignLessons

_RETYPINGS, _REWORDINGS, _JUMBLINGS = 2, 6, 2
_NEIGHBOURS = 20
_MOST_OF_A_CORPUS = {"chitchat": 60_000, "nus_sms_en": 4_000, "personachat_en": 5_000}
_MOST_OTHERWISE = 2_500
_RUNS, _MIXTURES = 25_000, 40_000
_PLAIN = -5.3
_CAUTION = 3.5
"""Added to the logits of text in other languages. The screen has seen less of each of them, so
it must pass more."""

Taught = dict[Ids, NDArray[np.float32]]


def teach(encoder: Encoder, scorer: SignScorer, words: Words, lessons: SignLessons) -> Taught:
    """Real talk, and the labelled lines in many wordings, with the encoder's logits for each."""
    rng = random.Random(0)
    labelled = [*lessons.written, *lessons.labelled, *lessons.elliptical]
    telling = [line for line in labelled if line.labels]
    lines = [*labelled, *(lessons.varied(line, rng) for line in telling * _RETYPINGS)]
    lines += (line for _ in range(_JUMBLINGS) for line in jumbles(lessons.written, (), rng))
    lines += islice(mixtures(lessons, scorer, rng), _MIXTURES)
    for corpus, ordinary in lessons.ordinary.items():
        most = _MOST_OF_A_CORPUS.get(corpus, _MOST_OTHERWISE)
        lines += rng.sample(ordinary, min(len(ordinary), most))
    taught: Taught = {}
    for is_english in (False, True):
        own = [line for line in lines if (line.language == ENGLISH) == is_english]
        cut = [(line, ids) for line in own for ids in scorer.cut(line.text)[:2]]
        seeds = [ids for line, ids in cut if line.signs and len(ids) < WINDOW // 2]
        seeds = rng.sample(seeds, len(seeds) // 2) * _REWORDINGS
        stretches = [ids for _, ids in cut]
        stretches += _reworded(seeds, stretches, _neighbours(words, seeds), rng)
        distinct = list(dict.fromkeys(stretches))
        logits = np.array(encoder.run_many(distinct)) + (0 if is_english else _CAUTION)
        found = dict(zip(distinct, logits, strict=True))
        taught |= found | _buried(found, rng)
    return taught


def _neighbours(words: Words, texts: Sequence[Ids]) -> dict[int, list[int]]:
    """The tokens nearest to each, which are its other forms, synonyms and translations."""
    table = words.vectors()
    units = torch.nn.functional.normalize(table - table.mean(dim=0))
    token_of = {row: token for token, row in enumerate(words.rows.tolist())}
    tokens = torch.tensor(sorted({token for ids in texts for token in ids}))
    return {
        token: [token_of[row] for row in rows]
        for part in tokens.split(1_000)
        for nearest in [(units[words.rows[part]] @ units.T).topk(_NEIGHBOURS).indices]
        for token, rows in zip(part.tolist(), nearest.tolist(), strict=True)
    }


def _reworded(
    seeds: Sequence[Ids],
    others: Sequence[Ids],
    neighbours: dict[int, list[int]],
    rng: random.Random,
) -> list[Ids]:
    """Mostly not sentences, which does no harm: the encoder says what each one shows."""
    found = []
    for seed in seeds:
        ids = [rng.choice(neighbours[token]) if rng.random() < 0.3 else token for token in seed]
        if rng.random() < 0.4:
            one, two = rng.sample([ids, list(rng.choice(rng.choice((seeds, others))))[:16]], 2)
            ids = one[: rng.randint(1, len(one))] + two[rng.randrange(len(two)) :]
        found.append(tuple(ids))
    return found


def _buried(taught: Mapping[Ids, NDArray[np.float32]], rng: random.Random) -> Taught:
    """Runs of short stretches, each showing all that its parts show. Small talk can drown a sign
    for the encoder, which then finds it in a piece. It must not drown it for the screen."""
    short = [ids for ids in taught if len(ids) <= WINDOW // 3]
    telling = [ids for ids in short if taught[ids].max() > 0] or short
    plain = [ids for ids in short if taught[ids].max() < _PLAIN + _CAUTION] or short
    runs = {}
    for _ in range(_RUNS // 2):
        parts = [rng.choice(rng.choice((telling, plain))), *rng.choices(plain, k=rng.randint(1, 4))]
        while sum(map(len, parts)) > WINDOW:
            parts.pop()
        rng.shuffle(parts)
        runs[sum(parts, ())] = np.max([taught[ids] for ids in parts], axis=0)
    return runs
