"""The text of an HTML element as a visitor reads it, and the contacts that its links hide."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

_BLOCKS = {
    *("address", "article", "aside", "blockquote", "br", "button", "caption", "center", "dd"),
    *("details", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1"),
    *("h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "nav", "ol", "p", "pre"),
    *("section", "summary", "table", "tr", "ul"),
}
_SPACED = frozenset(("td", "th", "label"))
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_DECOY_LENGTH = 6
_CONTACT_LINK = re.compile(
    r"(?P<scheme>tel|sms|callto|mailto):/*(?P<targets>[^?]*)"
    r"|(?:whatsapp://|https?://(?:api|web)\.whatsapp\.com/)send/?\?(?:.*&)?phone=(?P<number>\+?\d+)"
    r"|(?P<profile>https?://(?:www\.)?(?:wa\.me|t\.me|snapchat\.com/add|instagram\.com|x\.com"
    r"|twitter\.com|onlyfans\.com|tiktok\.com)/(?!share\b|intent\b|p/|reel/)[^/?#]+)/?(?:[?#]|$)",
    re.IGNORECASE,
)


def text_of(nodes: Sequence[LexborNode]) -> str:
    """A line for each block. Inline tags add nothing, so `55<b>5</b>` stays one number."""
    pieces = []
    pending: list[tuple[LexborNode, bool] | str] = []
    for node in reversed(nodes):
        pending += ["\n", (node, False)]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            pieces.append(item)
            continue
        node, keeps_lines = item
        if node.is_text_node:
            text = node.text_content or ""
            pieces.append(text if keeps_lines else text.replace("\n", " "))
        elif node.is_element_node and not _is_decoy(node):
            gap = _gap(node)
            pieces += [gap, _stand_in(node)]
            pending.append(gap)
            if "data-cfemail" not in node.attrs:
                keeps_lines = keeps_lines or node.tag == "pre"
                children = list(node.iter(include_text=True))
                pending += [(child, keeps_lines) for child in reversed(children)]
    lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
    return "\n".join(filter(None, lines))


def link_targets(nodes: Sequence[LexborNode]) -> list[str]:
    """The phone numbers, emails and profiles that links point to, unless they show just that."""
    found = []
    for link in (link for node in nodes for link in node.css("a[href]")):
        href = (link.attrs.get("href") or "").strip()
        if "/email-protection#" in href:
            href = "mailto:" + _uncloaked(href.partition("#")[2])
        if not (match := _CONTACT_LINK.match(unquote(href))):
            continue
        if match["scheme"]:
            scheme = "mailto" if match["scheme"].lower() == "mailto" else "tel"
            targets = match["targets"].partition(";")[0].partition("&")[0].split(",")
        elif match["number"]:
            scheme, targets = "tel", ["+" + match["number"].lstrip("+")]
        else:
            found.append(match["profile"])
            continue
        shown = _bare(text_of([link]))
        found += [f"{scheme}:{each.strip()}" for each in targets if _bare(each) not in ("", shown)]
    return list(dict.fromkeys(found))


def _bare(text: str) -> str:
    return re.sub(r"[\s().-]", "", text).lower()


def _gap(node: LexborNode) -> str:
    if node.tag in _BLOCKS:
        return "\n"
    # Style sheets set links apart: "Call" beside "ann@example.com" must not read "Callann@".
    return " " if node.tag in _SPACED or (node.tag == "a" and "href" in node.attrs) else ""


def _stand_in(node: LexborNode) -> str:
    if cloaked := node.attrs.get("data-cfemail"):
        return _uncloaked(cloaked)
    # Sites swap emoji, and so keycap digits, for pictures.
    alt = node.attrs.get("alt") or "" if node.tag == "img" else ""
    return alt if len(alt) <= 3 and not alt.isascii() else ""


def _is_decoy(node: LexborNode) -> bool:
    """A few hidden characters corrupt a number. A whole hidden one is behind "Show phone"."""
    if "hidden" not in node.attrs and not _HIDDEN.search(node.attrs.get("style") or ""):
        return False
    child = node.first_child
    if child is None or child.next is not None or not child.is_text_node:
        return False
    return len((child.text_content or "").strip()) <= _DECOY_LENGTH


def _uncloaked(code: str) -> str:
    """Cloudflare rewrites every email on a page as hex, each byte XORed with the first."""
    try:
        key, *rest = bytes.fromhex(code)
    except ValueError:
        return ""
    return bytes(byte ^ key for byte in rest).decode(errors="replace")
