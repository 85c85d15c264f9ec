"""Email addresses, read outwards from whatever stands for the @."""

import re
from collections.abc import Iterator

from redshank.contacts.emails.domains import EMOJI, USUAL_ENDINGS, read_domain, read_spaced_domain
from redshank.contacts.handles.spelling import (
    DOT_WORDS,
    NUMBER_WORDS,
    SPACED_LETTERS,
    SPELLED_MARK,
    respell,
    set_off,
)
from redshank.lang import any_of, compiled, pooled_pattern, pooled_words
from redshank.lang.dictionary import SMALL_WORDS, is_common, is_word
from redshank.platforms.names import MAIL_ENDINGS, MAIL_PROVIDERS, NAMES, NOT_CONTACTS, skeleton
from redshank.records import Entity

_AT_WORDS = any_of("at_words", "everyday_at_words")
_EVERYDAY_AT = any_of("everyday_at_words")
_SIGN = (
    r" {0,2}[\[({<【「]{1,2} ?[@a] ?[\])}>】」]{1,2} {0,2}| ?[-_*]{1,2}@[-_*]{1,2} ?"
    r"| (?:\(\)|\[\]|\{\}|<>) | ?[\[({<][#*][\])}>] ?|[`\"']@[`\"']"
)
AT = (
    rf"(?P<sign>{_SIGN})|(?P<word>{set_off(_AT_WORDS)})|(?P<plain> {{0,2}}@{{1,2}} {{0,2}})"
    rf"|(?P<unknown> ?[\[({{](?!{DOT_WORDS}\W)[^\W\d_]{{2,12}}[\])}}] ?(?=[a-z]))"
    rf"|(?P<other>(?<=[a-z0-9]) ?(?:[#*&©%$^!§=]|{EMOJI}) ?(?=[a-z0-9]))"
    r"|(?P<blank>(?<=[a-z0-9]) (?!dot )"
    r"(?=[a-z0-9-]{2,30}(?:[. ]| dot )(?:(?:com|net|org|edu)\b|[a-z]{2}>)))"
)
_UNTOLD_MARKS = "%$^!§="
"""These stand for the "@" only where the text says that something does."""
_ATOM = rf"(?:{SPACED_LETTERS}|[a-z0-9_](?:[a-z0-9_+%-]|\.(?!\.)|(?<=\b[od])'){{0,63}})"
_LOCAL = (
    rf"(?<![a-z0-9_])(?<![a-z]')(?:{_ATOM}{NUMBER_WORDS}?(?:{SPELLED_MARK}| \. )){{0,4}}"
    rf"{_ATOM}(?P<number>{NUMBER_WORDS}|(?<=[a-z]) \d{{1,4}})?$"
)
_MAIL_CUE = f"{any_of('mail_cue')}|[📧✉📩📨💌📬]"
_CUE_BESIDE = rf"(?:{any_of('mail_label')}|[📧✉📩📨💌📬])[\s:>-]{{0,4}}$"
_ROLES = pooled_words("role_mailboxes")
_BEFORE_AT = pooled_words("words_before_at")
_PARTICIPLES = tuple(pooled_words("participle_endings"))
_PROSE_ENDINGS = tuple(pooled_words("prose_endings"))
_AFTER_ARTICLE = rf"\b{any_of('before_common_noun')} $"
_GLUED_LABEL = r"e-?mail-+|[a-z]+--+"
_PERSON_BEFORE = r"(?:^|[\n(*#/]|\b[A-Z][a-z]+ [A-Z][a-z.]+) *$"
_FULL_NAME_BEFORE = r"\b[A-Z][a-z]+(?: [A-Z]\.?)? [A-Z][a-z]+[ ,(]{1,3}$"
_HEADER_BEFORE = r"(?m)^[> ]*(?:From:?|To:|Cc:|Reply-[Tt]o:) +$"
_HEADER_ENDS = r" \(|  \w|\n|$"
_REACH = 120


def read_addresses(text: str, lower: str) -> Iterator[Entity]:
    """The addresses in folded `text`, in order. `lower` is the same in lower case."""
    reach = 0
    for at in compiled(AT).finditer(lower):
        if at.start() > reach and (found := _read_address(text, lower, at, reach)):
            reach = found.end
            yield found


def _read_address(text: str, lower: str, at: re.Match[str], reach: int) -> Entity | None:
    domain = read_domain(text, lower, at.end())
    if at[0] != "@" or domain is None:
        spaced = read_spaced_domain(lower, at.end())
        domain = spaced if spaced and (domain is None or spaced.end > domain.end) else domain
    if domain is None:
        return None
    end, host, dots = domain
    local = compiled(_LOCAL).search(lower, max(reach, at.start() - _REACH), at.start())
    if not local:
        return None
    start = local.start()
    if label := compiled(_GLUED_LABEL).match(lower, start, at.start() - 1):
        start = label.end()
    if local["number"] and lower[start : local.start("number")] in SMALL_WORDS | _BEFORE_AT:
        return None
    name = respell(lower[start : at.start()])
    before = lower[max(0, start - 48) : start]
    if (
        len(name) > 64
        or name.endswith(".")
        or _is_machine(name, host, before, lower[end : end + 40])
    ):
        return None
    undisguised = at[0] == "@" and set(dots) == {"."}
    near = before + " " + lower[end : end + 40]
    if undisguised:
        if local["number"] or " . " in local[0]:
            start = lower.rindex(" ", start, at.start()) + 1
            name = lower[start : at.start()]
        if not _is_plain_address(name, host):
            return None
    elif at.lastgroup == "unknown":
        # Any language's word for the "@" may stand in brackets, but no English word does.
        if is_word(at[0].strip()[1:-1]) or is_common(name):
            return None
        is_remark = " " in at[0] and not (
            compiled(_CUE_BESIDE).search(before) or "<" in before[-2:]
        )
        if is_remark or host.rpartition(".")[2] not in USUAL_ENDINGS:
            return None
    elif at.lastgroup == "blank":
        if not _is_address_without_at(name, host, dots, before, lower[end : end + 2]):
            return None
    elif not (
        _stands_as_address(text, lower, (start, end), at, name)
        or _is_disguised_address(at, name, host, dots, before, near)
    ):
        return None

    value = f"{name}@{host}" if "." in host else None
    earlier = re.search(r"(?<![\w'])((?:[a-z]+ ){1,2})$", before)
    if not undisguised and earlier and (loose := _loose_words(earlier[1].split())):
        opening = before[: -len(" ".join(loose)) - 1]
        is_lower_case = text[start - len(earlier[1]) : start].islower()
        if value and is_lower_case and _is_enclosed(opening, lower[end : end + 2]):
            start -= len(" ".join(loose)) + 1
            value = ".".join([*loose, value])
        elif pooled_pattern("run_together").search(near) and value:
            start -= len(" ".join(loose)) + 1
            value = "".join(loose) + value
        elif local["number"] and loose[-1] not in _BEFORE_AT and not is_common(loose[-1]):
            value = None  # The name has one space in it, and may have another.
        elif compiled(_CUE_BESIDE).search(opening) and name.isalpha() and len(at[0].strip()) <= 6:
            value = None if len(loose) == 1 and not is_common(loose[0]) else value
    if start and lower[start - 1].isalpha() and lower[start - 1] < "\u2e80":
        value = None
    return Entity(start, end, "email", value, 0.99 if undisguised else 0.85)


def _is_machine(name: str, host: str, before: str, after: str) -> bool:
    """Whether this is a login at a host, a message's id or the like, and no mailbox."""
    return bool(
        compiled(NOT_CONTACTS["before_login"]).search(before)
        or compiled(NOT_CONTACTS["after_login"]).match(after)
        or compiled(f"(?x){NOT_CONTACTS['machine_address']}").match(f"{name}@{host}")
    )


def _loose_words(earlier: list[str]) -> list[str]:
    """The words just before the name that may be its first part, as in "john smith at ..."."""
    loose: list[str] = []
    for word in reversed(earlier):
        if word in SMALL_WORDS or compiled(_MAIL_CUE).fullmatch(word):
            break
        loose.insert(0, word)
    return loose


def _is_enclosed(before: str, after: str) -> bool:
    return before.rstrip(" ").endswith("<") and after.lstrip(" ").startswith(">")


def _is_address_without_at(name: str, host: str, dots: list[str], before: str, after: str) -> bool:
    """Whether words such as "jo.rivers example com" are an address."""
    first = host.partition(".")[0]
    if is_common(name) or skeleton(name) in NAMES or first in SMALL_WORDS or "." not in host:
        return False
    if _is_enclosed(before, after):
        return True
    # Before another word, "com" is Portuguese for "with".
    if " " in dots and re.match(r" \w", after) and first not in MAIL_PROVIDERS:
        return False
    is_marked = re.fullmatch(r"[a-z][a-z._+]{2,}\d+|[a-z]+[._+][a-z0-9._+]{3,}", name)
    if compiled(NOT_CONTACTS["file_or_site"]).fullmatch(name) or name in MAIL_PROVIDERS:
        return False
    beside = compiled(_CUE_BESIDE).search(before) is not None
    is_signed = re.match(r" ?(?:$|[\n)])", after) and compiled(_MAIL_CUE).search(before)
    beside = beside or bool(is_signed and " " in dots)
    return (beside and not is_word(name)) or bool(is_marked and first in MAIL_PROVIDERS)


def _stands_as_address(
    text: str, lower: str, span: tuple[int, int], at: re.Match[str], name: str
) -> bool:
    """Whether a name and a domain stand by themselves, as a signature has them."""
    start, end = span
    if name in _BEFORE_AT or skeleton(name) in NAMES:
        return False
    before, after = text[max(0, start - 40) : start], lower[end : end + 2]
    if _is_enclosed(before, after):
        return at[0].strip() != "="
    if at.lastgroup == "other":
        return False
    if compiled(_HEADER_BEFORE).search(before) and compiled(_HEADER_ENDS).match(lower, end):
        return True
    if name in SMALL_WORDS:
        is_set_off = re.search(r"[:(] ?$", before) and name in pooled_words("own_mailboxes")
        return bool(
            is_set_off
            and (" dot " in lower[start:end] or compiled(_CUE_BESIDE).search(before.lower()))
        )
    if (person := compiled(_FULL_NAME_BEFORE).search(before)) and text[start].islower():
        # People are named just before their address, which is often made from their name.
        is_theirs = any(
            part.lower() in name for part in person[0].strip(" ,(").split() if len(part) > 3
        )
        if is_theirs or (before.endswith("(") and after.startswith(")")):
            return True
    is_alone = compiled(_PERSON_BEFORE).search(before) and re.match(r" ?(?:$|[\n)*])", after)
    is_name = text[start : at.start()].islower() and not is_word(name) and name[0].isalpha()
    host = re.findall("[a-z]+", lower[at.end() : end])
    return bool(is_alone and is_name and host and host[0] != "www" and host[-1] in USUAL_ENDINGS)


def _is_plain_address(name: str, host: str) -> bool:
    ending = host.rpartition(".")[2]
    if ending in MAIL_ENDINGS["of_files"] and (ending != "md" or not host[0].isalpha()):
        return False
    if ending in SMALL_WORDS and is_word(f"{name}a{host.partition('.')[0]}"):
        return False  # "w@tch.it"
    return ending in USUAL_ENDINGS or skeleton(name) not in NAMES


def _is_disguised_address(
    at: re.Match[str], name: str, host: str, dots: list[str], before: str, near: str
) -> bool:
    first, *_, ending = host.split(".") if "." in host else (host, "com")
    usual = ending in USUAL_ENDINGS
    provider = first in MAIL_PROVIDERS
    spelled = any(dot.strip() not in (".", ",", "*", "") for dot in dots)
    cued = compiled(_MAIL_CUE).search(near) is not None
    mark = at[0].strip()
    bare_word = at.lastgroup == "word" and re.fullmatch(_EVERYDAY_AT, mark)
    if dots.count(" ") > 1 and not (cued or at.lastgroup == "sign" or not is_word(name)):
        return False
    if at.lastgroup == "sign" or (at.lastgroup == "word" and not bare_word):
        return True
    if at.lastgroup == "other":
        if mark in (dot.strip() for dot in dots) or ending == "info":
            return False
        if "@" in near and mark in near and name not in SMALL_WORDS:
            return True  # As in "(replace # with @)".
        if mark in _UNTOLD_MARKS and not provider:
            return False
        is_tight = " " not in at[0] and (
            cued or mark > "\xff" or (mark == "#" and not is_word(name) and ending != "io")
        )
        is_meant = provider or (spelled and mark != "&") or is_tight
        return usual and name not in SMALL_WORDS and is_meant
    if at[0] in ("@", "@@"):
        return usual or spelled
    if skeleton(name) in NAMES or not re.search("[a-z]", name):
        return False
    if name in SMALL_WORDS and not (name in _ROLES and spelled):
        return False
    if first in SMALL_WORDS and "." in host and not (cued and usual):
        return False
    beside = compiled(_CUE_BESIDE).search(before) is not None
    marked = not name.replace("-", "").isalpha()
    after_article = compiled(_AFTER_ARTICLE).search(before)
    if first == "www" or (after_article and not provider and not marked):
        return False
    if name in _BEFORE_AT and not (spelled and (beside or pooled_pattern("own_mail").search(near))):
        return False
    unusual = name in _ROLES or not is_common(name)
    if not dots:
        return beside or (marked and not name[0].isdigit()) or not is_common(name)
    spelled_out = spelled or " . " in dots
    if not usual:
        is_prose = (ending in SMALL_WORDS and " point " in dots) or name.endswith(_PARTICIPLES)
        return (cued or marked or (unusual and dots != [" . "])) and spelled_out and not is_prose
    if not bare_word:
        return (at[0].endswith(" ") and spelled_out) or provider or cued or marked or unusual
    if set(dots) == {" "} or dots == [","]:
        return beside or marked or unusual
    if spelled_out:
        return cued or provider or not name.endswith(_PROSE_ENDINGS)
    if provider:
        return beside or marked or not is_common(name)
    personal = re.fullmatch(r"[a-z]+(?:[._][a-z]{1,12}\d*|\d{2,4})", name) and first != name
    return beside or (cued and (marked or unusual)) or bool(personal and len(dots) == 1)
