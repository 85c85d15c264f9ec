"""Google Chat in a Google Takeout: a messages.json for each space or direct message."""

from collections.abc import Iterator
from typing import Any

from redshank.readers.account import DELETED
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import Draft, Export, Thread, as_quotation, from_written, joined
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.timeline import Tally, note_unread_times
from redshank.readers.files import InputFile
from redshank.readers.jsonstream import keys_under, mapping, mappings, string


class GoogleChat(ExportFormat):
    name = "google-chat"
    app = "Google Chat"
    order = 480
    comes_in_parts = True

    def recognises(self, file: InputFile, start: str) -> bool:
        keys = keys_under(start, "messages")
        return "creator" in keys and bool(keys & {"created_date", "topic_id"})

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        group = self.json_beside(file, "group_info.json")
        members = (string(member.get("name")) for member in mappings(group.get("members")))
        title = string(group.get("name")) or ", ".join(filter(None, members)) or title_of(file)
        thread = Thread(Export(self.name), title, has_message_ids=True)
        stream, unread = self.json(file), Tally()
        for key in stream.keys():  # noqa: SIM118
            for line, row in stream.rows() if key == "messages" else ():
                draft = _draft(line, row)
                if draft.when.at is None:
                    unread.add(line)
                if draft.id and "/" in draft.id:  # The space's id, the topic's and its own.
                    thread.id = thread.identity = draft.id.partition("/")[0]
                yield thread, draft
        note_unread_times(file, unread, self.account)


def _draft(line: int, row: dict[str, Any]) -> Draft:
    creator, text = mapping(row.get("creator")), string(row.get("text"))
    versions = mappings(row.get("previous_message_versions"))
    # An edited message may have its time of sending only in its first version.
    times = (each.get(key) for key in ("created_date", "updated_date") for each in (row, *versions))
    attached = (string(each.get("original_name")) for each in mappings(row.get("attached_files")))
    gap = next(map(gaps.kind_of_file, attached), None)
    earlier = [old for each in versions if (old := string(each.get("text"))) and old != text]
    extras: dict[str, Any] = {"earlier": earlier} if earlier else {}
    if row.get("message_state") == "DELETED" or row.get("deleted_date"):
        extras["deleted"] = True
        gap = None if text or earlier else DELETED
    quoted = mapping(row.get("quoted_message_metadata"))
    if words := string(quoted.get("text")):
        text = joined(as_quotation(words), text)
        extras["quoted_from"] = string(mapping(quoted.get("creator")).get("name")) or None
    return Draft(
        line,
        text,
        string(creator.get("email")) or None,
        string(creator.get("name")) or None,
        from_written(next(filter(None, times), None)),
        string(row.get("message_id")),
        gap=gap,
        extras=extras,
    )
