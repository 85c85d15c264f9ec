"""Random chats, written as each app exports them and read back."""

import json
import random
from datetime import timedelta

import pytest

from redshank.readers import spool
from tests.readers import exports
from tests.readers.exports import START, Said, talk
from tests.readers.helpers import read_all, saved, texts, zipped
from tests.readers.test_round_trips import NAMES, PIECES

SEEDS = range(12)
each_format = pytest.mark.parametrize("write", exports.WRITERS)


def random_chat(rng):
    """Some messages share their time, and some their author and text as well."""
    chat, moment = [], START
    for number in range(1, rng.randint(4, 30)):
        person = rng.randrange(len(NAMES))
        text = "".join(rng.choices([*PIECES, "&amp;", "<@U1>"], k=rng.randint(0, 12))) + "x"
        chat.append(Said(number, person, NAMES[person], moment, text))
        if chat[1:] and rng.random() < 0.2:
            chat[-1] = chat[-2]._replace(id=number)
        moment += timedelta(minutes=rng.choice([0, 1, 59, 840]))
    return sorted(chat, key=lambda each: each.moment)


def spread(chat):
    """Two files cannot say which of two messages at one instant came first."""
    return [each._replace(moment=START + timedelta(minutes=each.id)) for each in chat]


def found(messages):
    return [(each.author_name or each.author, each.time[:19], each.text) for each in messages]


def expected(chat):
    return [(each.name, each.moment.isoformat()[:19], each.text) for each in chat]


def given(folder, rng, files):
    if rng.random() < 0.5:
        return saved(folder, "export.zip", zipped(files))
    for name, content in files.items():
        saved(folder, name, content)
    return folder


@each_format
def test_a_chat_reads_back(tmp_path, write, monkeypatch):
    # Tiny buffers put their edges inside every kind of token.
    monkeypatch.setattr(spool, "_BLOCK", 300)
    for seed in SEEDS:
        monkeypatch.setattr("redshank.readers.decoding.CHUNK", 4 + 4 * seed)
        rng = random.Random(seed)
        chat = random_chat(rng)
        chat = spread(chat) if write in (exports.instagram, exports.discord_csv) else chat
        messages, account = read_all(given(tmp_path / str(seed), rng, write(rng, chat)))
        assert found(messages) == expected(chat), seed
        assert (account.conversations, account.problems) == (1, []), seed


@each_format
def test_overlapping_exports_give_each_message_once(tmp_path, write):
    for seed in range(4):
        rng = random.Random(seed)
        chat = talk(*(f"{name}: {rng.choice(['ok', 'yes'])}" for name in ["Ann", "Bo"] * 4))
        chat[4:4] = [chat[3]._replace(id=99)]  # Really sent twice.
        copies = [chat[: rng.randint(5, 9)], chat[rng.randint(0, 3) :]]
        rng.shuffle(copies)
        paths = [
            given(tmp_path / f"{seed}-{n}", random.Random(1), write(random.Random(2), copy))
            for n, copy in enumerate(copies)
        ]
        messages, account = read_all(*paths)
        assert found(messages) == expected(chat), seed
        assert account.conversations == 1
        assert len({each.author for each in messages}) == (1 if write is exports.sms else 2)


@pytest.mark.parametrize(
    "write",
    [
        each
        for each in exports.WRITERS
        if each.__name__
        in "discord_csv messenger slack snapchat sms convokit xlsx parquet whatsapp".split()
    ],
)
def test_one_line_sent_to_two_people_does_not_join_their_chats(tmp_path, write):
    chats = [
        talk(
            "Sam: hi", f"{name}: I am {name}", "Sam: good morning", f"{name}: bye", f"Sam: {name}?"
        )
        for name in ("Ann", "Bo")
    ]
    chats[1][0] = chats[1][0]._replace(text="hello")
    rng = random.Random(0)
    paths = [given(tmp_path / str(n), rng, write(rng, chat)) for n, chat in enumerate(chats)]
    messages, account = read_all(*paths)
    assert (len(messages), account.conversations) == (10, 2)


@each_format
def test_a_damaged_export_gives_messages_or_a_problem(tmp_path, write):
    for seed in SEEDS:
        rng = random.Random(seed)
        name, content = next(iter(write(rng, random_chat(rng)).items()))
        content = bytearray(content.encode() if isinstance(content, str) else content)
        for _ in range(rng.randint(1, 5)):
            content[rng.randrange(len(content))] = rng.randrange(256)
        messages, account = read_all(saved(tmp_path, name, bytes(content)))
        assert messages or account.problems, seed


JSON_WRITERS = [
    *(exports.telegram, exports.discord, exports.instagram, exports.messenger, exports.slack),
    *(exports.snapchat, exports.matrix),
]


@pytest.mark.parametrize("write", [*JSON_WRITERS, exports.sms, exports.xlsx, exports.parquet])
def test_a_file_cut_short_is_a_problem(tmp_path, write):
    for seed in SEEDS:
        rng = random.Random(seed)
        chat = random_chat(rng)
        name, content = next(iter(write(rng, chat).items()))
        path = saved(tmp_path, name, content[: rng.randrange(10, len(content))])
        messages, account = read_all(path)
        assert ["cut short" in each.problem for each in account.problems] == [True], seed
        assert set(texts(messages)) <= {each.text for each in chat}


def muddled(rng, value):
    if rng.random() < 0.05:
        return rng.choice(
            [None, True, 1e300, -(10**30), "\ud83d", "9" * 2000, [], [[0]], {"a": {}}]
        )
    if isinstance(value, dict):
        return {key: muddled(rng, inner) for key, inner in value.items()}
    return [muddled(rng, inner) for inner in value] if isinstance(value, list) else value


@pytest.mark.parametrize("write", JSON_WRITERS)
def test_a_value_of_the_wrong_kind_gives_messages_or_a_problem(tmp_path, write):
    for seed in SEEDS:
        rng = random.Random(seed)
        name, content = next(iter(write(rng, random_chat(rng)).items()))
        path = saved(tmp_path, name, json.dumps(muddled(rng, json.loads(content))))
        messages, account = read_all(path)
        assert messages or account.problems, seed
        json.dumps([each.to_dict() for each in messages], ensure_ascii=False).encode()
