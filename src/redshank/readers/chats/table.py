"""A chat as CSV or TSV, a message to a row."""

import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from redshank.errors import InputError, RecordError
from redshank.readers import dates
from redshank.readers.account import EMPTY, Account, counted
from redshank.readers.chats.drafts import NO_AUTHOR, Draft, Export, Thread
from redshank.readers.chats.fields import ages_and_labels
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.timeline import Tally, Timeline, note_unread_times
from redshank.readers.chats.whatsapp_headers import first_header_line
from redshank.readers.files import InputFile
from redshank.readers.options import ReadOptions
from redshank.readers.scratch import DiskDict
from redshank.readers.tables import (
    TABLE_SUFFIXES,
    Header,
    Schema,
    find_header,
    header_error,
    nearest_header,
    table_rows,
)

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


class Row(NamedTuple):
    """A draft that waits for the file's date order. `thread` is the conversation's id, if any."""

    line: int
    stamp: dates.Stamp | None
    thread: str
    draft: Draft


class Table(ExportFormat):
    name = "csv"

    def recognises(self, file: InputFile, start: str) -> bool:
        header = find_header(start, SCHEMA, self.options)
        return header is not None and starts_first(start, header)

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        return table_drafts(file, title_of(file), self.options, self.account)


def starts_first(start: str, header: Header) -> bool:
    """A table can be pasted into a message of another format, and the other way round."""
    if start.lstrip().startswith("{"):
        return False
    return header.line <= (first_header_line(start) or header.line)


def table_drafts(
    file: InputFile, title: str, options: ReadOptions, account: Account, keyed: Thread | None = None
) -> Iterator[tuple[Thread, Draft]]:
    """Also for workbooks and Parquet, which are read as tab-separated text.

    `keyed` takes the rows that name their conversation, where other files are parts of the table.
    """
    keyed = keyed or keyed_thread()
    unnamed = Thread(keyed.export, title)
    has_bare_names = has_recipients = False
    with (
        Timeline(Row, file, account, oldest_first=False) as timeline,
        DiskDict[str]() as ids,
        DiskDict[int]() as known,
    ):
        for row in _rows(file, options, account):
            timeline.append(row)
            has_recipients = has_recipients or row.draft.to is not None
            if row.draft.author:
                ids[row.draft.name or ""] = row.draft.author
            else:
                has_bare_names = True
        for author in ids.values() if has_recipients else ():
            known[author] = 1
        for (_, _, key, draft), when in timeline.dated(options.date_order):
            to, to_name = draft.to, None
            if to and not known.get(to):
                found = ids.get(to)
                to, to_name = (None, to) if not found and has_bare_names else (found or to, None)
            draft = draft._replace(when=when, to=to, to_name=to_name, conversation=key or None)
            yield keyed if key else unnamed, draft


def keyed_thread() -> Thread:
    return Thread(Export("table"), holds_many=True)


def _rows(file: InputFile, options: ReadOptions, account: Account) -> Iterator[Row]:
    unread_times, unsigned = Tally(), Tally()
    conversation = ""
    for line, row in table_rows(file, SCHEMA, options, account):
        # Merged cells are saved with their value on the first row alone.
        conversation = _key(row.get("conversation")) or conversation
        if not row["text"].strip():
            account.left_out[EMPTY] += 1
            continue
        if "author" in options.columns:  # The user's choice beats a likely header.
            for name in {"author_id", "author_key", "author_name"} - options.columns.keys():
                row.pop(name, None)
        slips: list[RecordError] = []
        draft = _draft(line, row, slips.append)
        for slip in slips:
            account.problem(file.error(str(slip), "Correct the cell", line))
        day, clock = row.get("date", ""), row.get("time", "")
        stamp = dates.stamp_from_parts(day, clock)
        if stamp is None and (day or clock):
            unread_times.add(line)
        if draft.name == NO_AUTHOR:
            unsigned.add(line)
        yield Row(line, stamp, conversation, draft)
    note_unread_times(file, unread_times, account)
    if unsigned.count:
        account.notices.append(
            f"{file.name}, line {unsigned.first}: the author is missing. "
            f'{counted(unsigned.count, "message")} read as from "{NO_AUTHOR}".'
        )


def _key(cell: str | None) -> str | None:
    """One name typed on two computers can differ in how its accents and spaces are stored."""
    return " ".join(unicodedata.normalize("NFC", cell).split()) if cell else None


def _draft(line: int, row: dict[str, str], on_error: Callable[[RecordError], None]) -> Draft:
    # A table with a Message's own columns has keys, as has one with a name beside the author.
    has_keys = "author_name" in row or {"conversation", "author_key"} <= row.keys()
    author = row.get("author_key", row.get("author"))
    key = _key(row.get("author_id") or (author if has_keys else None))
    name = _key(row.get("author_name") or author)
    if name == key and "author_name" not in row:
        name = None
    return Draft(
        line,
        row["text"],
        key,
        name if key else name or NO_AUTHOR,
        id=row.get("id"),
        reply_to=row.get("reply_to"),
        to=_key(row.get("to")),
        extras=ages_and_labels(row, on_error),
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
