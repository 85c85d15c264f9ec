"""Test vectors for a client, worked out by the monitor's own code."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from redshank.chat.conversation import Conversation
from redshank.chat.language import LanguageTally, Respell
from redshank.chat.model import ChatModel
from redshank.chat.scorer import Ids, LineScores, pieces
from redshank.chat.state import Watch
from redshank.chat.terms import has_sexual_term
from redshank.device.rules import ASKS_FOR_CONTACT, CONTACT
from redshank.device.samples import CHATS, TEXTS
from redshank.models.runtime import Encoder
from redshank.records import Message
from redshank.text import fold

TOLERANCES = {"logit": 1.5, "mean": 0.5, "result": 0.001}
"""A last-bit difference between processors can tip an int8 rounding, which later layers magnify.
`result` is for what follows from the recorded outputs."""
_START = 1_700_000_000


class _AlwaysReadable(LanguageTally):
    """A client has no language identifier of ours."""

    def add(self, text: str, respell: Respell) -> None:
        pass


def make_vectors(model: ChatModel, encoder: Encoder, screen: bytes | None) -> dict[str, Any]:
    texts = list(dict.fromkeys([*TEXTS, *(text for chat in CHATS.values() for _, text in chat)]))
    scores = dict(zip(texts, model.scorer.score(texts), strict=True))
    windows = [window for line in scores.values() for window in model.scorer.cut(line.plain_text)]
    return {
        "tolerances": TOLERANCES,
        "texts": [_text(text, line, model, encoder) for text, line in scores.items()],
        "networks": list(_networks(windows, model, encoder, screen)),
        "chats": [
            {"name": name, "messages": list(_chat(lines, scores, model))}
            for name, lines in CHATS.items()
        ],
    }


def _text(text: str, scores: LineScores, model: ChatModel, encoder: Encoder) -> dict[str, Any]:
    plain = scores.plain_text
    return {
        "text": text,
        "folded": fold(text).text,
        "plain": plain,
        "tokens": encoder.tokenizer.encode(plain, add_special_tokens=False).ids,
        "windows": model.scorer.cut(plain),
        "term": has_sexual_term(plain),
        "marks": scores.signs,
        "exposure": round(scores.exposure, 5),
        "retelling": scores.retelling,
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


def _chat(
    lines: Sequence[tuple[str, str]], scores: dict[str, LineScores], model: ChatModel
) -> Iterator[dict[str, Any]]:
    chat = Conversation("sample", language=_AlwaysReadable())
    watch = Watch.start(chat, model, "US")
    for number, (author, text) in enumerate(lines):
        seconds = _START + 5 * number**2
        message = Message(
            "sample", author, text, time=datetime.fromtimestamp(seconds, UTC).isoformat()
        )
        line, judgement = scores[text], None
        if model.judge:
            judgement = watch.judge(message, line, model.judge.encode([message], [line])[0])
        outcome = chat.step(message, _without_answer(line, author, chat), judgement, model)
        result, pattern = chat.assessment(model), next(chat.evidence.by(author), None)
        held = pattern.signs if pattern else {}
        record = {
            "author": author,
            "text": text,
            "time": seconds,
            "marks": outcome.marks,
            "held": {sign: seen.strength for sign, seen in held.items() if seen.strength},
            "quotes_left": chat.turns.quotes_left,
            "raised": outcome.changed,
            "alert_line": result.alert_line,
            "named": [lead.author for lead in result.leads],
            "urgent": [lead.author for lead in result.leads if lead.urgent],
        }
        yield record | ({"value": round(judgement.conversation, 5)} if judgement else {})


def _without_answer(scores: LineScores, author: str, chat: Conversation) -> LineScores:
    asked = chat.turns.shown_by_others(author, None).intersection(ASKS_FOR_CONTACT)
    if not (asked and CONTACT.search(scores.plain_text)):
        return scores
    signs = {sign: strength for sign, strength in scores.signs.items() if sign != "off_platform"}
    return replace(scores, signs=signs)


def _rounded(values: Any) -> list[float]:
    rounded: list[float] = np.round(np.asarray(values, np.float64), 5).tolist()
    return rounded
