"""Scan results built by hand, around everyday talk."""

import io
import json
import re
from dataclasses import dataclass, replace

from redshank.records import Contact, Entity, Lead, MarkedLine, Message, ScanResult, Source
from redshank.report.scan import write_report
from redshank.report.transcripts import Transcripts

SMALL_TALK = [
    "did you finish the bridge",
    "almost, ran out of stone",
    "there is more in the chest by the river",
    "nice, thanks",
    "the update looks good",
    "yeah the new maps are huge",
    "brb dinner",
]
SIGN_LINES = {
    "age": "how old are you",
    "off_platform": "can we talk on another app",
    "secrecy": "keep this chat between us",
}


@dataclass
class Chat:
    result: ScanResult
    messages: list[Message]

    def but(self, **changes):
        return Chat(replace(self.result, **changes), self.messages)


def chat(key, texts, people=(("u1", "Rowan Tavish"), ("u2", "Marisol Quintero")), **fields):
    """Two people take turns; the first writes the odd lines."""
    messages = [
        Message(key, people[n % 2][0], text, author_name=people[n % 2][1])
        for n, text in enumerate(texts)
    ]
    result = ScanResult(
        conversation=key,
        messages=len(messages),
        alert=False,
        alert_line=None,
        risk=0.0,
        author=None,
        assessed=True,
        reason=None,
        urgent=False,
        minor=False,
        leads=(),
        sources=(Source("export.jsonl", "ab" * 32),),
    )
    return Chat(replace(result, **fields), messages)


def alerted(key, length=40, at=(5, 15, 25), **fields):
    evidence = dict(zip(SIGN_LINES, at, strict=True))
    texts = [SMALL_TALK[n % len(SMALL_TALK)] for n in range(length)]
    for sign, line in evidence.items():
        texts[line - 1] = SIGN_LINES[sign]
    return chat(key, texts).but(
        alert=True,
        alert_line=at[-1],
        risk=0.62,
        author="u1",
        leads=(Lead("u1", "u2", at[-1], False, evidence, ("age",)),),
        lines=tuple(MarkedLine(line, "u1", (sign,)) for sign, line in evidence.items()),
        risk_steps=tuple(zip(at, (0.15, 0.35, 0.62), strict=True)),
        **fields,
    )


def contact(line, start, end, value, kind="phone", author="u1", parts=()):
    return Contact(Entity(start, end, kind, value, 0.9), line, author, parts)


def render(*chats, model="test-model 1", **options):
    stream = io.StringIO()
    with Transcripts() as transcripts:
        for one in chats:
            for message in one.messages:
                transcripts.add(message)
        write_report(stream, [one.result for one in chats], transcripts, model=model, **options)
    return stream.getvalue()


def embedded(html, name):
    return json.loads(re.search(f'id="{name}">(.*?)</script>', html, re.DOTALL)[1])


def texts(html, rank=1):
    return [
        "".join(piece if isinstance(piece, str) else piece[0] for piece in row[4])
        for row in embedded(html, f"messages-{rank}")
    ]
