"""What a reviewer reads in Coop: the reason for a report, and each line with whose words it has."""

from collections.abc import Iterable, Sequence
from typing import Any

from redshank.accounts.results import AccountResult
from redshank.records import Assessment, Lead, Relay
from redshank.service.store.schema import ACCOUNT

_MOST_NAMED = 30
_MOST_URGENT_CASES = 5
_LONGEST_TEXT = 2_000
_MOST_EARLIER = 5
_CAUTION = "This is a lead, not a finding."


def lead_reason(
    case: int, assessment: Assessment, alerts: Sequence[dict[str, Any]], grave: str, reporters: int
) -> str:
    """Word a report's reason. It is urgent only for the reported author's own lines. Those in
    their other `alerts` are repeated, because Coop heads a job with the latest reason alone."""
    author, leads = assessment.author or "", assessment.leads
    is_urgent = any(x.urgent for x in leads if x.author == author) if leads else assessment.urgent
    urgent = [case] if is_urgent else []
    urgent += _urgent_cases(author, (alert for alert in alerts if alert["id"] != case))
    cases = ", ".join(f"case {number}" for number in urgent[:_MOST_URGENT_CASES])
    signs = "; ".join(
        f"{lead.author} shows warning signs ({_signs(lead)})"
        + (", and that is urgent" if lead.urgent and lead.author != author else "")
        for lead in leads[:_MOST_NAMED]
    )
    sentences = (
        f"Urgent: {grave} ({cases})." if urgent else "",
        f"{_title(case, assessment)}: {signs or author}.",
        leads[0].explanation if leads else assessment.explanation,
        f"Players who reported them: {reporters}. Their words are in Redshank." * bool(reporters),
        "Lines that were passed on there have a report of their own." if assessment.relays else "",
        _CAUTION,
    )
    return " ".join(filter(None, sentences))


def relay_reason(case: int, assessment: Assessment, grave: str) -> str:
    relays = "; ".join(
        f"{relay.by} passed on lines that show warning signs ({_signs(relay)}; line {relay.line})"
        for relay in assessment.relays[:_MOST_NAMED]
    )
    is_urgent = any(relay.urgent for relay in assessment.relays)
    why = "".join(f"{one.explanation} " for one in assessment.relays[:1] if one.explanation)
    return (
        f"{f'Urgent: {grave} was passed on. ' if is_urgent else ''}"
        f"{_title(case, assessment)}, relayed: {relays}. {why}Who wrote them is unknown. "
        f"Whoever passed them on may be asking for help, and is not reported for them. {_CAUTION}"
    )


def account_reason(
    case: int, result: AccountResult, alerts: Sequence[dict[str, Any]], grave: str
) -> str:
    """Word the reason for a report on an account. `alerts` are those that name it."""
    urgent = _urgent_cases(result.account, alerts)
    cases = ", ".join(f"case {number}" for number in (urgent or [case])[:_MOST_URGENT_CASES])
    sentences = (
        f"Urgent: {grave} ({cases})." if urgent or result.urgent else "",
        f"Redshank case {case}, account {result.account}{', relayed' * result.relayed}.",
        result.explanation,
        "Whoever passed the lines on is not reported for them." if result.relayed else "",
        _CAUTION,
    )
    return " ".join(filter(None, sentences))


def _urgent_cases(author: str, alerts: Iterable[dict[str, Any]]) -> list[int]:
    return [
        alert["id"]
        for alert in alerts
        if alert["kind"] != ACCOUNT
        and any(one["urgent"] and one["author"] == author for one in alert["leads"])
    ]


def line_text(line: dict[str, Any], relays: Sequence[Relay]) -> str:
    """A line's text with notes on edits and whose words it has: Coop shows only sender and text."""
    parts = [f"[Edit of line {line['edits']}]"] if line["edits"] else []
    if note := _whose(line, relays):
        parts.append(f"[{note}]")
    parts.append(_cut(line["text"]))
    parts += [f"[Earlier wording: {_cut(text)}]" for text in line["earlier"][:_MOST_EARLIER]]
    if left_out := line["earlier"][_MOST_EARLIER:]:
        parts.append(f"[{len(left_out)} more wordings are in Redshank]")
    return "\n".join(parts)


def _whose(line: dict[str, Any], relays: Sequence[Relay]) -> str | None:
    sender = line.get("forwarded_from") or line.get("quoted_from")
    claim = f", said to be from {sender}" if sender else ""
    if line.get("forwarded") or line.get("forwarded_from"):
        return f"Forwarded{claim}: not the sender's own words"
    if any(row.startswith("> ") for row in line["text"].splitlines()):
        return f'Quoted{claim}: lines that start with ">" are not the sender\'s own words'
    in_relay = any(line["line"] in (r.line, *r.evidence.values()) for r in relays)
    if sender or line["relayed_signs"] or in_relay:
        return f"Passed on{claim}: some or all of this is not the sender's own words"
    return None


def _title(case: int, assessment: Assessment) -> str:
    return f"Redshank case {case}, conversation {assessment.conversation}"


def _signs(finding: Lead | Relay) -> str:
    return ", ".join(finding.evidence) or "no single line"


def _cut(text: str) -> str:
    if len(text) <= _LONGEST_TEXT:
        return text
    return f"{text[:_LONGEST_TEXT]} [{len(text) - _LONGEST_TEXT:,} more characters are in Redshank]"
