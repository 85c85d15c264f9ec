"""Accounts with a few single sentences in each of several everyday chats."""

from dataclasses import replace

from redshank import Message
from redshank.records import Source
from redshank.scanning.files import rank_accounts
from tests.chat.talk import SIGN, everyday, said

TWO = SIGN["age"], SIGN["off_platform"]


def to_many(account="spreader", people=8, texts=TWO, start=0, **fields):
    """A short chat with each of `people`, in which `account` also says `texts`."""
    return [
        message
        for number in range(start, start + people)
        for key in [f"{account}-{number}"]
        for message in (
            *everyday(4, [f"kid{number}", account], key),
            *said(account, texts, key, **fields),
        )
    ]


def lobby_then_private(account="mover", person="pip"):
    lobby = everyday(5, [person, "quin", "rue", account], "lobby")
    lobby += said(account, [SIGN["age"], SIGN["gift"]], "lobby", to=person)
    # The account writes first, before anyone is known to be there.
    private = said(account, [SIGN["off_platform"], SIGN["personal_info"]], "private")
    return [*lobby, *private, Message("private", person, "lol")]


def renamed(messages, old, new):
    return [replace(one, author=new) if one.author == old else one for one in messages]


def ranked(messages, monitor):
    source = Source("chats.jsonl")
    results = rank_accounts(((message, source) for message in messages), monitor)
    return {result.account: result for result in results}


def flagged(messages, monitor):
    return {key: result for key, result in ranked(messages, monitor).items() if result.alert}


def greeted(greeter="bot", people=8):
    """Private chats in which `greeter` announces each of the two, and the adult writes first."""
    return [
        message
        for number in range(people)
        for key in [f"dm{number}"]
        for message in (
            Message(key, greeter, "You are now connected"),
            *said("spreader", TWO, key, author_age=30),
            Message(key, greeter, "Someone has joined"),
            Message(key, f"kid{number}", "lol", author_age=12),
        )
    ]
