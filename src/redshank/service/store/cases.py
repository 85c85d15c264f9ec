"""Opens a case for each suspect in a chat, keeps it up with the evidence, and reopens it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select, update

from redshank.chat.model import ChatModel
from redshank.records import Assessment
from redshank.service.store import exemptions, filing, queue, suspects
from redshank.service.store.database import Lock, lock
from redshank.service.store.lookup import Lookup
from redshank.service.store.schema import cases, watches
from redshank.service.store.work import ScoringResult

_REPEATED_SIGNS = 3
"""Different signs shown again after a dismissal that reopen it: as many as an alert needs."""
_RISE = 0.1
"""The rise in risk that reopens a case, which is all there is when a model marks no lines."""
_UNKNOWN = ""
"""The writer of lines that were passed on. No author has this key."""
_READ = "id", "conversation_id", "status", "revision", "reporters", "since_decision", "assessment"
_KNOWN = Lookup.by(cases.c.conversation_id, select(*cases.c[_READ]).order_by(cases.c.id))

HELD_BACK = select(watches.c.conversation_id).where(watches.c.held_back.is_not(None))
"""The conversations with an alert from shadow mode that has no case yet."""


def follow(
    connection: Connection,
    results: Sequence[ScoringResult],
    model: ChatModel,
    targets: Collection[str],
    *,
    shadow: bool,
) -> None:
    """Update each result's cases, and open those that are due, unless in shadow mode."""
    known: defaultdict[int, list[Row[Any]]] = defaultdict(list)
    for row in _KNOWN(connection, [result.job.id for result in results]):
        known[row.conversation_id].append(row)
    assessed = ((result, result.assessment) for result in results if result.assessment)
    if not (due := [(r, whole) for r, whole in assessed if whole.alert or r.job.id in known]):
        return
    # Cases then commit in order of id, so a reader who pages through them misses none.
    lock(connection, Lock.CASES)
    exempt = exemptions.exempt_among(connection, {x.author for _, one in due for x in one.leads})
    changed: set[bytes] = set()
    held_back, advances, to_reindex = [], [], []
    for result, whole in due:
        excused = {author for author in exempt if _is_routine(whole, author)}
        shares = suspects.divide(whole, known[result.job.id], excused)
        parts = suspects.assessments_for(shares, result, model.policy)
        for share, now in zip(shares, parts, strict=True):
            if (case := share.case) and (before := share.before):
                is_excused = not now.relays and excused.issuperset(share.authors)
                advances.append(advance := _advance(case, before, now, result, model, is_excused))
                if advance.reopens or _indexed(now) != _indexed(before):
                    to_reindex.append(case.id)
                elif now.risk != before.risk:
                    changed.add(advance.changes["subject"])
            elif shadow:
                held_back.append(result.job.id)
            else:
                values = filing.columns(now) | filing.versions(model)
                values["conversation_id"] = result.job.id
                number = filing.open_case(connection, values, targets, line=now.alert_line)
                to_reindex.append(number)
    filing.advance(connection, advances, targets)
    chat = watches.c.conversation_id
    settled = chat.in_([result.job.id for result, _ in due]), watches.c.held_back.is_not(None)
    connection.execute(update(watches).where(*settled).values(held_back=None))
    if held_back:
        connection.execute(update(watches).where(chat.in_(held_back)).values(held_back=True))
    queue.rank(connection, changed | filing.reindex(connection, to_reindex))


def _is_routine(whole: Assessment, author: str) -> bool:
    theirs = [lead for lead in whole.leads if lead.author == author]
    return bool(theirs) and all(exemptions.covers(x.evidence, urgent=x.urgent) for x in theirs)


def _advance(
    case: Row[Any],
    before: Assessment,
    now: Assessment,
    result: ScoringResult,
    model: ChatModel,
    is_excused: bool,
) -> filing.Advance:
    changes = filing.columns(now)
    new_sign = bool(_shown(now) - _shown(before))
    grew = any(new > old for new, old in zip(_gravity(now), _gravity(before), strict=True))
    graver = grew or now.author != before.author
    # Even a repeated sign: dismissed unseen, it would never count toward reopening the case.
    marked = _marks(result, now)
    reopens = graver and case.status != "open"
    if case.status == "dismissed":
        since = changes["since_decision"] = _since_decision(case.since_decision, marked)
        urgent = {sign.name for sign in model.signs if sign.urgent}
        repeated = map(set, since["signs"].values())
        again = any(len(signs) >= _REPEATED_SIGNS or signs & urgent for signs in repeated)
        reopens = reopens or new_sign or again or now.risk >= since["risk"] + _RISE
        if is_excused:
            reopens = graver = False
    if reopens or graver or new_sign or marked:
        changes |= {"revision": case.revision + 1, **filing.versions(model)}
    detail = {"line": now.messages, "model": model.name}
    return filing.Advance(case.id, changes, reopens, graver, detail)


def _indexed(assessment: Assessment) -> tuple[object, ...]:
    """What a case's leads and facets are made from."""
    return assessment.leads, assessment.relays, assessment.languages


def _gravity(assessment: Assessment) -> list[int]:
    """How many leads and relays there are, and how many of each are urgent."""
    kinds = [lead.urgent for lead in assessment.leads], [one.urgent for one in assessment.relays]
    return [count for urgent in kinds for count in (len(urgent), sum(urgent))]


def _shown(assessment: Assessment) -> set[tuple[str, str]]:
    own = {(lead.author, sign) for lead in assessment.leads for sign in lead.evidence}
    return own | {(_UNKNOWN, sign) for relay in assessment.relays for sign in relay.evidence}


def _marks(result: ScoringResult, now: Assessment) -> set[tuple[str, str]]:
    """The signs that this round added to the case, each with its writer."""
    named, relayers = filing.named(now), {relay.by for relay in now.relays}
    marks: set[tuple[str, str]] = set()
    for step in result.steps:
        if (author := step.message.author) in named:
            marks.update((author, sign) for sign in step.signs)
        elif author in relayers:
            marks.update((_UNKNOWN, sign) for sign in step.relayed_signs)
    return marks


def _since_decision(since: dict[str, Any], marks: set[tuple[str, str]]) -> dict[str, Any]:
    signs = dict(since["signs"])
    for writer, sign in sorted(marks):
        signs[writer] = sorted({*signs.get(writer, ()), sign})
    return {**since, "signs": signs}
