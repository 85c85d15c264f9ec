"""Takes erased authors and conversations out of the cases on accounts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection, delete, select

from redshank.accounts.keys import keys_of
from redshank.accounts.results import AccountResult
from redshank.service.store import account_cases, audit, filing, outbox
from redshank.service.store.citations import cited_by, result_of
from redshank.service.store.database import chunks
from redshank.service.store.schema import cases, citations, digest, notes

_ERASED = " Some of the evidence behind these counts has since been erased."


def amend(
    connection: Connection,
    touched: Sequence[int],
    gone: Collection[int],
    stand_ins: Mapping[str, str],
) -> tuple[list[int], set[bytes]]:
    """Amend the cases that cite a `touched` conversation, before those that are `gone` are deleted.

    `stand_ins` has the erased authors. Gives the cases with nothing left, which the caller must
    remove, and the authors whose place in the queue may change.
    """
    accounts = set(map(digest, stand_ins))
    for some in chunks(touched):
        citing = select(citations.c.account).where(citations.c.conversation_id.in_(some))
        accounts.update(connection.scalars(citing))
    emptied, changed = [], set()
    for account in sorted(accounts):
        if (
            case := connection.execute(select(cases).where(cases.c.account == account)).first()
        ) is None:
            continue
        lost = {key for key, chat in cited_by(connection, account).items() if chat in gone}
        if (left := _without(result_of(case), lost, stand_ins)) is None:
            account_cases.release(connection, [account])
            emptied.append(case.id)
            continue
        values = account_cases.columns(left, case.assessment.get("languages", ()))
        filing.change(connection, case.id, revision=case.revision + 1, **values)
        # A note may name or quote them.
        connection.execute(delete(notes).where(notes.c.case_id == case.id))
        outbox.reword(connection, case.id)
        audit.record(connection, audit.COMMAND_LINE, "erase.evidence", case.id)
        changed |= {case.subject} | filing.reindex(connection, [case.id])
    account_cases.release(connection, list(map(digest, stand_ins)))
    for some in chunks(sorted(gone)):
        connection.execute(delete(citations).where(citations.c.conversation_id.in_(some)))
    return emptied, changed


def _without(
    result: AccountResult, lost: Collection[str], stand_ins: Mapping[str, str]
) -> AccountResult | None:
    renamed = {key: new for author, new in stand_ins.items() for key in keys_of(author)}
    evidence = tuple(
        replace(one, toward=renamed.get(one.toward or "", one.toward))
        for one in result.evidence
        if one.conversation not in lost
    )
    if result.account in stand_ins or not evidence:
        return None
    chat_alerts = tuple(key for key in result.chat_alerts if key not in lost)
    why = result.explanation or ""
    if len(evidence) < len(result.evidence):
        why = why.removesuffix(_ERASED) + _ERASED
    return replace(result, evidence=evidence, chat_alerts=chat_alerts, explanation=why)
