"""Reports to Coop, the open review console: the author, and the evidence with its context."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import Connection, Row

from redshank.errors import RedshankError
from redshank.records import Assessment
from redshank.service.delivery.courier import Parcel, checked_url
from redshank.service.store import dossier, review
from redshank.service.store.cases import assessment_of
from redshank.service.store.outbox import COOP

KEY_VARIABLE = "REDSHANK_COOP_KEY"
_ROUTE = "/api/v1/report"
_CONTEXT_LINES = 2
_MOST_EVIDENCE = 30
_LONGEST_TEXT = 2_000


class CoopSettings(msgspec.Struct, forbid_unknown_fields=True):
    """Type ids and field names differ in every deployment. A field that is None is not sent."""

    url: str
    reporter_id: str
    user_type_id: str
    message_type_id: str
    reporter_type_id: str | None = None
    policy_id: str | None = None
    user_name_field: str | None = None
    text_field: str = "text"
    author_field: str | None = None
    time_field: str | None = None


class Coop:
    name = COOP

    def __init__(self, settings_file: Path, key: str) -> None:
        try:
            content = settings_file.read_text(encoding="utf-8-sig")
            self._settings = msgspec.toml.decode(content, type=CoopSettings)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise RedshankError(f"{settings_file}: {error}. Correct the file.") from None
        self._key = key.strip()
        if not (self._key and self._key.isascii() and self._key.isprintable()):
            raise RedshankError(f"--coop needs Coop's API key in {KEY_VARIABLE}.")
        base = checked_url(self._settings.url, f"The url in {settings_file}")
        self.url = base.rstrip("/").removesuffix(_ROUTE) + _ROUTE

    def pack(self, connection: Connection, entry: Row[Any]) -> Parcel:
        settings = self._settings
        case = review.find(connection, entry.case_id)
        assessment = assessment_of(case)
        evidence = [n for lead in assessment.leads for n in (lead.line, *lead.evidence.values())]
        if entry.event["type"] != "case.opened":
            evidence = dossier.latest_marked(connection, case, 5) + evidence
        marked = set(evidence[:_MOST_EVIDENCE])
        near = {
            line + step for line in marked for step in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)
        }
        lines = [
            one for one in dossier.lines(connection, case, near, text=True) if not one["erased"]
        ]
        thread = {line["line"]: self._item(assessment, line) for line in lines}
        author = assessment.author or ""
        name = next((one.get("author_name") for one in lines if one["author"] == author), None)
        # `csam` is never set: Coop would answer 201 and, for a user with no media, queue nothing.
        report = {
            "reporter": {
                "kind": "user",
                "typeId": settings.reporter_type_id or settings.user_type_id,
                "id": settings.reporter_id,
            },
            "reportedAt": entry.event["timestamp"],
            "reportedItem": {
                "id": author,
                "typeId": settings.user_type_id,
                "data": {settings.user_name_field: name or author}
                if settings.user_name_field
                else {},
            },
            "reportedForReason": {
                "reason": _reason(case.id, assessment),
                **({"policyId": settings.policy_id} if settings.policy_id else {}),
            },
            "reportedItemThread": list(thread.values()),
            "reportedItemsInThread": [
                {"id": item["id"], "typeId": item["typeId"]}
                for line, item in thread.items()
                if line in marked
            ],
        }
        return Parcel(json.dumps(report).encode(), {"X-API-KEY": self._key}, tuple(thread))

    def _item(self, assessment: Assessment, line: dict[str, Any]) -> dict[str, Any]:
        settings = self._settings
        fields = (
            # Coop keeps this in PostgreSQL, which has no NUL.
            (settings.text_field, line["text"][:_LONGEST_TEXT].replace("\0", "\ufffd")),
            (settings.author_field, {"id": line["author"], "typeId": settings.user_type_id}),
            (settings.time_field, _moment(line)),
        )
        return {
            # A message's own id need only be unique in its conversation.
            "id": f"{assessment.conversation}:{line['line']}",
            "typeId": settings.message_type_id,
            "data": {name: value for name, value in fields if name},
        }


def _moment(line: dict[str, Any]) -> str:
    try:
        moment = datetime.fromisoformat(line.get("time") or "")
    except ValueError:
        return str(line["received"])
    return moment.replace(tzinfo=moment.tzinfo or UTC).isoformat()


def _reason(case: int, assessment: Assessment) -> str:
    leads = (
        f"{lead.author} shows warning signs ({', '.join(lead.evidence) or 'no single line'})"
        for lead in assessment.leads[:_MOST_EVIDENCE]
    )
    urgent = "Urgent: a threat of exposure. " if assessment.urgent else ""
    return f"{urgent}Redshank case {case}: {'; '.join(leads)}. This is a lead, not a finding."
