"""The tables of Cellebrite, AXIOM, iLEAPP and ALEAPP, as CSV, TSV or a workbook's sheets."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC
from functools import cached_property
from typing import Any, NamedTuple

from redshank.readers import dates
from redshank.readers.account import DELETED, SYSTEM, UNSENT, Account
from redshank.readers.chats import gaps
from redshank.readers.chats.addresses import digits, one_spelling_each
from redshank.readers.chats.columns import ANDROID_BOXES, Way, key_of, way_of
from redshank.readers.chats.directions import GROUP
from redshank.readers.chats.drafts import Draft, Thread, in_zone, joined
from redshank.readers.chats.extractions import Phone, app_named, known_app
from redshank.readers.chats.fields import is_marked
from redshank.readers.chats.format import ExportFormat
from redshank.readers.chats.timeline import Timeline
from redshank.readers.chats.tool_layouts import Layout, find_layout, zone_and_order
from redshank.readers.decoding import preview
from redshank.readers.files import InputFile
from redshank.readers.floats import ROUNDED, ROUNDED_REMEDY, as_typed
from redshank.readers.options import ReadOptions
from redshank.readers.tables import table_rows

_KEYS = ("conversation", "chat_id", "author", "author_id", "contact", "owner", "to", "to_id")
_ID_AND_NAME = re.compile(r"(\+?\d{10,}|\+?\d[\d ()-]{5,}\d|(?=\S*[\d@_.])\S{3,}|[a-z]+)(?: (.*))?")
_OWNER_MARK = " (owner)"
_SYSTEM = "System Message"
_OWNERS = ("local user", "insert-address-token")
_REPORT_FOLDER = "_TSV Exports"

Cells = defaultdict[str, str]


class _Row(NamedTuple):
    """A draft that waits for the date order. `thread` is its chat's key in the table.

    A row with no chat of its own has the `parties` that it was between.
    """

    line: int
    stamp: dates.Stamp | None
    thread: str
    chat_id: str
    title: str
    draft: Draft
    parties: tuple[str, ...] = ()


class ToolTable(ExportFormat):
    name = "extraction"
    order = 650

    @cached_property
    def _reports(self) -> dict[object, Phone]:
        return {}

    def recognises(self, file: InputFile, start: str) -> bool:
        return find_layout(start, self.options) is not None

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        phone, folder = Phone(self.name), file.path.parent
        if folder.name == _REPORT_FOLDER:  # iLEAPP and ALEAPP put all of one phone's tables there.
            phone = self._reports.setdefault(folder, phone)
        return tool_drafts(file, phone, self.options, self.account)


def tool_drafts(
    file: InputFile, phone: Phone, options: ReadOptions, account: Account
) -> Iterator[tuple[Thread, Draft]]:
    """The drafts of one table of `phone`. A workbook's sheets come here too."""
    if (found := find_layout(preview(file, options.encoding), options)) is None:
        problem = "does not have the columns of a forensic tool's table"
        raise file.error(problem, "Give --format csv, and name them with --column", 1)
    layout, header = found
    zone, order = zone_and_order(header)
    zone = UTC if layout.is_utc else zone
    app = layout.app or known_app(file.path.stem)
    spellings: set[str] = set()
    with Timeline(_Row, file, account, oldest_first=False) as timeline:
        for line, cells in _cells(file, layout, options, account):
            if row := _row(line, cells, layout, account):
                timeline.append(row)
                spellings.add(row.draft.author or "")
                spellings.update(row.parties)
        numbers = one_spelling_each(spellings)
        for row, when in timeline.dated(order or options.date_order):
            line, _, key, id_, title, draft, parties = row
            if parties:  # A phone keeps a number as it was dialled, with or without its country.
                id_ = "~".join(sorted({numbers[each] for each in parties}))[:900]
                key = f"{draft.app}\0{id_}"
            scope = layout.app if layout.keeps_ids else file.name
            thread = phone.thread((scope, key), id_, title)
            # ALEAPP has a table of SMS, one of MMS and one of both.
            thread.keeps_id = thread.in_parts = layout.keeps_ids
            if when.time is None:
                phone.undated(line)
            yield (
                thread,
                draft._replace(
                    author=numbers[draft.author or ""] or None,
                    name=draft.name
                    if draft.author or draft.name
                    else phone.unnamed(thread, draft.from_owner, line),
                    when=in_zone(when, zone) if zone else when,
                    app=draft.app or app,
                ),
            )
    phone.report(file, "line", account)


def _cells(
    file: InputFile, layout: Layout, options: ReadOptions, account: Account
) -> Iterator[tuple[int, Cells]]:
    above: Cells = defaultdict(str)
    for line, row in table_rows(file, layout.schema, options, account):
        cells = defaultdict(str, row)
        keys = {name: as_typed(cells[name]) for name in (*_KEYS, "id")}
        if any(keys[name] is None for name in _KEYS if name not in ("owner", "chat_id")):
            account.bad_row(file.error(ROUNDED, ROUNDED_REMEDY, line))
            continue
        cells.update({name: key or "" for name, key in keys.items()})
        if layout.joins_names and "conversation" in row and not cells["conversation"]:
            # Merged cells are saved with their value on the first row alone.
            for name in ("conversation", "chat_id", "title", "participants", "owner", "app"):
                cells[name] = cells[name] or above[name]
        if layout.stored_file and re.fullmatch(layout.stored_file, cells["text"]):
            cells["text"], cells["attachment"] = "", cells["text"]
        if cells["id"] and all(cells[name] == above[name] for name in ("id", "text", "time")):
            cells["text"] = ""  # A message has a row for each of its attachments.
            yield line, cells
            continue
        for role, party in re.findall(r"(?m)^(From|To): *(.*)", cells["parties"]):
            name = "author" if role == "From" else "to"
            cells[name] = joined(cells[name], party)
        above = cells
        yield line, cells


def _row(line: int, cells: Cells, layout: Layout, account: Account) -> _Row | None:
    is_directed = "direction" in cells or "from_me" in cells
    way = way_of("direction", cells["direction"]) or ANDROID_BOXES.get(cells["direction"])
    way = way or way_of("from_me", cells["from_me"])
    # Without a direction, iLEAPP's and ALEAPP's contact is the sender.
    names_sender = layout.keeps_ids and not is_directed
    if names_sender:
        way = _way_from(cells.get("contact_name") or cells["contact"], cells)
    is_system = cells["author"].startswith(f"{_SYSTEM} {_SYSTEM}") or cells["label"] == _SYSTEM
    if way in (Way.UNSENT, Way.NOTICE) or is_system:
        account.left_out[UNSENT if way is Way.UNSENT else SYSTEM] += 1
        return None
    author, name = _party(cells["author"], layout)
    author, name = cells["author_id"] or author, cells["author_name"] or name
    from_owner = way is Way.OUT if way else _is_owner(author, cells)
    if name.lower().startswith(_OWNERS):
        name, from_owner = "", True
    elif from_owner is None and cells["to"].lower().startswith(_OWNERS):
        from_owner = False
    if way is Way.OUT and author == digits(cells["contact"]):
        author = ""
    elif way is not Way.OUT and (way or names_sender) and not GROUP.fullmatch(cells["contact"]):
        author = author or digits(cells["contact"])
        # Where a table has no column for names, WhatsApp's chats go by the other person's.
        chat = cells["conversation"]
        is_named = "@" in author and "@" not in chat and layout.app == "WhatsApp"
        name = name or cells.get("contact_name", chat if is_named else "")
        name = "" if name == author else name
    text = joined(cells["subject"], cells["text"])
    gap = gaps.kind_of_file(cells["attachment"]) if cells["attachment"] else None
    extras: dict[str, Any] = {}
    if is_marked(cells["deleted"]) or is_marked(cells["chat_deleted"]):
        extras["deleted"] = True
        gap = gap or (None if text.strip() else DELETED)
    if is_marked(cells["forwarded"]) or "forwarded" in cells["label"].lower():
        extras["forwarded"] = True
    app = app_named(cells["app"])
    draft = Draft(
        line,
        text,
        author,
        name,
        id=cells["id"],
        gap=gap,
        extras=extras,
        app=app,
        from_owner=from_owner,
    )
    stamp = dates.stamp_from_parts(cells["date"], cells["time"] or cells["other_time"])
    if key := key_of(cells["conversation"]):
        return _Row(line, stamp, key, cells["chat_id"][:900] or key, cells["title"], draft)
    others = _others(cells, layout, (author, name), from_owner)
    parties = tuple(sorted({id_ or name for id_, name in others}))
    title = cells["title"] or ", ".join(name or id_ for id_, name in others)
    return _Row(line, stamp, f"{app}\0{'~'.join(parties)[:900]}", "", title, draft, parties)


def _way_from(sender: str, cells: Cells) -> Way | None:
    """For older tables, which have no direction but a word for the owner."""
    if sender.lower().startswith(_OWNERS):
        return Way.OUT
    return Way.IN if cells["to"].lower().startswith(_OWNERS) else None


def _party(cell: str, layout: Layout) -> tuple[str, str]:
    """The id and the name in a cell, either of which may be empty."""
    cell = (key_of(cell) or "").removesuffix(_OWNER_MARK)
    found = _ID_AND_NAME.fullmatch(cell)
    if found and layout.joins_names:
        return digits(found[1]), found[2] or ""
    is_address = re.fullmatch(r"\S+@\S+|\+?\d[\d ()-]{5,}", cell)
    return (digits(cell), "") if is_address else ("", cell)


def _is_owner(author: str, cells: Cells) -> bool | None:
    if cells["author"].endswith(_OWNER_MARK):
        return True
    account = (
        cells["owner"]
        if "@" in cells["owner"]
        else re.sub(r"(?<=\d)[\s.](?=\d)", "", cells["owner"])
    )
    marked = re.findall(r"(?m)^\s*(\S+).* \(owner\)\s*$", cells["participants"])
    owners = {each.partition("@")[0].lstrip("+") for each in (account, *marked) if each}
    if author and author.partition("@")[0].lstrip("+") in owners:
        return True
    return False if author and (marked or ("@s.whatsapp" in author and owners)) else None


def _others(
    cells: Cells, layout: Layout, sender: tuple[str, str], from_owner: bool | None
) -> list[tuple[str, str]]:
    """The people, apart from the owner, whom a row with no chat of its own was between."""
    if cells["contact"]:
        return [(digits(cells["contact"]), "" if from_owner else sender[1])]
    listed = re.split(r"\n" if layout.joins_names else r"[\n;]|, (?=\+?\d)", cells["to"])
    recipients = [_party(each, layout) for each in listed if not each.endswith(_OWNER_MARK)]
    if cells["to_id"]:
        recipients = [(cells["to_id"], cells["to"])]
    recipients = [r for r in recipients if any(r) and not r[1].lower().startswith(_OWNERS)]
    if from_owner:
        return recipients
    return [sender] if from_owner is False and len(recipients) == 1 else [sender, *recipients]
