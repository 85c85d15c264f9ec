"""Contact cards as text, so that their numbers and handles are found like typed ones."""

import quopri
import re
from collections.abc import Iterable

from redshank.readers.chats.drafts import as_quotation, joined

_PROPERTY = re.compile(r'(?:[\w-]++\.)?([\w-]++)((?:;(?:"[^"]*+"|[^:"])*+)?):(.*)')
_DETAILS = {"TEL", "EMAIL", "URL", "IMPP", "X-SOCIALPROFILE"}
_WORDS = {"FN", "NICKNAME", "ORG", "TITLE", "NOTE"}
_DETAIL = re.compile(r"[\d\s()+./#*\u202a-\u202e-]{3,40}|(?:\w+: )?[^\s>]\S*")


def card_text(name: str, details: Iterable[str]) -> str:
    """The name as a quotation, since anyone may have written it, then a detail on each line."""
    given = dict.fromkeys(" ".join(each.split()) for each in details)
    lines = (each if _DETAIL.fullmatch(each) else as_quotation(each) for each in given)
    return joined(as_quotation(name), *lines)


def vcard_text(vcards: str) -> str:
    """Of every card in a vCard file, from version 2.1 to 4. Empty if it holds none."""
    cards = re.split(r"(?im)^\W{0,3}BEGIN:VCARD", vcards)[1:]
    return joined(*map(_one_card, cards))


def _one_card(card: str) -> str:
    words: list[str] = []
    details: list[str] = []
    parts_of_name = ""
    lines = iter(re.split(r"\r\n?|\n", re.sub(r"\r?\n[ \t]", "", card)))
    for line in lines:
        if (found := _PROPERTY.fullmatch(line)) is None:
            continue
        name, parameters, value = found[1].upper(), found[2], found[3]
        if "QUOTED-PRINTABLE" in parameters.upper():
            pieces = [value]
            while pieces[-1].endswith("="):
                pieces.append(next(lines, ""))
            value = quopri.decodestring("\n".join(pieces).encode()).decode(errors="replace")
        value = re.sub(r"\\(.)", lambda match: "\n" if match[1] in "nN" else match[1], value)
        if name == "N":
            parts_of_name = " ".join(filter(None, reversed(value.split(";")[:2])))
        elif name in _WORDS:
            words.append(value.strip(";"))
        elif name in _DETAILS:
            details.append(_detail(name, parameters, value))
    return card_text(joined(*words) or parts_of_name, details)


def _detail(name: str, parameters: str, value: str) -> str:
    """A bare handle means nothing without the name of its app."""
    value = re.sub(r"(?i)^(?:tel|mailto|x-apple):", "", value.strip())
    app = re.search(r'(?i);(?:x-service-)?type="?(?!pref|home|work)(\w+)', parameters)
    if name in ("IMPP", "X-SOCIALPROFILE") and app and ":" not in value:
        return f"{app[1]}: {value}"
    return value
