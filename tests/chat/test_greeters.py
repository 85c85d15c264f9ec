"""Whom a chat's first lines were for, once a third person appears."""

import pytest

from redshank import Message
from tests.chat.talk import SIGN, everyday, said

GRAVE = SIGN["secrecy"], SIGN["isolation"]
HELLO, CHILD = said("bot", ["You are now connected"]), said("kid", ["lol"], author_age=12)


@pytest.mark.parametrize("greeter_first", [True, False])
def test_signs_after_a_greeting_were_for_whoever_is_there(monitor, greeter_first):
    opening = HELLO if greeter_first else said("a", ["hi"]) + HELLO * 3
    result = monitor.observe_many(opening + said("a", GRAVE) + CHILD)[-1]
    assert ([lead.toward for lead in result.leads], result.minor) == ([None], True)


def test_they_add_up_with_later_signs_to_that_person(monitor):
    chat = HELLO + said("a", GRAVE[:1]) + CHILD + said("a", GRAVE[1:], to="kid")
    assert monitor.observe_many(chat)[-1].author == "a"


def test_asking_one_back_is_still_no_sign(monitor):
    *_, asked_back = monitor.steps(HELLO + said("a", [SIGN["age"]]) + said("kid", [SIGN["age"]]))
    assert (asked_back.signs, asked_back.shown) == (("age",), {})


@pytest.mark.parametrize(
    "opening",
    [
        everyday(4, "ab"),
        said("a", ["hi"], to="b"),
        said("b", ["hi"]) + said("a", ["@b hello"]),
        [Message("c", "b", "hi", id="1"), Message("c", "a", "hello", reply_to="1")],
    ],
)
def test_someone_who_took_turns_or_was_named_stays_the_one_addressed(monitor, opening):
    result = monitor.observe_many(opening + said("a", GRAVE) + HELLO)[-1]
    assert [lead.toward for lead in result.leads] == ["b"]
