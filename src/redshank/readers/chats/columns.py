"""Which column of a chat's table holds which field, by its header and by its first rows."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import combinations

from redshank.readers.files import InputFile
from redshank.readers.floats import as_typed
from redshank.readers.tables import COLUMN_WORDS, Header, Sample, Schema, label_of

AUTHORS = ("author", "author_key", "author_id", "author_name")
DIRECTIONS = ("from_me", "to_me", "direction")

_SPELLINGS = COLUMN_WORDS["chats"]
_MAY_BE_ELSE = ("type", "messagetype", "smstype", "folder", "box", "mailbox", "typ", "tipo")
_WRITERS = (
    *("author", "send", "from", "speaker", "sentby", "messagesender", "absender", "von", "autor"),
    *("auteur", "expediteur", "remitente", "remetente", "mittente", "afzender"),
)


class Way(Enum):
    """Which way a row's message went, seen from the device that the table came from."""

    IN = auto()
    OUT = auto()
    UNSENT = auto()
    NOTICE = auto()


_WAYS = {label_of(word): Way[way] for way, words in COLUMN_WORDS["ways"].items() for word in words}
_TRUE, _FALSE = COLUMN_WORDS["flags"]["yes"], COLUMN_WORDS["flags"]["no"]
# Android's own numbers for its boxes, and what it calls messages that are still on their way.
ANDROID_BOXES = {"1": Way.IN, "3": Way.UNSENT, **dict.fromkeys(("2", "4", "5", "6"), Way.OUT)}
_DIRECTION_ONLY = {
    **dict.fromkeys(("failed", "queued", "s", "o"), Way.OUT),
    **dict.fromkeys(("r", "i"), Way.IN),
}
# Programs mean opposite things by the last two pairs, so those are noticed but not read.
_CODE_PAIRS = ({"s", "r"}, {"i", "o"}, {"mo", "mt"}, {"to", "from"})
_ABOUT_DIRECTION = re.compile(r"direction|sentrec|inout")
_ONLY_A_DIRECTION = {"incoming", "inbound", "inbox", "outgoing", "outbound", "outbox"}
_SENT_FLAG = re.compile(r"(?:is|was)?(?:(sent)|received|recv|rcvd)")
_KIND_HEADER = re.compile(r"type|label|kind|tags?$|flags?$|category")
_FORWARD = re.compile(r"(?i)\b(?:forward(?:ed)?|fwd?)(?![^\W_])")


def way_in_words(cell: str) -> Way | None:
    word = label_of(cell)
    return _WAYS.get(word) or _WAYS.get(word.removesuffix("message").replace("sms", ""))


@lru_cache(maxsize=256)
def way_of(field: str, cell: str) -> Way | None:
    """The way that a cell gives, if any. A number under `direction` is left to the caller."""
    if way := way_in_words(cell):
        return way
    word = label_of(as_typed(cell) or "")
    if field == "direction":
        return _DIRECTION_ONLY.get(word)
    if word not in (*_TRUE, *_FALSE):
        return None
    return Way.OUT if (word in _TRUE) == (field == "from_me") else Way.IN


def names_the_writer(header: str) -> bool:
    """Whether a header surely means the writer, as `Sender` does and `User` does not."""
    return label_of(header).startswith(_WRITERS)


def key_of(cell: str | None) -> str | None:
    """A cell as a key, the same however its accents and spaces were stored."""
    if not cell:
        return None
    if cell.count('"') == 1:
        cell = cell.strip('"')
    return " ".join(unicodedata.normalize("NFC", cell).split()) if cell else None


def forward_flag(header: str, cell: str) -> str:
    """A cell as a forward's flag. Under `Message Type`, a forward is one of many values."""
    is_labels = _KIND_HEADER.search(label_of(header)) and not _FORWARD.search(header)
    return ("true" if _FORWARD.search(cell) else "") if is_labels else cell


def _by_values(
    columns: dict[str, int], cells: Sequence[str], sample: Sample, chosen: Collection[str]
) -> None:
    _find_direction(columns, cells, sample, chosen)
    if "forwarded" in columns or not columns.keys() & {*AUTHORS, *DIRECTIONS}:
        return
    for at, cell in enumerate(cells):
        if at in columns.values() and at != columns.get("direction"):
            continue
        if _FORWARD.search(cell):
            if all(label_of(row[at]) in ("", *_TRUE, *_FALSE) for row in sample()):
                columns["forwarded"] = at
                return
        elif _KIND_HEADER.search(label_of(cell)) and (
            # The first forward may come after the sample.
            "forwarded" not in columns or any(_FORWARD.search(row[at]) for row in sample())
        ):
            columns["forwarded"] = at


def _find_direction(
    columns: dict[str, int], cells: Sequence[str], sample: Sample, chosen: Collection[str]
) -> None:
    """Leave at most one field for the direction. A `Type` can be anything, so its cells decide."""
    found = {name: columns.pop(name) for name in DIRECTIONS if name in columns}
    flags = [name for name in found if name in chosen] or list(found.keys() - {"direction"})
    if flags:
        columns[min(flags)] = found[min(flags)]
        return
    labels = [label_of(cell) for cell in cells]
    known = [label_of(name) for name in _SPELLINGS["direction"]]
    # `Sent` is a time's header, or that of a flag.
    free = [at for at in range(len(cells)) if at not in columns.values() or labels[at] == "sent"]
    authors = [columns[name] for name in AUTHORS if name in columns]
    contact = columns.get("contact", columns.get("contact_name"))
    has_writer = any(names_the_writer(cells[at]) for at in authors)

    def kinds(*places: int) -> int:
        return len({tuple(row[at] for at in places) for row in sample() if row[places[0]]})

    varied = [at for at in authors if kinds(at) > 1]
    users = [at for at in varied if labels[at] not in ("name", "handle")]
    # A phone number that changes with the user is that user's own.
    has_own_numbers = contact is not None and any(
        kinds(at) == kinds(contact) == kinds(at, contact) for at in users
    )
    for at in sorted(free, key=lambda at: [*known, labels[at]].index(labels[at])):
        label, values = labels[at], [row[at] for row in sample() if row[at]]
        field, flag = "direction", _SENT_FLAG.fullmatch(label)
        # Beside the writer, a flag or a status says whether the message was delivered.
        if flag and sum(bool(way_of("from_me", value)) for value in values) > len(values) / 2:
            field = "from_me" if flag[1] else "to_me"
            is_constant = len({row[at] for row in sample()}) == 1 and contact is None
            is_direction = not (has_writer or has_own_numbers or (varied and is_constant))
        elif ("status" in label or "state" in label) and (
            has_writer or has_own_numbers or (users and contact is None)
        ):
            is_direction = False
        else:
            is_known = label in known or bool(_ABOUT_DIRECTION.search(label))
            is_direction = _holds_directions(label, is_known, values, contact is not None)
        if is_direction:
            if columns.get("time") == at:
                del columns["time"]
            columns[field] = at
            return
    if authors and contact is not None and not (has_writer or varied or "author" in chosen):
        # One name on every row, beside a contact: a column of two codes may tell their sides apart.
        for at in free:
            if kinds(at) == 2 < len(sample()) and all(len(row[at]) < 3 for row in sample()):
                columns["direction"] = at
                return


def _holds_directions(label: str, is_known: bool, values: Sequence[str], has_contact: bool) -> bool:
    ways = {value: way_in_words(value) for value in set(values)}
    said = {Way.IN, Way.OUT}.intersection(ways.values())
    words = set(map(label_of, ways))
    if words and words <= _ONLY_A_DIRECTION:
        return True
    if words in _CODE_PAIRS and (has_contact or is_known) and label != "status":
        return True
    if words and is_known and has_contact and any(words < pair for pair in _CODE_PAIRS[1:]):
        return True
    if not is_known or label == "status":
        return len(said) == 2 and (is_known or all(ways.values()))
    if said and sum(ways[value] is not None for value in values) >= len(values) / 2:
        return True
    codes = {as_typed(value) for value in ways}
    if label in _MAY_BE_ELSE:
        return bool(values) and has_contact and codes <= {"0", *ANDROID_BOXES}
    return not values or not {value.lower() for value in ways} <= {"ltr", "rtl", "auto"}


SCHEMA = Schema(_SPELLINGS, required=((*AUTHORS, *DIRECTIONS), ("text",)), by_values=_by_values)


def unused_fields(
    file: InputFile, header: Header, rows: Sequence[Sequence[str]], chosen: Collection[str]
) -> set[str]:
    """The author's fields whose columns only look like it. Raises InputError if that is unclear."""
    columns = {name: at for name, at in header.columns.items() if name in AUTHORS}
    if picked := {"author", "author_key", "author_id"}.intersection(chosen):
        kept = {*chosen} if "author" in picked else {*chosen, "author", "author_name"}
        return columns.keys() - kept
    if "author_name" in chosen or not columns:
        return columns.keys() - {*chosen, "author_id"} if "author_name" not in columns else set()

    def refuse(*places: int) -> Exception:
        names = [header.cells[at].strip() for at in places]
        problem = f'has the author in "{names[0]}" or in "{names[1]}", and they differ'
        return file.error(problem, "Say which with --column author=HEADER", header.line)

    def people(*places: int) -> int:
        return len({tuple(key_of(row[at]) for at in places) for row in rows if row[places[-1]]})

    spellings = {label_of(name) for name in ("author", *_SPELLINGS["author"])}
    taken = {at for name, at in header.columns.items() if name not in AUTHORS}
    rivals = [
        at
        for at, cell in enumerate(header.cells)
        if label_of(cell) in spellings and at not in taken and people(at)
    ]
    writers = [at for at in rivals if names_the_writer(header.cells[at])]
    is_directed = any(name in header.columns for name in DIRECTIONS)
    for first, second in combinations(writers or ([] if is_directed else rivals), 2):
        if not people(first) == people(second) == people(first, second):
            raise refuse(first, second)
    unused = set()
    author = columns.get("author_key", columns.get("author"))
    for name in ("author_id", "author_name"):
        at = columns.get(name)
        if at is None or names_the_writer(header.cells[at]):
            continue
        # A `User ID` or a `Name` that stays the same while the sender changes is not the sender's.
        senders = [each for each in columns.values() if names_the_writer(header.cells[each])]
        if any(people(at) < people(sender) for sender in senders):
            if name == "author_id" and people(at) > 1 and not is_directed:
                raise refuse(at, senders[0])
            if people(at) <= 1 or label_of(header.cells[at]) in ("name", "userid", "accountid"):
                unused.add(name)
    is_owners = author is not None and label_of(header.cells[author]) == "account"
    if is_owners and "contact" in header.columns and not is_directed and len(rows) > 1:
        account, contact = columns["author"], header.columns["contact"]
        if people(account) == 1:
            raise refuse(account, contact)
    return unused
