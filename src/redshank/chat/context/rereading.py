"""Reads a message again with those before it: as the end of a run, and as a reply."""

import re
from collections.abc import Sequence
from dataclasses import replace

from redshank.chat.context.passages import Wording, merged
from redshank.chat.context.recent import LONGEST_PIECE, Recent
from redshank.chat.signs.scorer import FURTHER_SIGN, LineScores, SignScorer

LONGEST_ENDING = 2 * LONGEST_PIECE
GAIN, SETTLED = 0.1, 0.9
"""A line completes a sign if it adds GAIN to the run's chance of it, unless that was SETTLED."""
RUN_BAR = 1.5
"""The screen's bar for a run. It is above a message's, since only a clear mark counts."""
_UNSPACED = "[\u0e01-\u0e4e\u3041-\u30ff\u3400-\u9fff]"
NEEDLESS_SPACE = re.compile(f"(?<={_UNSPACED}) (?={_UNSPACED})")


def reread(wordings: Sequence[Wording], before: Sequence[Recent], scorer: SignScorer) -> None:
    """Revise each wording's scores by what came `before` it. One that quotes is left as it is."""
    pairs = [pair for pair in zip(wordings, before, strict=True) if pair[0].parting is None]
    _read_as_replies([pair for pair in pairs if pair[0].whole.scores.doubts], scorer)
    _read_as_endings(pairs, scorer)


def joined(pieces: Sequence[str]) -> str:
    text = " ".join(pieces)
    return text if text.isascii() else NEEDLESS_SPACE.sub("", text)


def _read_as_replies(pairs: Sequence[tuple[Wording, Recent]], scorer: SignScorer) -> None:
    vectors = scorer.vectors([recent.text for _, recent in pairs])
    for (wording, recent), vector in zip(pairs, vectors, strict=True):
        if vector is not None:
            whole, is_own = wording.whole, recent.author == wording.whole.message.author
            whole.scores = scorer.after(whole.scores, vector, is_own)


def _read_as_endings(pairs: Sequence[tuple[Wording, Recent]], scorer: SignScorer) -> None:
    runs = [
        (wording, pieces, recent.author == message.author)
        for wording, recent in pairs
        if len((message := wording.whole.message).text) <= LONGEST_ENDING
        and (pieces := recent.pieces_of(message.author))
    ]
    texts = [joined((*pieces, wording.whole.message.text)) for wording, pieces, _ in runs]
    telling = []
    for (wording, pieces, is_unbroken), run in zip(
        runs, scorer.glance(texts, RUN_BAR), strict=True
    ):
        if max(run.signs.values(), default=0) >= FURTHER_SIGN:
            telling.append((wording, pieces, run))
        elif is_unbroken and run.retelling and not run.signs and wording.whole.scores.signs:
            # "this guy asked me" / "how old are you". It is passed on, and so never silenced.
            wording.own, wording.relayed = None, [wording.whole]
    earlier = [list(dict.fromkeys((joined(pieces), *pieces))) for _, pieces, _ in telling]
    glances = iter(scorer.glance([text for texts in earlier for text in texts]))
    for (wording, _, run), texts in zip(telling, earlier, strict=True):
        known = merged([next(glances) for _ in texts])
        wording.whole.scores = _completed(wording.whole.scores, run, known)


def _completed(own: LineScores, run: LineScores, known: LineScores) -> LineScores:
    """The line's `own` scores, with the signs that its `run` shows and that were not `known`."""

    def gained(now: dict[str, float], earlier: dict[str, float]) -> set[str]:
        return {
            sign
            for sign, score in now.items()
            if score >= FURTHER_SIGN and earlier.get(sign, 0) < min(score - GAIN, SETTLED)
        }

    new = gained(run.signs, known.signs) | gained(run.urgency, known.urgency)
    signs = {sign: max(run.signs[sign], own.signs.get(sign, 0)) for sign in sorted(new)}
    urgency = {s: max(run.urgency[s], own.urgency.get(s, 0)) for s in signs if s in run.urgency}
    return replace(own, signs=own.signs | signs, urgency=own.urgency | urgency) if new else own
