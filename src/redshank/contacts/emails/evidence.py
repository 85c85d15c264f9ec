"""Whether a name and a domain are an address, or just prose: a linear scorer of the evidence.

`weights.json` is fitted by `python -m training.email_scorer`. Fit it again after any change here.
"""

import json
import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from redshank.contacts.emails.domains import USUAL_ENDINGS, Domain
from redshank.contacts.handles.spelling import DOT_WORDS
from redshank.lang import any_of, compiled, pooled_words
from redshank.lang.dictionary import SMALL_WORDS, is_common, is_word
from redshank.platforms.names import MAIL_PROVIDERS, NAMES, NOT_CONTACTS, skeleton

MAIL_CUE = f"{any_of('mail_cue')}|[📧✉📩📨💌📬]"
CUE_BESIDE = rf"(?:{any_of('mail_label')}|[📧✉📩📨💌📬])[\s:>-]{{0,4}}$"
BEFORE_AT = pooled_words("words_before_at")
WEIGHTS = files(__package__) / "weights.json"

_AFTER_ARTICLE = rf"\b{any_of('before_common_noun')} $"
_AFTER_LABEL = r"\w {0,4}: +$"
_AFTER_HEADER = (
    r"(?:\b(?:to|cc|from|by|authors?|maintainer|contributor) {0,4}:|@author|^[> ]*from) +$"
)
_OPENING = r"(?:^|[\n(*#/])[ ]*$"
_FULL_NAME = r"\b[A-Z][a-z]*\.?(?: [A-Z]\.?)? [A-Z][a-z]+[ ,(<-]{1,3}$"
_PROSE_ENDINGS = tuple(pooled_words("prose_endings"))
_REACH = 48


class Candidate(NamedTuple):
    """What may be an address, at `start` to `end` of folded `text`. `at` stands for its "@"."""

    text: str
    lower: str
    start: int
    end: int
    at: re.Match[str]
    name: str
    domain: Domain


Judge = Callable[[Candidate], bool]


def is_address(candidate: Candidate) -> bool:
    return sum(_weights().get(fact, 0) for fact in evidence(candidate)) > 0


def is_enclosed(before: str, after: str) -> bool:
    return before.rstrip(" ").endswith("<") and after.lstrip(" ").startswith(">")


def evidence(candidate: Candidate) -> list[str]:
    """The facts that hold of a candidate, alone and with the kind of its "@"."""
    facts = _of_name(candidate.name) | _of_domain(candidate.domain) | _of_setting(candidate)
    holding = ["bias", *(fact for fact, holds in facts.items() if holds)]
    kind = _kind_of_at(candidate.at)
    if kind == "bare at" and facts["spelled dots"]:
        kind = "bare at and dot"
    return [*holding, *(f"{kind}: {fact}" for fact in holding)]


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_text("utf-8")))


def _kind_of_at(at: re.Match[str]) -> str:
    if at.lastgroup == "other":
        return "hash" if at[0] == "#" else "emoji" if at[0].strip() > "\xff" else "symbol"
    if at.lastgroup == "plain":
        return "spaced sign" if " " in at[0] else "sign"
    is_bare = compiled(any_of("everyday_at_words")).fullmatch(at[0].strip())
    return "bare at" if is_bare else "marked at"


def _of_name(name: str) -> dict[str, object]:
    return {
        "small word": name in SMALL_WORDS,
        "common word": is_common(name),
        "word": is_word(name),
        "word that at follows": name in BEFORE_AT,
        "inflected word": name.endswith(_PROSE_ENDINGS) and is_word(name),
        "role": name in pooled_words("role_mailboxes"),
        "oneself": name in pooled_words("own_mailboxes"),
        "noun": name.endswith(tuple(pooled_words("noun_endings"))) and is_word(name),
        "long word": len(name) > 5 and is_word(name),
        "platform": skeleton(name) in NAMES,
        "marked name": not name.replace("-", "").isalpha(),
        "short number": re.fullmatch(r"[\d.]{1,4}(?:[a-z]{1,3})?", name),
        "one letter": len(name) == 1,
    }


def _of_domain(domain: Domain) -> dict[str, object]:
    first, *rest = domain.host.split(".")
    ending, dots = rest[-1] if rest else "com", [dot.strip() for dot in domain.dots]
    return {
        "provider": first in MAIL_PROVIDERS
        or compiled(NOT_CONTACTS["mail_host"]).match(domain.host),
        "no dots": not dots,
        "spelled dots": any(len(dot) > 1 for dot in dots),
        "disguised dots": not {"", ".", ",", "dot", "point", "period"}.issuperset(dots),
        "spaces for dots": "" in dots,
        "odd dots": not {",", "*", "point", "period"}.isdisjoint(dots) or " . " in domain.dots,
        "sentence goes on": dots[-1:] in (["."], [".."]) and ending not in USUAL_ENDINGS,
        "subdomain": len(dots) > 1,
        "academic": compiled(NOT_CONTACTS["academic_host"]).search(domain.host),
        "service host": rest[1:] and compiled(NOT_CONTACTS["service_host"]).fullmatch(first),
        "usual ending": ending in USUAL_ENDINGS,
        "word as ending": ending not in ("com", "net") and is_common(ending),
        "small word as host": first in SMALL_WORDS,
        "small word as ending": ending in SMALL_WORDS,
        "point for dot": not {"point", "period"}.isdisjoint(dots) and ending not in USUAL_ENDINGS,
    }


def _of_setting(candidate: Candidate) -> dict[str, object]:
    text, lower, start, end, at, name, domain = candidate
    written_before, after = text[max(0, start - _REACH) : start], lower[end : end + _REACH]
    before, mark = lower[max(0, start - _REACH) : start], at[0].strip()
    near = f"{before} {after}"
    person = compiled(_FULL_NAME).search(written_before)
    parts = re.findall("[a-z]{3,}", person[0].lower()) if person else []
    return {
        "in angle brackets": is_enclosed(before, after),
        "in round brackets": before.endswith("(") and after.startswith(")"),
        "talk of mail": compiled(MAIL_CUE).search(near),
        "after word for mail": compiled(CUE_BESIDE).search(before),
        "after label": compiled(_AFTER_LABEL).search(before),
        "after header": compiled(_AFTER_HEADER).search(before),
        "space in name": " " in lower[start : at.start()]
        and not compiled(DOT_WORDS).search(lower, start, at.start()),
        "space on one side": at[0] in (" @", "@ "),
        "small words in name": len(SMALL_WORDS.intersection(lower[start : at.start()].split())) > 1,
        "after by": before.endswith(" by "),
        "at again": re.search(r"\bat\b", near),
        "after article": compiled(_AFTER_ARTICLE).search(before),
        "after to": before.endswith((" to ", " at ", " is ")),
        "after person": person,
        "made from person": any(part[:5] in name for part in parts),
        "opens line": compiled(_OPENING).search(before),
        "ends line": re.match(r" ?(?:$|[\n)*(])|  ", after),
        "whole line": re.search(r"(?:^|\n)\W*$", before)
        and re.match(r"\W*(?:$|\n)", after)
        and not is_word(name),
        "before path": re.match(r"[/(]|:\d| ?=", after),
        "capitals": mark.isalpha() and text[at.start() : at.end()].isupper(),
        "capital name": text[start].isupper(),
        "tight": " " not in at[0],
        "mark explained": "@" in near and mark in near and not mark.isalpha(),
        "mark is dot too": mark in (dot.strip() for dot in domain.dots),
    }
