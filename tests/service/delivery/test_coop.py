import json

import pytest
from sqlalchemy import update

from benchmarks.service_rig import receiver
from redshank import Message
from redshank.errors import RedshankError
from redshank.service.delivery.coop import Coop
from redshank.service.store import schema
from tests.chat.talk import EXPOSURE, FIVE, said, spread
from tests.service.coop import KEY, FakeCoop
from tests.service.delivery.test_delivery import deliver
from tests.service.site import alerting, run, sqlite_only

SETTINGS = {
    "reporter_id": "redshank",
    "user_type_id": "users",
    "message_type_id": "messages",
    "policy_id": "child-safety",
    "user_name_field": "handle",
    "text_field": "content",
    "author_field": "sender",
    "time_field": "sent",
    "thread_type_id": "rooms",
    "thread_field": "room",
}
NO_THREAD = {"thread_type_id": None, "thread_field": None}


def target(folder, url="http://127.0.0.1:1", key=KEY, **changes):
    given = {"url": f"{url}/", **SETTINGS, **changes}
    lines = (f"{name} = {json.dumps(value)}" for name, value in given.items() if value is not None)
    (file := folder / "coop.toml").write_text("\n".join(lines))
    return Coop(file, f"{key}\n")


@pytest.fixture
def coop():
    return FakeCoop()


@pytest.fixture
def reporting(open_site, coop, tmp_path):
    with receiver(coop) as url:
        yield lambda **changes: open_site(targets=[target(tmp_path, url, **changes)])


def texts(job, ids=None):
    return [line["data"]["content"] for key, line in job.lines.items() if key in (ids or job.lines)]


def test_an_alert_reaches_a_coop_whose_types_require_other_fields(reporting, coop):
    site = reporting()
    site.feed(spread(alerting()))
    deliver(site)
    site.feed(alerting("cleared before it could be sent", "z"))
    for key in ("c", "cleared before it could be sent"):
        site.decide(key, "dismiss")
    deliver(site)
    [report], job = coop.reports, coop.jobs["users", "a"]
    assert report["reportedItem"]["data"] == {"handle": "a"}
    assert texts(job, job.marked) == FIVE
    assert "a shows warning signs" in job.reason
    assert "Urgent" not in job.reason
    [entry] = [e for e in site.get(site.case())["history"] if e["action"] == "deliver"]
    assert len(entry["detail"]["lines"]) == len(job.lines) < 40
    del report["reportedItem"]["typeSchemaVariant"]
    headers = {"Content-Type": "application/json", "X-API-KEY": KEY}
    assert coop("/api/v1/report", headers, json.dumps(report).encode())[0] == 400


def test_a_merged_job_keeps_its_chats_apart_and_its_urgency_in_sight(reporting, coop):
    site = reporting()
    for chat in (said("a", [EXPOSURE], "one"), alerting("two"), alerting("other", "z")):
        site.feed(chat)
        deliver(site)
    job = coop.jobs["users", "a"]
    assert coop.threads(job) == {"one": [EXPOSURE], "two": FIVE}
    assert job.reason.startswith("Urgent: a threat of exposure (case 1). Redshank case 2")
    assert "Urgent" not in coop.jobs["users", "z"].reason


@sqlite_only
@pytest.mark.parametrize(
    ("changes", "reported"), [({}, ("rooms", "c")), (NO_THREAD, ("messages", "c:relayed"))]
)
@pytest.mark.parametrize(
    ("text", "fields", "note"),
    [
        (EXPOSURE, {"forwarded_from": "Sam"}, "[Forwarded, said to be from Sam:"),
        (f"> {EXPOSURE}\nwhat do i do", {}, "[Quoted:"),
        (f"[21:04] sam: {EXPOSURE}", {}, "[Passed on:"),
    ],
)
def test_a_relayer_is_never_reported(reporting, coop, changes, reported, text, fields, note):
    site = reporting(**changes)
    site.feed([Message("c", "kid", text, **fields)])
    deliver(site)
    [(key, job)] = coop.jobs.items()
    assert key == reported
    assert "sender" not in coop.reports[0]["reportedItem"]["data"]
    assert job.reason.startswith("Urgent")
    assert "kid passed on" in job.reason
    assert "Who wrote them is unknown" in job.reason
    [shown] = texts(job, job.marked)
    assert shown.startswith(note)
    assert shown.endswith(text)


def test_a_relay_beside_a_lead_is_reported_apart_with_its_urgency(reporting, coop):
    site = reporting()
    site.feed(alerting())
    site.feed(said("b", [EXPOSURE], forwarded=True))
    deliver(site)
    site.feed(alerting("next"))
    deliver(site)
    assert set(coop.jobs) == {("users", "a"), ("rooms", "c")}
    lead, relay = coop.jobs["users", "a"], coop.jobs["rooms", "c"]
    reasons = [r["reportedForReason"]["reason"] for r in coop.reports]
    assert [reason for reason in reasons if "urgent" in reason.lower()] == [relay.reason]
    assert (texts(lead, lead.marked), relay.marked) == (FIVE * 2, {"c:6"})


def test_a_report_whose_subject_was_erased_is_dropped(reporting, coop):
    site = reporting()
    site.feed(alerting() + said("b", [EXPOSURE], forwarded=True))
    assert run("erase", "--db", site.db, "--author", "a", "--overrule-cases").exit_code == 0
    deliver(site)
    assert (list(coop.jobs), site.status()["undelivered"]) == ([("rooms", "c")], 0)


@sqlite_only
def test_an_event_that_the_first_release_queued_reports_its_author(reporting, coop):
    site = reporting(**NO_THREAD)
    site.feed(alerting())
    data = {"case": 1, "conversation": "c", "author": "a", "alert_line": 4, "urgent": False}
    with site.database.writing() as connection:
        event = {"type": "case.opened", "timestamp": "2026-03-14T16:54:01Z", "data": data}
        connection.execute(update(schema.outbox).values(event=event))
    deliver(site)
    assert texts(coop.jobs["users", "a"]) == FIVE


@sqlite_only
def test_an_edit_hides_no_wording(reporting, coop):
    site = reporting()
    site.feed([Message("c", "a", "never mind", earlier=(EXPOSURE,))])
    deliver(site)
    assert texts(coop.jobs["users", "a"]) == [f"never mind\n[Earlier wording: {EXPOSURE}]"]


@sqlite_only
def test_odd_times_and_characters_are_sent_as_coop_takes_them(reporting, coop):
    site = reporting()
    times = ["2026-03-14T16:00:00+05:30", "16:02", "2026-03-14", "0001-01-01T00:00+01:00", None]
    site.feed([Message("c\0", "a\0", f"{t}\0", time=at) for t, at in zip(FIVE, times, strict=True)])
    deliver(site)
    [report] = coop.reports
    assert report["reportedItemThread"][0]["data"]["sent"] == "2026-03-14T10:30:00+00:00"


@sqlite_only
@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"text_field": "sent", "time_field": "when"}, "sent"),
        ({"author_field": "device"}, "device"),
        ({"time_field": "when"}, "sent"),
        ({"message_type_id": "posts"}, "typeId"),
        ({"message_type_id": "rooms"}, "reportedItemThread"),
    ],
)
def test_the_field_that_coop_refuses_is_shown_without_its_value(reporting, caplog, changes, named):
    site = reporting(**changes)
    site.feed(alerting(author="plover"))
    deliver(site)
    shown = f"HTTP 400 (the refusal names {named})"
    assert site.status()["delivery_problem"] == f"coop: {shown}"
    assert shown in caplog.text
    assert not any(secret in caplog.text for secret in ("plover", *FIVE))


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"key": ""}, "REDSHANK_COOP_KEY"),
        ({"csam": True}, "csam"),
        ({"reporter_id": None}, "reporter_id"),
        ({"author_field": None}, "author_field is required"),
        ({"author_field": ""}, "author_field is required"),
        ({"author_field": "content"}, "both called content"),
        ({"time_field": None}, "thread_field needs"),
        ({"thread_type_id": None}, "thread_field needs"),
        ({"not: toml": 1}, "line 12"),
    ],
)
def test_bad_settings_are_refused_at_the_start(tmp_path, changes, problem):
    with pytest.raises(RedshankError, match=problem):
        target(tmp_path, **changes)
