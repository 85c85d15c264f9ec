"""Asking for, promising and owning a contact, in each language that has rules for it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import redshank
from redshank import Message
from redshank.contacts import find_contacts
from redshank.contacts.tracker import ContactTracker

HANDLE = "mossy.gecko88"
ASKING = {
    "it": ["hai snap?"],
    "es": ["cual es tu snap?", "¿Cuál es tu snap?", "pásame tu snap", "tienes snap?", "tu snap?"],
    "hi": [
        "tumhara snap kya hai?",
        "apna snap id bhejo",
        "kya tum snap pe ho?",
        "तुम्हारा स्नैप क्या है?",
        "तुम्हारा snap क्या है?",
        "अपनी स्नैपचैट आईडी दो",
    ],
    "de": ["was ist dein snap?"],
    "fr": ["c'est quoi ton snap?"],
}
GIVING = {
    "it": [f"il mio snap è {HANDLE}"],
    "es": [f"mi snap es {HANDLE}", f"agrégame en snap: {HANDLE}"],
    "hi": [
        f"mera snap {HANDLE} hai",
        f"मेरा स्नैप {HANDLE} है",
        f"मेरी स्नैपचैट आईडी {HANDLE} है",
        f"mujhe snap pe add karo {HANDLE}",
    ],
    "de": [f"mein snap ist {HANDLE}"],
    "fr": [f"mon snap est {HANDLE}"],
}
BARE = {"es": [f"es {HANDLE}", f"el mío es {HANDLE}"], "hi": [f"{HANDLE} hai", f"मेरा {HANDLE} है"]}


def last_sighting(*turns):
    tracker = ContactTracker()
    return [tracker.observe(line, *turn) for line, turn in enumerate(turns)][-1]


def values(sighting):
    return [contact.entity.value for contact in sighting.contacts]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (question, answer)
        for code, questions in ASKING.items()
        for question in questions
        for answer in [f"my snap is {HANDLE}", HANDLE, *GIVING[code], *BARE.get(code, ())]
    ],
)
def test_the_one_who_answers_is_not_marked(monitor, question, answer):
    monitor.observe(Message("c", "a", question))
    update = monitor.observe(Message("c", "b", answer))
    assert [contact.entity.value for contact in update.contacts] == [HANDLE]
    assert "off_platform" not in update.signs


@pytest.mark.parametrize("offer", [offer for offers in GIVING.values() for offer in offers])
def test_the_same_words_unasked_are_marked(monitor, offer):
    assert "off_platform" in monitor.observe(Message("c", "b", offer)).signs


@pytest.mark.parametrize(
    "question",
    [
        "me das tu número?",
        "¿cuál es tu número de teléfono?",
        "¿te puedo llamar?",
        "dame tu whatsapp",
        "tumhara number kya hai",
        "apna whatsapp number do na",
        "तुम्हारा नंबर क्या है?",
    ],
)
def test_a_number_can_be_asked_for(question):
    assert last_sighting(("a", question), ("b", "202 555 0143")).answered


@pytest.mark.parametrize("remark", ["me gusta mucho tu insta", "tumhara insta accha hai"])
def test_a_remark_asks_for_nothing(remark):
    assert last_sighting(("a", remark), ("b", f"my snap is {HANDLE}")).offered


@pytest.mark.parametrize("promise", ["te paso mi snap", "mera snap id hai", "मेरा स्नैप है"])
def test_a_promise_makes_the_next_word_a_handle(promise):
    sighting = last_sighting(("a", promise), ("b", "ok"), ("a", HANDLE))
    assert (values(sighting), sighting.offered) == ([HANDLE], True)


@pytest.mark.parametrize(
    "text",
    [
        "el número de mi mamá es 202 555 0143",
        f"su snap es {HANDLE}",
        f"mi entrenador me dijo que mi snap: {HANDLE}",
        f"uska snap {HANDLE} hai",
        "मेरे भाई का नंबर 202 555 0143 है",
    ],
)
def test_anothers_contact_is_no_offer(text):
    sighting = last_sighting(("a", text))
    assert sighting.contacts
    assert not sighting.offered


@pytest.mark.parametrize(
    "text",
    ["jo arroba example punto com", "jo एट द रेट example डॉट com", "jo arroba example dot com"],
)
def test_spelled_marks_of_any_language_mix(text):
    assert [entity.value for entity in find_contacts(text)] == ["jo@example.com"]


ESPERANTO = r"""
name = "Esperanto"
telltales = 'kio estas via'
[patterns]
asks_yours = '\bkio estas via $'
[words]
at_words = 'heliko'
"""
PROGRAM = """
from redshank.contacts import find_contacts
from redshank.contacts.tracker import ContactTracker
tracker = ContactTracker()
tracker.observe(0, "a", "kio estas via snap?")
print(tracker.observe(1, "b", "my snap is mossy.gecko88").answered)
print([entity.value for entity in find_contacts("jo heliko example dot com")])
"""


def test_a_new_language_takes_one_file(tmp_path):
    def run():
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        command = [sys.executable, "-c", PROGRAM]
        return subprocess.check_output(command, env=environment, text=True).splitlines()

    skipped = shutil.ignore_patterns("builtin", "__pycache__")
    shutil.copytree(Path(redshank.__file__).parent, tmp_path / "redshank", ignore=skipped)
    assert run() == ["False", "[]"]
    (tmp_path / "redshank/lang/eo.toml").write_text(ESPERANTO)
    assert run() == ["True", "['jo@example.com']"]


@pytest.mark.parametrize(
    "text",
    [
        "mera instagram bekaar hai",
        "mera insta hai bekaar",
        "instagram pe dekho",
        "mera instagram dekho",
        "escríbeme por telegram luego",
        "मेरा इंस्टाग्राम बंद है",
        "mi insta es privado",
        "sígueme en instagram mañana",
    ],
)
def test_everyday_talk_of_a_platform_has_no_handle(text):
    assert find_contacts(text) == []
