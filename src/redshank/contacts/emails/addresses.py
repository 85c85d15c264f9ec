"""Email addresses, read outwards from whatever stands for the @."""

import re
from collections.abc import Iterator

from redshank.contacts.emails.domains import EMOJI, USUAL_ENDINGS, read_domain, read_spaced_domain
from redshank.contacts.emails.evidence import (
    BEFORE_AT,
    CUE_BESIDE,
    MAIL_CUE,
    Candidate,
    Judge,
    is_enclosed,
)
from redshank.contacts.handles.spelling import (
    DOT_WORDS,
    NUMBER_WORDS,
    SPACED_LETTERS,
    SPELLED_MARK,
    respell,
    set_off,
)
from redshank.lang import any_of, compiled, pooled_pattern
from redshank.lang.dictionary import SMALL_WORDS, is_common, is_word
from redshank.platforms.names import MAIL_ENDINGS, MAIL_PROVIDERS, NAMES, NOT_CONTACTS, skeleton
from redshank.records import Entity

_AT_WORDS = any_of("at_words", "everyday_at_words")
_SIGN = (
    r"[\"'] ?\+ ?[\"']@[\"'] ?\+ ?[\"']| ?<[a-z]{1,6}>(?:@|at)</[a-z]{1,6}> ?|\\text[a-z]{2}\{at\}|"
    r" {0,2}[\[({<【「]{1,2} ?[@a] ?[\])}>】」]{1,2} {0,2}| ?[-_*]{1,2}@[-_*]{1,2} ?"
    r"| (?:\(\)|\[\]|\{\}|<>) | ?[\[({<][#*][\])}>] ?|[`\"']@[`\"']"
)
_ON_PROVIDER = rf" {any_of('at_before_provider')} (?=(?:{'|'.join(MAIL_PROVIDERS)}) {DOT_WORDS} )"
AT = (
    rf"(?P<sign>{_SIGN})|(?P<word>{set_off(_AT_WORDS)}|{_ON_PROVIDER})"
    r"|(?P<plain> {0,2}@{1,2} {0,2})"
    rf"|(?P<unknown> ?[\[({{](?!{DOT_WORDS}\W)[^\W\d_]{{2,12}}[\])}}] ?(?=[a-z]))"
    rf"|(?P<other>(?<=[a-z0-9]) ?(?:[#*&©%$^!§=]|{EMOJI}) ?(?=[a-z0-9]))"
    r"|(?P<blank>(?<=[a-z0-9]) (?!dot )"
    r"(?=[a-z0-9-]{2,30}(?:[. ]| dot )(?:(?:com|net|org|edu)\b|[a-z]{2}>)))"
)
_ATOM = rf"(?:{SPACED_LETTERS}|[a-z0-9_](?:[a-z0-9_+%-]|\.(?!\.)|(?<=\b[od])'){{0,63}})"
_LOCAL = (
    rf"(?<![a-z0-9_])(?<![a-z]')(?:{_ATOM}{NUMBER_WORDS}?(?:{SPELLED_MARK}| \. )){{0,4}}"
    rf"{_ATOM}(?P<number>{NUMBER_WORDS}|(?<=[a-z]) \d{{1,4}})?$"
)
_GLUED_LABEL = r"e-?mail-+|[a-z]+--+"
_GROUPS = r"(?<![\w.-])(?:\d{2,4} ){1,3}$"
"""Matches the start of a number that is a mailbox, as in "138 0013 8000#qq.com"."""
_REACH = 120


def read_addresses(text: str, lower: str, judge: Judge) -> Iterator[Entity]:
    """The addresses in folded `text`, in order. `lower` is the same in lower case."""
    reach = 0
    for at in compiled(AT).finditer(lower):
        if at.start() > reach and (found := _read_address(text, lower, at, reach, judge)):
            reach = found.end
            yield found


def _read_address(
    text: str, lower: str, at: re.Match[str], reach: int, judge: Judge
) -> Entity | None:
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
    if local["number"] and lower[start : local.start("number")] in SMALL_WORDS | BEFORE_AT:
        return None
    name = respell(lower[start : at.start()])
    before = lower[max(0, start - 48) : start]
    if (
        len(name) > 64
        or name.endswith(".")
        or _is_machine(name, host, before, lower[end : end + 40])
    ):
        return None
    if at[0] == ".at." and before.endswith((" at ", "@")):
        return None  # Part of the domain, as in "jo at host.at.example.org".
    undisguised = at[0] == "@" and set(dots) == {"."}
    near = before + " " + lower[end : end + 40]
    if undisguised:
        if local["number"] or " . " in local[0]:
            start = lower.rindex(" ", start, at.start()) + 1
            name = lower[start : at.start()]
        if not _is_plain_address(name, host, lower[end : end + 2]):
            return None
    elif at.lastgroup == "unknown":
        # Any language's word for the "@" may stand in brackets, but no English word does.
        if is_word(at[0].strip()[1:-1]) or is_common(name):
            return None
        is_remark = " " in at[0] and not (compiled(CUE_BESIDE).search(before) or "<" in before[-2:])
        if is_remark or host.rpartition(".")[2] not in USUAL_ENDINGS:
            return None
    elif at.lastgroup == "blank":
        if not _is_address_without_at(name, host, dots, before, lower[end : end + 2]):
            return None
    elif at.lastgroup == "plain" and " " in at[0] and skeleton(name) in NAMES:
        return None  # A handle, as in "insta @wren.mends.it".
    elif not judge(Candidate(text, lower, start, end, at, name, domain)):
        return None

    value = f"{name}@{host}" if "." in host else None
    earlier = re.search(r"(?<![\w'])((?:[a-z]+ ){1,2})$", before)
    if not undisguised and earlier and (loose := _loose_words(earlier[1].split())):
        opening = before[: -len(" ".join(loose)) - 1]
        is_lower_case = text[start - len(earlier[1]) : start].islower()
        if value and is_lower_case and is_enclosed(opening, lower[end : end + 2]):
            start -= len(" ".join(loose)) + 1
            value = ".".join([*loose, value])
        elif pooled_pattern("run_together").search(near) and value:
            start -= len(" ".join(loose)) + 1
            value = "".join(loose) + value
        elif local["number"] and loose[-1] not in BEFORE_AT and not is_common(loose[-1]):
            value = None  # The name has one space in it, and may have another.
        elif compiled(CUE_BESIDE).search(opening) and name.isalpha() and len(at[0].strip()) <= 6:
            value = None if len(loose) == 1 and not is_common(loose[0]) else value
    is_last_group = value and not undisguised and name.isdigit() and len(name) <= 4
    if is_last_group and (groups := re.search(_GROUPS, lower[max(reach, start - 20) : start])):
        start, value = start - len(groups[0]), f"{groups[0].replace(' ', '')}{value}"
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
        if word in SMALL_WORDS or compiled(MAIL_CUE).fullmatch(word):
            break
        loose.insert(0, word)
    return loose


def _is_address_without_at(name: str, host: str, dots: list[str], before: str, after: str) -> bool:
    """Whether words such as "jo.rivers example com" are an address."""
    first = host.partition(".")[0]
    if is_common(name) or skeleton(name) in NAMES or first in SMALL_WORDS or "." not in host:
        return False
    if is_enclosed(before, after):
        return True
    # Before another word, "com" is Portuguese for "with".
    if " " in dots and re.match(r" \w", after) and first not in MAIL_PROVIDERS:
        return False
    is_marked = re.fullmatch(r"[a-z][a-z._+]{2,}\d+|[a-z]+[._+][a-z0-9._+]{3,}", name)
    if compiled(NOT_CONTACTS["file_or_site"]).fullmatch(name) or name in MAIL_PROVIDERS:
        return False
    beside = compiled(CUE_BESIDE).search(before) is not None
    is_signed = re.match(r" ?(?:$|[\n)])", after) and compiled(MAIL_CUE).search(before)
    beside = beside or bool(is_signed and " " in dots)
    return (beside and not is_word(name)) or bool(is_marked and first in MAIL_PROVIDERS)


def _is_plain_address(name: str, host: str, after: str) -> bool:
    ending = host.rpartition(".")[2]
    if ending not in USUAL_ENDINGS and len(name) < 3 and re.match(r"\([a-z)]", after):
        return False  # A product of matrices, as in "a@b.to(device)".
    if ending in MAIL_ENDINGS["of_files"] and (ending != "md" or not host[0].isalpha()):
        return False
    if ending in SMALL_WORDS and is_word(f"{name}a{host.partition('.')[0]}"):
        return False  # "w@tch.it"
    return ending in USUAL_ENDINGS or skeleton(name) not in NAMES
