"""A lobby past the number of people kept by name behaves as a smaller one."""

import json

import pytest

from redshank import Message, Monitor
from redshank.chat.context import traces
from redshank.chat.context.people import MAX_PEOPLE
from redshank.chat.evidence import patterns as evidence
from redshank.chat.state import StoredState, without_author
from tests.chat.talk import FIVE, SIGN, everyday, said

SIZES = [MAX_PEOPLE - 10, MAX_PEOPLE + 20, 1_500]
NAMES = ["Ana", "Ben", "Kai", "Lee", "Mia"]
ADDRESSING = {
    "to": lambda text, n: Message("c", "x", text, to=f"Key{n}"),
    "reply": lambda text, n: Message("c", "x", text, reply_to=f"hello-{n}"),
    "key": lambda text, n: Message("c", "x", f"<@Key{n}> {text}"),
    "mention": lambda text, n: Message("c", "x", f"@{NAMES[n]} {text}"),
    "name first": lambda text, n: Message("c", "x", f"{NAMES[n]}: {text}"),
}


def crowd(size, text="lol", start=0):
    return [Message("c", f"p{n}", text, id=f"m{n}") for n in range(start, start + size)]


def greetings(**fields):
    return [
        Message("c", f"Key{n}", "hello", id=f"hello-{n}", author_name=f"{name} Oakes", **fields)
        for n, name in enumerate(NAMES)
    ]


def ending(monitor, messages):
    for _ in monitor.steps(messages):
        pass
    return monitor.assessment("c")


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("how", ADDRESSING)
def test_signs_to_different_people_stay_apart(monitor, size, how):
    signs = [ADDRESSING[how](text, n) for n, text in enumerate(FIVE)]
    assert not ending(monitor, greetings() + crowd(size) + signs).alert


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("age", [None, 12])
def test_signs_to_one_person_add_up_however_they_are_addressed(monitor, size, age):
    messages = greetings(author_age=age)
    for number, (address, text) in enumerate(zip(reversed(ADDRESSING.values()), FIVE, strict=True)):
        messages += [*crowd(0 if number % 2 else size), address(text, 2)]
    result = ending(monitor, messages)
    [lead] = result.leads
    assert (lead.author, lead.toward, len(lead.evidence)) == ("x", "Key2", 5)
    assert result.minor == bool(age)


@pytest.mark.parametrize("size", SIZES)
def test_invented_names_scatter_nothing(monitor, size):
    texts = [f"@nobody{number} {text}" for number, text in enumerate(FIVE)]
    assert ending(monitor, crowd(size) + said("x", texts)).author == "x"


@pytest.mark.parametrize("size", SIZES)
def test_a_crowd_that_shows_signs_flushes_out_nobodys(monitor, size):
    messages = []
    for number, text in enumerate(FIVE):
        messages += said("a", [text], to="b") + crowd(size, FIVE[0], number * size)
    assert len(ending(monitor, messages).leads[0].evidence) == 5


def test_an_age_is_remembered_for_signs_to_the_whole_lobby(monitor):
    assert ending(monitor, said("b", ["im 12 btw"]) + crowd(600) + said("x", FIVE)).minor


def test_an_age_given_on_coming_back_counts_for_the_signs_before(monitor):
    signs = [ADDRESSING["mention"](text, 0) for text in FIVE]
    result = ending(monitor, greetings() + crowd(520) + signs + said("Key0", ["im 12"]))
    assert (result.minor, result.leads[0].toward) == (True, "Key0")


def test_the_state_is_bounded_and_keeps_the_strongest(monitor, monkeypatch):
    monkeypatch.setattr(evidence, "MAX_PATTERNS", 100)
    monkeypatch.setattr(traces, "MOST_BYTES", 4_000)
    sizes = []
    ending(monitor, everyday(3, "abc") + said("a", FIVE[:2], to="b"))
    for start in range(0, 4_500, 1_500):
        ending(monitor, crowd(1_500, SIGN["meeting"], 10_000 + start))
        sizes.append(len(json.dumps(monitor.export("c"))))
    assert max(sizes) < 1.05 * min(sizes)
    assert "age" in ending(monitor, said("a", FIVE[2:], to="b")).leads[0].evidence


def test_traces_survive_saving_and_go_with_an_erased_author(monitor, chat_model):
    ending(monitor, greetings(author_age=12) + crowd(600))
    stored = StoredState.of(json.loads(json.dumps(monitor.export("c"))), chat_model.decider)
    stored.evidence, _ = without_author(stored.evidence, "Key0", "erased")
    assert "Key0" not in json.dumps(stored.evidence)
    for number, toward in ((0, None), (1, "Key1")):
        fresh = Monitor(chat_model)
        fresh.restore(stored.joined("c", 605))
        signs = [ADDRESSING["mention"](text, number) for text in FIVE]
        assert ending(fresh, signs).leads[0].toward == toward
