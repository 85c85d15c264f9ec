"""One phone's chats in three apps, each quiet by itself."""

from dataclasses import replace

from redshank import Message
from redshank.output import json_line
from tests.chat.talk import EVERYDAY, SIGN

OWNER = "(account owner)#0123456789"
PEOPLE = {"Tamsin Orlo": ["torlo88", "(207) 555-0116"], "Wick Fenner": ["wickf", "(account owner)"]}


def talk(conversation, app, day, contact, owner, said=(), name=None, **fields):
    """Four everyday lines, and then what the `contact` has `said`."""
    lines = [
        *zip([owner, contact] * 2, EVERYDAY, strict=False),
        *((contact, text) for text in said),
    ]
    return [
        Message(
            conversation, author, text, time=f"2024-03-{day}T18:{minute:02}:00Z", app=app,
            author_name=name if author == contact else None,
            from_owner=author == OWNER if owner == OWNER else None, **fields,
        )
        for minute, (author, text) in enumerate(lines)
    ]  # fmt: skip


def phone():
    """In an order that is not that of their times."""
    texts = talk("texts", "SMS", 16, "+12075550116", OWNER, [SIGN["isolation"]])
    texts[-1] = replace(texts[-1], deleted=True)
    number = "my number is 207-555-0116"
    return [
        *texts,
        *talk("dm", "Discord", 14, "900000000000000011", "wickf", [number], name="torlo88"),
        *talk("wa", "WhatsApp", 15, "12075550116@s.whatsapp.net", OWNER, [SIGN["secrecy"]]),
        *talk(
            "home",
            "SMS",
            15,
            "+12075550177",
            OWNER,
            ["bring the umbrella"],
            name="Nan Quillfeather",
        ),
    ]


def saved(folder, messages=None, people=PEOPLE):
    """The paths of the chats and of the people file, side by side in `folder`."""
    rows = (
        one.to_dict() | {"source_place": one.source_place or f"line {number}"}
        for number, one in enumerate(phone() if messages is None else messages, 1)
    )
    (chats := folder / "phone.jsonl").write_text("".join(map(json_line, rows)), "utf-8")
    table = "".join(f"{person},{one}\n" for person, own in people.items() for one in own)
    (path := folder / "people.csv").write_text(f"person,account\n{table}", "utf-8")
    return chats, path
