"""Email addresses in every layout: one at a time, backwards, or several at one domain."""

import re
from collections.abc import Iterator

from redshank.contacts.emails.addresses import AT, read_addresses
from redshank.contacts.emails.domains import USUAL_ENDINGS, read_domain
from redshank.contacts.emails.evidence import Judge, is_address
from redshank.contacts.emails.filler import without_filler
from redshank.lang import any_of, compiled, pooled_pattern
from redshank.platforms.names import MAIL_PROVIDERS
from redshank.records import Entity

_CAPITAL_MARKS = {"AT": "@@", "A": "@", " AT ": "(at)", "DOT": "(.)"}
_CAPITALS = r"(?<=[a-z0-9])(?:AT|DOT| AT (?=[a-z0-9-]+[. ])|A(?=[a-z]+[^\x00-\x7f]))(?=[a-z])"
_GLUED = r"(?<![a-z0-9_.])([a-z0-9_.]{2,40})at([a-z]{3,20}?)(?:dot)(com|org|net|edu)(?![a-z0-9])"
_GMAIL_NAME = rf"{any_of('own_gmail')} ([a-z][a-z0-9.]{{4,28}}[a-z0-9])(?![\w@]| at\b)"
_NAME = r"[a-z0-9][a-z0-9._+-]{0,63}"
_ONE_MARK = (
    rf"(?<![\w.#*-])({_NAME})(?:[._#*-]|at)({'|'.join(MAIL_PROVIDERS)})[._#*-](com|net|[a-z]{{2}})"
    rf"(?=>| \((?:replace|change)\b)"
)
"""Matches "<jo_gmail_com>", where only the provider shows which mark is the "@"."""
_NAMES = rf"[{{\[(] ?(?P<names>{_NAME}(?: ?[,|;/] ?{_NAME}){{1,15}}) ?[}}\])](?:{AT})"
_BACKWARDS = (
    rf"(?<![\w.@-])(?P<ending>[a-z]{{2,3}})(?:\.[a-z0-9-]{{2,63}}){{1,4}}@{_NAME}(?<![._+-])"
)


def find_emails(text: str, judge: Judge = is_address) -> Iterator[Entity]:
    """Addresses in folded `text`. Where two overlap, the first is the better founded."""
    cleared = without_filler(text)
    found = _in_any_layout(cleared.text if cleared else text, judge)
    return map(cleared.restore, found) if cleared else found


def _in_any_layout(text: str, judge: Judge) -> Iterator[Entity]:
    lower = text.lower()
    if "A" in text or "DOT" in text:
        # Marks of the same length keep every position: "annATexample" reads as "ann@@example".
        lower = compiled(_CAPITALS).sub(lambda word: _CAPITAL_MARKS[word[0]], text).lower()
    lower = lower.replace(" d o t ", " (dot) ")
    yield from _at_one_domain(text, lower)
    yield from _backwards(lower)
    yield from read_addresses(text, lower, judge)
    for match in compiled(_GLUED).finditer(lower) if "dot" in lower else ():
        # With a second "at" in it, the word can be cut in two places.
        sure = match[0].count("at") == 1 or match[2] in MAIL_PROVIDERS
        value = f"{match[1].replace('dot', '.')}@{match[2]}.{match[3]}"
        yield Entity(*match.span(), "email", value if sure else None, 0.6)
    for match in compiled(_ONE_MARK).finditer(lower) if ">" in lower or "(" in lower else ():
        yield Entity(*match.span(), "email", f"{match[1]}@{match[2]}.{match[3]}", 0.6)
    for match in compiled(_GMAIL_NAME).finditer(lower):
        if not match[1].isalpha():
            yield Entity(*match.span(1), "email", f"{match[1]}@gmail.com", 0.6)


def _at_one_domain(text: str, lower: str) -> Iterator[Entity]:
    """Reads "{jo, ann}@example.edu". The last name's span takes in the domain."""
    for listed in compiled(_NAMES).finditer(lower):
        domain = read_domain(text, lower, listed.end())
        if (
            not domain
            or "." not in domain.host
            or listed.lastgroup not in ("sign", "word", "plain")
        ):
            continue
        is_spelled = any(len(dot.strip()) > 1 for dot in domain.dots)
        if listed[0][0] == "{" or listed["plain"] == "@" or listed["sign"] or is_spelled:
            for name in compiled(_NAME).finditer(lower, *listed.span("names")):
                end = domain.end if name.end() == listed.end("names") else name.end()
                yield Entity(name.start(), end, "email", f"{name[0]}@{domain.host}", 0.85)


def _backwards(lower: str) -> Iterator[Entity]:
    for match in compiled(_BACKWARDS).finditer(lower) if "@" in lower else ():
        ending = match["ending"][::-1]
        if ending not in USUAL_ENDINGS or match[0].rpartition(".")[2] in USUAL_ENDINGS:
            continue
        # Two letters are as likely to be a name, as in "ed.smith@localhost".
        is_told = pooled_pattern("scrambled").search(lower, match.end(), match.end() + 32)
        if len(ending) > 2 or is_told or re.match(r"\w\w\.(?:oc|ca|moc)\.", match[0]):
            yield Entity(*match.span(), "email", match[0][::-1], 0.7)
