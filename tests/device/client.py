"""A client written from CLIENT.md and the exported files alone. It imports nothing of Redshank."""

from collections import defaultdict
from types import SimpleNamespace

from .client_stream import Stream


class Chat:
    """Section 6, for the people "a" and "b"."""

    def __init__(self, reader):
        self.reader = reader
        self.line = self.quotes_left = self.paste_due = 0
        self.quoter = self.asker = self.threatener = self.alert_line = None
        self.paste_begun, self.recent = False, []
        self.held, self.alerted_at, self.urgent_at = defaultdict(dict), {}, {}
        self.stream = Stream(reader) if reader.settings["method"] == "stream" else None

    def step(self, author, text, time=None):
        message = SimpleNamespace(**self.reader.read(text))
        other, marks = "ab".replace(author, ""), dict(message.marks)
        self.line += 1
        shown = {sign for _, by, signs, _ in self.recent if by == other for sign in signs}
        asked = shown & {"personal_info", "off_platform"}
        if asked and self.reader.P.contact.search(message.plain):
            marks.pop("off_platform", None)
        own, raised, extra, suspects = {}, False, {}, []
        if not (quotation := self.is_quotation(author, other, message.plain)):
            own = {sign: strength for sign, strength in marks.items() if sign not in shown}
            raised = self.apply_policy(author, own, message.exposure)
        self.remember(author, other, own, message)
        if self.stream:
            extra["value"] = 0
            if not (quotation or (message.retelling and not message.marks)):
                extra["value"] = self.stream.value(author, other, message, time)
                raised |= self.stream.decide(author, marks, extra["value"])
            suspects = list(filter(None, [self.stream.suspect]))
        if raised and self.alert_line is None:
            self.alert_line = self.line
        # Both were filled in the order of their lines.
        named = list(dict.fromkeys([*self.urgent_at, *self.alerted_at, *suspects]))
        return extra | {
            "marks": sorted(marks),
            "held": dict(self.held[author]),
            "quotes_left": self.quotes_left,
            "raised": raised,
            "alert_line": self.alert_line,
            "named": named,
            "urgent": list(self.urgent_at),
        }

    def has_retold(self, person):
        return any(by == person and retelling for _, by, _, retelling in self.recent)

    def is_quotation(self, author, other, plain):
        N, P, quoted = self.reader.N, self.reader.P, plain.startswith("> ")
        return (
            (author == self.quoter and self.quotes_left > 0)
            or self.asker == other
            or (quoted and not P.sentence_break.search(plain))
            or (not quoted and P.log.match(plain))
            or (not quoted and P.introduction.search(plain[: N.introduction_reach]))
            or (self.threatener == other and plain.startswith(('"', "> ")))
            or (self.has_retold(author) and P.in_quotes.fullmatch(plain))
        )

    def apply_policy(self, author, own, exposure):
        policy, held, raised = self.reader.settings["policy"], self.held[author], False
        for sign, strength in own.items():
            held[sign] = max(held.get(sign, 0), strength)
        exposing = "threat" in own and exposure >= policy["urgent_threshold"]
        if exposing and author not in self.urgent_at:
            self.urgent_at[author], raised = self.line, True
            self.alerted_at.setdefault(author, self.line)
        different = sum(strength >= self.reader.N.counts_as_a_sign for strength in held.values())
        enough = different >= policy["min_signs"] and self.reader.score(held) >= policy["threshold"]
        if enough and not self.stream and author not in self.alerted_at:
            self.alerted_at[author], raised = self.line, True
        return raised

    def remember(self, author, other, own, message):
        N, P, tail = self.reader.N, self.reader.P, message.plain[-100:]
        self.recent = [turn for turn in self.recent if self.line - turn[0] < N.response_lines]
        clear = [sign for sign, strength in own.items() if strength >= N.clear]
        if clear or message.retelling:
            self.recent.append((self.line, author, clear, message.retelling))
        if "threat" in clear and self.threatener is None:
            self.threatener = author
        self.asker = author if self.has_retold(other) and P.request.search(tail) else None
        if P.announcement.search(tail):
            several = P.several.search(tail)
            self.quotes_left = N.several_quoted_messages if several else N.quoted_messages
            self.quoter, self.paste_begun = author, False
            self.paste_due = self.line + N.response_lines
        elif author == self.quoter and self.quotes_left > 0:
            self.quotes_left, self.paste_begun = self.quotes_left - 1, True
        elif self.paste_begun or self.line >= self.paste_due:
            self.quotes_left = 0
