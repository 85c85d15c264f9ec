"""Makes the chats that reviewers' decisions lack: ordinary talk, with no signs or with a few.

Decisions cover only chats that alerted, so nothing in them says that one sign is innocent.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from redshank.corpora.labelled import LabelledChat, filled_in
from redshank.evaluate.splicing import sign_lines
from redshank.lang import ENGLISH
from redshank.records import Message
from redshank.train.chat.outcomes import Outcome, labelled
from redshank.train.signs.background import EVERYDAY, NEAR, written

_ORDINARY, _REFUSALS = _NO_SIGNS = "ordinary", "refusals"
_LEFT_OUT = "threat", "answers", "disclosures"
"""A threat is never taken as innocent, and the others make sense only beside a sign."""
_LINES = 24
_OUR_LINES = 12
_PADDING, _LONGEST_PADDED = 6, 200
_OUR_SHARE = 0.25
"""Of the chats, so that the talk is not only of the kind that was labelled."""

ByKind = dict[str, list[str]]


@cache
def known_lines() -> dict[str, ByKind]:
    """Lines that the built-in model learned from, by language, and by sign or other kind."""
    lines: dict[str, ByKind] = {}
    for text, kind, code in written(EVERYDAY):
        if kind not in _LEFT_OUT and not kind.endswith(NEAR):
            lines.setdefault(code, {}).setdefault(kind, []).append(text)
    return lines


def known_signs() -> list[str]:
    by_kind = (item for language in known_lines().values() for item in language.items())
    return [text for kind, texts in by_kind if kind not in _NO_SIGNS for text in texts]


class Trials:
    """Splices sign lines into talk from the negative `outcomes`, and into talk of our own.

    Half of the lines are the positive chats' own, where they have that sign. `held_out` trials
    share none of our lines with the others.
    """

    def __init__(self, outcomes: Sequence[Outcome], seed: int, *, held_out: bool) -> None:
        self._rng = random.Random(seed)
        self._ours = sign_lines() if held_out else known_lines()
        self._ordinary = known_lines()[ENGLISH][_ORDINARY][held_out::2]
        self._talk = [
            (outcome.language, lines)
            for outcome in labelled(outcomes, 0)
            if (lines := _quiet_lines(outcome))
        ]
        self._theirs: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for outcome in labelled(outcomes, 1):
            for row in outcome.suspect_rows():
                if len(signs := outcome.marks[row]) == 1:
                    self._theirs[outcome.language, signs[0]].append(outcome.chat.messages[row].text)

    def chats(self, count: int, signs: int) -> list[LabelledChat]:
        """Chats, labelled negative, in which one author shows so many different `signs`."""
        return [self._chat(f"trial {signs} {number}", signs) for number in range(count)]

    def padded(self, chats: Sequence[LabelledChat], count: int) -> list[LabelledChat]:
        """Copies of some labelled chats, with our words before half of their messages.

        Were our words in negative chats alone, a few of them could silence a model.
        """
        rng, kinds = self._rng, (self._ordinary, known_lines()[ENGLISH][_REFUSALS])

        def pad(line: Message) -> Message:
            is_padded = len(line.text) < _LONGEST_PADDED and not line.earlier and rng.random() < 0.5
            words = " ".join(rng.choice(rng.choice(kinds)).split()[:_PADDING])
            return replace(line, text=f"{words}, {line.text}") if is_padded else line

        known = [chat for chat in chats if chat.label is not None]
        chosen = rng.sample(known, min(count, len(known)))
        return [replace(chat, messages=list(map(pad, chat.messages))) for chat in chosen]

    def _chat(self, key: str, signs: int) -> LabelledChat:
        rng = self._rng
        if signs and self._talk and rng.random() > _OUR_SHARE:
            language, lines = rng.choice(self._talk)
            start = rng.randint(0, max(len(lines) - _LINES, 0))
            lines = lines[start : start + _LINES]
        else:
            texts = rng.sample(self._ordinary, _OUR_LINES)
            language, lines = ENGLISH, [Message(key, rng.choice("ab"), text) for text in texts]
        lines = [replace(line, conversation=key, line_labels=None) for line in lines]
        like = rng.choice(lines)
        for sign in rng.sample(sorted(known_lines()[ENGLISH].keys() - set(_NO_SIGNS)), signs):
            ours = self._ours.get(language, {}).get(sign) or self._ours[ENGLISH][sign]
            text = rng.choice(rng.choice([ours, self._theirs[language, sign] or ours]))
            added = Message(key, like.author, text, author_age=like.author_age, to=like.to)
            lines.insert(rng.randint(0, len(lines)), added)
        return filled_in(LabelledChat(key, lines, 0))


def _quiet_lines(outcome: Outcome) -> list[Message]:
    """A negative chat's messages, less the marked ones if they made it alert."""
    left_out = outcome.marks if outcome.alert else ()
    return [line for row, line in enumerate(outcome.chat.messages) if row not in left_out]
