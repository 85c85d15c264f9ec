"""Sums up one account's presences."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from operator import attrgetter

from redshank.accounts import explanation
from redshank.accounts.keys import account_key, is_shared
from redshank.accounts.patterns import MOVED, Approach, Found, approaches_to, patterns_in
from redshank.accounts.people import Addressed, addressed_in
from redshank.accounts.presence import ChatAlert, Presence
from redshank.accounts.results import AccountEvidence, AccountResult, identity_of
from redshank.accounts.rule import Rule
from redshank.chat.evidence.policy import (
    ADULT_TO_CHILD_PRIORITY,
    ALERT_RISK,
    MINOR_PRIORITY,
    URGENT_RISK,
)

CHAT = "chat"
MOST_CONVERSATIONS = 2_000
"""An account is weighed over this many conversations at a time."""
MOST_EVIDENCE = 300
PEOPLE_FOR_A_CHAT_ALERT = 4
"""An account that writes to many has many chances of a false alert in one chat."""
BELOW_ALERT = 0.49


def score(presences: Iterable[Presence], rule: Rule) -> float:
    """The highest threshold at which one account's presences show a pattern."""
    found = patterns_in(addressed_in(presences), rule, relayed=True)
    return found[0].score if found else 0.0


def assess_all(presences: Iterable[Presence], rule: Rule) -> Iterator[AccountResult]:
    """A result for each account. `presences` must come by account, and then by conversation.

    A shared key is no account. It has a result for each conversation that alerted on it, alone.
    """
    for account, own in groupby(presences, attrgetter("account")):
        chats = (list(parts) for _, parts in groupby(own, attrgetter("conversation")))
        if is_shared(account):
            for parts in chats:
                if (result := assess(parts, replace(rule, threshold=math.inf))).chat_alerts:
                    yield replace(result, account=account_key(parts[0].conversation, account))
        elif (result := max(_in_runs(chats, rule), key=attrgetter("risk"))).messages:
            yield result


def _in_runs(chats: Iterator[list[Presence]], rule: Rule) -> Iterator[AccountResult]:
    while run := [part for parts in islice(chats, MOST_CONVERSATIONS) for part in parts]:
        yield assess(run, rule)


def assess(presences: Sequence[Presence], rule: Rule) -> AccountResult:
    """One account's result, from one or more of its presences."""
    people = addressed_in(presences)
    found, relayed = _patterns(people, rule)
    passing = [one for one in found if one.score >= rule.threshold]
    # To pass lines on in a chat or two is to ask for help, and counts against nobody.
    chats = {p.conversation: p.alert for p in presences if p.alert and p.alert.relayed <= relayed}
    approaches = approaches_to(people, rule, relayed=relayed)
    # The most that one person got, on the scale of the scores.
    depth = approaches[0].weight / rule.bars[MOVED] / rule.threshold if approaches else 0
    urgent_chats = sum(chat.urgent for chat in chats.values())
    urgent = urgent_chats > 0
    is_few = len(people) <= PEOPLE_FOR_A_CHAT_ALERT * len(chats)
    by_chat = bool(chats) and (urgent or is_few or depth >= 1)
    alert = bool(passing) or by_chat
    minors = sum(one.person.minor for one in approaches)
    conversations = len({one.conversation for one in presences})
    share = max(found[0].score / rule.threshold if found else 0, min(depth / 2, 1))
    risk = _risk(share * _priority(approaches), alert, urgent)
    risk = max([risk, *(one.risk if alert else BELOW_ALERT for one in chats.values())])
    why = None
    if passing:
        standing = explanation.Standing(
            people=len(people),
            own_alerts=sum(not chat.relayed for chat in chats.values()),
            urgent=urgent_chats,
            is_child=any(one.minor for one in presences),
        )
        why = explanation.of_pattern(passing[0], standing, relayed=relayed)
    elif by_chat:
        why = explanation.of_chats(len(chats), urgent_chats, conversations)
    behind = [approach for one in passing for approach in one.approaches] or approaches
    return AccountResult(
        account=presences[0].account,
        name=next((one.name for one in reversed(presences) if one.name), None),
        alert=alert,
        risk=round(risk, 4),
        urgent=urgent,
        relayed=relayed,
        approached=len(approaches),
        people=len(people),
        minors=minors,
        conversations=conversations,
        messages=sum(person.messages for person in people),
        assessed=all(one.assessed for one in presences),
        patterns=(*(one.name for one in passing), *[CHAT] * by_chat),
        explanation=why,
        evidence=tuple(islice(_evidence(behind, approaches, chats), MOST_EVIDENCE)),
        chat_alerts=tuple(chats),
    )


def _patterns(people: Sequence[Addressed], rule: Rule) -> tuple[list[Found], bool]:
    """The patterns, and whether they pass the threshold only with the lines that were passed on.

    Those lines add to the account's own, or a cue before some of them would hide the pattern.
    """
    own = patterns_in(people, rule, relayed=False)
    has_relayed = any(mark.relayed for person in people for _, mark in person.marks)
    if has_relayed and not (own and own[0].score >= rule.threshold):
        both = patterns_in(people, rule, relayed=True)
        if both and both[0].score >= rule.threshold:
            return both, True
    return own, False


def _priority(approaches: Sequence[Approach]) -> float:
    if any(one.person.is_adult_to_child for one in approaches):
        return ADULT_TO_CHILD_PRIORITY
    return MINOR_PRIORITY if any(one.person.minor for one in approaches) else 1


def _risk(share: float, alert: bool, urgent: bool) -> float:
    if urgent:
        return URGENT_RISK + 0.1 * math.tanh(share / 10)
    if alert:
        return ALERT_RISK + 0.39 * (1 - 1 / math.sqrt(max(share, 1)))
    return BELOW_ALERT * math.tanh(share)


def _evidence(
    behind: Sequence[Approach], approaches: Sequence[Approach], chats: dict[str, ChatAlert]
) -> Iterable[AccountEvidence]:
    """The lines `behind` the patterns, and those of the chats' own alerts. Urgent ones lead."""
    toward = {(chat, mark.line): one.person.key for one in approaches for chat, mark in one.lines}
    of_patterns = [
        AccountEvidence(chat, mark.line, mark.sign, one.person.key, mark.relayed)
        for one in behind
        for chat, mark in sorted(one.lines, key=lambda at: (at.conversation, at.mark.line))
    ]
    of_chats = [
        AccountEvidence(key, line, sign, toward.get((key, line)), chat.relayed)
        for key, chat in chats.items()
        for sign, line in chat.evidence.items()
    ]
    urgent = [one for one in of_chats if chats[one.conversation].urgent]
    lines = (*urgent, *of_patterns, *of_chats)
    return {identity_of(one): one for one in lines}.values()
