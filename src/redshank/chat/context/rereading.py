"""Reads a message again with those before it: as the end of a run, and as a reply."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from redshank.chat.context.passages import MOST_WORDS_AROUND, Passage, Wording, is_retold, merged
from redshank.chat.context.quotations import part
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


class _Ending(NamedTuple):
    """A wording as the end of its author's `pieces`."""

    wording: Wording
    pieces: tuple[str, ...]
    is_retold: bool = False

    @property
    def text(self) -> str:
        return joined((*self.pieces, self.wording.whole.message.text))


def _read_as_endings(pairs: Sequence[tuple[Wording, Recent]], scorer: SignScorer) -> None:
    endings = []
    for wording, recent in pairs:
        message = wording.whole.message
        if len(message.text) <= LONGEST_ENDING and (pieces := recent.pieces_of(message.author)):
            wording.continues = recent.author == message.author
            endings.append(_Ending(wording, pieces))
    telling = []
    shortened: list[_Ending] = []
    for ending, run in _glanced(endings, scorer):
        wording, pieces, _ = ending
        if max(run.signs.values(), default=0) >= FURTHER_SIGN:
            telling.append((ending, run))
        elif is_retold(run):
            if wording.continues and wording.whole.scores.signs:
                # "this guy asked me" / "how old are you". It is passed on, and so never silenced.
                wording.own, wording.relayed = None, [wording.whole]
            pieces = tuple(joined(pieces).split()) if part(ending.text) else pieces
            starts = range(1, len(pieces))[:MOST_WORDS_AROUND]
            shortened += (_Ending(wording, pieces[at:], is_retold=True) for at in starts)
    # As in one message, an urgent sign is looked for inside a retelling.
    telling += (pair for pair in _glanced(shortened, scorer) if pair[1].top_urgency >= FURTHER_SIGN)
    earlier = [list(dict.fromkeys((joined(each.pieces), *each.pieces))) for each, _ in telling]
    glances = iter(scorer.glance([text for texts in earlier for text in texts]))
    for (ending, run), texts in zip(telling, earlier, strict=True):
        new, whole = _gained(run, merged([next(glances) for _ in texts])), ending.wording.whole
        if new.signs and (ending.is_retold or any(map(part, (*ending.pieces, ending.text)))):
            ending.wording.relayed.append(Passage(whole.message, _with(whole.scores, new)))
        elif new.signs:
            whole.scores = _with(whole.scores, merged([whole.scores, new]))


def _glanced(endings: list[_Ending], scorer: SignScorer) -> Iterator[tuple[_Ending, LineScores]]:
    return zip(endings, scorer.glance([each.text for each in endings], RUN_BAR), strict=True)


def _gained(run: LineScores, known: LineScores) -> LineScores:
    """The `run` with only those of its signs that were not `known`."""
    new = {
        sign
        for now, earlier in ((run.signs, known.signs), (run.urgency, known.urgency))
        for sign, score in now.items()
        if score >= FURTHER_SIGN and earlier.get(sign, 0) < min(score - GAIN, SETTLED)
    }
    signs = {sign: run.signs[sign] for sign in sorted(new)}
    return replace(run, signs=signs, urgency={s: run.urgency[s] for s in signs if s in run.urgency})


def _with(scores: LineScores, marks: LineScores) -> LineScores:
    return replace(scores, signs=marks.signs, urgency=marks.urgency)
