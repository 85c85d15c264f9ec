"""Who wrote each row of a table that says which way its messages went, as a phone's exports do.

Such a table's other columns name the writer, the other party, or the phone's owner on every row.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from redshank.errors import InputError
from redshank.readers.account import SYSTEM, UNSENT, Account
from redshank.readers.chats.addresses import digits, one_spelling_each
from redshank.readers.chats.columns import (
    ANDROID_BOXES,
    AUTHORS,
    DIRECTIONS,
    SCHEMA,
    Way,
    key_of,
    names_the_writer,
    way_of,
)
from redshank.readers.chats.drafts import OWNER
from redshank.readers.files import InputFile
from redshank.readers.spool import Spool
from redshank.readers.tables import Header, label_of

_IDENTIFYING = ("author_id", "author_key", "author", "author_name")
_NOBODY = ("", "null", "insert-address-token", "(unknown)")
GROUP = re.compile(r"chat\d{6,}|.*@g\.us|.*\d{4} ?[~,;&] ?\+?\(?\d{3}.*")
_ANDROID_HEADERS = ("type", "smstype", "msgbox", "box")
_CONTACT_HEADERS = {label_of(name) for name in (*SCHEMA.headers["contact"], "handle")}
_OWNER_HEADERS = ("account", "accountid", "owner", "accountlogin")


class _Row(NamedTuple):
    line: int
    cells: dict[str, str]


def with_writers(
    file: InputFile,
    header: Header,
    rows: Iterable[tuple[int, dict[str, str]]],
    chosen: Collection[str],
    account: Account,
) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows, with their author's fields set to whoever wrote them."""
    table = _Directed(file, header, chosen)
    with Spool(_Row) as spool:
        for line, cells in rows:
            spool.append(_Row(line, cells))
            table.survey(cells)
        table.settle()
        for line, cells in spool:
            way = table.way(cells)
            if not cells["text"].strip():
                yield line, cells
            elif way in (Way.UNSENT, Way.NOTICE):
                account.left_out[UNSENT if way is Way.UNSENT else SYSTEM] += 1
            elif way is None and not table.sender(cells):
                account.bad_row(table.unknown_direction(line))
            else:
                yield line, table.attributed(cells, way)
    if table.has_unnamed:
        account.notices.append(
            f"{file.name}: does not say who sent some incoming messages. In each conversation "
            "they were read as from one person, though in a group they may be from several."
        )


class _Directed:
    def __init__(self, file: InputFile, header: Header, chosen: Collection[str]) -> None:
        self._file, self._header, self._chosen = file, header, chosen
        self._field = next(name for name in DIRECTIONS if name in header.columns)
        self._is_android = self._label(self._field) in _ANDROID_HEADERS or "direction" in chosen
        self._contact = "contact" if "contact" in header.columns else None
        self._ways: set[Way | None] = set()
        self._codes: set[str] = set()
        self._seen: dict[tuple[str, Way | None], set[str]] = {}
        self._numbers: dict[str, str] = {}
        # The author's fields that name the writer of an incoming row, and of an outgoing one.
        self._incoming: list[str] = []
        self._outgoing: list[str] = []
        self._contact_name = "contact_name"
        self.has_unnamed = False

    def _title(self, field: str) -> str:
        return self._header.cells[self._header.columns[field]].strip()

    def _label(self, field: str) -> str:
        return label_of(self._title(field))

    def way(self, cells: dict[str, str]) -> Way | None:
        cell = cells[self._field]
        if self._field != "direction" and not cell and len(self._ways - {None}) == 1:
            # A column of ticks leaves the other rows empty.
            ticked = way_of(self._field, "1")
            return (Way.IN if ticked is Way.OUT else Way.OUT) if ticked in self._ways else None
        is_android = self._is_android and "0" not in self._codes
        return way_of(self._field, cell) or (ANDROID_BOXES.get(cell) if is_android else None)

    def survey(self, cells: dict[str, str]) -> None:
        cell = cells[self._field]
        if cell == "0":
            self._codes.add(cell)
        way = self.way(cells) if cell else None
        self._ways.add(way)
        for name in (*AUTHORS, "contact"):
            if value := _named(cells.get(name)):
                self._seen.setdefault((name, way), set()).add(value)

    def _values(self, field: str, *ways: Way | None) -> set[str]:
        return set().union(*(self._seen.get((field, way), ()) for way in ways or self._ways))

    def settle(self) -> None:
        """Decide what each of the author's columns holds."""
        fields = [name for name in _IDENTIFYING if self._values(name)]
        if "contact" in self._chosen:
            fields = [n for n in fields if n in self._chosen or names_the_writer(self._title(n))]
        if self._contact and not self._values("contact"):
            self._contact = None
        for name in sorted(fields, key=lambda name: not names_the_writer(self._title(name))):
            self._settle(name)
        if not self._incoming and not self._ways & {Way.IN, Way.OUT} - self._misread():
            raise self.unknown_direction(self._header.line)
        spellings = self._values(self._contact) if self._contact else ()
        self._numbers = one_spelling_each({digits(each) for each in spellings})

    def _misread(self) -> set[Way]:
        """Android has no box 0, so beside one, a 1 does not mean its inbox."""
        return {Way.IN, Way.OUT} if self._field == "direction" and self._is_coded() else set()

    def _is_coded(self) -> bool:
        return self._is_android and "0" in self._codes

    def _settle(self, name: str) -> None:
        label, everyone = self._label(name), self._values(name)
        incoming, outgoing = self._values(name, Way.IN), self._values(name, Way.OUT)
        is_sided = not incoming & outgoing or self._is_coded()
        is_chosen = name in self._chosen
        if label in _CONTACT_HEADERS and not (is_sided and incoming and len(outgoing) == 1):
            self._contact = self._contact or name
        elif label in _OWNER_HEADERS and not (is_sided and incoming and outgoing):
            return
        elif (
            is_sided and (names_the_writer(label) or is_chosen or (incoming and len(outgoing) == 1))
        ) or (is_chosen and len(everyone) > 1):
            self._incoming.append(name)
            self._outgoing.append(name)
        elif self._incoming:
            return
        elif self._contact:
            if names_the_writer(label) and len(everyone) > 1:
                self._incoming.append(name)
            elif name == "author_name" and label == "name" and not self._is_owner(name):
                self._contact_name = name
        elif is_sided and not outgoing and (len(incoming) > 1 or Way.OUT in self._ways):
            self._incoming.append(name)
        elif is_chosen:  # One person did not write both sides.
            self._contact = name
        else:
            title = self._title(name)
            problem = f'has a direction, and "{title}" could be the writer or the other party'
            remedy = f'Say which with --column author="{title}" or --column contact="{title}"'
            raise self._file.error(problem, remedy, self._header.line)

    def _is_owner(self, name: str) -> bool:
        return len(self._values(name)) == 1 and len(self._values(self._contact or "")) > 1

    def sender(self, cells: dict[str, str]) -> bool:
        """Whether the row names its writer, whichever way it went."""
        return any(_named(cells.get(name)) for name in self._outgoing)

    def attributed(self, cells: dict[str, str], way: Way | None) -> dict[str, str]:
        address = _named(cells.get(self._contact or ""))
        contact = self._numbers.get(digits(address), address)
        row = {name: cell for name, cell in cells.items() if name not in AUTHORS}
        row["way"] = way.name if way else ""
        if contact and not cells.get("conversation"):
            row["conversation"] = contact
        fields = self._incoming if way is Way.IN else self._outgoing
        writer = {name: _named(cells[name]) for name in fields}
        is_other = way is Way.OUT and address and address in writer.values()
        if any(writer.values()) and not is_other:
            return row | writer
        if way is Way.OUT:
            return row | {"author_name": OWNER}
        if not contact and (name := _named(cells.get("contact_name"))):
            return row | {"author_name": name}
        if contact and not GROUP.fullmatch(address):
            return row | {
                "author_id": contact,
                "author_name": _named(cells.get(self._contact_name)),
            }
        self.has_unnamed = True
        place = f" in {row['conversation']}" if row.get("conversation") else ""
        return row | {"author_name": f"(other party{place})"}

    def unknown_direction(self, line: int) -> InputError:
        title = self._title(self._field)
        remedy = (
            f'Write Incoming or Outgoing there. If 1 means sent, give --column from_me="{title}"; '
            f'if 1 means received, to_me="{title}"; if 2 means sent, direction="{title}"'
        )
        return self._file.error(f'does not say in "{title}" who sent the message', remedy, line)


def _named(cell: str | None) -> str:
    name = key_of(cell) or ""
    return "" if name.lower() in _NOBODY else name
