"""A chat as CSV or TSV, a message to a row."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace

from redshank.errors import InputError, RecordError
from redshank.readers import dates
from redshank.readers.account import EMPTY, Account, counted
from redshank.readers.chats.fields import ages_and_labels
from redshank.readers.chats.format import UNNAMED, ChatFormat
from redshank.readers.chats.timeline import Entry, in_time_order, note_unread_times
from redshank.readers.chats.whatsapp_headers import first_header_line
from redshank.readers.files import InputFile
from redshank.readers.options import ReadOptions
from redshank.readers.tables import (
    TABLE_SUFFIXES,
    Schema,
    find_header,
    header_error,
    nearest_header,
    table_rows,
)
from redshank.records import Message

NO_AUTHOR = "(no author)"

_HEADERS = {
    "text": "text, message text, message body, message content, content, body, message, msg, "
    "text message, chat message, comment, utterance, contents, messages, nachricht, inhalt, "
    "texte, contenu, mensaje, texto, contenido, mensagem, messaggio, testo, bericht, tekst",
    "author_id": "author id, sender id, from id, user id, speaker id, player id, account id, uid",
    "author_key": "author",
    "author": "sender, from, speaker, username, user, sent by, player, account, handle, "
    "participant, person, who, absender, von, autor, benutzer, auteur, expéditeur, de, remitente, "
    "usuario, remetente, mittente, autore, afzender, van",
    "author_name": "author name, sender name, from name, display name, speaker name, player name, "
    "screen name, nickname, nick, name, full name, nom, nombre, nome, naam",
    "conversation": "conversation id, conversation, conv id, chat id, thread id, channel id, "
    "room id, session id, dialogue id, dialog id, conversation name, chat, chat name, "
    "chat session, thread, channel, channel name, room, room name, session, conv, unterhaltung, "
    "conversación",
    "time": "time, timestamp, date time, date and time, sent at, created at, sent, sent on, "
    "time sent, sent time, send time, created, created on, posted at, posted, message time, "
    "timestamp utc, time utc, timestamp ms, created utc, unix time, epoch, ts, when, uhrzeit, "
    "zeit, zeitstempel, heure, hora, ora, tijd",
    "date": "date, date sent, sent date, message date, date utc, day, datum, fecha, data",
    "id": "message id, msg id, id",
    "to": "to, recipient id, receiver id, to id, recipient, receiver, sent to, empfänger, "
    "destinataire, destinatario",
    "reply_to": "reply to, in reply to, reply to id, reply to message id, parent id",
    "author_age": "author age, sender age, user age, age",
    "conversation_label": "conversation label",
    "author_label": "author label",
    "line_labels": "line labels",
}
SCHEMA = Schema(
    headers={field: names.split(", ") for field, names in _HEADERS.items()},
    required=(("author", "author_key", "author_id", "author_name"), ("text",)),
)


class Table(ChatFormat):
    name = "csv"

    def recognises(self, file: InputFile, start: str) -> bool:
        header = find_header(start, SCHEMA, self.options)
        if header is None or start.lstrip().startswith("{"):
            return False
        # Either format can be pasted into a message of the other.
        return header.line <= (first_header_line(start) or header.line)

    def read(self, file: InputFile) -> Iterator[Message]:
        drafts: list[Message] = []
        entries: list[Entry] = []
        unread_times: list[int] = []
        conversation = UNNAMED
        for line, row in table_rows(file, SCHEMA, self.options, self.account):
            # Merged cells are saved with their value on the first row alone.
            conversation = _key(row.get("conversation")) or conversation
            if not row["text"].strip():
                self.account.left_out[EMPTY] += 1
                continue
            if "author" in self.options.columns:  # The user's choice beats a likely header.
                for name in {
                    "author_id",
                    "author_key",
                    "author_name",
                } - self.options.columns.keys():
                    row.pop(name, None)
            slips: list[RecordError] = []
            try:
                draft = _draft(row, conversation, slips.append)
            except RecordError as error:
                self.account.bad_row(file.error(str(error), "Correct the row", line))
                continue
            for slip in slips:
                self.account.problem(file.error(str(slip), "Correct the cell", line))
            day, clock = row.get("date", ""), row.get("time", "")
            stamp = dates.stamp_from_parts(day, clock)
            if stamp is None and (day or clock):
                unread_times.append(line)
            drafts.append(draft)
            entries.append(Entry(line, stamp, conversation))
        timeline = in_time_order(
            file, entries, self.options.date_order, self.account, oldest_first=False
        )
        if unread_times:
            note_unread_times(file, unread_times, self.account)
        if unsigned := [at for at, draft in enumerate(drafts) if draft.author_name == NO_AUTHOR]:
            self.account.notices.append(
                f"{file.name}, line {entries[unsigned[0]].line}: the author is missing. "
                f'{counted(len(unsigned), "message")} read as from "{NO_AUTHOR}".'
            )
        yield from self.export(file, [replace(drafts[at], time=time) for at, time in timeline])


def _key(cell: str | None) -> str | None:
    """One name typed on two computers can differ in how its accents and spaces are stored."""
    return " ".join(unicodedata.normalize("NFC", cell).split()) if cell else None


def _draft(
    row: dict[str, str], conversation: str, on_error: Callable[[RecordError], None]
) -> Message:
    # A table with a Message's own columns has keys, as has one with a name beside the author.
    has_keys = "author_name" in row or {"conversation", "author_key"} <= row.keys()
    author = row.get("author_key", row.get("author"))
    key = _key(row.get("author_id") or (author if has_keys else None))
    name = _key(row.get("author_name") or author)
    if name == key and "author_name" not in row:
        name = None
    return Message(
        conversation=conversation,
        author=key or UNNAMED,
        text=row["text"],
        id=row.get("id") or None,
        author_name=name if key else name or NO_AUTHOR,
        to=_key(row.get("to")),
        reply_to=row.get("reply_to") or None,
        **ages_and_labels(row, on_error),
    )


def refusal(
    file: InputFile, start: str, options: ReadOptions, account: Account
) -> InputError | None:
    """For a table without the required columns, unless it was only found and is unlike a chat."""
    header = nearest_header(start, SCHEMA, options)
    fields = set(header.columns) if header else set()
    if not start or (file.suffix not in TABLE_SUFFIXES and (len(fields) < 2 or "{" in start[:9])):
        return None
    error = header_error(file, start, SCHEMA, options)
    if file.named or "text" in fields or (len(fields) > 1 and header and len(header.missing) < 2):
        return error
    account.notices.append(str(error))
    return None
