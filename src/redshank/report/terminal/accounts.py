"""A scan's accounts as a table for a terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from tabulate import tabulate

from redshank.accounts.results import AccountResult, PersonResult
from redshank.output import printable
from redshank.report.terminal.scan import CAUTION, OTHERS_SHOWN, PAGE_ROWS, risk_text, wrapped_name
from redshank.text import counted

_HEADERS = ("Risk", "Status", "Account", "Chats", "Approached", "Why")
_ALIGN = ("right", "left", "left", "right", "right", "left")
_WHY_WIDTH = 52
_LINES_SHOWN = 3
_ACCOUNTS_SHOWN = 6


def accounts_table(ranked: Iterable[AccountResult], *, show_all: bool) -> Iterator[str]:
    """The table's text. A very long one repeats its header on each page."""
    totals: Counter[str] = Counter()
    rows = map(_row, _listed(ranked, show_all, totals))
    while page := list(islice(rows, PAGE_ROWS)):
        yield tabulate(page, _HEADERS, disable_numparse=True, colalign=_ALIGN) + "\n\n"
    if totals["hidden"]:
        yield f"Not listed: {totals['hidden']:,} more without an alert. --all lists them.\n"
    yield (
        f"Accounts: {totals['all']:,}. Alerts: {totals['alert']:,}, of which urgent: "
        f"{totals['urgent']:,}. Not fully assessed: {totals['unassessed']:,}.\n{CAUTION}\n"
    )


def _listed(
    results: Iterable[AccountResult], show_all: bool, totals: Counter[str]
) -> Iterator[AccountResult]:
    for result in results:
        is_other = not (result.alert or result.chat_alerts or _pair_alerts(result))
        totals.update(all=1, alert=result.alert, urgent=result.urgent, other=is_other)
        totals["unassessed"] += not result.assessed
        if is_other and totals["other"] > OTHERS_SHOWN and not show_all:
            totals["hidden"] += 1
        else:
            yield result


def _row(result: AccountResult) -> tuple[str, ...]:
    names = list(dict.fromkeys(filter(None, (result.name, result.account))))
    if isinstance(result, PersonResult):
        names += (f"= {key}" for key in result.accounts[:_ACCOUNTS_SHOWN])
        if more := len(result.accounts[_ACCOUNTS_SHOWN:]):
            names.append(f"and {more:,} more")
    return (
        risk_text(result.risk),
        _status(result),
        "\n".join(map(wrapped_name, names)),
        f"{result.conversations:,}",
        f"{result.approached:,} of {result.people:,}",
        "\n".join(textwrap.fill(printable(part), _WHY_WIDTH) for part in _why(result)),
    )


def _status(result: AccountResult) -> str:
    if result.alert:
        return ("URGENT" if result.urgent else "ALERT") + ("\nrelayed" if result.relayed else "")
    if result.chat_alerts or _pair_alerts(result):
        return "chat alert"
    return "no alert" if result.assessed else "not assessed"


def _why(result: AccountResult) -> Iterator[str]:
    if result.explanation:
        yield result.explanation
        if result.minors:
            yield f"Stated ages under 18 (unverified): {result.minors:,}."
        for one in result.evidence[:_LINES_SHOWN]:
            yield f"{one.sign}: {one.conversation}, line {one.line}"
        if more := len(result.evidence[_LINES_SHOWN:]):
            yield f"and {more:,} more in --jsonl or --report"
    elif result.chat_alerts:
        first = ", ".join(result.chat_alerts[:_LINES_SHOWN])
        yield f"{counted(len(result.chat_alerts), 'chat')} alerted alone: {first}"
    elif others := _pair_alerts(result):
        yield f"read as one, the chats with these alert: {', '.join(others[:_LINES_SHOWN])}"
    elif result.evidence:
        yield f"marked: {', '.join(dict.fromkeys(one.sign for one in result.evidence))}"


def _pair_alerts(result: AccountResult) -> tuple[str, ...]:
    return result.pair_alerts if isinstance(result, PersonResult) else ()
