"""Whether text that no format reads looks like a chat: as a log, a table, JSON or markup."""

import csv
import html
import io
import json
import re
from collections import Counter
from contextlib import suppress
from itertools import groupby, islice

from redshank.lang.scripts import UNSPACED

_LINES = 20_000
_LINE_START = 300

_CLOCK = re.compile(
    r"(?<![\d:])(?:[0-2]?\d:[0-5]\d(?::\d\d(?:[.,]\d+)?)?|^\W?1\d{9}(?:\d{3}|\.\d+)?"
    r"|(?:(?<=\d )|(?<=\d, )|(?<=^)|(?<=\[))[0-2]?\d[.h][0-5]\d(?:\.\d\d)?(?![.]\d))(?!\d)"
    r"(?: ?(?:[ap]\.? ?m\b\.?|Z\b|UTC|GMT|[+-]\d\d:?\d\d)){0,3}",
    re.IGNORECASE,
)
_MAY_BE_CLOCK = re.compile(r"\d(?:[:.h]\d\d|\d{9})")  # Many times quicker to look for.
_DATE = re.compile(r"\W{0,3}\d{1,4}[./-]\d\d?[./-]\d{1,4}")
_NAME = r"[^\s:<>\[\]|,;\"][^\t:<>\[\]|,;\"]{0,39}?"
_NICK = re.compile(r"(?:^|\]|[\W\d]\s|[AP]M )<[ @+%~&]?([^\s<>/!?=\"][^<>=\"]{0,31})> \S(?!.*</)")
_TAGS = r"(?:[\[(][^\[\]()]{1,30}[\])]:?\s*){0,3}"
_THEN_WORDS = r"(?=.*[^\W\d])"
_SPEAKER = re.compile(
    rf"{_TAGS}(?:({_NAME})(?: ?[:：>](?!//)|\t| \| | [-–—] )|\[({_NAME})\]){_THEN_WORDS}"
)
_LEADING_NAME = re.compile(r"\W{0,3}(\+?\d[\d ()-]{6,18}\d(?=[ \]:,\t])|[^\W\d][\w .'@#-]{0,39})")
_UNTIMED_SPEAKER = re.compile(rf"{_TAGS}([^\W\d][^:\n]{{0,30}}?) ?(?:: |：)\S")
_LOG_LEVEL = re.compile(r"\b(?:INFO|DEBUG|WARN(?:ING)?|ERROR|TRACE|FATAL|NOTICE)\b|\w\[\d+\]:|-->")
_CHAT_CHANNEL = re.compile(r"(?i)[\[(](?:\w+ )?(?:chat|say|whisper|tell|party|guild|team)\b")
# What tells a person's line in a program's log from a component's.
_PERSONAL = re.compile(
    r"(?i)([^\W\d]\w*)(?: (?:whisper|say|tell|shout)s\b[^:]{0,30}: |: (?:.* )?"
    r"(?:i|i'?m|you|u|ur|me|my|hi|hey|lol|ich|du|je|tu|yo|te|hola|você)(?![^\s,!?]))"
)
_EASTERN_CLOCK = re.compile(r"(?<=\d)[时時点시] ?(\d\d?)[分분]")
_EASTERN_DATE = re.compile(r"(?<=\d)[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]")
_CALENDAR = re.compile(
    r"(?i)\b(?:(?:mon|tues?|wed(?:nes)?|thur?s?|fri|sat(?:ur)?|sun)(?:day)?|today|yesterday|at|on"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|(?:sept?|oct|nov|dec)(?:[eo]m?ber)?)\b.*"
)

_TEXT_KEY = re.compile(
    r"(?:message|msg|plain)?(?:text|contents?|body)|message|msg|utterance|nachricht|inhalt|text[eo]"
    r"|conten(?:u|ido)|mensa(?:je|gem)|messaggio|testo|bericht|tekst"
)
_AUTHOR_KEY = re.compile(
    r"(?:author|sender|from|speaker|user|role|who|nick|creator|player|handle|address|direction)"
    r"(?:user|display|screen)?(?:id|name|number|jid)?|(?:is|key)?fromme|displayname"
    r"|absender|von|autore?|auteur|exp[ée]diteur|rem[ie]tente|mittente|afzender|usu[aá]rio"
)
_TIME_KEY = re.compile(r".*(?:time|date|stamp).*|ts|sent|created(?:at)?|sentat")
_CHAT_KEY = re.compile(r"messages|chats?|conversations?|utterances|dms|chathistory.*|messagelist")
_JSON_ROW = re.compile(r'[\[,]\s*(\[(?:[^\[\]{}"]|"(?:[^"\\]|\\.){0,2000}+"){0,200}+\])')
_JSON_TOKEN = re.compile(r'"((?:[^"\\]++|\\.?)*+)"?(\s*:)?|[{}\[\]]')

_MESSAGE_TAG = re.compile(
    r'(?i)<(?:\w+:)?(?:conversation|message|chatlog|chat|sms|mms)[\s>/]|="InstantMessage"'
)
_MESSAGE_CLASS = re.compile(r"(?i)class=[\"']?(?:[^\"'<>]{0,60}[ _-])?(message|msg|bubble)\b")
_FIELD = re.compile(r"<([\w-]+)[\s>]|\s([\w-]+)=[\"']")
_UNSEEN = re.compile(r"(?is)<(style|script)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)")
_BREAK = re.compile(r"(?i)<(?:/?(?:div|p|br|tr|li|h\d|dt|dd|w:p|w:br|text:p)\b)[^<>]*>")


def is_chat_log(text: str, *, is_about: bool = False) -> bool:
    """Whether names recur with times, or take turns.

    A file that `is_about` others, such as a README, may show a few lines of them, so needs more.
    """
    filled = filter(None, map(str.strip, io.StringIO(text, newline=None)))
    lines = [line[:_LINE_START] for line in islice(filled, _LINES)]
    lines = [line if line.isascii() else _in_digits(line) for line in lines]
    timed: Counter[str] = Counter()
    unmarked: Counter[str] = Counter()  # A name, a time and words, with only spaces between.
    untimed: Counter[str] = Counter()
    hints = 0  # Lines with a time or a nickname, but not both.
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        clock = _CLOCK.search(line, 0, 90) if _MAY_BE_CLOCK.search(line, 0, 90) else None
        stamp = clock or _DATE.match(line)
        nick = _NICK.search(line) if "<" in line else None
        if nick and stamp:
            timed[nick[1]] += 1
        elif nick and nick.start() == 0:
            hints += 1
        elif stamp and _LOG_LEVEL.search(line):
            if channel := _CHAT_CHANNEL.search(line):
                timed[channel[0]] += 1
            elif person := _PERSONAL.search(line, stamp.end()):
                timed[person[1]] += 1
        elif stamp and (name := _speaker(line, stamp, following if clock else "")):
            timed[name] += 1
        elif spoken := _UNTIMED_SPEAKER.match(line):
            is_stamped = (
                clock and clock.start() > spoken.end() and line[clock.end() :] in (")", "]")
            )
            (timed if is_stamped else untimed)[spoken[1]] += 1
        elif clock and clock.start() < 45 and not _CLOCK.search(line, clock.end()):
            words = line[clock.end() :].split()
            is_alone = not words and following and not _CLOCK.search(following)
            hints += bool(is_alone or (len(words) > 1 and not _words(line[: clock.start()])))
            if len(words) > 1 and re.fullmatch(r"(?:[^\W\d]\S* ){1,2}", line[: clock.start()]):
                unmarked[_words(line[: clock.start()])] += 1
    del unmarked[""]
    hints += unmarked.total() if 1 < len(unmarked) < unmarked.total() else 0
    enough = len(lines) / (2 if is_about else 5)
    turns = untimed.total() if untimed.total() >= 2 * len(untimed) and not is_about else 0
    return (
        timed.total() >= max(2, enough)
        or (timed.total() >= max(3, len(timed) + 1) and not is_about)
        or max(timed.total() + hints, turns) >= max(3, enough)
    )


def _in_digits(line: str) -> str:
    line = _EASTERN_CLOCK.sub(lambda found: f":{found[1]:0>2}", line)
    return _EASTERN_DATE.sub(r"-\1-\2", line)


def _words(text: str) -> str:
    """The name that opens `text`, if it does not open with a date."""
    found = _LEADING_NAME.match(_CALENDAR.sub("", text))
    return re.sub(r"\s+\d.*|\W+$", "", found[1]) if found and not _DATE.match(text) else ""


def _speaker(line: str, stamp: re.Match[str], following: str) -> str | None:
    """The name after a line's time or before it, with words after both or on the next line."""
    before, after = line[: stamp.start()], line[stamp.end() :]
    if date := _DATE.match(after):
        after = after[date.end() :]
    rest = re.sub(r"^[\])]?[\s,;|:–—-]*", "", after)
    name = _words(before)
    if name and len(name.split()) > 4:
        return None
    has_text_below = following and not _CLOCK.search(following, 0, 45)
    if name and not rest.strip(" )]*"):
        return name if has_text_below and not before.rstrip().endswith(":") else None
    if name and re.match(r"[\])]|:|\t| [|–—-] ", after) and re.search(r"[^\W\d]{2}", rest):
        return None if _CLOCK.match(rest) else name
    if (spoken := _SPEAKER.match(rest)) and not _CLOCK.match(rest):
        return spoken[1] or spoken[2]
    is_heading = re.fullmatch(rf"{_NAME}:?", rest) and len(rest.split()) < 5 and not name
    return rest if is_heading and has_text_below else None


def is_chat_table(text: str, *, needs_times: bool = True) -> bool:
    """Whatever its headers say: one column of times, one of a few names, and one of sentences."""
    lines = list(islice(filter(str.strip, io.StringIO(text, newline=None)), 200))
    for separator in "\t,;|":
        rows = [next(csv.reader([line[:10_000]], delimiter=separator)) for line in lines]
        width, count = max(Counter(map(len, rows)).items(), key=lambda x: x[1], default=(0, 0))
        if width < 2 + needs_times or count < 3:
            continue
        columns = list(zip(*[row for row in rows if len(row) == width][1:], strict=True))
        most = len(columns[0]) / 2
        times = [each for each in columns if sum(bool(_CLOCK.search(c)) for c in each) > most]
        rest = [each for each in columns if each not in times]
        said = [each for each in rest if sum(map(_is_sentence, set(each))) >= most]
        names = [each for each in rest if len(set(each) - {""}) in range(1, int(most) + 2)]
        if times and any(each is not other for each in said for other in names):
            return True
        speakers = [] if needs_times else list(filter(_take_turns, rest))
        if any(each is not other for each in said for other in speakers):
            return True
    return False


def _take_turns(cells: tuple[str, ...]) -> bool:
    """Whether a few names alternate, where a sorted list would have each in one run."""
    are_names = all(re.fullmatch(r"[^\W\d]\S*(?: \S+){0,2}|\+?[\d ()-]{7,}", c) for c in cells)
    return are_names and len(list(groupby(cells))) > len(set(cells))


def _is_sentence(cell: str) -> bool:
    return bool(re.search(rf"[^\W\d] [^\W\d]|[{UNSPACED}]{{4}}", cell))


def is_chat_data(text: str, name: str) -> bool:
    """Whether JSON has text beside an author, or among messages. Settings and posts have not."""
    if not text.lstrip().startswith(("{", "[")):
        return False
    is_named = bool(re.search("message|chat|conversation|sms", name, re.IGNORECASE))
    # For each open object or array, the key that it stands under and the kinds of key that it has.
    stack: list[tuple[str, set[str]]] = []
    key = ""
    kinds: dict[str, tuple[str, str]] = {}
    for token in _JSON_TOKEN.finditer(text):
        if token[2] and stack:
            if token[1] not in kinds:
                kinds[token[1]] = _kind_of_key(token[1])
            key, kind = kinds[token[1]]
            found = stack[-1][1]
            found.add(kind)
            if kind and "text" in found and all(under != "meta" for under, _ in stack):
                is_dated = "time" in found and "level" not in found
                if (
                    "author" in found
                    or (is_dated and (is_named or "name" in found))
                    or any(_CHAT_KEY.fullmatch(under) for under, _ in stack)
                ):
                    return True
        elif token[0] in "{[":
            if len(stack) > 100:
                return False
            stack.append((key, set()))
            key = ""
        elif token[0] in "}]" and stack:
            stack.pop()
            key = ""
    rows = []
    for row in islice(_JSON_ROW.finditer(text, 0, 200_000), 200):
        with suppress(ValueError):
            rows.append("\t".join(" ".join(str(cell).split()) for cell in json.loads(row[1])))
    return is_chat_table("\n".join(rows))


def _kind_of_key(written: str) -> tuple[str, str]:
    key = re.sub(r"[\W_]", "", written[:50].lower())
    for kind, pattern in (("text", _TEXT_KEY), ("author", _AUTHOR_KEY), ("time", _TIME_KEY)):
        if pattern.fullmatch(key):
            return key, kind
    return key, {"level": "level", "severity": "level", "name": "name", "attachments": "name"}.get(
        key, ""
    )


def is_chat_markup(markup: str) -> bool:
    """Whether HTML or XML looks like a chat, by its elements' names or the text that it shows."""
    markup = _UNSEEN.sub("", markup)
    if _MESSAGE_TAG.search(markup) or 'class="message"' in markup or has_bubbles(markup):
        return True
    if not re.search(r"(?i)<html\b|<!doctype html", markup[:5000]):
        fields = Counter(tag or attribute for tag, attribute in _FIELD.findall(markup[:500_000]))
        if {"text", "author"} <= {_kind_of_key(name)[1] for name, n in fields.items() if n > 1}:
            return True
    shown = visible_text(markup)
    return is_chat_log(shown) or is_chat_table(shown)


def has_bubbles(markup: str) -> bool:
    return len(list(islice(_MESSAGE_CLASS.finditer(markup), 3))) == 3


def visible_text(markup: str) -> str:
    """A line for each block, and a tab between the cells of a row."""
    markup = _UNSEEN.sub("", markup)
    if _BREAK.search(markup) and "<pre" not in markup:
        markup = re.sub(r"\s+", " ", markup)
    markup = _BREAK.sub("\n", re.sub(r"(?i)</t[dh]>|<w:tab/>", "\t", markup))
    markup = re.sub(r"(?i)</(?:span|b|strong|time|cite|a|font)>", " ", markup)
    return html.unescape(re.sub(r"<[^<>]*>", "", markup))
