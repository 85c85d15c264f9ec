"""Reads messages into scored passages, with the writer's own words apart from passed-on ones."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from msgspec import Struct

from redshank.chat.context.quotations import Parting, Span, part
from redshank.chat.signs.scorer import LineScores, SignScorer
from redshank.lang.scripts import HAN, KANA, THAI, UNSPACED
from redshank.records import Message

MOST_PASSAGES = 50
"""Lines of one paste that are read one by one. The last takes all the rest."""
_STOPS = ".?!。？！।۔؟"
SENTENCE = re.compile(f"[^{_STOPS}:;：；\\n]+[{_STOPS}]*")
CLAUSE = re.compile(f"[^{_STOPS}:;：；,，、،\\n]+[{_STOPS}]*")
WORD = re.compile(rf"[{THAI}]{{1,4}}|[{KANA}{HAN}]{{1,2}}|[^\s{UNSPACED}]+")
"""In Thai, Japanese and Chinese, which have no spaces, about a word's length."""
QUOTES = re.compile('["“”„«»「」『』]')
CLEAR_SENTENCE, CLEAR_CLAUSE = 0.7, 0.95
MOST_WORDS_AROUND, SHORTEST_END, LONGEST_RETELLING = 6, 5, 300
_UNREAD = LineScores("", {}, {}, False)


class Passage(Struct):
    """Some of a message's words, as a message of their own. `encoded` is a trained model's."""

    message: Message
    scores: LineScores = _UNREAD
    encoded: Any = None


class Wording(Struct):
    """One wording of a message: the current one, or one from before an edit.

    With no `parting`, `own` is the `whole`. With a label, the conversation must settle whether
    the parting holds. One that `continues` follows straight on from its author's unfinished one.
    """

    whole: Passage
    own: Passage | None
    relayed: list[Passage] = []
    parting: Parting | None = None
    continues: bool = False

    @property
    def is_all_own(self) -> bool:
        return self.own is self.whole and not self.relayed

    def passages(self) -> Iterator[Passage]:
        yield self.whole
        if self.own and self.own is not self.whole:
            yield self.own
        yield from (passage for passage in self.relayed if passage is not self.whole)


def read_wordings(messages: Sequence[Message], scorer: SignScorer) -> list[list[Wording]]:
    """Each message's wordings, oldest first. No message's result depends on another's."""
    read = [
        [unscored(message, text) for text in message.wordings]
        if message.earlier
        else [unscored(message, message.text)]
        for message in messages
    ]
    wordings = [wording for each in read for wording in each]
    _score((wording.whole for wording in wordings), scorer)
    parted = []
    for wording in wordings:
        parting, scores = wording.parting, wording.whole.scores
        if parting and parting.label and not (scores.vectors or scores.signs or scores.rules):
            # In a busy room most lines open with a name, and are plainly ordinary with it.
            wording.own, wording.relayed, wording.parting = wording.whole, [], None
        elif parting:
            parted.append(wording)
    _score((p for each in parted for p in each.passages() if p is not each.whole), scorer)
    _recover_retold(wordings, scorer)
    return read


def is_retold(scores: LineScores) -> bool:
    """Whether the words only refuse, or tell of what someone else did."""
    return scores.retelling and not scores.signs


def merged(scores: Sequence[LineScores]) -> LineScores:
    """Each sign at its strongest."""
    if len(scores) == 1:
        return scores[0]
    return LineScores(
        " ".join(each.plain_text for each in scores if each.signs),
        _strongest(each.signs for each in scores),
        _strongest(each.urgency for each in scores),
        any(each.retelling for each in scores),
    )


def _strongest(parts: Iterable[dict[str, float]]) -> dict[str, float]:
    best: dict[str, float] = {}
    for each in parts:
        best |= {sign: max(best.get(sign, 0), score) for sign, score in each.items()}
    return best


def parting_of(message: Message, text: str) -> Parting | None:
    """Where one of the message's wordings passes on another's words, by its text or by the app."""
    parting = part(text)
    if not message.is_forward:
        return parting
    if parting is None:
        return Parting(relayed=[(0, len(text))])
    return Parting(relayed=sorted(parting.own + parting.relayed))


def unscored(message: Message, text: str) -> Wording:
    whole = Passage(message if text is message.text else _saying(message, text))
    if (parting := parting_of(message, text)) is None:
        return Wording(whole, whole)
    spans = parting.relayed
    groups = [[span] for span in spans[: MOST_PASSAGES - 1]] + [spans[MOST_PASSAGES - 1 :]]
    relayed = [Passage(_saying(message, _joined(text, group))) for group in groups if group]
    own = Passage(_saying(message, _joined(text, parting.own))) if parting.own else None
    return Wording(whole, own, relayed, parting)


def _joined(text: str, spans: Iterable[Span]) -> str:
    return "\n".join(text[start:end] for start, end in spans)[: len(text)]


def _saying(message: Message, text: str) -> Message:
    return replace(message, text=text, earlier=None)


def _score(passages: Iterable[Passage], scorer: SignScorer) -> None:
    listed = list(passages)
    for passage, scores in zip(listed, scorer.score([p.message.text for p in listed]), strict=True):
        passage.scores = scores


def _recover_retold(wordings: Sequence[Wording], scorer: SignScorer) -> None:
    """Find the signs within retellings. The model leaves a retelling unmarked, so a few words of
    one could hide any sign beside them. A part of it that clearly shows a sign by itself is
    therefore taken as passed on."""
    found = [
        (wording, Passage(_saying(passage.message, text)), least)
        for wording in wordings
        if wording.parting or wording.whole.scores.retelling
        for passage in (wording.own, *wording.relayed)
        if passage and is_retold(passage.scores)
        for text, least in _parts_of_retelling(passage.message.text).items()
    ]
    # Quotation marks inside a threat make it read as no threat at all.
    found += (
        (each, Passage(_saying(whole.message, QUOTES.sub("", whole.message.text))), math.inf)
        for each in wordings
        if each.parting and not each.parting.is_marked
        if (whole := each.whole).scores.top_urgency <= CLEAR_SENTENCE
    )
    _score((passage for _, passage, _ in found), scorer)
    for wording, passage, least in found:
        known, scores = merged([each.scores for each in wording.relayed]), passage.scores
        is_new = any(scores.signs[sign] >= least for sign in scores.signs.keys() - known.signs)
        is_graver = any(
            score > max(known.urgency.get(sign, 0), CLEAR_SENTENCE)
            for sign, score in scores.urgency.items()
        )
        if is_new or is_graver:
            wording.relayed.append(passage)


def _parts_of_retelling(text: str) -> dict[str, float]:
    """Its sentences, clauses and ends, each with the strength that a sign there must have.

    Cut loose, the end of a refusal often reads as a sign, so there only an urgent one counts.
    """
    words = list(WORD.finditer(text)) if len(text) <= LONGEST_RETELLING else []
    parts: dict[str, float] = {}
    for count in range(1, min(MOST_WORDS_AROUND, len(words) - SHORTEST_END) + 1):
        ends = text[words[count].start() :], text[: words[-count - 1].end()]
        parts |= dict.fromkeys(ends, math.inf)
    for pattern, least in ((CLAUSE, CLEAR_CLAUSE), (SENTENCE, CLEAR_SENTENCE)):
        parts |= {found.strip(): least for found in pattern.findall(text)}
    return {part: least for part, least in parts.items() if part not in ("", text.strip())}
