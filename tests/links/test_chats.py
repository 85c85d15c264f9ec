"""Whose a contact in a chat is."""

import msgspec
import pytest

from redshank.links import Collector, Typed, follow, link
from redshank.links.chat_contacts import Listener, SharedContacts
from redshank.links.rows import group_rows
from redshank.records import Document, Message
from redshank.report.terminal.links import notes

THEIRS = "call me on 207-555-0116"


def linked(*messages):
    """The messages go the way that a cluster's do, as plain values."""
    collector, listener = Collector(), Listener("US")
    collector.add_document(Document("theirs", THEIRS))
    collector.add_document(Document("hers", "mail ann@example.com"))
    for shared in filter(None, map(listener.observe, messages)):
        collector.add_shared(msgspec.convert(msgspec.to_builtins(shared), SharedContacts))
    return link(collector.records)


def groups(links):
    return [links.ids(group.records) for group in links.groups]


@pytest.mark.parametrize(
    "fields",
    [
        {"text": THEIRS, "forwarded": True},
        {"text": THEIRS, "forwarded_from": "Sam"},
        {"text": f"> {THEIRS}\nwho is this?"},
        {"text": f"he said: {THEIRS}"},
        {"text": f"[21:04] sam: {THEIRS}"},
        {"text": "never mind", "earlier": (f"> {THEIRS}",)},
    ],
)
def test_a_contact_that_was_passed_on_is_not_the_authors(fields):
    links = linked(Message("c", "ann", **fields), Message("c", "ann", "mail ann@example.com"))
    assert groups(links) == [["hers", "ann"]]
    seed = Typed("207-555-0116").among(links.records)
    assert "in 1 message: c, line 1." in next(notes(follow(links, seed)))


def test_her_own_words_beside_a_quotation_still_link():
    links = linked(Message("c", "ann", f"> {THEIRS}\nno, mail me at ann@example.com"))
    assert groups(links) == [["hers", "ann"]]


def test_a_number_that_began_in_a_forward_is_not_hers():
    messages = (
        Message("c", "ann", "call me on 207-555", forwarded=True),
        Message("c", "ann", "0116"),
    )
    links = linked(*messages)
    assert groups(links) == [] and links.records[2].relayed()


def test_a_contact_that_an_edit_removed_links_with_its_own_wording():
    links = linked(Message("c", "ann", "mail ann@example.com", earlier=("hi", f"ok {THEIRS}")))
    assert groups(links) == [["theirs", "hers", "ann"]]
    mentions = [each["mentions"][1] for each in next(group_rows(links))["evidence"]]
    assert [(each["written"], each["line"], each.get("earlier")) for each in mentions] == [
        ("207-555-0116", 1, 1),
        ("ann@example.com", 1, None),
    ]
