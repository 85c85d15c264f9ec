"""Divides a conversation's assessment among its cases, so that each suspect is decided apart."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import msgspec
from sqlalchemy import Row

from redshank.chat.evidence.conversation import Conversation
from redshank.chat.evidence.explanation import of_all
from redshank.chat.evidence.policy import ALERT_RISK, URGENT_RISK, Policy
from redshank.records import Assessment, Lead, Relay
from redshank.service.store.filing import assessment_of, named
from redshank.service.store.work import ScoringResult


@dataclass
class Share:
    """The authors whose leads go to one case, which is None if it has yet to be opened."""

    case: Row[Any] | None
    before: Assessment | None
    authors: Collection[str]
    has_relays: bool = False


def divide(whole: Assessment, known: Sequence[Row[Any]], excused: Collection[str]) -> list[Share]:
    """A share for each of the `known` cases, and for each new suspect who is not `excused`."""
    shares = [
        Share(case, before := assessment_of(case), named(before), bool(before.relays))
        for case in known
    ]
    leading = dict.fromkeys(lead.author for lead in whole.leads)
    passed_over = {*excused, *(author for share in shares for author in share.authors)}
    new = [author for author in leading if author not in passed_over]
    undecided = [share for share in shares if share.case and share.case.status == "open"]
    for share in undecided:
        assert share.case and share.before
        # It named nobody, or a trained model has come to favour another author.
        is_vacant = share.before.alert and leading.keys().isdisjoint(share.authors)
        if new and is_vacant and not share.case.reporters:
            share.authors = [new.pop(0)]
    fresh = [Share(None, None, [author]) for author in new]
    if whole.relays and not any(share.has_relays for share in shares):
        hosts = [one for one in undecided + fresh if leading.keys() & set(one.authors)]
        if not hosts:
            fresh += (hosts := [Share(None, None, [])])
        hosts[0].has_relays = True
    return shares + fresh


def assessments_for(
    shares: Iterable[Share], result: ScoringResult, policy: Policy
) -> Iterator[Assessment]:
    """For each share, the conversation's assessment as it would be with no other suspect."""
    assert result.assessment
    chat = reader_of(result)
    for share in shares:
        yield _assessment(share, result.assessment, chat, policy)


def reader_of(result: ScoringResult) -> Callable[[], Conversation]:
    """Gives the conversation's evidence, which is read only if it is asked for."""
    return cache(lambda: msgspec.convert(result.state.evidence, Conversation))


def _assessment(
    share: Share, whole: Assessment, read: Callable[[], Conversation], policy: Policy
) -> Assessment:
    before = share.before
    leads = _leads(whole, share) or (_leads(before, share) if before else ())
    relays = whole.relays if share.has_relays else ()
    findings: list[Lead | Relay] = [*leads, *relays]
    if not findings:
        assert before
        of_the_chat = ("messages", "assessed", "reason", "languages")
        return replace(before, **{name: getattr(whole, name) for name in of_the_chat})
    urgent = any(one.urgent for one in findings) or bool(before and before.urgent)
    least = max(URGENT_RISK if urgent else ALERT_RISK, before.risk if before else 0)
    if (leads, relays) == (whole.leads, whole.relays):
        return replace(whole, urgent=urgent, risk=max(least, whole.risk))
    author, toward = (leads[0].author, leads[0].toward) if leads else (relays[0].by, None)
    chat = read()
    return replace(
        whole,
        alert=True,
        alert_line=min(one.line for one in findings),
        risk=max(least, *(chat.risk_of(one, policy) for one in findings)),
        author=author if leads else None,
        urgent=urgent,
        minor=(chat.bond if leads else chat.relayed_bond)(author, toward).minor,
        leads=leads,
        mutual=leads[0].mutual if leads else (),
        relayed=not leads,
        relays=relays,
        explanation=of_all(leads, relays),
    )


def without_alert(chat: Assessment, author: str, explanation: str) -> Assessment:
    """The assessment for a case on an author whom a person has named, and the model has not."""
    return Assessment(
        conversation=chat.conversation,
        messages=chat.messages,
        alert=False,
        alert_line=None,
        risk=ALERT_RISK,
        author=author,
        assessed=chat.assessed,
        reason=chat.reason,
        urgent=False,
        minor=False,
        leads=(),
        languages=chat.languages,
        explanation=explanation,
    )


def _leads(assessment: Assessment, share: Share) -> tuple[Lead, ...]:
    return tuple(lead for lead in assessment.leads if lead.author in share.authors)
