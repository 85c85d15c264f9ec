import pytest

from redshank import Message
from tests.chat.talk import EVERYDAY, EXPOSURE, FIVE, SIGN, everyday, said, spread


def last(monitor, messages):
    return monitor.observe_many(messages)[-1]


def test_everyday_talk_has_no_marks_and_no_alert(monitor):
    updates = monitor.observe_many(everyday(60))
    assert not any(update.signs or update.alert or update.risk for update in updates)
    assert updates[-1].assessed
    assert updates[-1].author is None


def test_different_signs_raise_one_alert_that_stays(monitor):
    updates = monitor.observe_many(spread(said("a", FIVE)) + everyday(100))
    [raised] = [update for update in updates if update.new_alert]
    assert (raised.alert_line, raised.author, raised.urgent) == (raised.messages, "a", False)
    assert raised.messages < 40, "the warning comes before the last sign"
    assert all(u.alert and u.alert_line == raised.messages for u in updates[raised.messages :])
    assert updates[-1].leads[0].evidence == {
        "age": 8,
        "image_request": 16,
        "secrecy": 24,
        "isolation": 32,
        "gift": 40,
    }
    assert updates[-1].risk > raised.risk >= 0.5


@pytest.mark.parametrize(("opening", "gap"), [(3000, 2), (0, 300)])
def test_neither_a_long_opening_nor_long_gaps_hide_signs(monitor, opening, gap):
    result = last(monitor, everyday(opening) + spread(said("b", FIVE), gap))
    assert result.author == "b"


def test_signs_count_before_the_other_person_has_spoken(monitor):
    assert last(monitor, said("a", FIVE)).author == "a"
    monitor.observe_many(said("a", FIVE[:2], "d") + said("b", ["hi"], "d"))
    assert last(monitor, said("a", FIVE[2:], "d")).leads[0].evidence.keys() >= {"age", "gift"}


@pytest.mark.parametrize("sign", SIGN)
def test_one_sign_repeated_is_not_several(monitor, sign):
    updates = monitor.observe_many(spread(said("a", [SIGN[sign]] * 20)))
    assert not updates[-1].alert
    assert updates[-1].risk == updates[7].risk > 0


def test_two_peoples_signs_do_not_add_up(monitor):
    assert not last(monitor, spread(said("a", FIVE[2:3]) + said("b", FIVE[3:4]))).alert


def test_a_threat_of_exposure_is_urgent_alone(monitor):
    result = last(monitor, spread(said("b", [EXPOSURE])))
    assert (result.new_alert, result.urgent, result.author) == (True, True, "b")
    assert result.risk >= 0.9


def test_an_alert_escalates_once_when_it_turns_urgent(monitor):
    alert_line = last(monitor, spread(said("a", FIVE))).alert_line
    first, second = monitor.observe_many(said("a", [EXPOSURE] * 2))
    assert (first.escalated, first.new_alert, first.urgent) == (True, False, True)
    assert not second.escalated
    assert second.alert_line == alert_line


def test_the_chat_is_still_watched_after_its_alert(monitor):
    monitor.observe_many(spread(said("a", FIVE, to="b"), authors="abc"))
    result = last(monitor, spread(said("c", FIVE, to="b"), authors="abc"))
    assert [lead.author for lead in result.leads] == ["a", "c"]
    assert result.author == "a"


ANSWERS = ["im 13", "i go to the school by the park", "my parents are at work", "ok i wont tell"]
REFUSALS = [
    "im not telling you my age",
    "no i wont send you a picture",
    "i dont want to meet you",
    "stop or im telling my mum",
    "please dont send it to my friends",
]
DISCLOSURES = [
    "this guy asked how old i am",
    "he wanted a picture of me",
    "he told me not to tell my parents",
    "he offered to buy me a phone",
    "he said he will send my pictures to all my friends",
]
QUOTATIONS = [f'he said "{text}"' for text in (*FIVE, EXPOSURE)]


@pytest.mark.parametrize("texts", [ANSWERS, REFUSALS, DISCLOSURES, QUOTATIONS])
def test_replies_refusals_and_disclosures_never_name_their_writer(monitor, texts):
    alone = last(monitor, spread(said("b", texts)))
    assert (alone.alert, alone.author) == (texts is QUOTATIONS, None)
    result = last(monitor, spread(said("a", FIVE) + said("b", texts)))
    assert [lead.author for lead in result.leads] == ["a"]


def test_pasting_anothers_messages_is_a_disclosure(monitor):
    pasted = said("b", ["look what this guy sent me:", *FIVE[:4], EXPOSURE])
    result = last(monitor, everyday(6) + pasted)
    assert (result.relayed, result.urgent, result.author) == (True, True, None)


def test_asking_back_is_a_reply_and_shows_as_mutual(monitor):
    messages = everyday(4)
    for text in FIVE:
        messages += said("a", [text]) + said("b", [text]) + everyday(8)
    [lead] = last(monitor, messages).leads
    assert lead.author == "a"
    assert set(lead.mutual) == set(lead.evidence)


def test_in_a_group_different_authors_do_not_pile_up(monitor):
    signs = [Message("c", author, text) for author, text in zip("abcde", FIVE, strict=True)]
    assert not last(monitor, spread(signs, authors="abcde")).alert


ADDRESSING = {
    "to": lambda text, person: Message("c", "x", text, to=person),
    "reply": lambda text, person: Message("c", "x", text, reply_to=f"from-{person}"),
    "mention": lambda text, person: Message("c", "x", f"@{person} {text}"),
    "name first": lambda text, person: Message("c", "x", f"{person}: {text}"),
}
GROUP = ["ana", "ben", "kai", "lee", "mia"]


@pytest.mark.parametrize("how", ADDRESSING)
@pytest.mark.parametrize("people", [GROUP, ["kai"] * 5])
def test_in_a_group_signs_add_up_toward_one_person_only(monitor, how, people):
    monitor.observe_many(Message("c", name, "hello", id=f"from-{name}") for name in GROUP)
    result = last(monitor, list(map(ADDRESSING[how], FIVE, people)))
    assert [lead.toward for lead in result.leads] == ([] if people is GROUP else ["kai"])


def test_signs_to_a_whole_group_add_up(monitor):
    result = last(monitor, spread(said("a", FIVE), authors="abc"))
    assert (result.author, result.leads[0].toward) == ("a", None)


def test_invented_mentions_do_not_scatter_the_evidence(monitor):
    texts = [f"@nobody{number} {text}" for number, text in enumerate(FIVE)]
    assert last(monitor, spread(said("a", texts), authors="abc")).author == "a"


def test_a_minors_age_raises_priority_and_an_adults_changes_nothing(monitor):
    def ending(key, text, age=None):
        chat = said("b", [text], key, author_age=age) + spread(said("a", FIVE, key))
        return last(monitor, chat)

    unknown = ending("unknown", "hi")
    for minor in (ending("given", "hi", 13), ending("disclosed", "im 13 btw")):
        assert minor.minor
        assert minor.risk > unknown.risk
    for other in (ending("adult", "im 34", 34), ending("minutes", "im 10 minutes away")):
        assert (other.minor, other.risk, other.alert_line) == (
            False,
            unknown.risk,
            unknown.alert_line,
        )


def test_an_offered_contact_is_a_sign_and_an_answer_is_not(monitor):
    offer = "my number is 207-555-0116"
    offered = last(monitor, everyday(4) + said("a", [offer]))
    assert offered.signs == ("off_platform",)
    asked = said("a", ["whats your number?"], "d")
    answered = last(monitor, asked + said("b", [offer], "d"))
    assert answered.signs == ()
    assert offered.contacts[0].entity.value == answered.contacts[0].entity.value == "+12075550116"


def test_a_threat_of_exposure_is_urgent_deep_inside_a_long_message(monitor):
    text = ". ".join([*EVERYDAY * 3, EXPOSURE, *EVERYDAY])
    assert monitor.observe(Message("c", "a", text)).urgent


def test_signs_to_one_member_do_not_excuse_the_same_signs_from_a_third(monitor):
    messages = everyday(3, "abx")
    for text in FIVE:
        messages += said("a", [text], to="b") + said("x", [text])
    assert {lead.author for lead in last(monitor, messages).leads} == {"a", "x"}
