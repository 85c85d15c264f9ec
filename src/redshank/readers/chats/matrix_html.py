"""The quotations and links in a Matrix message's formatted body."""

import re
from collections import Counter
from html.parser import HTMLParser

from redshank.readers.chats.drafts import with_quotations
from redshank.readers.hyperlinks import with_target

_BLOCKS = {"p", "div", "br", "li", "tr", "pre", "blockquote", *(f"h{n}" for n in range(1, 7))}


def as_shown(body: str, html: str) -> str:
    """The plain body, unless the formatted one has a quotation, or a link that the body lacks."""
    if not re.search(r"(?i)<blockquote|href", html):
        return body
    shown = _Shown()
    # The parser raises on a malformed section of this kind, which no client writes.
    shown.feed(html.replace("<![", "&lt;!["))
    shown.close()
    has_quotation = any(is_quoted and piece.strip() for piece, is_quoted in shown.pieces)
    if has_quotation or any(with_target(body, target) != body for target in shown.targets):
        return re.sub(r"\n+", "\n", with_quotations(shown.pieces)).strip()
    return body


class _Shown(HTMLParser):
    """Gathers (text, whether it is quoted), without the copy of a message that a reply answers."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[tuple[str, bool]] = []
        self.targets: list[str] = []
        self._open: Counter[str] = Counter()
        self._link: tuple[int, str] | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_data("\n" * (tag in _BLOCKS))
        self._open[tag] += 1
        target = dict(attrs).get("href") if tag == "a" and not self._open["mx-reply"] else None
        if target and not target.startswith("https://matrix.to/"):  # That is a mention.
            self._link = len(self.pieces), target

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self._link:
            (start, target), self._link = self._link, None
            label = "".join(text for text, _ in self.pieces[start:])
            self.handle_data(with_target(label, target)[len(label) :])
            self.targets.append(target)
        self._open[tag] = max(0, self._open[tag] - 1)
        self.handle_data("\n" * (tag in _BLOCKS))

    def handle_data(self, data: str) -> None:
        if data and not self._open["mx-reply"]:
            self.pieces.append((data, self._open["blockquote"] > 0))
