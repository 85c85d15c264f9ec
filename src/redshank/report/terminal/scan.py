"""Scan results as a table for a terminal."""

import textwrap
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain

from tabulate import tabulate

from redshank.chat.signs.definitions import Sign, why_urgent
from redshank.output import printable
from redshank.records import Lead, Relay, ScanResult

OTHERS_SHOWN = 20
"""Alerts and chats that were not assessed are always listed; the rest, up to this many."""
PAGE_ROWS = 5_000
_HEADER_MARGIN = 2
"""What tabulate adds to a header's width."""
_HEADERS = ("Risk", "Status", "Conversation", "Messages", "Who", "From line", "Why")
_ALIGN = ("right", "left", "left", "right", "left", "right", "left")
_NAME_WIDTH = 32
_WHY_WIDTH = 44
CAUTION = (
    'An alert is a lead for a trained person to review, not a finding. "No alert" does not mean '
    "safe."
)


def scan_table(
    ranked: Callable[[], Iterable[ScanResult]], signs: Sequence[Sign], *, show_all: bool
) -> Iterator[str]:
    """The table's text, a page at a time. Each call of `ranked` gives the results anew."""
    totals: Counter[str] = Counter()
    pages = _pages(ranked(), signs, show_all, totals)
    table = _table(next(pages, []), _HEADERS)
    if second := next(pages, None):
        # All pages must have the same columns, so they are measured first.
        tables = chain([table], (_table(page, _HEADERS) for page in chain([second], pages)))
        widths = reduce(lambda one, other: list(map(max, one, other)), map(_widths, tables))
        headers = [
            (str.ljust if side == "left" else str.rjust)(header, width - _HEADER_MARGIN)
            for header, side, width in zip(_HEADERS, _ALIGN, widths, strict=True)
        ]
        for number, page in enumerate(_pages(ranked(), signs, show_all, Counter())):
            yield _table(page, headers).split("\n", 2 if number else 0)[-1] + "\n"
    else:
        yield table + "\n"
    yield "\n"
    if totals["hidden"]:
        yield f"Not listed: {totals['hidden']:,} more without an alert. --all lists them.\n"
    yield (
        f"Conversations: {totals['all']:,}. Alerts: {totals['alert']:,}, of which "
        f"urgent: {totals['urgent']:,}. Not assessed: {totals['unassessed']:,}.\n{CAUTION}\n"
    )


def _pages(
    results: Iterable[ScanResult], signs: Sequence[Sign], show_all: bool, totals: Counter[str]
) -> Iterator[list[tuple[str, ...]]]:
    page: list[tuple[str, ...]] = []
    for result in results:
        is_other = result.assessed and not result.alert
        totals["all"] += 1
        totals["alert"] += result.alert
        totals["urgent"] += result.urgent
        totals["unassessed"] += not result.assessed
        totals["other"] += is_other
        if is_other and totals["other"] > OTHERS_SHOWN and not show_all:
            totals["hidden"] += 1
            continue
        page += _rows(result, signs)
        if len(page) >= PAGE_ROWS:
            yield page
            page = []
    if page:
        yield page


def _table(rows: Sequence[Sequence[str]], headers: Sequence[str]) -> str:
    return tabulate(rows, headers, disable_numparse=True, colalign=_ALIGN)


def _widths(table: str) -> list[int]:
    return [len(rule) for rule in table.split("\n", 2)[1].split()]


def risk_text(risk: float) -> str:
    """Rounded down, so that a result with no alert never shows the risk of one."""
    return f"{int(round(risk * 100, 6)) / 100:.2f}"


def _rows(result: ScanResult, signs: Sequence[Sign]) -> Iterator[tuple[str, ...]]:
    risk = risk_text(result.risk)
    chat = (risk, _status(result), wrapped_name(result.conversation), f"{result.messages:,}")
    notes = [result.reason] if result.reason else []
    if result.minor and result.risk:
        notes.append("a stated age is under 18 (unverified)")
    if not result.alert:
        marks = dict.fromkeys(sign for line in result.lines for sign in line.signs)
        marked = [f"marked: {', '.join(marks)}"] if marks else []
        yield (*chat, "", "", _why([*marked, *notes]))
    for lead in result.leads:
        who = wrapped_name(result.names.get(lead.author, lead.author))
        yield (*chat, who, str(lead.line), _why([*_evidence(lead, signs), *notes]))
        chat, notes = ("", "", "", ""), []
    for relay in result.relays:
        passed_on = _passed_on(relay, result.names.get(relay.by, relay.by))
        why = _why([*passed_on, *_evidence(relay, signs), *notes])
        yield (*chat, "(unknown)", str(relay.line), why)
        chat, notes = ("", "", "", ""), []


def _status(result: ScanResult) -> str:
    if result.alert:
        return ("URGENT" if result.urgent else "ALERT") + ("\nrelayed" if result.relayed else "")
    return "no alert" if result.assessed else "not assessed"


def _passed_on(relay: Relay, name: str) -> Iterator[str]:
    yield f"passed on by {printable(name)}, who may need help"
    yield "who wrote the lines is unknown"
    if relay.claimed_senders:
        yield f"the app says from {', '.join(map(printable, relay.claimed_senders))}"


def _evidence(lead: Lead | Relay, signs: Sequence[Sign]) -> Iterator[str]:
    if lead.urgent:
        yield printable(why_urgent(signs, lead.evidence).removeprefix("a "))
    # The no-break space keeps a sign and its line together when the cell is wrapped.
    yield ", ".join(f"{sign}\u00a0({line})" for sign, line in lead.evidence.items())
    if isinstance(lead, Lead) and lead.mutual:
        yield f"shown by both: {', '.join(lead.mutual)}"
    if sentence := lead.explanation:
        yield printable(sentence[0].lower() + sentence[1:-1])


def _why(parts: Sequence[str]) -> str:
    return textwrap.fill("; ".join(parts), _WHY_WIDTH).replace("\u00a0", " ")


def wrapped_name(text: str) -> str:
    """Wrap a name to fit its column. It is never cut: keys often differ only at their ends.

    A left-to-right mark ends each right-to-left line, or it would draw in the next column's digits.
    """
    return "\n".join(
        line + "\u200e" * any(unicodedata.bidirectional(char) in ("R", "AL") for char in line)
        for line in textwrap.wrap(printable(text), _NAME_WIDTH)
    )
