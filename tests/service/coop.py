"""A stand-in for Coop's report route, which refuses, stores and merges as Coop's source does."""

import json
import re
from dataclasses import dataclass, field

KEY = "coop-key"
_DATETIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,7})?(Z|[+-]\d\d:?\d\d)?")
_ITEM = {"id": str, "typeId": str, "data": dict}
_REPORT = {
    "reporter": {"kind": str, "typeId": str, "id": str},
    "reportedAt": str,
    "reportedItem": _ITEM,
    "reportedForReason?": {"policyId?": str, "reason?": str, "csam?": bool},
    "reportedItemThread?": [_ITEM],
    "reportedItemsInThread?": [{"id": str, "typeId": str}],
    "additionalItems?": [_ITEM],
}


@dataclass
class ItemType:
    """Every one of its `fields` is required, unless the partial variant is asked for."""

    kind: str
    fields: dict
    roles: dict = field(default_factory=dict)


def item_types():
    message = {"content": "STRING", "sender": "RELATED_ITEM", "sent": "DATETIME"}
    message |= {"room": "RELATED_ITEM", "device": "STRING"}
    roles = {"creatorId": "sender", "createdAt": "sent", "threadId": "room"}
    return {
        "users": ItemType("USER", {"handle": "STRING", "joined": "DATETIME"}),
        "messages": ItemType("CONTENT", message, roles),
        "rooms": ItemType("THREAD", {"topic": "STRING"}),
    }


@dataclass
class CoopJob:
    reason: str
    lines: dict
    marked: set


class FakeCoop:
    """`jobs` are by the type and id of what was reported. Threads are drawn from `stored`."""

    def __init__(self):
        self.types, self.reports, self.jobs, self.stored = item_types(), [], {}, {}

    def __call__(self, path, headers, body):
        if path != "/api/v1/report":
            return _refusal([_error("Requested route not found.", status=404)])
        report = json.loads(body) if headers["Content-Type"] == "application/json" else None
        if faults := list(_shape_faults(report, _REPORT, "")):
            detail = "; ".join(f"{place or '/'}: {fault}" for place, fault in faults)
            title = "Request body failed schema validation."
            return _refusal([_error(title, detail=detail, pointer=faults[0][0])])
        if headers["X-API-KEY"] != KEY:
            return _refusal([_error("Invalid API Key", status=401)])
        if errors := self._errors(report):
            return _refusal(errors)
        if b"\\u0000" in body:
            return _refusal([_error("Failed to send report to reporting service", status=500)])
        self._take(report)
        return 201, {}, b'{"reportId": "1"}'

    def threads(self, job):
        """The texts that a reviewer sees on a user's job, under each thread's id."""
        rooms = {line["data"]["room"]["id"] for line in job.lines.values()}
        lines = [item["data"] for item in self.stored.values() if item["typeId"] == "messages"]
        return {key: [one["content"] for one in lines if one["room"]["id"] == key] for key in rooms}

    def _take(self, report):
        self.reports.append(report)
        reported, reason = report["reportedItem"], report["reportedForReason"]
        for item in (reported, *report.get("additionalItems", ())):
            self.stored[item["typeId"], item["id"]] = item
        if not reason.get("csam"):  # That goes another way, which a user with no media ends.
            job = self.jobs.setdefault((reported["typeId"], reported["id"]), CoopJob("", {}, set()))
            job.reason = reason["reason"]
            job.lines |= {item["id"]: item for item in report["reportedItemThread"]}
            job.marked |= {item["id"] for item in report["reportedItemsInThread"]}

    def _errors(self, report):
        thread, more = report.get("reportedItemThread", []), report.get("additionalItems", [])
        errors = self._item_errors(report["reportedItem"])
        if more and not errors and self.types[report["reportedItem"]["typeId"]].kind == "THREAD":
            errors.append(_error("Invalid report containing additional items on a Thread type."))
        errors += (in_thread := [error for item in thread for error in self._item_errors(item)])
        if (
            in_thread
            or any(self.types[item["typeId"]].kind != "CONTENT" for item in thread)
            or any(map(self._item_errors, more))
        ):
            errors.append(_error("Invalid report: thread messages must all be valid Content Types"))
        if not _DATETIME.fullmatch(report["reportedAt"]):
            errors.append(_error("Invalid reportedAt time"))
        return errors

    def _item_errors(self, item):
        variant, data = item.get("typeSchemaVariant", "original"), item["data"]
        if variant not in ("original", "partial"):
            return [_error("Request body failed schema validation.")]
        if (kind := self.types.get(item["typeId"])) is None:
            title = "We could not find an Item Type created by your organization with ID: "
            return [_error(title + item["typeId"])]
        details = []
        for name, field_type in kind.fields.items():
            if data.get(name) is None:
                if variant == "original":
                    details.append(f"The field '{name}' is required, but was not provided.")
            elif not self._fits(data[name], field_type):
                given = f"The value you provided was: {json.dumps(data[name])}."
                details.append(f"The field '{name}' has an invalid value. {given}")
        if details:
            return [_error("Invalid Data for Item", detail=detail) for detail in details]
        thread, created = kind.roles.get("threadId"), kind.roles.get("createdAt")
        if thread in data and created not in data:
            detail = f"You provided us a thread: {thread} without providing a value for "
            detail += f"when the item was created: {created}"
            return [_error("Invalid field roles for Item", detail=detail)]
        return []

    def _fits(self, value, field_type):
        if field_type == "RELATED_ITEM":
            has_id = isinstance(value, dict) and isinstance(value.get("id"), str) and value["id"]
            return has_id and value.get("typeId") in self.types
        return isinstance(value, str) and (field_type == "STRING" or _DATETIME.fullmatch(value))


def _shape_faults(value, shape, place):
    if not isinstance(value, shape if isinstance(shape, type) else type(shape)):
        yield place, "must be of another type"
    elif isinstance(shape, list):
        for at, item in enumerate(value):
            yield from _shape_faults(item, shape[0], f"{place}/{at}")
    elif isinstance(shape, dict):
        for key, inner in shape.items():
            if (name := key.removesuffix("?")) in value:
                yield from _shape_faults(value[name], inner, f"{place}/{name}")
            elif name == key:
                yield place, f"must have required property '{name}'"


def _error(title, status=400, **more):
    return {"status": status, "type": ["/errors/invalid-user-input"], "title": title, **more}


def _refusal(errors):
    return errors[0]["status"], {}, json.dumps({"errors": errors}).encode()
