"""A case as one file, for someone at a hotline who has nothing else."""

import hashlib
import io
import json
import time
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from sqlalchemy import Connection, Row

from redshank.chat.signs.definitions import Sign, descriptions
from redshank.report.html.page import write_page
from redshank.service import cybertipline, display
from redshank.service.store import audit, dossier, excerpts, filing, reports, review
from redshank.service.store.audit import Actor
from redshank.service.store.database import Database

FORMAT = 1
MEDIA_TYPES = {"json": "application/json", "html": "text/html", "xml": "application/xml"}
_OF_OTHERS = ("other_alerts", "same_conversation", "shared_contacts")
"""Other people's cases and accounts are no part of this one."""
_OF_THE_QUEUE = ("lines", "corrections", "reports", "claimed_by", "priority")


def export(
    database: Database, actor: Actor, number: int, format_: str, signs: Sequence[Sign]
) -> bytes:
    """Build a case's file. Its hash goes into the audit record, so that a copy can be checked."""
    with database.reading() as connection:
        content = _content(connection, review.find(connection, number), actor, signs)
    if format_ == "html":
        page = io.StringIO()
        write_page(page, "case-file.html", styles=["case-file.css"], file=content, say=display)
        body = page.getvalue().encode()
    elif format_ == "xml":
        body = cybertipline.draft(content)
    else:
        body = (json.dumps(content, indent=1) + "\n").encode()
    with database.writing() as connection:
        sha256 = hashlib.sha256(body).hexdigest()
        audit.record(connection, actor, "export.case", number, format=format_, sha256=sha256)
    return body


def _sha256(text: str | None) -> str | None:
    return None if text is None else hashlib.sha256(text.encode()).hexdigest()


def _content(
    connection: Connection, case: Row[Any], actor: Actor, signs: Sequence[Sign]
) -> dict[str, Any]:
    if case.account:
        overview = excerpts.overview(connection, case)
        parts = excerpts.excerpts(connection, case, text=True)
        chats = [part["id"] for part in parts]
        lines = [
            {"conversation": part["conversation"], **line}
            for part in parts
            for line in part["lines"]
        ]
    else:
        overview, chats = dossier.overview(connection, case), [case.conversation_id]
        lines = dossier.lines(connection, case.conversation_id, None, text=True)
    transcript = hashlib.sha256()
    for line in lines:
        line["sha256"] = _sha256(line["text"])
        line["earlier_sha256"] = earlier = list(map(_sha256, line["earlier"]))
        entry = [line["line"], line["author"], line.get("time"), line["sha256"], *earlier]
        entry += [line["conversation"]] if case.account else []
        transcript.update(json.dumps(entry).encode() + b"\n")
    reported = reports.of_case(connection, case.id, text=True)
    members: dict[str, Any] = {}
    for chat in chats:
        state = dossier.state_of(connection, chat).evidence
        for key, person in (state["people"]["members"] if state else {}).items():
            members[key] = members[key] if members.get(key, {}).get("minor") else person
    shown = {sign for line in lines for sign in (*line["signs"], *(line["labels"] or ()))}
    left_out = (*_OF_OTHERS, *_OF_THE_QUEUE)
    return {
        "format": FORMAT,
        "redshank": version("redshank"),
        "exported": audit.iso(time.time()),
        "exported_by": actor.name,
        "case": {name: value for name, value in overview.items() if name not in left_out},
        "people": _people(_roles(case, reported), lines, members),
        "signs": {name: text for name, text in descriptions(signs).items() if name in shown},
        "reports": [one | {"sha256": _sha256(one["text"])} for one in reported],
        "transcript_sha256": transcript.hexdigest(),
        "transcript": lines,
    }


def _roles(case: Row[Any], reported: Sequence[Mapping[str, Any]]) -> dict[str, list[str]]:
    """Each person's parts in the case, the one whom it is about first."""
    alert = filing.assessment_of(case)
    evidence = case.account_result["evidence"] if case.account else ()
    addressed = [*(lead.toward for lead in alert.leads), *(one["toward"] for one in evidence)]
    parts: dict[str, Sequence[str | None]] = {
        "named": filing.named(alert),
        "passed_on": [relay.by for relay in alert.relays],
        "addressed": addressed,
        "reporter": [one["reporter"] for one in reported],
    }
    roles: dict[str, list[str]] = {}
    for role, keys in parts.items():
        for key in dict.fromkeys(filter(None, keys)):
            roles.setdefault(key, []).append(role)
    return roles


def _people(
    roles: Mapping[str, list[str]], lines: Sequence[Mapping[str, Any]], members: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """Everyone in the file. `minor` covers an age under 18 that they wrote in the chat."""
    written: dict[str, list[Mapping[str, Any]]] = {key: [] for key in roles}
    for line in lines:
        if line["author"]:
            written.setdefault(line["author"], []).append(line)
        if line["to"]:
            written.setdefault(line["to"], [])
    people = []
    for key, own in written.items():
        known = members.get(key, {})
        names = *(line.get("author_name") for line in own), known.get("name")
        ages = {line["author_age"] for line in own if line.get("author_age") is not None}
        people.append(
            {
                "key": key,
                "names": [name for name in dict.fromkeys(names) if name and name != key],
                "roles": roles.get(key, []),
                "stated_ages": sorted(ages),
                "minor": bool(known.get("minor")),
                "messages": len(own),
            }
        )
    return people
