"""Finding a page's own listing among its menus, footers and other advertisers' listings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from statistics import median

from selectolax.lexbor import LexborNode

from redshank.lang import pooled_pattern

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CONTACT_SHAPE = re.compile(r"@|(?:\d\W{0,3}){7}")
_CAPTION_LENGTH = 40
_MANY_CARDS = 8


def find_listings(body: LexborNode) -> tuple[list[LexborNode], int]:
    """Strip `body` of clutter. Gives an element for each listing, and a count of teasers cut."""
    root = _main(body)
    protected = {node.mem_id for node in _lineage(_anchor(root))}
    for node in _clutter(root, protected):
        node.decompose(recursive=False)
    _cut_under_headings(root, protected)
    articles = root.css("article")
    is_an_article = any(each.mem_id in protected for each in articles)
    others = [
        each for each in articles if is_an_article and not _is_in_own_article(each, protected)
    ]
    cards = [card for card in _cards(root) if card.mem_id not in protected]
    teasers = list({node.mem_id: node for node in (*cards, *others)}.values())
    for teaser in teasers:
        teaser.decompose(recursive=False)  # This only detaches it.
    if len(cards) > 1 and not is_an_article and _is_page_of_results(root, cards):
        return ([root] if _rest_length(root) > _CAPTION_LENGTH else []) + cards, 0
    return [root], len(teasers)


def _is_in_own_article(node: LexborNode, protected: set[int]) -> bool:
    return any(each.tag == "article" and each.mem_id in protected for each in _lineage(node))


def _is_page_of_results(rest: LexborNode, cards: list[LexborNode]) -> bool:
    """Whether the cards are the page, and not teasers beside a listing."""
    lengths = [_length(card) for card in cards]
    if _rest_length(rest) > max(median(lengths), sum(lengths) / 10):
        return False
    has_link = rest.css_first('a[href^="tel:"], a[href^="mailto:"]') is not None
    return len(cards) >= _MANY_CARDS or not (has_link or _CONTACT_SHAPE.search(rest.text()))


def _rest_length(rest: LexborNode) -> int:
    return _length(rest) - sum(map(_length, rest.css("h1")))


def _main(body: LexborNode) -> LexborNode:
    """The page's <main>, or its whole body if the seller's contact box stands beside that."""
    main = body.css_first("main, [role=main]")
    if main is None or not _length(main):
        return body
    inside = {node.mem_id for node in main.traverse()}
    beside = (node for node in body.css("aside, div, section") if node.mem_id not in inside)
    return body if any(map(_is_own_contact, beside)) else main


def _anchor(root: LexborNode) -> LexborNode:
    """The listing's heading or text. What holds it is never clutter, whatever its class."""
    for node in root.css("h1, [itemprop=description], [itemprop=articleBody]"):
        if node.css_first("a[href], img") is None and not _is_in_masthead(node):
            return node
    for node in root.css("h2"):
        is_others = node.css_first("a[href]") or _heads_others(node)
        if not is_others and not any(map(_is_furniture, _lineage(node))):
            return node
    return root


def _lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def _is_furniture(node: LexborNode) -> bool:
    if node.tag in ("aside", "nav", "footer"):
        return True
    name = _name(node)
    if node.tag == "body" or not _says("page_furniture", name):
        return False
    # `content-sidebar-wrap` holds the listing as well as the sidebar.
    return not (
        _says("page_wrapper", name)
        and not _says("page_site_wide", name)
        and any(
            each.mem_id != node.mem_id
            for each in node.css("aside, [class*=sidebar i], [id*=sidebar i]")
        )
    )


def _is_in_masthead(node: LexborNode) -> bool:
    in_header = False
    while (parent := node.parent) is not None and parent.tag != "body":
        if parent.tag in ("article", "main"):
            return False
        in_header = in_header or parent.tag in ("header", "nav", "aside") or parent.id == "header"
        node = parent
    return in_header


def _name(node: LexborNode) -> str:
    """The words in an element's id, role and classes: `class="relatedAds"` is "related ads"."""
    attributes = node.attributes
    names = " ".join(attributes.get(each) or "" for each in ("id", "role", "class", "aria-label"))
    # "has-sidebar" and "category-related" describe a wrapper; they do not name it.
    names = re.sub(r"(?<!\S)(?:has|with|no|is|tag|category|layout)[-_]\S*", "", names)
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", names)).lower()


def _says(role: str, name: str) -> bool:
    return pooled_pattern(role).search(name) is not None


def _heads_others(heading: LexborNode) -> bool:
    return pooled_pattern("others_heading").match(heading.text().strip().lower()) is not None


def _is_own_contact(node: LexborNode) -> bool:
    name = _name(node)
    if _says("page_other_listings", name) or _says("page_site_wide", name):
        return False
    if _says("page_seller", name):
        return True
    first = next(node.iter(), None)
    heading = first.text().lower() if first is not None and first.tag in _HEADINGS else ""
    return bool(pooled_pattern("seller_heading").fullmatch(heading))


def _clutter(root: LexborNode, protected: set[int]) -> list[LexborNode]:
    found = []
    pending = [(child, root.tag != "body") for child in root.iter()]
    while pending:
        node, in_content = pending.pop()
        if not node.is_element_node:
            continue
        name = _name(node)
        if node.mem_id not in protected:
            if node.tag == "nav" or _says("page_other_listings", name):
                found.append(node)
                continue
            is_edge = node.tag in ("header", "footer")
            if (is_edge and not in_content) or (
                node.tag != "footer"
                and _is_furniture(node)
                and not _belongs_to_listing(node, name, in_content)
            ):
                is_site_wide = is_edge or _says("page_site_wide", name)
                if not is_site_wide and (box := _seller_box(node)):
                    children = node.iter(include_text=True)
                    found += [child for child in children if child.mem_id != box.mem_id]
                    pending += [(child, True) for child in box.iter()]
                else:
                    found.append(node)
                continue
        in_content = in_content or node.tag in ("article", "main") or _says("page_card", name)
        pending += [(child, in_content) for child in node.iter()]
    return found


def _belongs_to_listing(node: LexborNode, name: str, in_content: bool) -> bool:
    """Whether what looks like furniture is the listing's own, as a `card-footer` is."""
    if "site" in name or "safety" in name:
        return False
    if _says("page_card_edge", name):
        return True
    is_box = node.tag == "aside" and "contact" in name
    return _is_own_contact(node) or is_box or (in_content and _says("page_own_contact", name))


def _seller_box(sidebar: LexborNode) -> LexborNode | None:
    """A sidebar's box about the seller. Several such boxes are about other sellers."""
    boxes = []
    for node in sidebar.iter():
        if node.tag in _HEADINGS and _heads_others(node):
            break
        if node.is_element_node and _is_own_contact(node):
            boxes.append(node)
    return boxes[0] if len(boxes) == 1 else None


def _cut_under_headings(root: LexborNode, protected: set[int]) -> None:
    """Remove "Similar listings" and what follows it, up to the next heading of a higher rank."""
    cut: set[int] = set()
    for heading in root.css("h2, h3, h4, h5, h6"):
        if heading.mem_id in cut or not _heads_others(heading):
            continue
        start = heading
        while (parent := start.parent) is not None and parent.mem_id not in protected:
            # A heading may share a small wrapper with an icon; measuring a large one is slow.
            if next(islice(parent.iter(), 3, None), None) or _length(parent) > _length(heading):
                break
            start = parent
        node: LexborNode | None = start
        while node is not None and node.mem_id not in protected:
            if node.mem_id != start.mem_id and _ends_section(node, heading):
                break
            following = node.next
            cut.update(each.mem_id for each in node.traverse())
            node.decompose(recursive=False)
            node = following


def _ends_section(node: LexborNode, heading: LexborNode) -> bool:
    is_peer = node.tag in _HEADINGS and (node.tag or "") <= (heading.tag or "")
    return is_peer and node.css_first("a[href]") is None


def _cards(root: LexborNode) -> list[LexborNode]:
    """Like elements side by side that each are an article, or have a title or a link onward."""
    cards: list[LexborNode] = []
    pending = [root]
    while pending:
        alike = defaultdict(list)
        for child in pending.pop().iter():
            if child.is_element_node:
                first_class = (child.attrs.get("class") or "").split()[:1]
                alike[child.tag, *first_class].append(child)
        for siblings in alike.values():
            matching = [each for each in siblings if len(siblings) > 1 and _is_card(each)]
            if len(matching) > max(1, len(siblings) / 2):
                cards += matching
            else:
                pending += reversed(siblings)
    return cards


def _is_card(node: LexborNode) -> bool:
    if node.tag == "article":
        return True
    if node.tag not in ("div", "li", "tr", "section"):
        return False
    is_named = _says("page_result", _name(node))
    linked = ":is(h2, h3, h4) a[href], a[href] :is(h2, h3, h4)"
    links = node.css("a[href]" if is_named else linked)
    return any(
        not re.match(r"(?:tel|sms|mailto):|#", link.attrs.get("href") or "") for link in links
    )


def _length(node: LexborNode) -> int:
    return len("".join(node.text().split()))
