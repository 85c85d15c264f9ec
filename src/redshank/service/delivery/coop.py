"""Reports to Coop, the open review console: who or what to look at, and the evidence in context.

Coop keeps one job for each reported item. A later report replaces the job's reason, and adds its
lines to those that are there.
"""

import json
import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec
from sqlalchemy import Connection, Row

from redshank.chat.model import read_signs
from redshank.chat.signs.definitions import Sign, why_urgent
from redshank.errors import RedshankError
from redshank.records import Relay
from redshank.service.delivery import coop_wording
from redshank.service.delivery.courier import Parcel, checked_url
from redshank.service.store import citations, dossier, excerpts, queue, review
from redshank.service.store.filing import assessment_of
from redshank.service.store.outbox import COOP, RELAYS
from redshank.service.store.schema import digest

log = logging.getLogger(__name__)

KEY_VARIABLE = "REDSHANK_COOP_KEY"
_ROUTE = "/api/v1/report"
_CONTEXT_LINES = 2
_MOST_EVIDENCE = 30
_LATEST_MARKS = 5
_LATEST_LINES = 30
_OTHER_CASES = 200
_MOST_EXCERPTS = 15

Name = Annotated[str, msgspec.Meta(min_length=1)]
Item = dict[str, Any]


class CoopSettings(msgspec.Struct, forbid_unknown_fields=True):
    """A Coop deployment's address, type ids and field names. A field that is None is not sent."""

    url: str
    reporter_id: Name
    user_type_id: Name
    message_type_id: Name
    reporter_type_id: str | None = None
    policy_id: str | None = None
    user_name_field: str | None = None
    text_field: Name = "text"
    author_field: str | None = None
    time_field: str | None = None
    thread_type_id: str | None = None
    thread_field: str | None = None

    def __post_init__(self) -> None:
        if not self.author_field:
            raise ValueError(
                "author_field is required, or a reviewer could not tell who wrote each line. "
                "It is the name of the message type's field that has the Creator role"
            )
        if self.thread_field and not (self.thread_type_id and self.time_field):
            raise ValueError("thread_field needs thread_type_id and time_field beside it")
        names = [self.text_field, self.author_field, self.time_field, self.thread_field]
        if twice := next((name for name in names if name and names.count(name) > 1), None):
            raise ValueError(f"two of the message's fields are both called {twice}")


class Coop:
    name = COOP

    def __init__(self, settings_file: Path, key: str, signs: Sequence[Sign] | None = None) -> None:
        self._grave = why_urgent(signs or read_signs())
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
        if not self._settings.thread_field:
            log.warning(
                "%s has no thread_field, so Coop will show an author's chats as one list.",
                settings_file,
            )

    def pack(self, connection: Connection, entry: Row[Any]) -> Parcel | None:
        """Build an event's report, or None if what it was about has been erased or dismissed."""
        case = review.find(connection, entry.case_id)
        if case.status == "dismissed":  # Coop is never told of a dismissal.
            return None
        if case.account:
            return self._pack_account(connection, entry, case)
        assessment = assessment_of(case)
        is_relay = entry.event.get("about") == RELAYS
        findings = assessment.relays if is_relay else assessment.leads
        if not (findings if is_relay else assessment.author):
            return None
        evidence = [n for one in findings for n in (one.line, *one.evidence.values())]
        if entry.event["type"] != "case.opened" or not findings:
            evidence = _latest_marked(connection, case, is_relay) + evidence
        marked = set(list(dict.fromkeys(evidence))[:_MOST_EVIDENCE])
        near = {
            line + step for line in marked for step in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)
        }
        if not findings:  # A person named the author, so the latest lines may be all there is.
            near.update(range(case.received - _LATEST_LINES + 1, case.received + 1))
        lines = [
            one
            for one in dossier.lines(connection, case.conversation_id, near, text=True)
            if not one["erased"]
        ]
        key = assessment.conversation
        thread = [
            (line["line"] in marked, self._message(key, line, assessment.relays)) for line in lines
        ]
        if is_relay:
            reason = coop_wording.relay_reason(case.id, assessment, self._grave)
            reported = self._conversation(key, reason)
        else:
            author = assessment.author or ""
            others = queue.alerts_of(connection, digest(author), _OTHER_CASES)
            reason = coop_wording.lead_reason(
                case.id, assessment, others, self._grave, case.reporters
            )
            reported = self._user(author, lines)
        body = self._report(entry, reported, reason, thread, is_relay)
        return Parcel(body, {"X-API-KEY": self._key}, tuple(line["line"] for line in lines))

    def _pack_account(self, connection: Connection, entry: Row[Any], case: Row[Any]) -> Parcel:
        result = citations.result_of(case)
        parts = excerpts.excerpts(connection, case, slice(_MOST_EXCERPTS), text=True)
        placed = [(part, line) for part in parts for line in part["lines"] if not line["erased"]]
        thread = [
            (line["line"] in part["evidence"], self._message(part["conversation"], line, ()))
            for part, line in placed
        ]
        others = [] if result.relayed else queue.alerts_of(connection, case.account, _OTHER_CASES)
        reason = coop_wording.account_reason(case.id, result, others, self._grave)
        lines = [line for _, line in placed]
        if result.relayed:
            reported = self._conversation(result.evidence[0].conversation, reason)
        else:
            reported = self._user(result.account, lines)
        body = self._report(entry, reported, reason, thread, result.relayed)
        return Parcel(body, {"X-API-KEY": self._key}, tuple(line["line"] for line in lines))

    def _report(
        self,
        entry: Row[Any],
        reported: Item,
        reason: str,
        thread: Sequence[tuple[bool, Item]],
        is_relay: bool,
    ) -> bytes:
        """`thread` has each line's item, after whether that line is evidence."""
        settings, items = self._settings, [item for _, item in thread]
        # `csam` is never set: Coop would answer 201 and, for a user with no media, queue nothing.
        report = {
            "reporter": {
                "kind": "user",
                "typeId": settings.reporter_type_id or settings.user_type_id,
                "id": settings.reporter_id,
            },
            "reportedAt": entry.event["timestamp"],
            "reportedItem": reported,
            "reportedForReason": {
                "reason": reason,
                **({"policyId": settings.policy_id} if settings.policy_id else {}),
            },
            "reportedItemThread": items,
            "reportedItemsInThread": [
                {"id": item["id"], "typeId": item["typeId"]}
                for is_marked, item in thread
                if is_marked
            ],
        }
        # Coop draws a thread from the items that it has stored. It stores these, and not those in
        # `reportedItemThread`, but refuses them when the thread itself is what is reported.
        if settings.thread_field and not is_relay:
            report["additionalItems"] = items
        return json.dumps(_without_nul(report)).encode()

    def _user(self, author: str, lines: list[dict[str, Any]]) -> Item:
        name = next((one.get("author_name") for one in lines if one["author"] == author), None)
        settings = self._settings
        return _item(author, settings.user_type_id, {settings.user_name_field: name or author})

    def _conversation(self, key: str, reason: str) -> Item:
        """The item to report for a relay: the thread or, with no type for one, an authorless note.
        Were a message reported, Coop would put its sender before the reviewer to act on."""
        settings = self._settings
        if settings.thread_type_id:
            return _item(key, settings.thread_type_id, {})
        return _item(f"{key}:relayed", settings.message_type_id, {settings.text_field: reason})

    def _message(self, key: str, line: dict[str, Any], relays: Sequence[Relay]) -> Item:
        settings = self._settings
        fields = {
            settings.text_field: coop_wording.line_text(line, relays),
            settings.author_field: {"id": line["author"], "typeId": settings.user_type_id},
            settings.time_field: _moment(line),
            settings.thread_field: {"id": key, "typeId": settings.thread_type_id},
        }
        # A message's own id need only be unique in its conversation.
        return _item(f"{key}:{line['line']}", settings.message_type_id, fields)


def _latest_marked(connection: Connection, case: Row[Any], is_relay: bool) -> list[int]:
    numbers = dossier.latest_marked(connection, case, _MOST_EVIDENCE)
    lines = reversed(dossier.lines(connection, case.conversation_id, numbers, text=False))
    return [
        line["line"]
        for line in lines
        if (line["relayed_signs"] if is_relay else set(line["signs"]) - set(line["relayed_signs"]))
    ][:_LATEST_MARKS]


def _item(key: str, type_id: str, fields: dict[str | None, Any]) -> Item:
    """One Coop item. It is partial, as that requires no field and we know only a few."""
    data = {name: value for name, value in fields.items() if name}
    return {"id": key, "typeId": type_id, "typeSchemaVariant": "partial", "data": data}


def _moment(line: dict[str, Any]) -> str:
    """A line's time in UTC, since Coop sorts a thread by comparing these as text."""
    try:
        moment = datetime.fromisoformat(line.get("time") or "")
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        return str(line["received"])


def _without_nul(content: Any) -> Any:
    """Replace each NUL in `content`, since Coop's PostgreSQL cannot store one."""
    if isinstance(content, dict):
        return {key: _without_nul(value) for key, value in content.items()}
    if isinstance(content, list):
        return list(map(_without_nul, content))
    return content.replace("\0", "\ufffd") if isinstance(content, str) else content
