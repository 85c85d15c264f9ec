import json
import random
import time
from email.utils import formatdate

import pytest

from redshank.service.delivery.refusals import fields_named, wait_asked


def named(answer, text="my name is plover"):
    sent = json.dumps({"data": {"author": "wren", "text": text, "sent at": 7}}).encode()
    answer = answer if isinstance(answer, str) else json.dumps(answer)
    return fields_named(answer, sent, {"X-API-KEY": "dunlin"})


@pytest.mark.parametrize(
    ("answer", "fields"),
    [
        ({"detail": "The field 'name' is required, but was not provided."}, ["name"]),
        ({"detail": "The field 'sent at' has an invalid value: \"wren\"."}, ["sent at"]),
        ({"detail": [{"loc": ["body", "team"], "input": "wren"}]}, ["body.team"]),
        ({"errors": [{"source": {"pointer": "/data/author"}}]}, ["/data/author"]),
        ({"invalid-params": [{"name": "author", "reason": "wren is unknown"}]}, ["author"]),
        ({"error": {"param": "team_id"}}, ["team_id"]),
        ({"errors": {"author": ["is too short"]}}, ["author"]),
        ({"error": "'team' is a required property"}, ["team"]),
        ({"error": '"author" must be a number'}, ["author"]),
        ("missing field `team` at line 1", ["team"]),
        ("Invalid author: wren", ["author"]),
        ("data.author must be a number, got wren", ["data.author"]),
        ('{"errors": [{"field": "text"}, {"fie', ["text"]),
        ("'wren' is not allowed", []),
        ("'dunlin' is invalid", []),
        ({"field": "plover", "name": "my name is plov"}, []),
        ("<h1>Bad Request</h1>", []),
        ("[" * 60_000, []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_fields_that_a_refusal_names(answer, fields):
    assert named(answer) == fields


def test_text_that_a_refusal_quotes_is_never_taken_for_a_field():
    rng = random.Random(0)
    baits = ["The field 'ruff' is required", '"field": "ruff"', '"loc": ["ruff"]', "'ruff' must"]
    baits += ["when the item was created: ruff", "missing field ruff", "invalid ruff", "é", "\n"]
    for _ in range(300):
        text = rng.choice([" ", "", "\t"]).join(rng.choices(baits, k=rng.randint(1, 4)))
        for quoted in (text, repr(text), json.dumps(text), json.dumps(json.dumps(text))):
            assert named(f"The field 'text' is wrong: {quoted}", text) == ["text"]


def test_retry_after_is_seconds_or_a_date_and_is_bounded():
    assert wait_asked(formatdate(time.time() + 900, usegmt=True)) == pytest.approx(900, abs=60)
    longest = ("9" * 400, "Fri, 31 Dec 9999 23:59:59 GMT", "Fri Dec 31 23:59:59 2100")
    assert [wait_asked(value) for value in ("120", " 1.5", *longest)] == [120, 1.5, *[3600] * 3]
    nothing = ("", "-5", "soon", "nan", "inf", "²", "Sun, 06 Nov 1994 08:49:37 GMT")
    assert not any(map(wait_asked, nothing))
