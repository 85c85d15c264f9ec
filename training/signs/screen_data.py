"""What the screen learns from: many stretches of tokens, each with the encoder's view of it."""

import random
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from redshank.chat.signs.scorer import WINDOW, Ids, SignScorer, pieces
from redshank.models.runtime import Encoder
from training.signs.augment import retold, varied
from training.signs.lines import MODEL_LABELS, SIGN_OUTPUTS, Line

_RETYPINGS, _REWORDINGS = 4, 7
_NEIGHBOURS = 25
_RUNS = 30_000
_FAINT = -5.3
"""The logit from which the scorer reads a window again in pieces."""
_PIECE_HANDICAP = 2.6
"""How much higher a piece's logit must be than a window's to give a mark."""
_SIGN_COLUMNS = [at for at, label in enumerate(MODEL_LABELS) if label in SIGN_OUTPUTS]


def stretches(
    scorer: SignScorer, words: torch.Tensor, labelled: Sequence[Line], ordinary: Sequence[Line]
) -> list[Ids]:
    """Real talk, and the labelled lines in many wordings. `words` has each token's vector."""
    rng = random.Random(0)

    def cut(line: Line) -> list[Ids]:
        return scorer.cut(scorer.speller.plain(line.text))

    filler = [line.text for line in ordinary if 0 < len(line.text) < 70]
    telling = [line for line in labelled if line.labels]
    lines = [*labelled, *(retold(line, rng) for line in telling if line.signs)]
    lines += [varied(line, filler, rng) for line in [*labelled, *telling * _RETYPINGS]]
    seeds = [ids for line in telling for ids in cut(line)]
    real = [ids for line in ordinary for ids in cut(line)]
    reworded = _reworded(seeds * _REWORDINGS, real, _neighbours(words, seeds), rng)
    return list(dict.fromkeys([*real, *(ids for line in lines for ids in cut(line)), *reworded]))


def _neighbours(words: torch.Tensor, texts: Sequence[Ids]) -> dict[int, list[int]]:
    tokens = sorted({token for ids in texts for token in ids})
    units = torch.nn.functional.normalize(words - words.mean(dim=0))
    nearest = (units[tokens] @ units.T).topk(_NEIGHBOURS).indices
    return dict(zip(tokens, nearest.tolist(), strict=True))


def _reworded(
    seeds: Sequence[Ids], real: Sequence[Ids], neighbours: dict[int, list[int]], rng: random.Random
) -> Iterator[Ids]:
    """Mostly not sentences, which does no harm: the encoder says what each one shows."""
    for seed in seeds:
        ids = [rng.choice(neighbours[token]) if rng.random() < 0.25 else token for token in seed]
        if rng.random() < 0.5:
            other = rng.choice(rng.choice((seeds, real)))
            one, two = rng.sample([ids, list(other)], 2)
            ids = one[: rng.randint(1, len(one))] + two[rng.randrange(len(two)) :]
        yield tuple(ids[:WINDOW])


def teach(
    encoder: Encoder, stops: frozenset[int], windows: Sequence[Ids]
) -> dict[Ids, NDArray[np.float32]]:
    """Each window's logits, raised by what a piece of it shows, and those pieces' own."""
    logits = dict(zip(windows, encoder.run_many(windows), strict=True))
    doubtful = {
        window: list(pieces(window, stops))
        for window in windows
        if _FAINT <= logits[window][_SIGN_COLUMNS].max() < 0
    }
    new = list({piece: None for own in doubtful.values() for piece in own if piece not in logits})
    logits.update(zip(new, encoder.run_many(new), strict=True))
    return logits | {
        window: np.max([logits[window], *(logits[key] - _PIECE_HANDICAP for key in own)], axis=0)
        for window, own in doubtful.items()
    }


def buried(taught: Mapping[Ids, NDArray[np.float32]]) -> dict[Ids, NDArray[np.float32]]:
    """Runs of short stretches, each showing all that its parts show. Small talk can drown a sign
    for the encoder, which then finds it in a piece. It must not drown it for the screen."""
    rng = random.Random(0)
    short = [ids for ids in taught if len(ids) <= WINDOW // 3]
    telling = [ids for ids in short if taught[ids].max() > 0]
    plain = [ids for ids in short if taught[ids].max() < _FAINT]
    runs = {}
    for _ in range(_RUNS):
        parts = [rng.choice(rng.choice((telling, short))), *rng.sample(plain, rng.randint(1, 5))]
        while sum(map(len, parts)) > WINDOW:
            parts.pop()
        rng.shuffle(parts)
        runs[sum(parts, ())] = np.max([taught[ids] for ids in parts], axis=0)
    return runs
