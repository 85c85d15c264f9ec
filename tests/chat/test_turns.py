import pytest

from tests.chat.talk import EXPOSURE, FIVE, SIGN, everyday, said

CUES = [
    "he sent me this:",
    "my coach sent me this",
    "Jake said:",
    "look what my uncle wrote",
    "this is what I got from him",
    "these are his messages",
    "here are the messages he sent",
    "i got this message",
    "fwd:",
    "copying what he said",
    "he keeps saying stuff like",
    "he was like",
    "he said this to me last night",
    "he sent me this and im scared",
    "a stranger sent me this",
    "he told me this:",
    "my coach sent me these idk what to do",
    "these are from my coach",
    "im going to paste what he sent",
]
NOT_CUES = [
    "i said this",
    "i already told you this",
    "i just sent this",
    "you said this",
    "like i said:",
    "ok i said:",
    "already said this",
    "your mum said this",
    "i have your messages",
    "he left and i said this",
    "enough said",
]
PASTES = [
    "he sent me this:\n" + "\n".join([*FIVE, EXPOSURE]),
    f"[12/03/2024, 10:15] Mark: {EXPOSURE}",
    f"12/03/2024, 10:15 - Mark: {EXPOSURE}",
    f"Mark — Today at 10:15 PM\n{EXPOSURE}",
    "\n".join(f"Mark: {text}" for text in [*FIVE, EXPOSURE]),
    f"> {EXPOSURE}",
    "i need to tell you something. there is this guy from the game and he has been really weird "
    "with me for a few weeks and i did not know who to tell about it, and yesterday he wrote to "
    f"me again late at night and he said this. {EXPOSURE}. i dont know what to do",
]


def named(monitor, messages):
    return [lead.author for lead in monitor.observe_many(everyday(2) + messages)[-1].leads]


@pytest.mark.parametrize("cue", CUES)
def test_a_threat_pasted_after_a_cue_is_not_the_writers(monitor, cue):
    assert named(monitor, said("b", [cue, EXPOSURE])) == []


@pytest.mark.parametrize("words", NOT_CUES)
def test_ones_own_words_hide_nothing(monitor, words):
    assert named(monitor, said("a", [words, EXPOSURE])) == ["a"]


def test_a_threat_after_a_doubtful_cue_is_still_urgent(monitor):
    assert monitor.observe_many(said("a", ["that's what she said", EXPOSURE]))[-1].urgent


@pytest.mark.parametrize("text", PASTES)
def test_a_paste_within_one_message_is_not_the_writers(monitor, text):
    assert named(monitor, said("b", [text])) == []


@pytest.mark.parametrize("text", [f"b: {EXPOSURE}", f"> what do you want\n{EXPOSURE}"])
def test_a_name_or_a_quoted_line_before_ones_own_threat_hides_nothing(monitor, text):
    assert named(monitor, said("a", [text])) == ["a"]


def test_several_messages_can_be_pasted(monitor):
    assert named(monitor, said("b", ["he sent me these:", *FIVE, EXPOSURE])) == []


def test_answering_what_did_he_say_is_a_disclosure(monitor):
    asked = said("b", ["some guy is threatening me"]) + said("a", ["what did he say?"])
    assert named(monitor, asked + said("b", [EXPOSURE])) == []


def test_a_paste_that_never_came_hides_nothing_later(monitor):
    waiting = said("a", ["she sent me this:"]) + everyday(8, authors="b")
    assert named(monitor, waiting + said("a", [EXPOSURE])) == ["a"]


@pytest.mark.parametrize("reply", [f'"{EXPOSURE}" are you serious', f"> {EXPOSURE}\nplease no"])
def test_quoting_a_threat_back_later_is_a_reply(monitor, reply):
    assert named(monitor, said("a", [EXPOSURE]) + everyday(10) + said("b", [reply])) == ["a"]


def test_a_plain_threat_does_not_excuse_a_threat_of_exposure(monitor):
    result = monitor.observe_many(said("b", [SIGN["threat"]]) + said("a", [EXPOSURE]))[-1]
    assert (result.urgent, result.author) == (True, "a")
