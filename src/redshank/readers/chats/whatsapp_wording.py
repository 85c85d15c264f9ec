"""What WhatsApp itself writes where a message would be. whatsapp_wording.toml has the words.

A sender can type any of it, so only a whole match is left out, and the places for names and file
names are too narrow for a sentence. Wording that is not listed is read as a message.
"""

import re
import tomllib
import unicodedata
from collections.abc import Container
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from redshank.readers.account import DELETED
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import joined
from redshank.readers.dates import DIRECTION_MARKS

APP_MARKS = ("\u200e", "\u200f")
"""iOS puts one of these before its own words."""

_MARKS = re.compile(f"[{DIRECTION_MARKS}]")
_BREAKS_AND_MARKS = re.compile(f"[\n{DIRECTION_MARKS}]")
_OPENING = 4
_STOPS = ".。।۔"
_BETWEEN = f"[{_STOPS},，、،•· ]*"
_SLOTS = {"{who}": r"(.{1,200}?)", "{title}": r'[“"„«「‘\'] ?.{1,100}[”"“»」\']', "{n}": r"\d+"}
_KINDS = {
    "media": gaps.ATTACHMENT,
    "file": gaps.ATTACHMENT,
    "photo": gaps.PHOTO,
    "video": gaps.VIDEO,
    "voice": gaps.VOICE,
    "sticker": gaps.STICKER,
}
_FILE = r"(?P<file>.{1,200}\.\w{2,5})"
_MAP_LINK = r"https://maps\.(?:google|apple)\.com/\S*"
_MADE_BY_A_MACHINE = re.compile(
    r"[\da-f-]{8,}|whatsapp (?:image|video|audio|ptt) [\d-]+ \w{1,3} [\d.]+(?: [ap]m)?", re.I
)
_MAX_WORDS_IN_FILE_NAME = 2
_MAX_WORDS_IN_NAME = 3
_LONGEST_UNSPACED_NAME = 6
_LONGEST_WORDING = 600
_EVERYDAY_ENGLISH = re.compile(r"\b(?:you|your|ur|our|this|don'?t)\b", re.IGNORECASE)
_EVENT_WORDS = re.compile(
    r"\b(?:added|removed|left|joined|created|changed|deleted|(?:un)?blocked|(?:un)?pinned|turned"
    r"|started|updated|invited|requested|reset|admins?|encrypt\w+|security|group|community"
    r"|business|disappearing|contact|account|call|messages?|meta|privacy|members?|settings|timer)\b",
    re.IGNORECASE,
)


class OwnWords(NamedTuple):
    """A person's words, the kind of gap beside them, and the name of an attached file."""

    text: str
    gap: str | None = None
    file: str | None = None
    forwarded: bool = False


def plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _MARKS.sub("", text))
    return " ".join(text.split())


def _key(text: str) -> str:
    return plain(text).replace("’", "'").replace("İ", "i").lower().rstrip(_STOPS)


@cache
def languages() -> dict[str, dict[str, list[str]]]:
    """The wordings of each kind, by language."""
    listed = tomllib.loads(files(__package__).joinpath("whatsapp_wording.toml").read_text("utf-8"))
    return {
        language: {kind: list(map(_key, re.split(r"[|\n]", text))) for kind, text in kinds.items()}
        for language, kinds in listed.items()
    }


@cache
def _listed(*kinds: str) -> frozenset[str]:
    tables = languages().values()
    return frozenset(each for table in tables for kind in kinds for each in table.get(kind, ()))


def _expression(wording: str) -> str:
    # Languages without spaces put one beside a name in some versions only.
    text = re.escape(wording).replace(r"\ ", " " if wording.isascii() else " ?")
    for slot, expression in _SLOTS.items():
        text = text.replace(re.escape(slot), expression)
    return text.replace(r"\d+ ", r"\d+ ?")


@cache
def _pattern(template: str) -> re.Pattern[str]:
    """In `template`, `%kind` stands for any wording of that kind."""

    def any_of(kinds: re.Match[str]) -> str:
        wordings = sorted(_listed(*kinds[1].split("+")), key=len, reverse=True)
        return f"(?:{'|'.join(map(_expression, wordings))})"

    return re.compile(re.sub(r"%(\w+(?:\+\w+)*)", any_of, template), re.IGNORECASE)


@cache
def _placeholders() -> dict[str, str]:
    return {wording: gap for kind, gap in _KINDS.items() for wording in _listed(kind)}


def said(body: str, authors: Container[str], *, is_first: bool = False) -> OwnWords | None:
    """What is left of a message without the app's words. None if it is all a notice."""
    if is_surely_typed(body):
        return OwnWords(body)
    body, forwarded = _without_forward_marker(_without_edit_marker(body))
    if len(body) <= _LONGEST_WORDING and "\n" not in body:
        key = _key(body)
        if key in _listed("notices") or _is_notice(body, authors, is_first):
            return None
        is_by_admin = _pattern("%deleted_by").match(key) and _is_event(body, authors, "deleted_by")
        if key in _listed("deleted") or is_by_admin:
            return OwnWords("", DELETED)
        if plain(body) in ("", "null"):
            return OwnWords("", gaps.EPHEMERAL)
    found = _with_media(body) or OwnWords(_poll(body) or _location(body) or body)
    return found._replace(forwarded=True) if forwarded else found


def is_surely_typed(body: str) -> bool:
    """True for most messages: one line, with none of the app's marks, that opens as no wording."""
    if not body[:1].isalnum() or body.rstrip().rstrip(_STOPS)[-1] in ")）>" or "<" in body:
        return False
    if not body.isprintable() and _BREAKS_AND_MARKS.search(body):
        return False
    return "://maps." not in body and _opening(body[: _OPENING + 2]) not in _openings()


@lru_cache(maxsize=4096)
def _opening(text: str) -> str:
    """The first letters of `text`, or nothing if it has too few to tell it from a wording."""
    letters = _key(text).replace(" ", "")[:_OPENING]
    return letters if len(letters) == _OPENING else ""


@cache
def _openings() -> set[str]:
    wordings = _listed("notices", "encryption", "deleted", "deleted_by", *_KINDS)
    return {"", *map(_opening, (*wordings, "null"))}


def is_edited(body: str) -> bool:
    return _without_edit_marker(body) != body


def _without_edit_marker(body: str) -> str:
    if (trimmed := body.rstrip()).endswith(">"):
        text, _, marker = trimmed.rpartition("<")
        if _key(marker[:-1]) in _listed("edited"):
            return text.rstrip(" " + "".join(APP_MARKS))
    return body


def _without_forward_marker(body: str) -> tuple[str, bool]:
    """`[Forwarded] ` opens the text, or iOS's mark and the word have a line to themselves."""
    marker = re.match(r"[\u200e\u200f]?\[([^\]\n]{1,40})\]\s?|[\u200e\u200f](.{1,40})\n", body)
    if marker and _key(marker[1] or marker[2]) in _listed("forwarded"):
        return body[marker.end() :], True
    return body, False


def _with_media(body: str) -> OwnWords | None:
    first, _, caption = body.partition("\n")  # Android
    found = _placeholder(first)
    if found is None and (opening := re.match(r"[\u200e\u200f]?<[^<>\n]{1,60}> ", body)):  # Desktop
        found, caption = _placeholder(opening[0]), body[opening.end() :]
    if found is None or found.text:  # iOS
        place = max(map(body.rfind, APP_MARKS))
        if place > 0 and (last := _placeholder(body[place:])):
            found, caption = last, body[:place].rstrip()
    if found is None:
        return None
    # A document's name is repeated where a caption would be.
    if len(caption) <= _LONGEST_WORDING:
        title = _pattern(_FILE + r"(?: • \d+ ?%pages)?").fullmatch(plain(caption))
        if title and found.file and found.file.endswith(title["file"]):
            caption = ""
        elif title and not found.file and "://" not in caption and "@" not in caption:
            is_document = found.gap == gaps.ATTACHMENT
            caption = _words_of(title["file"]) if is_document and _is_document(title) else caption
    return found._replace(text=joined(found.text, caption if plain(caption) else ""))


def _is_document(title: re.Match[str]) -> bool:
    """A caption such as `sam.example.org` also has the shape of a file's name."""
    suffixes = "pdf|docx?|xlsx?|pptx?|od[tsp]|txt|rtf|csv|zip|vcf|epub|apk|pages|key|numbers"
    is_media = gaps.kind_of_file(title["file"]) != gaps.ATTACHMENT
    return is_media or bool(re.search(rf"\.(?:{suffixes})$", title["file"], re.IGNORECASE))


def _placeholder(line: str) -> OwnWords | None:
    """If `line` is nothing but a placeholder, its gap, and any words in the file's name."""
    if len(line) > _LONGEST_WORDING or "\n" in line:
        return None
    key = _key(line)
    if gap := _placeholders().get(_key(key[1:-1]) if key[:1] + key[-1:] == "<>" else key):
        return OwnWords("", gap)
    if key.endswith((")", "）", ">")):
        for template in (
            rf"{_FILE} ?[(（]%attached[)）]",
            rf"< ?%attachment ?[:：] ?{_FILE} ?>",
            rf"< ?{_FILE} %attachment>",
            rf"{_FILE}(?: • \d+ ?%pages)? <%attachment>",
        ):
            if match := _pattern(template).fullmatch(plain(line)):
                name = match["file"]
                return OwnWords(_words_of(name), gaps.kind_of_file(name), name)
    return None


def _words_of(file_name: str) -> str:
    """A file's name, if it is long enough to say something."""
    stem = _MADE_BY_A_MACHINE.sub(" ", file_name.rpartition(".")[0])
    is_short = len(re.findall(r"[^\W\d_]{1,14}", stem)) <= _MAX_WORDS_IN_FILE_NAME
    return "" if is_short else file_name


def _poll(body: str) -> str | None:
    """A poll's question and options, without the labels and the counts of votes."""
    first, _, rest = body.partition("\n")
    if not rest or _key(first[:_LONGEST_WORDING]).rstrip(" :：") not in _listed("poll"):
        return None
    option = _pattern(r"%option ?[:：] ?(.*?) ?[(（]\d+ ?%votes[)）]")
    lines = [
        (line, option.fullmatch(plain(line)) if len(line) <= _LONGEST_WORDING else None)
        for line in rest.split("\n")
    ]
    if not any(match for _, match in lines):
        return None
    return "\n".join(match[1] if match else line for line, match in lines)


def _location(body: str) -> str | None:
    if "://maps." not in body or len(body) > _LONGEST_WORDING:
        return None
    match = _pattern(rf"%location ?[:：] ?({_MAP_LINK})").fullmatch(plain(body))
    return match[1] if match else None


def is_encryption_notice(body: str, is_first: bool) -> bool:
    """Only the app can write a chat's first line, so a phrase will do for that one."""
    if len(body) > _LONGEST_WORDING or "\n" in body:
        return False
    if is_first and body.startswith(APP_MARKS) and _pattern("%encrypted").search(plain(body)):
        return True
    notice = _pattern(f"(?:%encryption{_BETWEEN})+(?:%details{_BETWEEN})?")
    return bool(notice.fullmatch(plain(body)))


def _is_notice(body: str, authors: Container[str], is_first: bool) -> bool:
    return is_encryption_notice(body, is_first) or (
        body.startswith(APP_MARKS) and is_event(body, authors)
    )


def is_event(body: str, authors: Container[str]) -> bool:
    """True for the wording of a call, or of a change to a group."""
    return len(body) <= _LONGEST_WORDING and _is_event(body, authors, "calls", "notices", "events")


def _is_event(body: str, authors: Container[str], *kinds: str) -> bool:
    text = plain(body).replace("’", "'").rstrip(_STOPS)
    while detail := _detail_at_end(text, kinds):
        text = text[: detail.start()].rstrip(f"{_STOPS},，、،•· ")
    matches = filter(None, (pattern.fullmatch(text) for pattern in _events(kinds)))
    # Keyboards put the right-to-left mark before typed text too, so after it a name must be known.
    is_strict = body.startswith("\u200f")
    return any(
        all(_are_names(names, authors, is_strict) for names in match.groups()) for match in matches
    )


def _detail_at_end(text: str, kinds: tuple[str, ...]) -> re.Match[str] | None:
    if "events" not in kinds:
        return None
    # A number of a call's length is short. A longer one may be a phone's.
    found = _pattern(f"(?<=[{_STOPS},，、،•· ])%details$").search(text)
    return found if found and not re.search(r"\d{4}", found[0]) else None


@cache
def _events(kinds: tuple[str, ...]) -> list[re.Pattern[str]]:
    return [re.compile(_expression(wording), re.IGNORECASE) for wording in _listed(*kinds)]


def _are_names(listed: str, authors: Container[str], is_strict: bool) -> bool:
    if listed.strip() in authors:
        return True
    names = map(str.strip, _pattern(",? %and |[,،、] ?").split(listed))
    return all(_is_name(name, is_strict) for name in names if name not in authors)


def _is_name(name: str, is_strict: bool) -> bool:
    """In a script without capitals a name looks like any words, so it must be shorter."""
    if name.lower() in _listed("you") or not any(map(str.isalpha, name)):
        return True
    if is_strict:
        return False
    words = name.removeprefix("~").split()
    uncased = [word for word in words if word.lower() == word.upper() and word[0].isalpha()]
    if uncased:
        return len(words) < _MAX_WORDS_IN_NAME and max(map(len, uncased)) <= _LONGEST_UNSPACED_NAME
    return len(words) <= _MAX_WORDS_IN_NAME and not any(word[0].islower() for word in words)


def is_typed(line: str) -> bool:
    """True for a line with no author that is unlike anything that the app says."""
    if len(line) > _LONGEST_WORDING:
        return True
    untitled = re.sub(_SLOTS["{title}"].replace("\\'", ""), "", line)
    return bool(_EVERYDAY_ENGLISH.search(untitled)) and not _EVENT_WORDS.search(untitled)
