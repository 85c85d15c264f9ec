"""Cellebrite's UFDR, and the report.xml in it: every app's chats, as the tool decoded them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from redshank.errors import InputError, failing_last
from redshank.readers.account import DELETED, SYSTEM, UNSENT
from redshank.readers.chats import gaps
from redshank.readers.chats.addresses import digits, one_spelling_each
from redshank.readers.chats.cards import card_text
from redshank.readers.chats.drafts import Draft, Thread, from_written, joined
from redshank.readers.chats.extractions import Phone, app_named
from redshank.readers.chats.format import ExportFormat
from redshank.readers.chats.ufdr_models import CHAT, Model, models_in
from redshank.readers.decoding import unicode_chunks
from redshank.readers.files import InputFile
from redshank.readers.spool import Spool
from redshank.readers.xmlrows import xml_safe

_ROOT = (
    r"\s*+(?:<[?!][^>]*+>\s*+)*+<project\b(?:[^>]*pa\.cellebrite\.com/report|(?s:.*)<decodedData)"
)
_FROM_OWNER = {"sent": True, "outgoing": True, "outbox": True, "inbox": False, "incoming": False}
_DETAILS = ("PhoneNumber", "EmailAddress", "WebAddress")


class _Loose(NamedTuple):
    """A message outside any chat, which belongs with the others between the same `parties`."""

    parties: tuple[str, ...]
    title: str
    draft: Draft


class Ufdr(ExportFormat):
    name = "ufdr"
    order = 220

    def recognises(self, file: InputFile, start: str) -> bool:
        return bool(re.match(_ROOT, start))

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        phone = Phone(self.name)
        with Spool(_Loose) as loose, failing_last(self._drafts(file, phone), InputError) as drafts:
            spellings: set[str] = set()
            for each in drafts:
                if isinstance(each, _Loose):
                    loose.append(each)
                    spellings.update(each.parties)
                else:
                    yield each
            # A phone keeps a number as it was dialled, with or without its country.
            numbers = one_spelling_each(spellings) if spellings else {}
            for parties, title, draft in loose:
                key = "~".join(sorted({numbers[party] for party in parties}))[:900]
                thread = phone.thread((draft.app, key), key, title)
                author = draft.author and numbers.get(digits(draft.author), draft.author)
                yield thread, _signed(draft._replace(author=author), phone, thread)
        phone.report(file, "line", self.account)

    def _drafts(self, file: InputFile, phone: Phone) -> Iterator[tuple[Thread, Draft] | _Loose]:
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
            elif _is_system(model, sender):
                self.account.left_out[SYSTEM] += 1
            elif model.parent:
                thread = phone.thread(chats, None, None)
                yield thread, _signed(_draft(model, sender), phone, thread)
            else:
                yield _loose(model, _draft(model, sender))


def _labels(model: Model) -> set[str]:
    return {each["Label"] for each in (model, *model.inner["MessageExtraData"])}


def _is_system(model: Model, sender: Model | None) -> bool:
    is_from_system = sender is not None and sender["Identifier"] == "System Message"
    return is_from_system or model["Type"] == "SystemMessage" or "System" in _labels(model)


def _signed(draft: Draft, phone: Phone, thread: Thread) -> Draft:
    if draft.when.at is None:
        phone.undated(draft.line)
    if draft.author or draft.name:
        return draft
    return draft._replace(name=phone.unnamed(thread, draft.from_owner, draft.line))


def _draft(model: Model, sender: Model | None) -> Draft:
    author, name = (sender["Identifier"].strip(), sender["Name"].strip()) if sender else ("", "")
    cards = (
        card_text(each["Name"], (e["Value"] for e in each.inner["Entries"] if e.type in _DETAILS))
        for each in model.inner["SharedContacts"]
    )
    text = joined(model["Subject"], model["Body"], *cards)
    extras: dict[str, Any] = {}
    forwards = [e for e in model.inner["MessageExtraData"] if e.type == "ForwardedMessageData"]
    if forwards or any("Forwarded" in label for label in _labels(model)):
        # The words may be only in the copy of the original.
        originals = model.inner["EmbeddedInstantMessage"]
        text = text or joined(*(each["Body"] for each in originals))
        senders = [party for each in forwards for party in each.inner["OriginalSender"]]
        senders += [party for each in originals for party in each.inner["From"]]
        extras = {"forwarded": True, "forwarded_from": _names(senders[:1]) or None}
    attached = (*model.inner["Attachments"], *model.inner["Attachment"])
    gap = next((gaps.kind_of_file(a["Filename"], a["ContentType"]) for a in attached), None)
    if model.attributes.get("deleted_state") in ("Deleted", "Trash") or (
        model.parent and model.parent.attributes.get("deleted_state") == "Deleted"
    ):
        extras["deleted"] = True
        gap = gap or (None if text else DELETED)
    return Draft(
        model.line,
        text,
        author or None,
        name or None,
        from_written(model["TimeStamp"]),
        model.attributes.get("id"),
        gap=gap,
        extras=extras,
        app=_app(model),
        from_owner=_from_owner(model, sender),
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


def _loose(model: Model, draft: Draft) -> _Loose:
    from_owner = draft.from_owner
    senders = [] if from_owner else _parties(model, "From")
    recipients = [each for each in _parties(model, "To") if not _is_owner(each, None)]
    others = senders if from_owner is False and len(recipients) == 1 else senders + recipients
    parties = tuple(digits(each["Identifier"] or each["Name"]) for each in others)
    return _Loose(parties, _names(others), draft)


def _names(parties: list[Model]) -> str:
    return ", ".join(filter(None, (each["Name"] or each["Identifier"] for each in parties)))
