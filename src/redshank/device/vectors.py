"""Test vectors for a client, worked out by the monitor's own code."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from redshank.chat.context.passages import unscored
from redshank.chat.context.turns import Paste
from redshank.chat.evidence.conversation import Conversation
from redshank.chat.evidence.patterns import Evidence
from redshank.chat.model import ChatModel
from redshank.chat.monitor import Monitor
from redshank.chat.signs.context_head import Vector
from redshank.chat.signs.reading import EnglishReader
from redshank.chat.signs.scorer import WINDOW, Ids, LineScores, SignScorer, pieces
from redshank.chat.signs.spelling import Speller
from redshank.chat.state import ConversationState
from redshank.device import samples
from redshank.lang import ENGLISH, Language, language
from redshank.models.runtime import Encoder
from redshank.records import Assessment, Message
from redshank.text import fold

TOLERANCES = {"logit": 1.5, "mean": 0.5, "result": 0.001}
"""A last-bit difference between processors can tip an int8 rounding, which later layers magnify.
`result` is for what follows from the recorded outputs."""
_START = 1_700_000_000
_CHAT = "sample"
_ASKING = {"personal_info", "off_platform"}


class _EnglishSpeller(Speller):
    """Reads every message as English, as the client of an English model does."""

    def read(self, text: str) -> tuple[str, Language]:
        return self.as_english(text), language(ENGLISH)


class _Recorder(SignScorer):
    """Keeps the stretches of tokens that the monitor could read, since a client needs the networks'
    outputs for those. `means` has the ones whose vectors it uses."""

    def __init__(self, model: ChatModel, encoder: Encoder) -> None:
        vars(self).update(vars(model.scorer), reader=copy.copy(model.scorer.reader))
        if isinstance(self.reader, EnglishReader):
            self.reader.speller = _EnglishSpeller(encoder.tokenizer)
        self._uses_every_mean = model.judge is not None
        self.stretches: list[Ids] = []
        self.means: set[Ids] = set()

    def score(self, texts: Sequence[str]) -> list[LineScores]:
        scores = super().score(texts)
        for text, found in zip(texts, scores, strict=True):
            for window in self.cut(text):
                self.stretches += (window, *pieces(window, self.stops))
                if found.doubts or self._uses_every_mean:
                    self.means.add(window)
        return scores

    def glance(self, texts: Sequence[str], bar: float = 0) -> list[LineScores]:
        self._note_ends(texts)
        return super().glance(texts, bar)

    def vectors(self, texts: Sequence[str]) -> list[Vector | None]:
        self.means.update(self._note_ends(texts))
        return super().vectors(texts)

    def _note_ends(self, texts: Sequence[str]) -> list[Ids]:
        ends = [tuple(ids[-WINDOW:]) for ids in map(self.reader.tokens, texts) if ids]
        self.stretches += ends
        return ends


def make_vectors(model: ChatModel, encoder: Encoder, screen: bytes | None) -> dict[str, Any]:
    recorder = _Recorder(model, encoder)
    recording = replace(model, scorer=recorder)
    # An English model's encoder is larger, and leaves no room for samples that it cannot use.
    is_english = isinstance(recorder.reader, EnglishReader)
    texts = (*samples.TEXTS, *(() if is_english else samples.MULTILINGUAL_TEXTS))
    scored = zip(texts, recorder.score(texts), strict=True)
    readable = set(model.languages) & set(model.sign_languages)
    given = samples.CHATS | (samples.CHATS_IN_CONTEXT if recorder.context_head else {})
    given |= {code: lines for code, lines in samples.CHATS_BY_LANGUAGE.items() if code in readable}
    chats = [{"name": name, "messages": list(_chat(given[name], recording))} for name in given]
    return {
        "tolerances": TOLERANCES,
        "texts": [_text(text, scores, recorder) for text, scores in scored],
        "partings": list(map(_parting, samples.QUOTING)),
        "networks": list(_networks(recorder, encoder, screen)),
        "chats": chats,
    }


def alerts_of(result: Assessment) -> dict[str, list[str]]:
    """The people with each of a client's four kinds of alert."""
    return {
        "named": sorted({lead.author for lead in result.leads}),
        "urgent": sorted({lead.author for lead in result.leads if lead.urgent}),
        "relayed": sorted({relay.by for relay in result.relays}),
        "relayed_urgent": sorted({relay.by for relay in result.relays if relay.urgent}),
    }


def _text(text: str, scores: LineScores, scorer: SignScorer) -> dict[str, Any]:
    return {
        "text": text,
        "folded": fold(text).text,
        "language": scores.language.code,
        "plain": scores.plain_text,
        "tokens": scorer.reader.tokens(text),
        "windows": scorer.cut(text),
        "term": bool(scorer.terms.signs_in(scorer.reader.read(text).for_terms, scores.language)),
        "marks": scores.signs,
        "exposure": round(scores.top_urgency, 5),
        "retelling": scores.retelling,
    }


def _parting(text: str) -> dict[str, Any]:
    wording = unscored(Message(_CHAT, "a", text), text)
    return {
        "text": text,
        "own": [wording.own.message.text] if wording.own else [],
        "passed": [passage.message.text for passage in wording.relayed],
        "woven": bool(wording.parting and not wording.parting.is_marked),
    }


def _networks(
    recorder: _Recorder, encoder: Encoder, screen: bytes | None
) -> Iterator[dict[str, Any]]:
    screener = encoder.with_network(screen) if screen else None
    for ids in dict.fromkeys(recorder.stretches):
        logits, mean, *_ = encoder.outputs(ids)
        record: dict[str, Any] = {"tokens": ids, "logits": _rounded(logits)}
        if screener:
            record["screen"] = _rounded(screener.run(ids))[0]
        if ids in recorder.means:
            record["mean"] = _rounded(mean)
        yield record


def _chat(lines: Sequence[samples.Said], model: ChatModel) -> Iterator[dict[str, Any]]:
    monitor = Monitor(model)
    for number, said in enumerate(lines):
        seconds = _START + 5 * number**2
        time = datetime.fromtimestamp(seconds, UTC).isoformat()
        [step] = monitor.steps([Message(_CHAT, time=time, **said._asdict())])
        chat = ConversationState.from_dict(
            monitor.export(_CHAT), model.decider, monitor.region
        ).conversation
        alerts = alerts_of(monitor.assessment(_CHAT))
        # A client has no contact decoders, and knows a contact only after a marked question.
        is_unasked = step.contacts and not _ASKING & chat.turns.shown_by_others(said.author, None)
        if is_unasked or (model.judge and _may_differ(chat, said.author, alerts)):
            return
        record = said._asdict() | {
            "time": seconds,
            "marks": step.signs,
            "held": _strengths(chat.evidence, said.author),
            "held_passed": _strengths(chat.relayed, said.author),
            "score": round(_own_score(chat, said.author, model), 5),
            "quotes_left": chat.turns.pastes.get(said.author, Paste(0, 0)).left,
        }
        if step.judgement:
            record["values"] = _rounded([step.judgement.conversation])
        yield record | alerts


def _may_differ(chat: Conversation, author: str, alerts: dict[str, list[str]]) -> bool:
    """Whether a client could rightly differ from here on. Once one person has alerted, the
    monitor's `stream` model raises no relayed alert for the other, and a client does. Which samples
    come to that depends on the model."""
    others = {*alerts["named"], *alerts["relayed"]} - {author}
    return bool(others) and author in chat.relayed_verdict.parties


def _own_score(chat: Conversation, author: str, model: ChatModel) -> float:
    other = next((key for key in chat.people.members if key != author), None)
    return model.policy.score(chat.evidence.received(author, other), chat.bond(author, other))


def _strengths(evidence: Evidence, author: str) -> dict[str, float]:
    signs = [item for pattern in evidence.by(author) for item in pattern.signs.items()]
    return {sign: seen.strength for sign, seen in signs if seen.strength}


def _rounded(values: Any) -> list[float]:
    rounded: list[float] = np.round(np.asarray(values, np.float64), 5).tolist()
    return rounded
