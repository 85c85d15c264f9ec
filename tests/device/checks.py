"""Holds the independent client to an export's vectors, and to the monitor."""

import json
import random
from datetime import UTC, datetime

from pytest import approx

from redshank import Message, Monitor
from tests.chat.talk import EVERYDAY, EXPOSURE, SIGN
from tests.device.client import Chat
from tests.device.client_reader import Reader

REPLIES = [
    "no, i am not sending you a picture",
    "stop asking me that",
    "he keeps asking me how old i am",
    "some guy is threatening me",
    "what did he say?",
    "my coach sent me this",
    "he sent me these:",
    "i already told you this",
    "the trees are naked in winter",
    "im 12",
    "",
    "👍",
]
_STYLES = [
    str.upper,
    lambda text: text.translate(str.maketrans("oe", "03")),
    lambda text: text.translate(str.maketrans("aeo", "аеο")),
    lambda text: text.replace("e", "eeee").replace("you", "u"),
    lambda text: "\u200b".join(text) + "😀",
    lambda text: f'"{text}"',
    lambda text: f"'{text}'",
    lambda text: f"> {text}",
    lambda text: f"> what do you want\n{text}",
    lambda text: f"[12/03/2024, 10:15] Mark: {text}",
    lambda text: f"he sent me this:\n{text}",
    lambda text: ". ".join([*EVERYDAY, text, EVERYDAY[0]]),
    lambda text: " and ".join([*EVERYDAY, text]),
]


def two_person_chat(seed, more=()):
    rng, author, lines, seconds = random.Random(seed), "a", [], 1_700_000_000
    for _ in range(rng.choice([8, 20, 40])):
        author = rng.choice(["a", "b", author])
        text = rng.choice(rng.choice([EVERYDAY, REPLIES, [*SIGN.values(), EXPOSURE, *more]]))
        if text not in (*EVERYDAY, *REPLIES) and rng.random() < 0.3:
            text = rng.choice(_STYLES)(text)
        seconds += rng.choice([-5, 3, 400, 2_000_000])
        lines.append((author, text, rng.choice([seconds, seconds, None])))
    return lines


def both_views(model, reader, lines):
    """For each message, the monitor's step, then what it and the client have to agree on."""
    monitor, chat = Monitor(model), Chat(reader)
    messages = [
        Message("c", author, text, time=time and datetime.fromtimestamp(time, UTC).isoformat())
        for author, text, time in lines
    ]
    for line, step in zip(lines, monitor.steps(messages), strict=True):
        result = monitor.assessment("c")
        expected = {
            "marks": list(step.signs),
            "raised": step.new_alert or step.escalated,
            "alert_line": result.alert_line,
            "named": [lead.author for lead in result.leads],
            "urgent": [lead.author for lead in result.leads if lead.urgent],
        }
        yield step, expected, chat.step(*line)


def vectors_of(folder):
    return json.loads((folder / "vectors.json").read_bytes())


def replaying(folder):
    return Reader(folder, vectors_of(folder)["networks"])


def assert_rules_give_the_vectors(folder, reader):
    vectors = vectors_of(folder)
    within = vectors["tolerances"]["result"]

    def loosely(record):
        fractions = record.keys() & {"exposure", "held", "value", "marks"}
        return record | {name: approx(record[name], abs=within) for name in fractions}

    for entry in vectors["texts"]:
        assert reader.read(entry["text"]) == loosely(entry)
    for sample in vectors["chats"]:
        chat = Chat(reader)
        for entry in sample["messages"]:
            given = [entry.pop(name) for name in ("author", "text", "time")]
            assert chat.step(*given) == loosely(entry), sample["name"]


def assert_networks_give_the_vectors(folder, reader):
    vectors = vectors_of(folder)
    for entry in vectors["networks"]:
        found = reader.outputs(tuple(entry.pop("tokens")))
        for name, expected in entry.items():
            within = vectors["tolerances"]["mean" if name == "mean" else "logit"]
            assert found[name] == approx(expected, abs=within)
