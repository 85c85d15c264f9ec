"""Cellebrite's UFDR, and the report.xml in it: every app's chats, as the tool decoded them."""

import re
from collections.abc import Iterator
from typing import Any

from redshank.readers.account import DELETED, SYSTEM, UNSENT
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import Draft, Thread, from_written, joined
from redshank.readers.chats.extractions import Phone, app_named
from redshank.readers.chats.format import ExportFormat
from redshank.readers.chats.ufdr_models import CHAT, Model, models_in
from redshank.readers.decoding import unicode_chunks
from redshank.readers.files import InputFile
from redshank.readers.xmlrows import xml_safe

_ROOT = r"\s*+(?:<[?!][^>]*+>\s*+)*+<project\s[^>]*pa\.cellebrite\.com/report"
_FROM_OWNER = {"sent": True, "outgoing": True, "outbox": True, "inbox": False, "incoming": False}


class Ufdr(ExportFormat):
    name = "ufdr"
    order = 220

    def recognises(self, file: InputFile, start: str) -> bool:
        return bool(re.match(_ROOT, start))

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        phone = Phone(self.name)
        chunks = map(xml_safe, unicode_chunks(file, self.options.encoding, self.account))
        chats = 0
        for model in models_in(file, filter(None, chunks)):
            if model.type == CHAT:
                # Its fields may follow its messages.
                thread = phone.thread(chats, None, None)
                thread.id = model["Id"][:900] or None
                others = (p for p in model.inner["Participants"] if not _is_owner(p, model))
                thread.title = model["Name"] or _names(list(others)) or thread.id or "Unknown"
                chats += 1
                continue
            sender = next(iter(_parties(model, "From")), None)
            if model["Folder"].lower() == "drafts":
                self.account.left_out[UNSENT] += 1
            elif model["Type"] == "SystemMessage" or (
                sender and sender["Identifier"] == "System Message"
            ):
                self.account.left_out[SYSTEM] += 1
            else:
                from_owner = _from_owner(model, sender)
                thread = (
                    phone.thread(chats, None, None)
                    if model.parent
                    else _thread_of_parties(phone, model, from_owner)
                )
                yield thread, _draft(model, sender, from_owner, phone, thread)
        phone.report(file, "line", self.account)


def _draft(
    model: Model, sender: Model | None, from_owner: bool | None, phone: Phone, thread: Thread
) -> Draft:
    author, name = (sender["Identifier"].strip(), sender["Name"].strip()) if sender else ("", "")
    if not (author or name):
        name = phone.unnamed(thread, from_owner, model.line)
    when = from_written(model["TimeStamp"])
    if when.at is None:
        phone.undated(model.line)
    text = joined(model["Subject"], model["Body"])
    attached = (*model.inner["Attachments"], *model.inner["Attachment"])
    gap = next((gaps.kind_of_file(a["Filename"], a["ContentType"]) for a in attached), None)
    extras: dict[str, Any] = {}
    if model.attributes.get("deleted_state") in ("Deleted", "Trash") or (
        model.parent and model.parent.attributes.get("deleted_state") == "Deleted"
    ):
        extras["deleted"] = True
        gap = gap or (None if text else DELETED)
    labels = (each.fields.values() for each in model.inner["MessageExtraData"])
    if "Forwarded" in joined(model["Label"], *(value for each in labels for value in each)):
        extras["forwarded"] = True
    return Draft(
        model.line,
        text,
        author or None,
        name or None,
        when,
        model.attributes.get("id"),
        gap=gap,
        extras=extras,
        app=_app(model),
        from_owner=from_owner,
    )


def _app(model: Model) -> str | None:
    if model.type != "InstantMessage":
        return "SMS"
    chat = model.parent["Source"] if model.parent else ""
    return app_named(model["SourceApplication"] or model["Source"] or chat)


def _parties(model: Model, role: str) -> list[Model]:
    return model.inner[role] or [each for each in model.inner["Parties"] if each["Role"] == role]


def _is_owner(party: Model, chat: Model | None) -> bool:
    if party["IsPhoneOwner"].lower() == "true":
        return True
    return bool(chat and party["Identifier"]) and party["Identifier"] in _owners(chat)


def _owners(chat: Model | None) -> set[str]:
    if chat is None:
        return set()
    marked = (p for p in chat.inner["Participants"] if p["IsPhoneOwner"].lower() == "true")
    return {chat["Account"], *(party["Identifier"] for party in marked)} - {""}


def _from_owner(model: Model, sender: Model | None) -> bool | None:
    """A party that is not marked as the owner may still be, unless another is."""
    if sender and _is_owner(sender, model.parent):
        return True
    if any(_is_owner(each, model.parent) for each in _parties(model, "To")):
        return False
    said = _FROM_OWNER.get((model["Direction"] or model["Folder"]).lower())
    return False if said is None and sender and _owners(model.parent) else said


def _thread_of_parties(phone: Phone, model: Model, from_owner: bool | None) -> Thread:
    """A message outside any chat belongs with the others between the same people."""
    senders = [] if from_owner else _parties(model, "From")
    recipients = [each for each in _parties(model, "To") if not _is_owner(each, None)]
    others = senders if from_owner is False and len(recipients) == 1 else senders + recipients
    key = "~".join(sorted({each["Identifier"] or each["Name"] for each in others}))[:900]
    return phone.thread((_app(model), key), key, _names(others))


def _names(parties: list[Model]) -> str:
    return ", ".join(filter(None, (each["Name"] or each["Identifier"] for each in parties)))
