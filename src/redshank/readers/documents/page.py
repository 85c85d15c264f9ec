"""One page's HTML as documents. Scripts are not run, and nothing is fetched."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborHTMLParser, LexborNode

from redshank.errors import RecordError
from redshank.readers.account import Account
from redshank.readers.documents.addresses import address, host, names_one_page
from redshank.readers.documents.clutter import find_listings
from redshank.readers.documents.format import Listing
from redshank.readers.documents.markup import link_targets, text_of, with_cut_marked
from redshank.readers.documents.selectors import Selectors, SiteSelectors
from redshank.records import CUT

MAX_DEPTH = 500
"""Elements within one another. Browsers stop at about this depth too."""

TEASER = "listing teaser"

_NOT_TEXT = "script, style, noscript, template, svg, iframe, object, select, textarea"
# Browsers and the SingleFile extension each record the address in a comment.
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(\S+?)(?:\s|-->)"
)
_DATES = (
    "[itemprop=datePosted], [itemprop=datePublished]",
    "time",
    ".date, .posted, .post-date, .published, .posted-date, #date",
)
_LOCATIONS = ("[itemprop=addressLocality]", ".location, #location, .city, .locality")
_TITLE_BREAK = re.compile(r" [|·»] | [-–—] (?=\D)")
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]{0,40})(?=[\s>])")
_NEEDS_NO_END = {
    *"area br col dd dt hr img input li link meta option p source td th tr wbr".split(),
    *"circle line path polygon rect stop use".split(),
}
_MAX_UNCLOSED = 10_000


def read_page(
    html: str, url: str | None, sites: SiteSelectors, account: Account, is_cut: bool = False
) -> Iterator[Listing]:
    """The listings on a page, usually one. Raises RecordError."""
    tree = _parse(with_cut_marked(html) if is_cut else html)
    if url is None and (saved := _SAVED_FROM.search(html, 0, 4096)) and address(saved[1]):
        url = saved[1]
    declared = _value(tree.css_first("link[rel=canonical], meta[property='og:url']"))
    page = address(url) or (address(declared) if declared and names_one_page(declared) else None)
    url = url or (declared if page else None)
    selectors = sites.of(host(url or declared))
    title = _value(tree.css_first("meta[property='og:title']")) or _value(tree.css_first("title"))
    date = _value(tree.css_first("meta[property='article:published_time'], meta[name=date]"))
    date = date or _structured(tree, "datePosted|datePublished")
    location = _structured(tree, "addressLocality")
    for node in tree.css(", ".join(filter(None, (_NOT_TEXT, selectors.ignore)))):
        node.decompose(recursive=False)
    if tree.body is None:
        return
    chosen = [] if selectors.record else _chosen_fields(tree.root or tree.body, selectors)
    listings = _listings(tree.body, selectors, account)
    is_alone = len(listings) == 1 and not selectors.record
    for scope, nodes in listings:
        own_title, own_date, own_location = chosen if is_alone else _chosen_fields(scope, selectors)
        heading = own_title or _first(scope, ("h1",) if is_alone else ("h1, h2, h3, h4",))
        if is_alone and not heading and title:
            # Sites put their own name, and sometimes their number, after the listing's title.
            heading = _TITLE_BREAK.split(title)[0]
        text = text_of(nodes)
        text = "\n".join(filter(None, (text, *link_targets(nodes))))
        if text not in ("", CUT):
            if heading and heading not in " ".join(text.split()):
                text = f"{heading}\n{text}"
            yield Listing(
                "",
                text,
                title=heading,
                date=own_date or (date if is_alone else None) or _first(scope, _DATES),
                location=own_location
                or _first(scope, _LOCATIONS)
                or (is_alone and location)
                or None,
                url=url,
                # Search results change between saves, so only equal listings are repeats.
                address=page and (page if is_alone else f"{page} {text}"),
            )


def _parse(html: str) -> LexborHTMLParser:
    too_deep = RecordError(f"has elements nested more than {MAX_DEPTH} deep")
    # Parsing takes time in proportion to the square of the depth, so look before leaping.
    unclosed: Counter[str] = Counter()
    total = 0
    for closing, name in _TAG.findall(html):
        name = name.lower()
        if name not in _NEEDS_NO_END and (not closing or unclosed[name]):
            step = -1 if closing else 1
            unclosed[name] += step
            if (total := total + step) > _MAX_UNCLOSED:
                raise too_deep
    tree = LexborHTMLParser(html, scripting=True)
    level = [tree.root] if tree.root else []
    for _ in range(MAX_DEPTH):
        if not (level := [child for node in level for child in node.iter()]):
            return tree
    raise too_deep


def _listings(
    body: LexborNode, selectors: Selectors, account: Account
) -> list[tuple[LexborNode, list[LexborNode]]]:
    """Each listing's element, and the elements that hold its text."""
    if selectors.record:
        scopes = _outermost(body, selectors.record, "record")
    elif selectors.body:
        scopes = [body]
    else:
        scopes, teasers = find_listings(body)
        account.left_out[TEASER] += teasers
    if not selectors.body:
        return [(scope, [scope]) for scope in scopes]
    _outermost(body, selectors.body, "body")
    return [
        (scope, _outermost(scope, selectors.body, "body") if scope.css(selectors.body) else [scope])
        for scope in scopes
    ]


def _outermost(scope: LexborNode, selector: str, name: str) -> list[LexborNode]:
    found: list[LexborNode] = []
    covered: set[int] = set()
    for node in scope.css(selector):
        if node.mem_id not in covered:
            found.append(node)
            covered.update(each.mem_id for each in node.traverse())
    if not found:
        raise RecordError(f'has nothing that matches the "{name}" selector')
    return found


def _chosen_fields(scope: LexborNode, selectors: Selectors) -> list[str | None]:
    chosen = (selectors.title, selectors.date, selectors.location)
    return [_value(scope.css_first(each)) if each else None for each in chosen]


def _first(scope: LexborNode, selectors: Sequence[str]) -> str | None:
    return next(filter(None, (_value(scope.css_first(each)) for each in selectors)), None)


def _value(node: LexborNode | None) -> str | None:
    if node is None:
        return None
    given = node.attrs.get("datetime") or node.attrs.get("content")
    if node.tag == "link":
        given = node.attrs.get("href")
    return " ".join((given or text_of([node])).split()) or None


def _structured(tree: LexborHTMLParser, names: str) -> str | None:
    """A plain value from the page's schema.org data, which is often not quite valid JSON."""
    for script in tree.css("script[type='application/ld+json']"):
        if match := re.search(rf'"(?:{names})"\s*:\s*"([^"\\]+)"', script.text()):
            return match[1]
    return None
