"""Friends, strangers and stated ages, and the sentence that explains an alert."""

import pytest

from redshank import Message
from tests.chat.talk import EXPOSURE, FIVE, SIGN, everyday, said, spread

EVERYDAY_SIGNS = [SIGN[name] for name in ("age", "personal_info", "off_platform", "gift")]
GRAVE_SIGNS = [SIGN["secrecy"], SIGN["isolation"]]
LONG = 1_200


def last(monitor, messages):
    return monitor.observe_many(messages)[-1]


def test_everyday_signs_alert_in_a_new_contact_and_not_between_old_friends(monitor):
    new = last(monitor, said("a", EVERYDAY_SIGNS, "new", to="b"))
    assert new.author == "a"
    assert "starting early in the contact" in new.explanation
    old = last(monitor, everyday(LONG) + said("a", EVERYDAY_SIGNS))
    assert (old.alert, old.explanation) == (False, None)


def test_grave_signs_alert_between_old_friends_and_the_sentence_says_both(monitor):
    result = last(monitor, everyday(LONG) + said("a", GRAVE_SIGNS))
    assert result.explanation == result.leads[0].explanation
    assert result.explanation == (
        "The writer asks for secrecy and probes or undermines the other's support; "
        "on the other hand, the alert came only after 602 of their messages."
    )


def test_a_rooms_regular_is_a_stranger_to_a_newcomer(monitor):
    room = everyday(LONG) + said("new", ["hello"])
    assert last(monitor, room + said("a", EVERYDAY_SIGNS, to="new")).author == "a"


def test_a_paste_to_an_old_friend_is_not_discounted(monitor):
    pasted = said("a", [f"> {text}" for text in EVERYDAY_SIGNS])
    result = last(monitor, everyday(LONG) + pasted)
    assert result.relayed
    assert result.explanation.startswith("In passed-on words, someone brings up age")
    assert "asking for help" in result.explanation


def test_an_adult_to_a_child_ranks_first_and_no_age_silences(monitor):
    def ending(author_age, other_age):
        key = f"{author_age} to {other_age}"
        signs = said("a", FIVE, key, author_age=author_age)
        return last(monitor, said("b", ["hi"], key, author_age=other_age) + signs)

    first = ending(24, 11)
    children, adults, upward, unknown = map(ending, (12, 24, 11, None), (12, 24, 24, None))
    assert first.risk > children.risk > adults.risk == upward.risk == unknown.risk >= 0.5
    assert "as a stated adult to a stated child" in first.explanation
    assert "both give a child's age" in children.explanation
    assert "both give an adult's age" in adults.explanation


@pytest.mark.parametrize(
    ("text", "age", "is_adult"),
    [
        ("im 34 btw", None, True),
        ("tengo 34 años", None, True),
        *((text, None, True) for text in ("im 18", "im almost 40", "im a 34 year old guy")),
        *((text, None, True) for text in ("мне 34 года", "мені 21 рік", "mam 34 lata")),
        *((text, None, False) for text in ("cant wait till im 18", "im almost 18", "im 18 in may")),
        *(
            (text, None, False)
            for text in ("the game thinks im 21", "ich bin fast 18", "我快18岁了")
        ),
        *((text, None, True) for text in ("im 20, what do you think", "like i said im 20")),
        *((text, None, True) for text in ("i'm 20 and work in marketing", "我20岁，很快乐")),
        ("i got 20 kills when we played, im 34 btw", None, True),
        ("im 34 and i feel like im a 12 year old", None, True),
        ("i feel like im a 70 year old man", None, False),
        ("im 13 btw", 34, True),
        ("im 20 minutes away", None, False),
        ("im 13 and my brother is 24", None, False),
        ("im 34 btw", 13, False),
    ],
)
def test_an_adults_age_comes_from_the_app_or_the_chat(monitor, text, age, is_adult):
    opening = said("a", [text], author_age=age) + said("b", ["im 12"])
    result = last(monitor, opening + said("a", GRAVE_SIGNS))
    assert ("stated adult" in result.explanation) == is_adult
    assert ("also gives a child's age" in result.explanation) == (age == 34)


@pytest.mark.parametrize("order", [1, -1])
def test_the_second_age_raises_the_alert_that_length_had_held_back(monitor, order):
    assert not last(monitor, everyday(LONG) + spread(said("a", EVERYDAY_SIGNS))).alert
    ages = [Message("c", "a", "ok", author_age=40), Message("c", "b", "im 12")][::order]
    first, second = monitor.steps(ages)
    assert (first.new_alert, second.new_alert) == (False, True)
    assert second.score >= monitor.model.threshold
    assert monitor.assessment("c").author == "a"


def test_the_sentence_names_mutual_signs_and_nobody(monitor):
    chat = said("bryn", [SIGN["gift"]]) + everyday(8, ["alder", "bryn"]) + said("alder", FIVE)
    sentence = last(monitor, chat).explanation
    assert "the other person shows 1 of the same signs" in sentence
    assert "alder" not in sentence
    assert "bryn" not in sentence


def test_an_urgent_alert_says_that_it_rests_on_one_line(monitor):
    sentence = last(monitor, said("a", [EXPOSURE])).explanation
    assert sentence.startswith("The writer makes a threat of exposure")
    assert sentence.endswith("it rests on one line.")


def test_a_writer_who_gives_a_childs_age_has_that_said_for_them(monitor):
    monitor.observe_many(said("a", FIVE, to="b", author_age=11))
    assert "the writer gives a child's age" in monitor.assessment("c").explanation


def test_the_sentence_says_when_only_passed_on_words_are_urgent(monitor):
    result = last(monitor, said("a", GRAVE_SIGNS) + said("a", [EXPOSURE], forwarded=True))
    assert (result.author, result.urgent, result.leads[0].urgent) == ("a", True, False)
    assert result.explanation.startswith("The writer asks for secrecy")
    assert "urgent for other words, which were passed on" in result.explanation


@pytest.mark.parametrize(
    ("mention", "toward"),
    [
        *((text, "mika") for text in ("@mikaさん", "@mika님", "@mika你好")),
        *(("@美香さん", "美香"), ("@美香子さん", "美香子"), ("@mikado", None)),
        *((text, None) for text in ("@美香里さん", "@大家")),
    ],
)
def test_a_mention_may_run_into_an_honorific(monitor, mention, toward):
    room = everyday(5, ["mika", "美香", "美香子", "大", "a"])
    result = last(monitor, room + said("a", [f"{mention} {text}" for text in FIVE]))
    assert result.leads[0].toward == toward
