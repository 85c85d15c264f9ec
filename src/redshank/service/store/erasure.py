"""Removes a conversation or an author for good."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Text,
    delete,
    exists,
    func,
    or_,
    select,
    type_coerce,
    update,
)

from redshank.chat.evidence.policy import ALERT_RISK, URGENT_RISK
from redshank.chat.state import without_author
from redshank.readers.decoding import without_surrogates
from redshank.records import Assessment, Lead, Relay
from redshank.service.store import (
    account_erasure,
    audit,
    exemptions,
    filing,
    outbox,
    presences,
    queue,
    reports,
    schema,
)
from redshank.service.store.database import Lock, lock, lock_conversations, upsert
from redshank.service.store.inbox import CLAIMED_SENDERS
from redshank.service.store.protection import Foresight, InReviewError, protected, refuse_held
from redshank.service.store.schema import (
    REPORT,
    cases,
    contacts,
    conversations,
    digest,
    leads,
    messages,
    notes,
    watches,
)

_REPORTED = select(cases.c.conversation_id).join_from(cases, schema.reports)


@dataclass
class Erased:
    """What an erasure removed. `unknown` has the authors and conversations that were not found."""

    unknown: list[str]
    conversations: int = 0
    messages: int = 0
    cases: int = 0


def erase(
    connection: Connection,
    keys: Sequence[str],
    authors: Sequence[str],
    foresee: Foresight,
    *,
    overrule: bool = False,
) -> Erased:
    """Erase conversations and authors, or none if one is held or, without `overrule`, in review.

    The files still need `Database.purge`.
    """
    found, shared = _targets(connection, keys, authors)
    whole = set(found.values())
    touched = sorted(whole.union(*shared.values()))
    lock_conversations(connection, touched)
    lock(connection, Lock.CASES)
    refuse_held(connection, touched)
    _check_review(connection, touched, foresee, overrule)
    unknown = [f"conversation {key}" for key in keys if key not in found]
    were_exempt = [author for author in shared if exemptions.forget(connection, author)]
    unknown += [f"author {key}" for key, ids in shared.items() if not (ids or key in were_exempt)]
    erased = Erased(unknown, conversations=len(touched))
    changed: set[bytes] = set()
    # Random, so that nobody can test a guess at the key against one.
    stand_ins = {author: f"erased-{secrets.token_hex(4)}" for author in shared}
    for author, ids in shared.items():
        stand_in = stand_ins[author]
        for chat in ids - whole:
            if not _has_others(connection, chat, author):
                whole.add(chat)
            else:
                _remove_lines(connection, chat, author, stand_in, erased)
                _remove_from_state(connection, chat, author, stand_in)
                presences.forget(connection, chat, author, stand_in)
                for case in _cases_in(connection, chat):
                    changed |= _remove_from_case(connection, case, author, stand_in, erased)
    emptied, amended = account_erasure.amend(connection, touched, whole, stand_ins)
    changed.update(amended, *(_remove_case(connection, case, erased) for case in emptied))
    for chat in whole:
        changed |= _remove_conversation(connection, chat, erased)
    queue.rank(connection, changed)
    if touched or were_exempt:
        counts = {"conversations": len(touched), "messages": erased.messages}
        audit.record(connection, audit.COMMAND_LINE, "erase", **counts)
    return erased


def look_ahead(
    connection: Connection, keys: Sequence[str], authors: Sequence[str], foresee: Foresight
) -> None:
    """Ask `foresee` what `erase` will, so that no writer has to wait for its scoring."""
    found, shared = _targets(connection, keys, authors)
    protected(connection, sorted(set(found.values()).union(*shared.values())), foresee)


def _targets(
    connection: Connection, keys: Sequence[str], authors: Sequence[str]
) -> tuple[dict[str, int], dict[str, set[int]]]:
    """The id of each conversation that was found, and the ids of each author's."""
    named = conversations.c.digest.in_([digest(key) for key in keys])
    found = {row.key: row.id for row in connection.execute(select(conversations).where(named))}
    return found, {author: _conversations_of(connection, author) for author in authors}


def _conversations_of(connection: Connection, author: str) -> set[int]:
    theirs = or_(messages.c.author == author, messages.c.recipient == author)
    ids = set(connection.scalars(select(messages.c.conversation_id).where(theirs).distinct()))
    ids.update(connection.scalars(_REPORTED.where(_party_to_a_report(author))))
    return ids | {row.conversation_id for row in _claimed_for(connection, author)}


def _party_to_a_report(author: str) -> ColumnElement[bool]:
    return (schema.reports.c.reporter == author) | (schema.reports.c.reported == author)


def _has_others(connection: Connection, chat: int, author: str) -> bool:
    """Whether a conversation has a line or a report that is not to go with the author."""
    lines = exists().where(messages.c.conversation_id == chat, messages.c.author != author)
    reported = _REPORTED.where(cases.c.conversation_id == chat, ~_party_to_a_report(author))
    return bool(connection.scalar(select(lines | reported.exists())))


def _cases_in(connection: Connection, chat: int) -> Sequence[Row[Any]]:
    return connection.execute(select(cases).where(cases.c.conversation_id == chat)).all()


def _claimed_for(
    connection: Connection, author: str, *where: ColumnElement[bool]
) -> list[Row[Any]]:
    """The lines that others passed on as this author's."""
    spelled = f'_from":{msgspec.json.encode(without_surrogates(author)).decode()}'
    likely = type_coerce(messages.c.details, Text).contains(spelled, autoescape=True)
    query = select(*messages.c["conversation_id", "line", "details"]).where(likely, *where)
    rows = connection.execute(query)
    return [row for row in rows if author in map(row.details.get, CLAIMED_SENDERS)]


def _check_review(
    connection: Connection, ids: Sequence[int], foresee: Foresight, overrule: bool
) -> None:
    found = protected(connection, ids, foresee)
    if found.reasons() and not overrule:
        raise InReviewError(found)
    for number, status in found.cases.items():
        audit.record(connection, audit.COMMAND_LINE, "erase.overrule", number, status=status)
    if unopened := len(found.shadowed) + len(found.unscored):
        audit.record(connection, audit.COMMAND_LINE, "erase.overrule", unopened_alerts=unopened)


def _remove_conversation(connection: Connection, chat: int, erased: Erased) -> set[bytes]:
    count = select(func.count(messages.c.author)).where(messages.c.conversation_id == chat)
    erased.messages += connection.execute(count).scalar_one()
    changed: set[bytes] = set()
    for case in _cases_in(connection, chat):
        changed |= _remove_case(connection, case.id, erased)
    connection.execute(delete(conversations).where(conversations.c.id == chat))
    return changed


def _remove_case(connection: Connection, case: int, erased: Erased) -> set[bytes]:
    changed = set(connection.scalars(select(leads.c.subject).where(leads.c.case_id == case)))
    removal = delete(cases).where(cases.c.id == case).returning(cases.c.subject)
    changed.update(connection.scalars(removal))
    audit.record(connection, audit.COMMAND_LINE, "erase", case)
    erased.cases += 1
    return changed


def _remove_lines(
    connection: Connection, chat: int, author: str, stand_in: str, erased: Erased
) -> None:
    here = update(messages).where(messages.c.conversation_id == chat)
    columns = "author recipient text earlier details signs relayed_signs rules labels risk failure"
    blank = dict.fromkeys(columns.split())
    theirs = here.where(messages.c.author == author)
    erased.messages += connection.execute(theirs.values(size=0, **blank)).rowcount
    connection.execute(here.where(messages.c.recipient == author).values(recipient=stand_in))
    for row in _claimed_for(connection, author, messages.c.conversation_id == chat):
        renamed = {name: stand_in for name in CLAIMED_SENDERS if row.details.get(name) == author}
        connection.execute(
            here.where(messages.c.line == row.line).values(details=row.details | renamed)
        )
    connection.execute(
        delete(contacts).where(contacts.c.conversation_id == chat, contacts.c.author == author)
    )


def _remove_from_state(connection: Connection, chat: int, author: str, stand_in: str) -> None:
    this = watches.c.conversation_id == chat
    changes: dict[str, Any] = {"cache": None, "memory": None, "version": watches.c.version + 1}
    if saved := connection.scalar(select(watches.c.evidence).where(this)):
        changes["evidence"], has_alert = without_author(saved, author, stand_in)
        if not has_alert:
            changes |= {"shadow_risk": None, "held_back": None}
    # The new version voids any scoring of their lines that is under way, even of a first line.
    entry = upsert(connection, watches).values(conversation_id=chat, version=1, scored=0)
    connection.execute(
        entry.on_conflict_do_update(index_elements=[watches.c.conversation_id], set_=changes)
    )


def _remove_from_case(
    connection: Connection, case: Row[Any], author: str, stand_in: str, erased: Erased
) -> set[bytes]:
    reporters = reports.forget(connection, case.id, author)
    assessment: Assessment | None = filing.assessment_of(case)
    if assessment and assessment.alert:
        assessment = _without(assessment, author, stand_in)
    elif case.subject == digest(author) or (case.kind == REPORT and not reporters):
        assessment = None
    if assessment is None:
        return _remove_case(connection, case.id, erased)
    since = case.since_decision
    if since:
        since["signs"].pop(author, None)
    changes = {"since_decision": since, "revision": case.revision + 1, "reporters": reporters}
    filing.change(connection, case.id, **changes, **filing.columns(assessment))
    # A note may name or quote them.
    connection.execute(delete(notes).where(notes.c.case_id == case.id))
    outbox.reword(connection, case.id, author)
    audit.record(connection, audit.COMMAND_LINE, "erase.author", case.id)
    return filing.reindex(connection, [case.id])


def _without(assessment: Assessment, author: str, stand_in: str) -> Assessment | None:
    """The assessment with `author` taken out, or None if nothing is left of the alert."""
    left = tuple(
        replace(lead, toward=stand_in) if lead.toward == author else lead
        for lead in assessment.leads
        if lead.author != author
    )
    relays = tuple(
        replace(
            one, claimed_senders=tuple(stand_in if s == author else s for s in one.claimed_senders)
        )
        for one in assessment.relays
        if one.by != author
    )
    alerts: list[Lead | Relay] = [*left, *relays]
    if not alerts:
        return None
    urgent = any(one.urgent for one in alerts)
    lost_strongest = assessment.author == author or urgent != assessment.urgent
    return replace(
        assessment,
        leads=left,
        relays=relays,
        relayed=not left,
        author=left[0].author if left else None,
        explanation=alerts[0].explanation,
        urgent=urgent,
        alert_line=min(one.line for one in alerts),
        risk=(URGENT_RISK if urgent else ALERT_RISK) if lost_strongest else assessment.risk,
    )
