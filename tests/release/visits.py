"""What is done with each stored file, through documented names, commands and routes alone.

The release's answers were recorded by these same functions.
"""

import json
from contextlib import chdir
from dataclasses import asdict

from redshank import Message
from tests.release import talk
from tests.release.programs import (
    STORED,
    json_lines,
    redshank,
    serving,
    wait_for,
    webhook,
    write_lines,
)

TRAINED = ("stream", "stream-tuned", "lines-only", "window", "cnn")
TAGGERS = ("tagger-onnx-int8", "tagger-onnx-fp32", "tagger-torch")
IMPORTS = ("ids.jsonl", "no-ids.jsonl", "ids.csv", "no-ids.csv", "WhatsApp Chat with Bo.txt")

_RESULT = "messages alert alert_line risk author assessed urgent minor leads mutual".split()
_CASE = [*_RESULT[2:-1], "status", "held"]
_COUNTS = "received pending failed conversations not_assessed".split()


def differences(found, wanted, path=""):
    """Where `found` lacks something that is in `wanted`. It may have more fields."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        parts = [(key, found.get(key, "(missing)"), value) for key, value in wanted.items()]
    elif isinstance(wanted, list) and isinstance(found, list | tuple) and len(found) == len(wanted):
        parts = zip(range(len(found)), found, wanted, strict=True)
    elif isinstance(wanted, float) and isinstance(found, int | float):
        # Int8 networks differ a little between kinds of processor.
        return [] if abs(found - wanted) < 0.01 else [f"{path}: {found}, and was {wanted}"]
    else:
        return [] if found == wanted else [f"{path}: {found!r}, and was {wanted!r}"]
    return [fault for key, new, old in parts for fault in differences(new, old, f"{path}/{key}")]


def pick(record, names):
    return {name: record[name] for name in names}


def result_of(record, *more):
    result = pick(record, [*_RESULT, *more])
    # Which of two equal lines a trained model finds the clearer is down to rounding.
    if record["conversation"] in talk.SOLD:
        result["leads"] = [
            lead | {"evidence": sorted(lead["evidence"])} for lead in result["leads"]
        ]
    return result


def go_on(monitor, messages):
    """Each conversation's updates, for these messages."""
    found = {}
    for update in monitor.observe_many(Message(**message) for message in messages):
        fields = result_of(asdict(update), "new_alert", "escalated", "signs")
        fields["contacts"] = [
            (one.entity.type, one.entity.value, one.line, one.author, list(map(asdict, one.parts)))
            for one in update.contacts
        ]
        # Pasted lines may raise an alert, so long as it names nobody.
        if update.conversation == "paste":
            fields = pick(fields, ["messages", "author", "leads"])
        found.setdefault(update.conversation, []).append(fields)
    return json.loads(json.dumps(found))


def scanned(model, folder):
    chats = talk.SOLD
    if model.name in ("signs", "lines-only"):
        chats = chats | pick(talk.WATCHED, ["pattern", "alerted"])
    before, after = talk.halves(chats)
    write_lines(folder / "chats.jsonl", before + after)
    results = json_lines(
        redshank("scan", folder / "chats.jsonl", "--jsonl", "--model", model).stdout
    )
    return {result["conversation"]: result_of(result, "lines") for result in results}


def tagged(model):
    from redshank.tagger import Tagger

    found = Tagger.load(model).find_many(talk.LISTINGS)
    return [[[span.start, span.end, span.type, span.score] for span in spans] for spans in found]


def import_files(db, names=IMPORTS):
    with chdir(STORED / "imports"):
        for name in names:
            redshank("import", name, "--db", db)


def tour(db, keys, last_entry):
    """Read all that a database holds, send it all again, and then go on with its chats.

    `last_entry` is the id of the newest audit entry from before the upgrade.
    """
    seen = {"keys": json_lines(redshank("keys", "list", "--jsonl", "--db", db).stdout)}
    before, after = talk.halves(talk.SERVED)
    # In shadow mode no case opens, so the service shows just what was stored.
    with serving(db, keys, "--shadow") as api:
        counts = [*_COUNTS, "cases", "shadow_alerts", "shadow_urgent", "undelivered", "retention"]
        seen["status"] = pick(api.settled(), counts)
        audit = api.get("/v1/audit?limit=1000")["entries"]
        seen["audit"] = [entry for entry in audit if entry["id"] <= last_entry]
        seen["access"] = {key: api.ask("GET", "/v1/alerts", key=key).status_code for key in keys}
        seen["cases"] = {key: _stored_case(api, one["id"]) for key, one in api.alerts().items()}
        seen["training"] = json_lines(api.ask("GET", "/v1/export/training").text)
        import_files(db)
        seen["after repeats"] = pick(api.send(before), _COUNTS)
        seen["lines after repeats"] = {
            key: _lines(api, alert) for key, alert in api.alerts().items()
        }
    with webhook(200) as (url, events), serving(db, keys, "--webhook", url) as api:
        # A chat that alerted in shadow mode has its case by its next message at the latest.
        api.send([*after, {"conversation": "unscored", **talk.line("bo", talk.EVERYDAY[0])}])
        wait_for(lambda: not api.get("/v1/status")["undelivered"])
        seen["going on"] = {
            key: pick(alert, ["alert_line", "messages", *_CASE]) | {"lines": _texts(api, alert)}
            for key, alert in api.alerts().items()
            if key in talk.SERVED
        }
    return seen, events


def _stored_case(api, number):
    case = api.get(f"/v1/cases/{number}")
    file = api.get(f"/v1/cases/{number}/file?format=json")
    assert api.ask("GET", f"/v1/cases/{number}/file?format=html").is_success
    return case | pick(file, ["transcript_sha256"])


def _lines(api, alert):
    numbers = list(range(1, alert["messages"] + 1))
    return api.post(f"/v1/cases/{alert['id']}/reveal", {"lines": numbers}).json()["lines"]


def _texts(api, alert):
    return [[said["author"], said["text"], said["signs"]] for said in _lines(api, alert)]
