"""Opens a case for each account whose signs form a pattern across conversations, and follows it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, delete, select

from redshank.accounts.assessment import CHAT, MOST_EVIDENCE, assess
from redshank.accounts.patterns import MOVED
from redshank.accounts.presence import Presence
from redshank.accounts.results import AccountEvidence, AccountResult, identity_of
from redshank.accounts.rule import Rule, rule_for
from redshank.chat.model import ChatModel
from redshank.records import Assessment, Lead, Relay
from redshank.service.store import citations, exemptions, filing, presences, queue, schema
from redshank.service.store.database import Lock, chunks, lock
from redshank.service.store.lookup import Lookup
from redshank.service.store.schema import ACCOUNT, cases, conversations, digest
from redshank.service.store.work import ScoringResult

_MORE_PEOPLE = 3
"""People approached since a decision who reopen the case: as many as a pattern needs."""
_READ = "id account status subject revision since_decision assessment account_result".split()
_KNOWN = Lookup.by(cases.c.account, select(*(cases.c[name] for name in _READ)))


def follow(
    connection: Connection,
    results: Sequence[ScoringResult],
    model: ChatModel,
    targets: Collection[str],
    *,
    shadow: bool,
) -> None:
    """Add a round to its authors' accounts, and weigh those that it changes."""
    if accounts := presences.save(connection, results, model.policy):
        weigh(connection, list(map(digest, accounts)), model, targets, shadow=shadow)


def weigh(
    connection: Connection,
    accounts: Sequence[bytes],
    model: ChatModel,
    targets: Collection[str],
    *,
    shadow: bool,
) -> None:
    """Open or update each account's case if it shows a pattern. Shadow mode opens none."""
    # Whoever gets the lock next reads what this transaction wrote, so no chat goes uncounted.
    lock(connection, Lock.CASES)
    rule = rule_for(model.signs, model.account_threshold)
    known = {case.account: case for case in _KNOWN(connection, accounts)}
    changed: set[bytes] = set()
    written, without_case = [], []
    for account, own in presences.of_accounts(connection, accounts):
        case = known.get(account)
        result = assess(own, rule) if own else None
        if result and set(result.patterns) <= {CHAT}:
            is_news = case and result.urgent and not case.assessment["urgent"]
            result = _turned_urgent(citations.result_of(case), result) if case and is_news else None
        if result is None:
            without_case += [] if case else [account]
            continue
        is_exempt = not result.relayed and bool(
            exemptions.exempt_among(connection, [result.account])
        )
        if is_exempt:
            result = _gravest_first(result, own, rule)
        if not case and ((is_exempt and _is_routine(result)) or _is_in_view(connection, result)):
            without_case.append(account)
            continue
        if case:
            result = _with_earlier(result, citations.result_of(case))
            _update(connection, case, result, model, targets, is_exempt)
            written.append(case.id)
            changed.add(case.subject)
        elif not shadow:
            release(connection, [account])
            values = {"kind": ACCOUNT, "account": account} | filing.versions(model)
            values |= columns(result, citations.languages(connection, result))
            written.append(filing.open_case(connection, values, targets, people=result.approached))
        citations.cite(connection, account, (one.conversation for one in result.evidence))
    if not shadow:
        release(connection, without_case)
    queue.rank(connection, changed | filing.reindex(connection, written))


def release(connection: Connection, accounts: Sequence[bytes]) -> None:
    """Stop keeping any conversation for these accounts' sake."""
    for some in chunks(accounts):
        connection.execute(delete(schema.citations).where(schema.citations.c.account.in_(some)))


def columns(result: AccountResult, languages: Sequence[str]) -> dict[str, Any]:
    assessment = replace(as_assessment(result), languages=tuple(languages))
    return filing.columns(assessment) | {"account_result": result}


def as_assessment(result: AccountResult) -> Assessment:
    """The alert as it shows in its weightiest conversation, for all that reads a chat's alert."""
    first = result.evidence[0]
    there = (one for one in result.evidence if one.conversation == first.conversation)
    evidence = {one.sign: one.line for one in there if one.toward == first.toward}
    line, account, urgent = max(evidence.values()), result.account, result.urgent
    why = result.explanation
    lead = Lead(account, first.toward, line, urgent, evidence, explanation=why)
    return Assessment(
        conversation=first.conversation,
        messages=result.messages,
        alert=True,
        alert_line=line,
        risk=result.risk,
        author=None if result.relayed else account,
        assessed=result.assessed,
        reason=None if result.assessed else "some of its conversations were not assessed",
        urgent=urgent,
        minor=result.minors > 0,
        leads=() if result.relayed else (lead,),
        relayed=result.relayed,
        relays=(Relay(account, line, urgent, evidence, explanation=why),) if result.relayed else (),
        explanation=why,
    )


def _turned_urgent(before: AccountResult, now: AccountResult) -> AccountResult:
    """Quiet chats can thin a pattern out, and must not keep its case from turning urgent."""
    return replace(
        before,
        urgent=True,
        risk=now.risk,
        evidence=tuple(one for one in now.evidence if one.conversation in now.chat_alerts),
        chat_alerts=tuple(dict.fromkeys((*before.chat_alerts, *now.chat_alerts))),
        explanation=f"{before.explanation} Its own words have since raised an urgent alert.",
    )


def _is_in_view(connection: Connection, result: AccountResult) -> bool:
    """Whether each chat has a case of its own, so that the queue already shows them together. One
    that was dismissed may have been judged before there were any others."""
    chats = {one.conversation for one in result.evidence}
    if not chats.issubset(result.chat_alerts):
        return False
    theirs = conversations.c.digest.in_(set(map(digest, chats)))
    dismissed = select(cases.c.id).join(conversations).where(theirs, cases.c.status == "dismissed")
    return connection.scalar(dismissed.limit(1)) is None


def _beyond(
    evidence: Iterable[AccountEvidence], known: Iterable[AccountEvidence]
) -> list[AccountEvidence]:
    """The marks that are not `known`. One whose addressee has changed is still the same mark."""
    identities = set(map(identity_of, known))
    return [one for one in evidence if identity_of(one) not in identities]


def _is_routine(result: AccountResult, judged: Collection[AccountEvidence] = ()) -> bool:
    """Whether an exemption covers all of the evidence, beyond what a reviewer has `judged`."""
    signs = (one.sign for one in _beyond(result.evidence, judged))
    return exemptions.covers(signs, urgent=result.urgent and not judged)


def _gravest_first(result: AccountResult, own: Sequence[Presence], rule: Rule) -> AccountResult:
    """Evidence is cut short, and staff have so much that is routine that it could crowd out the
    chats with a sign that no exemption covers."""

    def is_grave(presence: Presence) -> bool:
        marks = (mark for one in presence.encounters.values() for mark in one.marks)
        return not exemptions.covers((x.sign for x in marks if not x.relayed), urgent=False)

    if len(result.evidence) < MOST_EVIDENCE or not (grave := list(filter(is_grave, own))):
        return result
    evidence = dict.fromkeys((*assess(grave, rule).evidence, *result.evidence))
    return replace(result, evidence=tuple(evidence)[:MOST_EVIDENCE])


def _with_earlier(now: AccountResult, before: AccountResult) -> AccountResult:
    """What a reviewer was shown stays in the case, even once it has expired from the account."""
    evidence = (*now.evidence, *_beyond(before.evidence, now.evidence))[:MOST_EVIDENCE]
    patterns = tuple(dict.fromkeys((*now.patterns, *before.patterns)))
    if now.relayed and not before.relayed:
        now = replace(now, relayed=False, explanation=before.explanation)
    risk, urgent = max(now.risk, before.risk), now.urgent or before.urgent
    return replace(now, evidence=evidence, patterns=patterns, risk=risk, urgent=urgent)


def _update(
    connection: Connection,
    case: Row[Any],
    now: AccountResult,
    model: ChatModel,
    targets: Collection[str],
    is_exempt: bool,
) -> None:
    before = citations.result_of(case)
    known = case.assessment.get("languages", ())
    changes = columns(
        now, [*dict.fromkeys((*known, *citations.languages(connection, now, before)))]
    )
    graver = now.urgent > before.urgent or now.relayed < before.relayed
    reopens = graver and case.status != "open"
    if case.status == "dismissed":
        more = case.since_decision.get("people", 0) + max(0, now.approached - before.approached)
        changes["since_decision"] = case.since_decision | {"people": more}
        reopens = reopens or more >= _MORE_PEOPLE or _goes_further(now, before)
        if is_exempt:
            reopens = graver or not _is_routine(now, before.evidence)
    if graver or reopens or set(now.evidence) != set(before.evidence):
        changes |= {"revision": case.revision + 1, **filing.versions(model)}
    detail = {"people": now.approached, "model": model.name}
    filing.advance(connection, [filing.Advance(case.id, changes, reopens, graver, detail)], targets)


def _goes_further(now: AccountResult, before: AccountResult) -> bool:
    """Whether there is a new pattern, or a new sign toward someone followed from chat to chat."""
    if set(now.patterns) - {CHAT, *before.patterns}:
        return True
    known = {(one.toward, one.sign) for one in before.evidence}
    return now.patterns[0] == MOVED and any((e.toward, e.sign) not in known for e in now.evidence)
