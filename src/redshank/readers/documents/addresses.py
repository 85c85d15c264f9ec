"""Which saves are of the same page, and how they become one document."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from redshank.readers.documents.format import MAX_DOCUMENT_LENGTH, Listing

_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|msclkid|igshid|mc_[ce]id")
_FRAGMENT_LENGTH = 20


def address(url: str | None) -> str | None:
    """`url` without what varies between visits: `example.com/ad/7?page=2`."""
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.netloc:
        return None
    pairs = parse_qsl(parts.query, keep_blank_values=True, errors="surrogateescape")
    query = urlencode(
        sorted(pair for pair in pairs if not _TRACKING.fullmatch(pair[0])), errors="surrogateescape"
    )
    # Single-page sites keep the listing's number after the "#".
    route = parts.fragment if re.search(r"[/!=]|\d{3}", parts.fragment) else ""
    host = parts.netloc.lower().removeprefix("www.")
    path = unquote(parts.path, errors="surrogateescape").rstrip("/")
    return host + path + (query and f"?{query}") + (route and f"#{route}")


def host(url: str | None) -> str:
    return re.split(r"[/?#:]", address(url) or "")[0]


def names_one_page(url: str) -> bool:
    """Sites often declare their home or category page as canonical for every listing."""
    rest = (address(url) or "").removeprefix(host(url))
    return bool(re.search(r"\d|[-_]\w+[-_]", rest))


def merged(saves: Sequence[Listing]) -> list[Listing]:
    """The first save, followed by what each later one adds. More than one only past the limit."""
    documents = [saves[0]]
    seen = set(saves[0].text.split("\n"))
    texts, additions = {saves[0].text}, set()
    for save in saves[1:]:
        if save.text in texts:
            added = ""
        else:
            texts.add(save.text)
            lines = save.text.split("\n")
            runs = [run for run in _new_runs(lines, seen) if run not in additions]
            seen.update(lines)
            additions.update(runs)
            added = "".join(f"\n\n{run}" for run in runs)
        last = documents[-1]
        if len(last.text) + len(added) > MAX_DOCUMENT_LENGTH:
            documents.append(save)
            continue
        documents[-1] = replace(
            last,
            text=last.text + added,
            title=last.title or save.title,
            date=last.date or save.date,
            location=last.location or save.location,
        )
    return documents


def _new_runs(lines: Sequence[str], seen: set[str]) -> list[str]:
    """New lines with the short ones around them, which may be a label or part of a number."""
    runs: list[list[str]] = [[]]
    for line in lines:
        if line not in seen or len(line) <= _FRAGMENT_LENGTH or line.endswith(":"):
            runs[-1].append(line)
        elif runs[-1]:
            runs.append([])
    return ["\n".join(run) for run in runs if not seen.issuperset(run)]
