import json
import os
from pathlib import Path

import pytest

from redshank import Message, Monitor, StateError
from tests.chat.talk import FIVE, SIGN, random_chats, said, spread

SEEDS = range(6)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_batch_equals_single_messages(chat_model, seed):
    messages = random_chats(seed)
    single = Monitor(chat_model)
    assert Monitor(chat_model).observe_many(messages) == [single.observe(m) for m in messages]


@pytest.mark.parametrize("seed", SEEDS)
def test_other_conversations_change_nothing(chat_model, seed):
    messages = random_chats(seed)
    together = [u for u in Monitor(chat_model).observe_many(messages) if u.conversation == "x"]
    assert together == Monitor(chat_model).observe_many(
        m for m in messages if m.conversation == "x"
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_risk_never_falls_and_its_band_matches_the_alert(monitor, seed):
    updates = monitor.observe_many(random_chats(seed, 200))
    for key in "xyz":
        chat = [update for update in updates if update.conversation == key]
        assert [u.risk for u in chat] == sorted(u.risk for u in chat)
        assert sum(u.new_alert for u in chat) == chat[-1].alert
        assert all((u.risk >= 0.5, u.risk >= 0.9) == (u.alert, u.urgent) for u in chat)


@pytest.mark.parametrize("seed", SEEDS)
def test_restoring_after_every_message_changes_nothing(chat_model, seed):
    messages = random_chats(seed)
    stored, updates = {}, []
    for message in messages:
        fresh = Monitor(chat_model)
        if message.conversation in stored:
            fresh.restore(json.loads(stored[message.conversation]))
        updates.append(fresh.observe(message))
        stored[message.conversation] = json.dumps(fresh.export(message.conversation))
    assert updates == Monitor(chat_model).observe_many(messages)


def test_a_saved_monitor_goes_on_where_it_stopped(chat_model, tmp_path):
    messages = [Message("odd\u2028\ud800", "é\n\udc00", "hi"), *random_chats(0)]
    monitor = Monitor(chat_model, region="GB")
    monitor.observe_many(messages[:30])
    monitor.save(tmp_path / "state")
    loaded = Monitor.load(tmp_path / "state", chat_model)
    assert (loaded.region, loaded.conversations) == ("GB", monitor.conversations)
    assert loaded.observe_many(messages[30:]) == monitor.observe_many(messages[30:])
    if os.name == "posix":
        assert (tmp_path / "state").stat().st_mode & 0o077 == 0


def test_format_1_still_opens(chat_model):
    monitor = Monitor.load(Path(__file__).parent / "state-format-1.jsonl", chat_model)
    alerted = monitor.assessment("alerted")
    assert (alerted.author, alerted.messages, len(alerted.leads[0].evidence)) == ("a", 40, 5)
    assert not monitor.observe(Message("alerted", "a", SIGN["meeting"])).new_alert
    assert monitor.observe_many(said("a", FIVE[2:], "building"))[-1].leads[0].evidence["age"] == 8


def test_evidence_holds_no_text_and_survives_without_the_cache(monitor, chat_model):
    monitor.observe_many(spread(said("a", [*FIVE[:2], "zebra crossing, 207 555"])))
    state = monitor.export("c")
    del state["cache"]
    assert not any(word in json.dumps(state) for word in ("zebra", "207 555", "picture"))
    fresh = Monitor(chat_model)
    fresh.restore(state)
    assert fresh.observe_many(said("a", FIVE[2:]))[-1].leads[0].evidence["age"] == 8


def test_state_does_not_grow_with_the_chat(monitor):
    sizes = []
    for _ in range(3):
        monitor.observe_many(spread(said("a", FIVE * 20, id="same")))
        sizes.append(len(json.dumps(monitor.export("c"))))
    assert max(sizes) < 4000


def test_forgetting_a_conversation(monitor):
    monitor.observe_many(said("a", FIVE))
    monitor.forget("c")
    assert monitor.conversations == []
    assert monitor.observe(Message("c", "a", "hi")).messages == 1


DAMAGE = {
    "empty": lambda text: "",
    "cut in a line": lambda text: text[:-20],
    "cut after a line": lambda text: "".join(text.splitlines(keepends=True)[:-1]),
    "wrong type": lambda text: text.replace('"messages": ', '"messages": "", "x": '),
    "another file": lambda text: '{"conversation": "c", "author": "a", "text": "hi"}\n',
    "newer": lambda text: text.replace('"format": 2', '"format": 3', 1),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_or_newer_state_is_refused(monitor, chat_model, tmp_path, damage):
    monitor.observe_many(random_chats(1))
    path = tmp_path / "state"
    monitor.save(path)
    path.write_text(DAMAGE[damage](path.read_text("utf-8")), "utf-8")
    with pytest.raises(StateError, match="Upgrade" if damage == "newer" else "backup"):
        Monitor.load(path, chat_model)
