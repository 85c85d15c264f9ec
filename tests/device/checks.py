"""Holds the independent client to an export's vectors, and to the monitor."""

import json
import random
import tomllib
from datetime import UTC, datetime
from importlib.resources import files
from itertools import starmap
from pathlib import Path

from pytest import approx

from redshank import Message, Monitor
from redshank.device.samples import CHATS_BY_LANGUAGE
from redshank.device.vectors import alerts_of
from tests.chat.talk import EVERYDAY, EXPOSURE, SIGN
from tests.device.client import Chat
from tests.device.client_parts import part
from tests.device.client_reader import Reader

GIVEN = ("author", "text", "time", "forwarded", "earlier", "author_age")
ALERTS = ("named", "urgent", "relayed", "relayed_urgent")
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
CUES = [
    "> {}",
    ">>> {}",
    '"{}"',
    "'{}'",
    "fw {}",
    "he said: {}",
    "he sent me this:\n{}",
    "[12/03/2024, 10:15] Mark: {}",
    "Mark: {}\nMark: ok",
    "{}, that's what she wrote",
]
_SHORT = ["how old", "pic?", "where", "which one?", "add me", "you alone", "this guy asked me"]
_FOREIGN = [said.text for chat in CHATS_BY_LANGUAGE.values() for said in chat]
_DISGUISES = [
    lambda text: text.translate(str.maketrans("oe", "03")),
    lambda text: text.translate(str.maketrans("aeo", "аеο")),
    lambda text: text.replace("e", "eeee").replace("you", "u"),
    lambda text: "\u200b".join(text) + "😀",
]
_STYLES = [
    *_DISGUISES,
    *(cue.format for cue in CUES),
    str.upper,
    "> what do you want\n{}".format,
    'what does "{}" mean'.format,
    "he keeps asking me how old i am {}".format,
    "stop asking me that, {}".format,
    lambda text: ". ".join([*EVERYDAY, text, EVERYDAY[0]]),
    lambda text: " and ".join([*EVERYDAY, text]),
]


def rule_examples(*roles):
    """Each language's own examples of these rules."""
    paths = sorted(str(path) for path in files("redshank.lang").iterdir() if path.suffix == ".toml")
    tables = (tomllib.loads(Path(path).read_text("utf-8")).get("examples", {}) for path in paths)
    matching = [table.get("matching", {}) for table in tables]
    return [text for each in matching for role in roles for text in each.get(role, ())]


def two_person_chat(seed, more=(), foreign=False):
    rng, author, lines, seconds = random.Random(seed), "a", [], 1_700_000_000
    for _ in range(rng.choice([8, 20, 40])):
        author = rng.choice(["a", "b", author])
        signs = [*SIGN.values(), EXPOSURE, *more, *(_FOREIGN if foreign else ())]
        text = rng.choice(rng.choice([EVERYDAY, [*REPLIES, *_SHORT], signs]))
        if text in signs and rng.random() < 0.5:
            text = rng.choice(_STYLES)(text)
        elif text in signs and " " in text and rng.random() < 0.5:
            *first, text = text.split(" ", rng.choice([1, 2, 9]))
            lines += [(author, word, None, False, ()) for word in first]
        seconds += rng.choice([-5, 3, 400, 2_000_000])
        time, forwarded = rng.choice([seconds, seconds, None]), rng.random() < 0.1
        wordings = (text, rng.choice(EVERYDAY)) if rng.random() < 0.1 else (text,)
        lines.append((author, wordings[-1], time, forwarded, wordings[:-1]))
    return lines


def _message(author, text, time=None, forwarded=False, earlier=(), author_age=None):
    time = time and datetime.fromtimestamp(time, UTC).isoformat()
    return Message(
        "c", author, text, time=time, forwarded=forwarded, earlier=earlier, author_age=author_age
    )


def both_views(model, reader, lines):
    """For each message, the monitor's step and alerts, and what the client finds."""
    monitor, chat = Monitor(model), Chat(reader)
    for line, step in zip(lines, monitor.steps(starmap(_message, lines)), strict=True):
        yield step, alerts_of(monitor.assessment("c")), chat.step(*line)


def agreeing_views(model, reader, lines):
    """Each step with the client's findings. It may add only a relayed alert that the monitor
    spares because the other person has alerted."""
    alerted = set()
    for step, expected, found in both_views(model, reader, lines):
        assert (found["named"], found["urgent"]) == (expected["named"], expected["urgent"])
        alerted |= {*expected["named"], *(expected["relayed"] if model.judge else ())}
        spared = {"ab".replace(person, "") for person in alerted}
        for kind in ("relayed", "relayed_urgent"):
            assert set(expected[kind]) <= set(found[kind]) <= {*expected[kind], *spared}
        yield step, found


def ending(reader, lines):
    """The alerts that a client has at the end of a chat."""
    *_, last = starmap(Chat(reader).step, lines)
    return {kind: "".join(last[kind]) for kind in ALERTS if last[kind]}


def vectors_of(folder):
    return json.loads((folder / "vectors.json").read_bytes())


def replaying(folder):
    return Reader(folder, vectors_of(folder)["networks"])


def assert_rules_give_the_vectors(folder, reader):
    vectors = vectors_of(folder)
    within = vectors["tolerances"]["result"]

    def loosely(record):
        fractions = record.keys() & {"exposure", "held", "held_passed", "score", "values", "marks"}
        return record | {name: approx(record[name], abs=within) for name in fractions}

    for entry in vectors["texts"]:
        found = vars(reader.read(entry["text"]))
        assert {name: found[name] for name in entry} == loosely(entry)
    for entry in vectors["partings"]:
        assert part(reader, entry["text"])[:3] == (entry["own"], entry["passed"], entry["woven"])
    for sample in vectors["chats"]:
        chat = Chat(reader)
        for entry in sample["messages"]:
            given = [entry.pop(name) for name in GIVEN]
            assert chat.step(*given) == loosely(entry), sample["name"]


def assert_networks_give_the_vectors(folder, reader):
    vectors = vectors_of(folder)
    for entry in vectors["networks"]:
        found = reader.outputs(tuple(entry.pop("tokens")))
        for name, expected in entry.items():
            within = vectors["tolerances"]["mean" if name == "mean" else "logit"]
            assert found[name] == approx(expected, abs=within)
