"""Scan results as a table for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from tabulate import tabulate

from redshank.output import printable
from redshank.records import Lead, ScanResult

OTHERS_SHOWN = 20
"""Alerts and chats that were not assessed are always listed; the rest, up to this many."""
_HEADERS = ("Risk", "Status", "Conversation", "Messages", "Who", "From line", "Why")
_ALIGN = ("right", "left", "left", "right", "left", "right", "left")
_NAME_WIDTH = 32
_WHY_WIDTH = 44
_CAUTION = (
    'An alert is a lead for a trained person to review, not a finding. "No alert" does not mean '
    "safe."
)


def scan_table(results: Sequence[ScanResult], *, show_all: bool = False) -> str:
    """`results` come ranked."""
    others = [result for result in results if result.assessed and not result.alert]
    hidden = set() if show_all else {result.conversation for result in others[OTHERS_SHOWN:]}
    rows = [row for result in results if result.conversation not in hidden for row in _rows(result)]
    lines = [tabulate(rows, _HEADERS, disable_numparse=True, colalign=_ALIGN), ""]
    if hidden:
        lines.append(f"Not listed: {len(hidden):,} more without an alert. --all lists them.")
    lines.append(
        f"Conversations: {len(results):,}. Alerts: {sum(r.alert for r in results):,}, of which "
        f"urgent: {sum(r.urgent for r in results):,}. "
        f"Not assessed: {sum(not r.assessed for r in results):,}."
    )
    return "\n".join([*lines, _CAUTION, ""])


def _rows(result: ScanResult) -> Iterator[tuple[str, ...]]:
    # Rounded down, so that a chat with no alert never shows the risk of one.
    risk = f"{int(round(result.risk * 100, 6)) / 100:.2f}"
    chat = (risk, _status(result), _name(result.conversation), f"{result.messages:,}")
    notes = [result.reason] if result.reason else []
    if result.minor and result.risk:
        notes.append("a stated age is under 18 (unverified)")
    if not result.leads:
        signs = dict.fromkeys(sign for line in result.lines for sign in line.signs)
        marked = [f"marked: {', '.join(signs)}"] if signs else []
        yield (*chat, "", "", _why([*marked, *notes]))
    for lead in result.leads:
        who = _name(result.names.get(lead.author, lead.author))
        yield (*chat, who, str(lead.line), _why([*_evidence(lead), *notes]))
        chat, notes = ("", "", "", ""), []


def _status(result: ScanResult) -> str:
    if result.alert:
        return "URGENT" if result.urgent else "ALERT"
    return "no alert" if result.assessed else "not assessed"


def _evidence(lead: Lead) -> Iterator[str]:
    if lead.urgent:
        yield "threat of exposure"
    # The no-break space keeps a sign and its line together when the cell is wrapped.
    yield ", ".join(f"{sign}\u00a0({line})" for sign, line in lead.evidence.items())
    if lead.mutual:
        yield f"shown by both: {', '.join(lead.mutual)}"


def _why(parts: Sequence[str]) -> str:
    return textwrap.fill("; ".join(parts), _WHY_WIDTH).replace("\u00a0", " ")


def _name(text: str) -> str:
    """Wrapped and never cut, since keys often differ only at their ends."""
    return textwrap.fill(printable(text), _NAME_WIDTH)
