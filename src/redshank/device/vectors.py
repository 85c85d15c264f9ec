"""Test vectors for a client, worked out by the monitor's own code."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from redshank.chat.context.passages import read_wordings
from redshank.chat.context.turns import Paste
from redshank.chat.evidence.conversation import Conversation
from redshank.chat.evidence.patterns import Evidence
from redshank.chat.model import ChatModel
from redshank.chat.monitor import Monitor
from redshank.chat.signs.scorer import Ids, LineScores, SignScorer, pieces
from redshank.chat.signs.spelling import Speller
from redshank.chat.state import ConversationState
from redshank.device.samples import CHATS, QUOTING, TEXTS, Said
from redshank.lang import ENGLISH, Language, language
from redshank.models.runtime import Encoder
from redshank.records import Assessment, Message
from redshank.text import fold

TOLERANCES = {"logit": 1.5, "mean": 0.5, "result": 0.001}
"""A last-bit difference between processors can tip an int8 rounding, which later layers magnify.
`result` is for what follows from the recorded outputs."""
_START = 1_700_000_000
_CHAT = "sample"


class _EnglishSpeller(Speller):
    """Reads every message as English, as a client does."""

    def read(self, text: str) -> tuple[str, Language]:
        return self.as_english(text), language(ENGLISH)


class _Recorder(SignScorer):
    """Keeps what the monitor has it score, since a client needs the networks' outputs for those."""

    def __init__(self, scorer: SignScorer, encoder: Encoder) -> None:
        vars(self).update(vars(scorer), speller=_EnglishSpeller(encoder.tokenizer))
        self.scored: dict[str, LineScores] = {}

    def score(self, texts: Sequence[str]) -> list[LineScores]:
        scores = super().score(texts)
        self.scored.update(zip(texts, scores, strict=True))
        return scores


def make_vectors(model: ChatModel, encoder: Encoder, screen: bytes | None) -> dict[str, Any]:
    recorder = _Recorder(model.scorer, encoder)
    recording = replace(model, scorer=recorder)
    texts = zip(TEXTS, recorder.score(TEXTS), strict=True)
    chats = [{"name": name, "messages": list(_chat(CHATS[name], recording))} for name in CHATS]
    plain = [scores.plain_text for scores in recorder.scored.values()]
    windows = [window for text in plain for window in model.scorer.cut(text)]
    return {
        "tolerances": TOLERANCES,
        "texts": [_text(text, scores, model, encoder) for text, scores in texts],
        "partings": list(_partings(recording)),
        "networks": list(_networks(windows, model, encoder, screen)),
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


def _text(text: str, scores: LineScores, model: ChatModel, encoder: Encoder) -> dict[str, Any]:
    plain = scores.plain_text
    return {
        "text": text,
        "folded": fold(text).text,
        "plain": plain,
        "tokens": encoder.tokenizer.encode(plain, add_special_tokens=False).ids,
        "windows": model.scorer.cut(plain),
        "term": bool(model.scorer.terms.signs_in(plain, scores.language)),
        "marks": scores.signs,
        "exposure": round(scores.top_urgency, 5),
        "retelling": scores.retelling,
    }


def _partings(model: ChatModel) -> Iterator[dict[str, Any]]:
    messages = [Message(_CHAT, "a", text) for text in QUOTING]
    # With its screen, the monitor does not part a plainly ordinary line at a label.
    for [wording] in read_wordings(messages, model.scorer.unscreened()):
        yield {
            "text": wording.whole.message.text,
            "own": [wording.own.message.text] if wording.own else [],
            "passed": [passage.message.text for passage in wording.relayed],
            "woven": bool(wording.parting and not wording.parting.is_marked),
        }


def _networks(
    windows: list[Ids], model: ChatModel, encoder: Encoder, screen: bytes | None
) -> Iterator[dict[str, Any]]:
    """Every window and piece, whether or not the rules call for it."""
    parts = [piece for window in windows for piece in pieces(window, model.scorer.stops)]
    screener = encoder.with_network(screen) if screen else None
    for ids in dict.fromkeys([*windows, *parts]):
        logits, mean = encoder.outputs(ids)
        record: dict[str, Any] = {"tokens": ids, "logits": _rounded(logits)}
        if screener:
            record["screen"] = _rounded(screener.run(ids))[0]
        if model.judge and ids in windows:
            record["mean"] = _rounded(mean)
        yield record


def _chat(lines: Sequence[Said], model: ChatModel) -> Iterator[dict[str, Any]]:
    monitor = Monitor(model)
    for number, said in enumerate(lines):
        seconds = _START + 5 * number**2
        time = datetime.fromtimestamp(seconds, UTC).isoformat()
        [step] = monitor.steps([Message(_CHAT, time=time, **said._asdict())])
        chat = ConversationState.from_dict(
            monitor.export(_CHAT), model.decider, monitor.region
        ).conversation
        alerts = alerts_of(monitor.assessment(_CHAT))
        if model.judge and _may_differ(chat, said.author, alerts):
            return
        record = said._asdict() | {
            "time": seconds,
            "marks": step.signs,
            "held": _strengths(chat.evidence, said.author),
            "held_passed": _strengths(chat.relayed, said.author),
            "quotes_left": chat.turns.pastes.get(said.author, Paste(0, 0)).left,
        }
        if step.judgement:
            record["values"] = _rounded([step.judgement.conversation, step.score])
        yield record | alerts


def _may_differ(chat: Conversation, author: str, alerts: dict[str, list[str]]) -> bool:
    """Whether a client could rightly differ from here on. Once one person has alerted, the
    monitor's `stream` model raises no relayed alert for the other, and a client does. Which samples
    come to that depends on the model."""
    others = {*alerts["named"], *alerts["relayed"]} - {author}
    return bool(others) and author in chat.relayed_verdict.parties


def _strengths(evidence: Evidence, author: str) -> dict[str, float]:
    signs = [item for pattern in evidence.by(author) for item in pattern.signs.items()]
    return {sign: seen.strength for sign, seen in signs if seen.strength}


def _rounded(values: Any) -> list[float]:
    rounded: list[float] = np.round(np.asarray(values, np.float64), 5).tolist()
    return rounded
