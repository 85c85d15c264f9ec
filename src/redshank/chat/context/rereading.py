"""Reads a message again with those before it: as the end of a run, and as a reply."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from redshank.chat.context.passages import MOST_WORDS_AROUND, Passage, Wording, is_retold, merged
from redshank.chat.context.quotations import part
from redshank.chat.context.recent import LONGEST_PIECE, Recent
from redshank.chat.signs.scorer import FURTHER_SIGN, LineScores, SignScorer
from redshank.lang.scripts import UNSPACED

LONGEST_ENDING = 2 * LONGEST_PIECE
GAIN, SETTLED = 0.1, 0.9
"""A line completes a sign if it adds GAIN to the run's chance of it, unless that was SETTLED."""
RUN_BAR = 0.8
"""The screen's bar for a run. It is above a message's, since only a clear mark counts."""
NEEDLESS_SPACE = re.compile(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")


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
    """A wording as the end of its author's `pieces`. `text` is all of them joined."""

    wording: Wording
    pieces: tuple[str, ...]
    text: str
    is_retold: bool

    @classmethod
    def of(cls, wording: Wording, pieces: tuple[str, ...], *, is_retold: bool = False) -> Self:
        return cls(wording, pieces, joined((*pieces, wording.whole.message.text)), is_retold)


def _read_as_endings(pairs: Sequence[tuple[Wording, Recent]], scorer: SignScorer) -> None:
    telling = []
    shortened: list[_Ending] = []
    for ending, run in _glanced(_endings(pairs), scorer):
        if run.signs and max(run.signs.values()) >= FURTHER_SIGN:
            telling.append((ending, run))
        elif is_retold(run):
            _pass_on(ending.wording)
            shortened += _shortened(ending)
    # As in one message, an urgent sign is looked for inside a retelling.
    telling += (pair for pair in _glanced(shortened, scorer) if pair[1].top_urgency >= FURTHER_SIGN)
    earlier = _shown_by([ending.pieces for ending, _ in telling], scorer)
    for (ending, run), known in zip(telling, earlier, strict=True):
        if (new := _gained(run, known)).signs:
            _mark(ending, new)


def _endings(pairs: Sequence[tuple[Wording, Recent]]) -> list[_Ending]:
    """The wordings that may end a run. Each is told whether it `continues` straight on from it."""
    endings = []
    for wording, recent in pairs:
        message = wording.whole.message
        if len(message.text) <= LONGEST_ENDING and (pieces := recent.pieces_of(message.author)):
            wording.continues = recent.author == message.author
            endings.append(_Ending.of(wording, pieces))
    return endings


def _glanced(endings: list[_Ending], scorer: SignScorer) -> Iterator[tuple[_Ending, LineScores]]:
    return zip(endings, scorer.glance([each.text for each in endings], RUN_BAR), strict=True)


def _pass_on(wording: Wording) -> None:
    """After "this guy asked me", "how old are you" is passed on, and so never silenced."""
    if wording.continues and (wording.whole.scores.signs or wording.whole.scores.rules):
        wording.own, wording.relayed = None, [wording.whole]


def _shortened(retelling: _Ending) -> list[_Ending]:
    """It less ever more of its first pieces, or of its first words if it holds a quotation."""
    pieces = tuple(joined(retelling.pieces).split()) if part(retelling.text) else retelling.pieces
    starts = range(1, len(pieces))[:MOST_WORDS_AROUND]
    return [_Ending.of(retelling.wording, pieces[at:], is_retold=True) for at in starts]


def _shown_by(runs: Sequence[tuple[str, ...]], scorer: SignScorer) -> list[LineScores]:
    """What each run's pieces show, together or apart."""
    readings = [list(dict.fromkeys((joined(pieces), *pieces))) for pieces in runs]
    glances = iter(scorer.glance([text for texts in readings for text in texts]))
    return [merged([next(glances) for _ in texts]) for texts in readings]


def _mark(ending: _Ending, new: LineScores) -> None:
    """Give the wording the signs that it completes, as passed on if it or the run retells or
    quotes. Small talk before a retelling can drown its cue, and must not make its writer a suspect.
    """
    whole = ending.wording.whole
    is_passed_on = ending.is_retold or is_retold(whole.scores)
    if is_passed_on or any(map(part, (*ending.pieces, ending.text))):
        ending.wording.relayed.append(Passage(whole.message, _with(whole.scores, new)))
    else:
        whole.scores = _with(whole.scores, merged([whole.scores, new]))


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
