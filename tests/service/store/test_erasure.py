import random
from dataclasses import replace

from redshank import Message
from redshank.service.delivery.webhook import Webhook
from redshank.service.store import retention, schema
from tests.chat.talk import EXPOSURE, FIVE, everyday, said
from tests.service.site import alerting, erase, expire, sqlite_only

HOOK = [Webhook("http://127.0.0.1:1", "A" * 32)]


def personal(conversation, to="b"):
    texts = [*FIVE, "my number is 207 555 0116", "the zebrafinch has flown", "quokka"]
    fields = {"author_name": "Wendlesham", "to": to}
    return [
        Message(conversation, "gone-key", text, id=f"gone-id{n}", **fields)
        for n, text in enumerate(texts)
    ]


TRACES = [b"gone-key", b"gone-id", b"Wendlesham", b"zebrafinch", b"quokka", b"5550116", b"555 0116"]


def test_an_erased_conversation_leaves_no_bytes(open_site):
    site = open_site(targets=HOOK)
    site.feed(personal("gone-chat") + alerting("kept"))
    site.decide("gone-chat", "note", note="about the zebrafinch")
    traces = [*TRACES, b"gone-chat"]
    assert all(trace in site.on_disk() for trace in traces)
    result = erase(site, "--conversation", "gone-chat", "--overrule-cases")
    assert (result.exit_code, "8 messages and 1 case" in result.stderr) == (0, True)
    left = site.on_disk()
    assert [trace for trace in traces if trace in left] == []
    assert [alert["conversation"] for alert in site.alerts()] == ["kept"]
    assert len(site.rows(schema.subjects)) == 1
    assert erase(site, "--conversation", "gone-chat").exit_code == 1


def test_an_erased_author_leaves_no_bytes_and_evidence_about_others_stays(open_site):
    site = open_site(targets=HOOK)
    site.feed(personal("alone") + personal("pair") + everyday(1, "b", "pair"))
    site.feed(personal("group") + everyday(8, "bz", "group") + alerting("group", "z", "b"))
    site.feed([replace(personal("toward")[-1], to=None), *alerting("toward", "z", "gone-key")])
    site.feed(alerting("silent", "z", "gone-key"))
    site.decide("toward", "escalate", note="Wendlesham is the child")
    site.decide("group", "dismiss", about="gone-key")
    site.feed([Message("group", "gone-key", FIVE[0])])
    site.send([*personal("waiting"), *alerting("waiting", "y")])
    lines = {alert["conversation"]: alert["leads"][-1]["line"] for alert in site.alerts()}

    assert erase(site, "--author", "gone-key", "--overrule-cases").exit_code == 0
    left = site.on_disk()
    assert [trace for trace in TRACES if trace in left] == []
    site.feed([line for key in ("pair", "group", "toward") for line in everyday(1, "b", key)])
    assert {a["conversation"]: (a["author"], a["alert_line"]) for a in site.alerts()} == {
        **{key: ("z", lines[key]) for key in ("group", "toward", "silent")},
        "waiting": ("y", 8 + lines["silent"]),
    }
    assert site.status()["failed"] == 0
    console = site.signed_in("reviewer")
    for case in map(site.case, ("group", "toward")):
        assert console.get(case.removeprefix("/v1")).status_code == 200
        assert site.call("admin", "GET", f"{case}/file?format=html").status_code == 200


@sqlite_only
def test_no_copy_survives_in_a_file_whose_pages_have_split(site):
    rng = random.Random(0)
    for _ in range(8):
        chats = rng.choices(range(20), k=500)
        site.send([Message(f"c{n}", f"u{n}", f"<{n}> " * rng.choice([3, 30, 2000])) for n in chats])
    assert erase(site, *(f"--author=u{n}" for n in range(10))).exit_code == 0
    left = site.on_disk()
    assert [n for n in range(20) if f"<{n}> <{n}>".encode() in left] == list(range(10, 20))


@sqlite_only
def test_expiry_rewrites_the_file_too(site):
    site.feed(said("a", ["quokka " * 10_000]))
    with site.database.writing() as connection:
        retention.configure(connection, unmarked_days=0)
    site.service.sweep()
    assert b"quokka" not in site.on_disk()
    with site.database.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA freelist_count").scalar() == 0


def test_a_hold_stops_all_of_an_erasure(site):
    site.feed(personal("one") + said("gone-key", ["hello"], "quiet"))
    assert site.post("/v1/holds", "admin", conversation="quiet").status_code == 204
    for target in (("--author", "gone-key"), ("--conversation", "quiet", "--conversation", "one")):
        result = erase(site, *target, "--overrule-cases")
        assert (result.exit_code, "on hold" in result.stderr) == (1, True)
    assert site.status()["received"] == 9
    assert b"zebrafinch" in site.stored()
    site.post("/v1/holds", "admin", conversation="quiet", held=False)
    assert erase(site, "--author", "gone-key", "--overrule-cases").exit_code == 0
    assert site.status()["conversations"] == 0


def test_text_expires_by_its_marks_unless_a_case_or_hold_needs_it(site):
    def chat(key, signs):
        return said("a", [*(f"{sign} {key}mark" for sign in signs), f"{key}talk"], key, to="b")

    for key in ("quiet", "held"):
        site.feed(chat(key, FIVE[:1]))
    for key in ("open", "escalated", "dismissed"):
        site.feed(chat(key, [EXPOSURE]))
    site.decide("escalated", "escalate")
    site.decide("dismissed", "dismiss")
    site.post("/v1/holds", "admin", conversation="held")
    site.feed(said("b", ["what is your number"], "phone") + said("a", ["207 555 0116"], "phone"))
    site.send(said("a", ["waitingtalk"], "waiting"))
    kept = {f"{key}{kind}" for key in ("held", "open", "escalated") for kind in ("mark", "talk")}
    kept.add("waitingtalk")
    marks, talk = {"quietmark", "dismissedmark"}, {"quiettalk", "dismissedtalk"}
    for days, expected in [(29, kept | marks | talk), (31, kept | marks), (181, kept)]:
        expire(site, days)
        left = site.on_disk()
        assert {word for word in kept | marks | talk if word.encode() in left} == expected
        assert (b"555 0116" in left, b"+12075550116" in left) == (days == 29,) * 2


def test_a_slow_approach_adds_up_after_its_text_is_gone(site, monitor):
    for message in alerting():
        expire(site, 200)
        site.feed([message])
    [alert] = site.alerts()
    assert alert["alert_line"] == monitor.observe_many(alerting())[-1].alert_line
    [first] = site.post(f"{site.case()}/reveal", lines=[1]).json()["lines"]
    assert (first["erased"], first["text"], first["signs"]) == (True, None, ["age"])


def test_retention_settings_outlive_a_start_without_them(site):
    with site.database.writing() as connection:
        retention.configure(connection, unmarked_days=90, marked_days=None)
        retention.configure(connection, unmarked_days=None, marked_days=None)
    assert site.status()["retention"] == {
        "unmarked_days": 90,
        "marked_days": 180,
        "account_days": 90,
    }
    site.feed(said("a", ["quokka"]))
    expire(site, 89)
    assert site.rows(schema.messages)[0].text == "quokka"
