"""The ChatCoder2 corpus: whole chats, all positive, and for some of them coded lines."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from redshank.corpora.files import Say, find, read_strictly, silent
from redshank.corpora.labelled import LabelledChat
from redshank.errors import InputError, RecordError
from redshank.readers.places import spelled
from redshank.readers.xmlrows import XmlRow, unescaped, xml_rows
from redshank.records import Message

LOGS = "AllChatLogs.xml"
CODINGS = "AllCodingsExport2.xml"
CATEGORIES = {
    "200": "personal_information",
    "210": "personal_information_other",
    "600": "grooming",
    "610": "grooming_other",
    "900": "approach",
    "910": "approach_other",
}
"""The other party's lines have labels of their own, so that no model learns them as offences."""

UNKNOWN = "/unknown"
"""Ends the author key of lines that have no userID."""

_MAX_EDITS = 3
_STRAY = "coded lines that are not in the logs"
_CLOCK = re.compile(
    r"(?<![\d:])([0-9]{1,2}):([0-5][0-9])(:[0-5][0-9])?(?!\d)\s*(?:([ap])\.?\s?m\b)?", re.IGNORECASE
)
_LEFTOVER_HEADER = re.compile(
    r"(?<!\S)\S{1,64} ?[(\[][\d/.,\- ]{0,12}\d:\d\d(?::\d\d)? ?(?:[ap]\.?m\.?)?[)\]] ?:\s*",
    re.IGNORECASE,
)
"""Such as "name (7:02:10 PM):". Only positive chats have them, so a model would learn them."""


def read_chatcoder(
    folder: Path, say: Say = silent, encoding: str | None = None
) -> Iterator[LabelledChat]:
    """Read the corpus's chats. All messages are held, since a chat's rows may lie anywhere."""
    logs, codings = find(folder, LOGS.lower()), find(folder, CODINGS.lower())
    if logs is None:
        raise InputError(str(folder), f"holds no {LOGS}", "Unpack ChatCoder2 there")
    left_out: Counter[str] = Counter()
    coded = _codings(codings, encoding, left_out) if codings else {}
    chats: defaultdict[str, list[Message]] = defaultdict(list)
    for name, line, row in _rows(logs, encoding, left_out):
        user = row.fields.get("userID", "").strip().strip("{}").strip()
        text = _LEFTOVER_HEADER.sub("", unescaped(row.fields.get("body", "")))
        time = _clock(row.fields.get("dateTime", ""))
        try:
            chats[name].append(Message(name, user or name + UNKNOWN, text, line, time))
        except RecordError as error:
            place = f"line {spelled(row.line)}"
            raise InputError(str(logs), str(error), "Correct it", place) from None
    if not chats:
        raise InputError(str(logs), "holds no row with name and lineNum", "Check the file")
    for name in list(chats):
        messages = sorted(chats.pop(name), key=lambda message: int(message.id or 0))
        labels = coded.pop(name, {})
        lines = {message.id for message in messages}
        known = {line: found for line, found in labels.items() if line in lines}
        left_out[_STRAY] += len(labels) - len(known)
        chat = _labelled(name, messages, known)
        if not chat.authors:
            say(f"No userID in {name} is like its name, so its authors have no labels.")
        yield chat
    left_out[_STRAY] += sum(map(len, coded.values()))
    for reason, number in (+left_out).items():
        say(f"Left out {reason}: {number:,}.")


def _rows(
    path: Path, encoding: str | None, left_out: Counter[str]
) -> Iterator[tuple[str, str, XmlRow]]:
    for row in read_strictly(path, lambda file, _: xml_rows(file, 1, encoding)):
        name, line = (row.fields.get(tag, "").strip() for tag in ("name", "lineNum"))
        if name and re.fullmatch(r"[0-9]{1,12}", line):
            yield name, str(int(line)), row
        else:
            left_out["rows that have no name or no lineNum"] += 1


def _codings(
    path: Path, encoding: str | None, left_out: Counter[str]
) -> dict[str, dict[str, set[str]]]:
    """Labels by chat and line. Where a chat was coded more than once, they add up."""
    coded: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for name, line, row in _rows(path, encoding, left_out):
        category = row.fields.get("category", "").strip()
        labels = coded[name][line]
        if category in CATEGORIES:
            labels.add(CATEGORIES[category])
        elif category.strip("0"):
            left_out["codings that have an unknown category"] += 1
    return dict(coded)


def _labelled(name: str, messages: Sequence[Message], coded: dict[str, set[str]]) -> LabelledChat:
    users = Counter(message.author for message in messages if message.author != name + UNKNOWN)
    keys = _parties(name, users)
    chat = LabelledChat(name, label=1, authors={key: int(key == name) for key in keys.values()})
    for message in messages:
        author = keys.get(message.author, message.author)
        labelled = replace(
            message,
            author=author,
            conversation_label=1,
            author_label=chat.authors.get(author),
            line_labels=tuple(sorted(coded.get(message.id or "", ()))) if coded else None,
        )
        chat.messages.append(labelled)
    return chat


def _parties(name: str, users: Counter[str]) -> dict[str, str]:
    """Each userID's author key: the chat's name for the offender, else the other party's id.

    The offender's id may be three edits from the name, but so may the other party's. A spelling
    therefore goes to whichever of the two it is nearer.
    """
    edits = {user: _edits(user, name) for user, _ in users.most_common()}
    offender = min(edits, key=edits.__getitem__, default=None)
    if offender is None or edits[offender] > _MAX_EDITS:
        return {}
    others = [user for user in edits if user.casefold() != offender.casefold()]
    other = next((user for user in others if edits[user] > _MAX_EDITS), others[0] if others else "")
    keys = {}
    for user in users:
        nearer = edits[user] <= _MAX_EDITS and (not other or edits[user] < _edits(user, other))
        keys[user] = name if nearer or user not in others else other
    return keys


def _edits(first: str, second: str) -> int:
    """The Levenshtein distance, in any case. Past `_MAX_EDITS`, only some larger number."""
    first, second = first.casefold(), second.casefold()
    previous = list(range(len(second) + 1))
    for done, letter in enumerate(first, 1):
        current = [done]
        for at, other in enumerate(second):
            current.append(
                min(previous[at + 1] + 1, current[at] + 1, previous[at] + (letter != other))
            )
        if min(previous := current) > _MAX_EDITS:
            break
    return previous[-1]


def _clock(written: str) -> str | None:
    """The time of day. The dates around it follow no rule, and are dropped."""
    if not (match := _CLOCK.search(written)):
        return None
    hour = int(match[1])
    if match[4] and hour <= 12:
        hour = hour % 12 + 12 * (match[4].lower() == "p")
    return f"{hour:02}:{match[2]}{match[3] or ''}" if hour < 24 else None
