"""Reads a case on an account. It opens up only the lines around the evidence, and no whole chat."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Row, select

from redshank.service.store import audit, citations, dossier, exemptions, queue
from redshank.service.store.review import Refusal
from redshank.service.store.schema import cases

CONTEXT_LINES = 2
_MOST_RELATED = 50


def overview(connection: Connection, case: Row[Any]) -> dict[str, Any]:
    """All about a case but its text, with the fields of a chat's case."""
    result = citations.result_of(case)
    related = [] if result.relayed else queue.alerts_of(connection, case.account, _MOST_RELATED)
    return {
        **queue.summary(case),
        "names": {result.account: result.name} if result.name else {},
        **dict.fromkeys(("sources", "risk_steps", "lines", "contacts", "shared_contacts"), ()),
        **dict.fromkeys(("corrections", "reports", "same_conversation"), ()),
        "exempt": bool(exemptions.exempt_among(connection, [result.account])),
        "other_alerts": [alert for alert in related if alert["id"] != case.id],
        "history": audit.history(connection, case.id),
    }


def evidence_lines(case: Row[Any]) -> dict[str, set[int]]:
    """The lines that show the signs, by conversation, the weightiest first."""
    lines: defaultdict[str, set[int]] = defaultdict(set)
    for one in citations.result_of(case).evidence:
        lines[one.conversation].add(one.line)
    return dict(lines)


def excerpts(
    connection: Connection, case: Row[Any], part: slice = slice(None), *, text: bool
) -> list[dict[str, Any]]:
    """That `part` of the conversations, each with its lines and the number of its own case, if any.

    Whoever asks for `text` must record it.
    """
    ids = citations.cited_by(connection, case.account)
    its_own = select(*cases.c["conversation_id", "id"]).where(
        cases.c.conversation_id.in_(ids.values())
    )
    # Of a conversation's several cases, the one on this account comes last, and so is kept.
    its_own = its_own.order_by(cases.c.subject == case.account)
    own_cases = {row.conversation_id: row.id for row in connection.execute(its_own)}
    return [
        {
            "id": ids[key],
            "conversation": key,
            "case": own_cases.get(ids[key]),
            "evidence": sorted(marked),
            "lines": dossier.lines(connection, ids[key], _around(marked), text=text),
        }
        for key, marked in list(evidence_lines(case).items())[part]
        if key in ids
    ]


def readable(
    connection: Connection, case: Row[Any], conversation: str | None, lines: Collection[int]
) -> tuple[int, Collection[int]]:
    """The id of the conversation meant, and those of `lines` that a case of any kind opens up."""
    key = conversation or case.assessment["conversation"]
    if case.account is None:
        if key == case.assessment["conversation"]:
            return case.conversation_id, lines
    elif (marked := evidence_lines(case).get(key)) and (
        chat := citations.cited_by(connection, case.account).get(key)
    ):
        return chat, _around(marked).intersection(lines)
    raise Refusal(404, "That conversation is no part of this case.")


def _around(lines: Collection[int]) -> set[int]:
    return {line + step for line in lines for step in range(-CONTEXT_LINES, CONTEXT_LINES + 1)}
