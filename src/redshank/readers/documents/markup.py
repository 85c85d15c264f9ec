"""The text of an HTML element as a visitor reads it, and the contacts that its links hide."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from redshank.platforms.invites import find_invites
from redshank.platforms.profiles import DIAL_LINKS, find_profiles
from redshank.readers.documents.seams import Seam
from redshank.records import CUT

_BLOCKS = {
    *("address", "article", "aside", "blockquote", "br", "button", "caption", "center", "dd"),
    *("details", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1"),
    *("h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "nav", "ol", "p", "pre"),
    *("section", "summary", "table", "tr", "ul"),
}
_SPACED = frozenset(("td", "th", "label"))
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_DECOY_LENGTH = 6
_SHORT_PIECE = 100
_CONTACT_LINK = re.compile(
    r"(?P<scheme>tel|sms|callto|mailto):/*(?P<targets>[^?]*)"
    r"|(?:whatsapp://|https?://(?:api|web)\.whatsapp\.com/)send/?\?(?:.*&)?phone=(?P<number>\+?\d+)"
    rf"|(?P<chat>(?:https?://(?:www\.)?)?(?:{'|'.join(DIAL_LINKS.values())})\+?\d+)",
    re.IGNORECASE,
)
_STYLED_APART = re.compile(
    r"display\s*:\s*(?:block|flex|grid|table|list-item)|float\s*:\s*(?:left|right)"
    r"|(?:margin|padding)(?:-left|-right)?\s*:\s*[0.]*[1-9]",
    re.IGNORECASE,
)
_ENDED = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_HALF_A_TAG = re.compile(r"<(?:(/?)([a-zA-Z][\w-]*+)|[/!]|\Z)[^>]*+\Z")
_HALF_A_CHARACTER = re.compile(r"(?:&#?\w{0,32}|\ufffd{1,3})\Z")


def with_cut_marked(html: str) -> str:
    """A page that breaks off, with `CUT` in the place of whatever it breaks off in."""
    if _ENDED.search(html, max(0, len(html) - 100)):
        return html
    # A parser would drop the mark with an unfinished tag.
    if tag := _HALF_A_TAG.search(html, html.rfind(">") + 1):
        is_block = (tag[2] or "").lower() in _BLOCKS
        html = html[: tag.start()] + (f"<{tag[1]}{tag[2]}>" if is_block else "")
    elif half := _HALF_A_CHARACTER.search(html, max(0, len(html) - 40)):
        html = html[: half.start()]
    return html + CUT


def text_of(nodes: Sequence[LexborNode]) -> str:
    """A line for each block. `55<b>5</b>` stays one number, and inline fields stand apart."""
    pieces = ["\n"]
    seam = Seam()

    def write(text: str) -> None:
        nonlocal seam
        if not text:
            return
        touches = not (pieces[-1][-1].isspace() or text[0].isspace() or text == CUT)
        if touches and seam.parts(pieces[-1], text):
            pieces.append(" ")
        elif touches and len(pieces[-1]) < _SHORT_PIECE:
            text = pieces.pop() + text  # The next seam is judged by the whole word before it.
        pieces.append(text)
        seam = Seam()

    pending: list[tuple[LexborNode, bool, str | None]] = [
        (node, False, None) for node in reversed(nodes)
    ]
    outermost = {node.mem_id for node in nodes}
    while pending:
        node, keeps_lines, closing = pending.pop()
        if closing is not None:
            seam.ends.append(node)
            write(closing)
        elif node.is_text_node:
            text = node.text_content or ""
            write(text if keeps_lines else text.replace("\n", " "))
        elif node.is_element_node and not _is_decoy(node):
            gap = "\n" if node.mem_id in outermost else _gap(node)
            write(gap)
            seam.starts.append(node)
            write(_stand_in(node))
            pending.append((node, keeps_lines, gap))
            if "data-cfemail" not in node.attrs:
                keeps_lines = keeps_lines or node.tag == "pre"
                children = list(node.iter(include_text=True))
                pending += [(child, keeps_lines, None) for child in reversed(children)]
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
            found += _profile(href)
            continue
        if match["scheme"]:
            scheme = "mailto" if match["scheme"].lower() == "mailto" else "tel"
            targets = re.split(";|&|,,", match["targets"])[0].split(",")
        elif match["number"]:
            found.append("wa.me/" + match["number"].lstrip("+"))
            continue
        else:
            found.append(match["chat"])
            continue
        shown = _bare(text_of([link]))
        found += [f"{scheme}:{each.strip()}" for each in targets if _bare(each) not in ("", shown)]
    return list(dict.fromkeys(found))


def _profile(href: str) -> list[str]:
    """The address as far as the account's name, if it is a profile's or an invitation's."""
    if not href.isascii():
        return []
    profile = next(find_invites(href), None) or next(find_profiles(href.lower()), None)
    if profile is None or re.search(r"[=/]https?(?::|%3a)", href[: profile.start], re.IGNORECASE):
        return []
    # A name may stand before its host, as in "mossy88.t.me".
    host_end = re.match(r"\w+://[^/?#]*|", href)
    return [href[: max(profile.end, host_end.end() if host_end else 0)]]


def _bare(text: str) -> str:
    return re.sub(r"[\s().-]", "", text).lower()


def _gap(node: LexborNode) -> str:
    if node.tag in _BLOCKS:
        return "\n"
    # Style sheets set links apart: "Call" beside "ann@example.com" must not read "Callann@".
    if node.tag in _SPACED or (node.tag == "a" and "href" in node.attrs):
        return " "
    return " " if _STYLED_APART.search(node.attrs.get("style") or "") else ""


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
