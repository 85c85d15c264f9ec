"""A client written from CLIENT.md and the exported files alone. It imports nothing of Redshank."""

from collections import defaultdict
from types import SimpleNamespace

from .client_before import Before
from .client_parts import is_retold, merge, read_wording
from .client_policy import passes, person, score
from .client_stream import Stream


class Chat:
    """Section 8, for the people "a" and "b"."""

    def __init__(self, reader):
        self.reader = reader
        self.line, self.asker = 0, None
        self.quotes_left, self.paste_due = defaultdict(int), defaultdict(int)
        self.recent, self.just_passed = [], (0, None, set())
        self.people = {"a": person(), "b": person()}
        self.named, self.urgent, self.relayed, self.relayed_urgent = set(), set(), set(), set()
        self.before = Before(reader) if "context_hidden" in reader.rules["arrays"] else None
        self.stream = Stream(reader) if reader.settings["method"] == "stream" else None

    def step(self, author, text, time=None, forwarded=False, earlier=(), author_age=None):
        wordings = [read_wording(self.reader, each, forwarded) for each in (*earlier, text)]
        other, whole = "ab".replace(author, ""), wordings[-1].whole
        if self.before:
            for wording in wordings:
                if not wording.apart:
                    self.before.revise(author, wording)
            self.before.note(author, other, max((*earlier, text), key=len), forwarded)
        self.line += 1
        me = self.people[author]
        me.sent += 1
        me.minor |= 0 < (author_age or 0) < self.reader.N.adult_age
        me.adult |= (author_age or 0) >= self.reader.N.adult_age
        shown = {sign for _, by, signs, _ in self.recent if by == other for sign in signs}
        passed = self.just_passed[2] if self.just_passed[1] == other else set()
        shown |= passed - {"threat"}
        mine, theirs = self.gather(author, other, wordings)
        said = merge(mine)
        passed_on = merge(theirs + [beyond(each.whole, said) for each in wordings if each.apart])
        asked = shown & {"personal_info", "off_platform"}
        answers = {"off_platform"} if asked and self.reader.P.contact.search(whole.plain) else set()
        found = {"marks": sorted({*said.marks, *passed_on.marks} - answers)}
        for each, passages in ((said, mine), (passed_on, theirs)):
            asks = any(passage.marks and "?" in passage.plain for passage in passages)
            excused = shown | answers | (passed if asks else set())
            is_first = self.exposes(each) and not self.urgent | self.relayed_urgent
            if is_first and (each is passed_on or not asks):
                excused -= {"threat"}
            each.marks = {sign: each.marks[sign] for sign in each.marks.keys() - excused}
        self.apply_policy(author, said, passed_on, wordings[-1].continues)
        self.remember(author, other, said, passed_on, whole, wordings[-1].continues)
        if self.stream:
            spoken = [passage for passage in mine if not is_retold(passage)]
            theirs = [*filter(is_retold, mine), *theirs]
            found["values"] = self.stream.step(author, other, spoken, theirs, time, self.relayed)
        return found | {
            "held": dict(me.held),
            "held_passed": dict(me.held_passed),
            "score": score(self.reader, me.held, me, self.people[other]),
            "quotes_left": self.quotes_left[author],
            "named": sorted(self.named | {self.stream and self.stream.suspect} - {None}),
            "urgent": sorted(self.urgent),
            "relayed": sorted(self.relayed),
            "relayed_urgent": sorted(self.relayed_urgent),
        }

    def gather(self, author, other, wordings):
        mine, theirs = [], []
        for wording in wordings:
            theirs += wording.passed
            (theirs if wording.woven and is_retold(wording.whole) else mine).extend(wording.own)
        if self.asker == other or self.quotes_left[author] > 0:
            return [], mine + theirs
        return mine, theirs

    def apply_policy(self, author, said, passed_on, continues):
        ends_paste = continues and passed_on.exposure >= said.exposure + self.reader.N.gain
        for words, held, alerted, urgent in (
            (said, self.people[author].held, self.named, self.urgent),
            (passed_on, self.people[author].held_passed, self.relayed, self.relayed_urgent),
        ):
            held |= {sign: max(held.get(sign, 0), mark) for sign, mark in words.marks.items()}
            if (
                "threat" in words.marks
                and self.exposes(words)
                and not (ends_paste and words is said)
            ):
                alerted.add(author)
                urgent.add(author)
        for key in "ab" if self.reader.settings.get("signs_threshold", True) else ():
            me, you = self.people[key], self.people["ab".replace(key, "")]
            if passes(self.reader, me.held, me, you):
                self.named.add(key)
            both = me.held | {s: max(me.held.get(s, 0), m) for s, m in me.held_passed.items()}
            if key not in self.named and passes(self.reader, both, me, you, me.held_passed):
                self.relayed.add(key)

    def exposes(self, words):
        return words.exposure >= self.reader.settings["policy"]["urgent_threshold"]

    def remember(self, author, other, said, passed_on, whole, continues):
        N = self.reader.N

        def has(role):
            return self.reader.has(whole.L, role, whole.plain[-100:])

        self.recent = [
            turn
            for turn in self.recent
            if self.line - turn[0] < N.response_lines or (continues and turn[1] == other)
        ]
        clear, passed = (
            {sign for sign, mark in each.marks.items() if mark >= N.clear}
            for each in (said, passed_on)
        )
        passed &= set(self.reader.rules["asked_back"])
        passed |= {"threat"} & passed_on.marks.keys() if self.exposes(passed_on) else set()
        if clear or whole.retelling:
            self.recent.append((self.line, author, clear, whole.retelling))
        if passed or self.line - self.just_passed[0] >= N.response_lines:
            self.just_passed = self.line, author, passed
        has_retold = any(by == other and retelling for _, by, _, retelling in self.recent)
        self.asker = author if has_retold and has("asks_for_quote") else None
        if has("speech") and has("announces_quote"):
            several = has("announces_several")
            self.quotes_left[author] = N.several_quoted_messages if several else N.quoted_messages
            self.paste_due[author] = self.line + N.response_lines
        elif self.quotes_left[author] > 0:
            self.quotes_left[author] -= 1
            self.paste_due[author] = self.line + N.paste_pause
        if self.line >= self.paste_due[other]:
            self.quotes_left[other] = 0


def beyond(whole, said):
    """What a wording shows as a whole, and its author's own words do not."""
    marks = {sign: mark for sign, mark in whole.marks.items() if sign not in said.marks}
    if whole.exposure > said.exposure:
        marks["threat"] = whole.marks["threat"]
    return SimpleNamespace(marks=marks, exposure=whole.exposure if "threat" in marks else 0)
