"""Removes a conversation or an author for good."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
from sqlalchemy import Connection, delete, func, or_, select, update

from redshank.chat.conversation import Conversation
from redshank.chat.policy import ALERT_RISK
from redshank.chat.turns import Turns
from redshank.errors import RedshankError
from redshank.records import Assessment
from redshank.service.store import audit, queue
from redshank.service.store.cases import assessment_of, columns, set_leads
from redshank.service.store.database import Lock, chunks, lock, lock_conversations, upsert
from redshank.service.store.schema import (
    cases,
    contacts,
    conversations,
    digest,
    leads,
    messages,
    notes,
    outbox,
    watches,
)


@dataclass
class Erased:
    """`unknown` has the authors and conversations that were asked for and not found."""

    unknown: list[str]
    conversations: int = 0
    messages: int = 0
    cases: int = 0


def erase(connection: Connection, keys: Sequence[str], authors: Sequence[str]) -> Erased:
    """All of it or, if any part is on hold, none. The files still need `Database.purge`."""
    named = conversations.c.digest.in_([digest(key) for key in keys])
    found = {row.key: row.id for row in connection.execute(select(conversations).where(named))}
    whole = set(found.values())
    shared = {author: _conversations_of(connection, author) for author in authors}
    touched = sorted(whole.union(*shared.values()))
    lock_conversations(connection, touched)
    lock(connection, Lock.CASES)
    _refuse_held(connection, touched)
    unknown = [f"conversation {key}" for key in keys if key not in found]
    unknown += [f"author {author}" for author, ids in shared.items() if not ids]
    erased = Erased(unknown, conversations=len(touched))
    changed: set[bytes] = set()
    for author, ids in shared.items():
        # Random, so that nobody can test a guess at the key against it.
        stand_in = f"erased-{secrets.token_hex(4)}"
        for chat in ids - whole:
            others = messages.c.conversation_id == chat, messages.c.author != author
            if connection.scalar(select(messages.c.line).where(*others).limit(1)) is None:
                whole.add(chat)
            else:
                _remove_lines(connection, chat, author, stand_in, erased)
                _remove_from_state(connection, chat, author, stand_in)
                changed |= _remove_from_case(connection, chat, author, stand_in, erased)
    for chat in whole:
        changed |= _remove_conversation(connection, chat, erased)
    queue.rank(connection, changed)
    if touched:
        counts = {"conversations": len(touched), "messages": erased.messages}
        audit.record(connection, audit.COMMAND_LINE, "erase", **counts)
    return erased


def _conversations_of(connection: Connection, author: str) -> set[int]:
    theirs = or_(messages.c.author == author, messages.c.recipient == author)
    return set(connection.scalars(select(messages.c.conversation_id).where(theirs).distinct()))


def _refuse_held(connection: Connection, ids: Sequence[int]) -> None:
    for some in chunks(ids):
        held = select(conversations.c.key).where(conversations.c.id.in_(some), conversations.c.held)
        if (key := connection.scalar(held.limit(1))) is not None:
            raise RedshankError(
                f"Conversation {key} is on hold, so nothing was erased. An admin can lift the hold."
            )


def _remove_conversation(connection: Connection, chat: int, erased: Erased) -> set[bytes]:
    count = select(func.count(messages.c.author)).where(messages.c.conversation_id == chat)
    erased.messages += connection.execute(count).scalar_one()
    case = connection.scalar(select(cases.c.id).where(cases.c.conversation_id == chat))
    changed = _remove_case(connection, case, erased) if case else set()
    connection.execute(delete(conversations).where(conversations.c.id == chat))
    return changed


def _remove_case(connection: Connection, case: int, erased: Erased) -> set[bytes]:
    changed = set(connection.scalars(select(leads.c.subject).where(leads.c.case_id == case)))
    connection.execute(delete(cases).where(cases.c.id == case))
    audit.record(connection, audit.COMMAND_LINE, "erase", case)
    erased.cases += 1
    return changed


def _remove_lines(
    connection: Connection, chat: int, author: str, stand_in: str, erased: Erased
) -> None:
    here = update(messages).where(messages.c.conversation_id == chat)
    blank = dict.fromkeys("author recipient text details signs labels risk failure".split())
    theirs = here.where(messages.c.author == author)
    erased.messages += connection.execute(theirs.values(size=0, **blank)).rowcount
    connection.execute(here.where(messages.c.recipient == author).values(recipient=stand_in))
    connection.execute(
        delete(contacts).where(contacts.c.conversation_id == chat, contacts.c.author == author)
    )


def _remove_from_state(connection: Connection, chat: int, author: str, stand_in: str) -> None:
    this = watches.c.conversation_id == chat
    changes: dict[str, Any] = {"cache": None, "memory": None, "version": watches.c.version + 1}
    if saved := connection.scalar(select(watches.c.evidence).where(this)):
        state = msgspec.convert(saved, Conversation)
        _forget(state, author, stand_in)
        changes["evidence"] = {**msgspec.to_builtins(state), "format": saved["format"]}
        if state.alert_line is None:
            changes["shadow_risk"] = None
    # The new version voids any scoring of their lines that is under way, even of a first line.
    entry = upsert(connection, watches).values(conversation_id=chat, version=1, scored=0)
    connection.execute(
        entry.on_conflict_do_update(index_elements=[watches.c.conversation_id], set_=changes)
    )


def _forget(state: Conversation, author: str, stand_in: str) -> None:
    """Their own signs go. Signs shown toward them stay, for those are evidence about another."""

    def renamed(key: str) -> str:
        return stand_in if key == author else key

    evidence, verdict, people = state.evidence, state.verdict, state.people
    evidence.patterns = [pattern for pattern in evidence.patterns if pattern.author != author]
    verdict.parties.pop(author, None)
    if verdict.author == author:
        verdict.author = verdict.alert_line = None
    for pattern in evidence.patterns:
        pattern.toward = pattern.toward and renamed(pattern.toward)
    for party in verdict.parties.values():
        party.toward = party.toward and renamed(party.toward)
    if author in people.members:
        people.members[author].name = None
    people.members = {renamed(key): person for key, person in people.members.items()}
    people.recent_authors = {i: key for i, key in people.recent_authors.items() if key != author}
    # It is only the context of the last few lines, and any part of it may name them.
    state.turns = Turns()
    lines = [verdict.alert_line, *(pattern.alert_line for pattern in evidence.patterns)]
    state.alert_line = min(filter(None, lines), default=None)
    if state.strongest and state.strongest[0] != author:
        state.strongest = state.strongest[0], state.strongest[1] and renamed(state.strongest[1])
    else:
        state.strongest, state.risk = None, ALERT_RISK if state.alert_line else 0.0


def _remove_from_case(
    connection: Connection, chat: int, author: str, stand_in: str, erased: Erased
) -> set[bytes]:
    case = connection.execute(select(cases).where(cases.c.conversation_id == chat)).first()
    if case is None:
        return set()
    if (assessment := _without(assessment_of(case), author, stand_in)) is None:
        return _remove_case(connection, case.id, erased)
    since = case.since_decision
    if since:
        since["signs"].pop(author, None)
    changes = {**columns(assessment), "since_decision": since, "revision": case.revision + 1}
    connection.execute(update(cases).where(cases.c.id == case.id).values(changes))
    # A note may name or quote them.
    connection.execute(delete(notes).where(notes.c.case_id == case.id))
    for entry in connection.execute(select(outbox).where(outbox.c.case_id == case.id)).all():
        if entry.event["data"]["author"] == author:
            entry.event["data"]["author"] = assessment.author
            this = update(outbox).where(outbox.c.id == entry.id)
            connection.execute(this.values(event=entry.event))
    audit.record(connection, audit.COMMAND_LINE, "erase.author", case.id)
    return set_leads(connection, case.id, assessment)


def _without(assessment: Assessment, author: str, stand_in: str) -> Assessment | None:
    """None if it names nobody else."""
    left = tuple(
        replace(lead, toward=stand_in) if lead.toward == author else lead
        for lead in assessment.leads
        if lead.author != author
    )
    if not left:
        return None
    return replace(
        assessment,
        leads=left,
        author=left[0].author,
        urgent=left[0].urgent,
        alert_line=min(lead.line for lead in left),
        risk=ALERT_RISK if assessment.author == author else assessment.risk,
    )
