"""Adds to a person's result what their pairs show, each read as one chat."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import NamedTuple

from redshank.accounts import explanation
from redshank.accounts.assessment import BELOW_ALERT, CHAT, MOST_EVIDENCE, PEOPLE_FOR_A_CHAT_ALERT
from redshank.accounts.results import AccountEvidence, AccountResult, PersonResult, identity_of
from redshank.chat.evidence.policy import URGENT_RISK

PAIR = "pair"


class PairAlert(NamedTuple):
    """The alert on someone's own words `toward` one person, over so many `conversations`."""

    toward: str
    risk: float
    urgent: bool
    conversations: int
    explanation: str | None
    evidence: Sequence[AccountEvidence]


def as_person(
    result: AccountResult,
    alerts: Sequence[PairAlert],
    pairs: int,
    order: Mapping[tuple[str, int], int],
) -> PersonResult:
    """`result` with the `alerts` from its so many `pairs`. `order` puts a pair's lines in time."""
    person = PersonResult(**{item.name: getattr(result, item.name) for item in fields(result)})
    # Signs that are all in one chat that alerted are that chat's alert.
    new = [
        alert
        for alert in sorted(alerts, key=lambda alert: -alert.risk)
        if len(chats := {one.conversation for one in alert.evidence}) > 1
        or chats.isdisjoint(result.chat_alerts)
    ]
    lines = (*(one for alert in new for one in alert.evidence), *result.evidence)
    evidence = list({identity_of(one): one for one in lines}.values())
    rank = {key: at for at, key in enumerate(dict.fromkeys(one.toward for one in evidence))}
    evidence.sort(key=lambda one: (rank[one.toward], order.get((one.conversation, one.line), 0)))
    person = replace(
        person,
        evidence=tuple(evidence[:MOST_EVIDENCE]),
        pair_alerts=tuple(alert.toward for alert in new),
    )
    if not new:
        return person
    urgent = result.urgent or any(alert.urgent for alert in new)
    if not (result.alert or urgent or pairs <= PEOPLE_FOR_A_CHAT_ALERT * len(new)):
        return replace(person, risk=max(result.risk, BELOW_ALERT))
    risk = max(result.risk, new[0].risk)
    has_own_pattern = not result.relayed and not set(result.patterns) <= {CHAT}
    why = explanation.of_pair(new[0].conversations, new[0].explanation)
    return replace(
        person,
        alert=True,
        urgent=urgent,
        relayed=False,
        risk=risk if urgent else min(risk, URGENT_RISK - 0.01),
        patterns=(*result.patterns, PAIR),
        explanation=result.explanation if has_own_pattern else why,
    )
