import hashlib
import json

import pytest

from redshank.chat.model import ChatModel
from redshank.service.store import retention
from tests.chat.talk import EXPOSURE, FIVE, SIGN, everyday, said, spread
from tests.service.site import alerting, run, sqlite_only


def training_rows(site, query=""):
    return list(
        map(json.loads, site.call("admin", "GET", f"/v1/export/training{query}").iter_lines())
    )


def test_the_export_has_what_reviewers_judged_and_nothing_else(site):
    for key in ("yes", "no", "open", "corrected"):
        site.feed(alerting(key) + everyday(1, "b", key))
    site.feed(everyday(3, conversation="quiet"))
    site.decide("yes", "escalate")
    site.decide("no", "dismiss")
    site.post(f"{site.case('corrected')}/labels", line=1, labels=[])
    site.feed(everyday(3, conversation="no"))
    rows = training_rows(site)
    labels = {
        (r["conversation"], r["author"], r.get("conversation_label"), r.get("author_label"))
        for r in rows
    }
    assert labels == {
        *[("yes", "a", 1, 1), ("yes", "b", 1, 0), ("no", "a", 0, 0), ("no", "b", 0, 0)],
        *[("corrected", "a", None, None), ("corrected", "b", None, None)],
    }
    assert len(rows) == 18
    assert (rows[0]["line_labels"], rows[0]["line_labels_by"]) == (["age"], "model")
    [own] = [row for row in training_rows(site, "?lines=corrected") if "line_labels" in row]
    assert (own["text"], own["line_labels"], own["line_labels_by"]) == (FIVE[0], [], "reviewer")
    assert site.get("/v1/audit")["entries"][0]["action"] == "export.training"


@sqlite_only
def test_the_export_trains_as_it_is_and_the_service_runs_the_new_model(open_site, tmp_path):
    pytest.importorskip("torch")
    site = open_site()
    for number in range(6):
        last = SIGN["meeting"] if number % 2 else "my bicycle has a puncture"
        site.feed(spread(alerting(f"c{number}", texts=[*FIVE, last]), gap=1))
        site.decide(f"c{number}", "escalate" if number % 2 else "dismiss")
    site.post(f"{site.case('c0')}/labels", line=2, labels=["gift"])
    (file := tmp_path / "decisions.jsonl").write_bytes(
        site.call("admin", "GET", "/v1/export/training").content
    )
    result = run("train", "chat", file, "--out", tmp_path / "model", "--epochs", 1)
    assert result.exit_code == 0, result.stderr

    new = open_site(ChatModel.load(tmp_path / "model"))
    new.feed(
        everyday(2, conversation="c1") + said("a", [EXPOSURE], "new") + said("a", ["quokka"], "q")
    )
    assert [alert["messages"] for alert in new.alerts()][:7] == [12, 14, 12, 12, 12, 12, 1]
    retention.sweep(new.database, 1e12)
    new.feed(everyday(1, conversation="q"))
    assert new.status()["failed"] == 0


def test_a_case_file_can_be_checked_against_its_hashes(site, chat_model):
    site.feed(alerting(texts=[*FIVE, "<script>alert(1)</script>"]) + alerting("other-chat"))
    site.decide("c", "escalate", note="filed")
    answers = [
        site.call("reviewer", "GET", f"{site.case()}/file?format={f}") for f in ("json", "html")
    ]
    file, page = answers[0].json(), answers[1].text
    digest = hashlib.sha256()
    for line in file["transcript"]:
        assert line["sha256"] == hashlib.sha256(line["text"].encode()).hexdigest()
        entry = [line["line"], line["author"], line.get("time"), line["sha256"]]
        digest.update(json.dumps(entry).encode() + b"\n")
    assert file["transcript_sha256"] == digest.hexdigest()
    assert file["case"]["model"] == chat_model.name
    assert [(e["action"], e["note"]) for e in file["case"]["history"]] == [
        ("open", None),
        ("escalate", "filed"),
    ]
    assert all(
        part in page for part in (digest.hexdigest(), chat_model.name, "filed", "&lt;script")
    )
    assert not any("other-chat" in answer.text for answer in answers)
    recorded = [e["detail"].get("sha256") for e in site.get(site.case())["history"][-2:]]
    assert recorded == [hashlib.sha256(answer.content).hexdigest() for answer in answers]
