"""The records that go in and come out. Their field names are the JSON keys."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any

from redshank.errors import RecordError

MAX_TEXT_LENGTH = 1_000_000
"""Characters in one message. WhatsApp, the most generous of the chat apps, allows 65,536."""

MAX_KEY_LENGTH = 1_000
"""Characters in an id or a name. The monitor's state holds these, and must stay bounded."""

MAX_WORDINGS = 1_000
"""Earlier wordings of one message. With its text, they share `MAX_TEXT_LENGTH`."""

CUT = "[cut short]"
"""Stands in a page's text where its save breaks off, so that the fact survives any export."""

INVITE = "invite"
"""The type of an invitation to a group. Strangers pass them on, so one never links records."""

ADULT_AGE = 18

_REQUIRED_KEYS = ("conversation", "author")
_OPTIONAL_KEYS = ("id", "author_name", "to", "reply_to", "forwarded_from", "quoted_from")
_keys_of = attrgetter(*_REQUIRED_KEYS, *_OPTIONAL_KEYS)


def _given_fields(record: Any) -> dict[str, Any]:
    values = ((item.name, getattr(record, item.name)) for item in fields(record))
    return {name: value for name, value in values if value is not None}


@dataclass(frozen=True, slots=True)
class Message:
    """One chat message.

    Args:
        conversation, author: Stable keys, not display names.
        text: Lines that are another person's words start with "> ".
        id, time, author_name, author_age: As the app gives them. `time` is in ISO 8601.
        to, reply_to: The key of the person addressed, and the id of the message answered.
        conversation_label, author_label, line_labels: The truth, for training and evaluation.
        forwarded: None of the text is the author's own. A `forwarded_from` says so too.
        forwarded_from, quoted_from: Who the app claims wrote the forward, or the "> " lines.
        earlier: The wordings before an edit, oldest first.
        app: Where it was sent, such as "WhatsApp".
        from_owner: Whether the owner of the phone or export sent it, if the source says.
        deleted: It had been deleted, and the source still holds its text.
        time_doubt: Why `time` may be wrong, apart from its having no zone.
        line_labels_by: "reviewer", or "model" for a model's own marks, which are no labels.
        source_file, source_place: The `file` of its Source, and where in that it stands, such as
            "Chats, row 14". Equality and `to_dict` pass over both.

    >>> Message("c1", "ana", "see you at 5", earlier=("see you at 4",)).wordings
    ('see you at 4', 'see you at 5')
    """

    conversation: str
    author: str
    text: str
    id: str | None = None
    time: str | None = None
    author_name: str | None = None
    author_age: int | None = None
    to: str | None = None
    reply_to: str | None = None
    conversation_label: int | None = None
    author_label: int | None = None
    line_labels: tuple[str, ...] | None = None
    forwarded: bool | None = None
    forwarded_from: str | None = None
    quoted_from: str | None = None
    earlier: tuple[str, ...] | None = None
    app: str | None = None
    from_owner: bool | None = None
    deleted: bool | None = None
    time_doubt: str | None = None
    line_labels_by: str | None = None
    source_file: str | None = field(default=None, compare=False)
    source_place: str | None = field(default=None, compare=False)

    def _check_keys(self) -> None:
        for name in _REQUIRED_KEYS + _OPTIONAL_KEYS:
            key = getattr(self, name)
            required = name in _REQUIRED_KEYS
            if key is None and not required:
                continue
            if not isinstance(key, str):
                raise RecordError(f'"{name}" must be a string, not {type(key).__name__}')
            if required and not key:
                raise RecordError(f'"{name}" is empty')
            if len(key) > MAX_KEY_LENGTH:
                raise RecordError(f'"{name}" is longer than {MAX_KEY_LENGTH:,} characters')

    def __post_init__(self) -> None:
        for key in _keys_of(self):  # Every message comes here, so what is usual is passed quickly.
            if key is not None and (type(key) is not str or len(key) > MAX_KEY_LENGTH):
                self._check_keys()
        if not (self.conversation and self.author):
            self._check_keys()
        if not isinstance(self.text, str):
            raise RecordError(f'"text" must be a string, not {type(self.text).__name__}')
        if len(self.text) > MAX_TEXT_LENGTH:
            raise RecordError(f'"text" is longer than {MAX_TEXT_LENGTH:,} characters')
        if self.author_age is not None and type(self.author_age) is not int:
            raise RecordError('"author_age" must be a whole number of years')
        if self.forwarded is not None and type(self.forwarded) is not bool:
            raise RecordError('"forwarded" must be true or false')
        if self.earlier is not None:
            self._check_earlier(self.earlier)

    def _check_earlier(self, earlier: object) -> None:
        if not isinstance(earlier, tuple | list) or not all(isinstance(t, str) for t in earlier):
            raise RecordError('"earlier" must be a list of strings')
        if len(earlier) > MAX_WORDINGS:
            raise RecordError(f'"earlier" has more than {MAX_WORDINGS:,} wordings')
        if len(self.text) + sum(map(len, earlier)) > MAX_TEXT_LENGTH:
            raise RecordError(f'"text" and "earlier" have over {MAX_TEXT_LENGTH:,} characters')
        object.__setattr__(self, "earlier", tuple(earlier))

    @property
    def is_forward(self) -> bool:
        return bool(self.forwarded or self.forwarded_from)

    @property
    def wordings(self) -> tuple[str, ...]:
        """Every wording that the message has had, with the current one last."""
        return (*(self.earlier or ()), self.text)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name in CONTENT if (value := getattr(self, name)) is not None}


CONTENT = tuple(item.name for item in fields(Message) if item.compare)
"""The fields of a Message that are written out."""


@dataclass(frozen=True, slots=True)
class Document:
    """A listing, post or profile. Its `region` is the country of its phone numbers, if known."""

    id: str
    text: str
    title: str | None = None
    date: str | None = None
    location: str | None = None
    url: str | None = None
    region: str | None = field(default=None, kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        return _given_fields(self)


@dataclass(frozen=True, slots=True)
class Entity:
    """A contact detail, name or place that was found in a text.

    Args:
        start, end: Its span, in code points of the original text.
        type: Such as "phone", "email" or "username", or a tagger's label.
        value: The normalised reading, or None where the reading is in doubt.
        score: How sure the finder is, from 0 to 1.
        platform: The app or site of a handle or an invitation, or that a phone is given for.
    """

    start: int
    end: int
    type: str
    value: str | None
    score: float
    platform: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {**_given_fields(self), "value": self.value}


@dataclass(frozen=True, slots=True)
class Part:
    """One message's share of a contact detail that was split over several."""

    line: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Contact:
    """A phone, email or handle in a chat. The entity's span points into message `line`.

    With `earlier`, the span points into that one of the message's earlier wordings, from 0.
    A `relayed` contact stood in words that `author` only passed on, so it is not theirs.
    """

    entity: Entity
    line: int
    author: str
    parts: tuple[Part, ...] = ()
    earlier: int | None = None
    relayed: bool = False

    @property
    def place(self) -> Part:
        return Part(self.line, self.entity.start, self.entity.end)

    def to_dict(self) -> dict[str, Any]:
        record = {**self.entity.to_dict(), "line": self.line, "author": self.author}
        if self.parts:
            record["parts"] = [_given_fields(part) for part in self.parts]
        if self.earlier is not None:
            record["earlier"] = self.earlier
        if self.relayed:
            record["relayed"] = True
        return record


@dataclass(slots=True)
class Source:
    """Where records came from. `sha256` is known once the file has been read to its end."""

    file: str
    sha256: str | None = None


@dataclass(frozen=True, slots=True)
class MarkedLine:
    """A line that shows `signs`. Its `relayed_signs` stand only in words that were passed on.

    `rules` names the team's rule behind each sign that has one.
    """

    line: int
    author: str
    signs: tuple[str, ...]
    relayed_signs: tuple[str, ...] = ()
    rules: dict[str, str] = field(default_factory=dict, hash=False)

    def to_dict(self) -> dict[str, Any]:
        record = {"line": self.line, "author": self.author, "signs": self.signs}
        record |= {"rules": self.rules} if self.rules else {}
        return record | ({"relayed_signs": self.relayed_signs} if self.relayed_signs else {})


@dataclass(frozen=True, slots=True)
class Lead:
    """One author whose signs passed the threshold at `line`.

    `toward` is the person addressed, or None for a whole group. `evidence` gives the clearest
    line for each sign, and `mutual` the signs that the person addressed has shown too.
    `explanation` says in a sentence why it was raised, and what speaks against it.
    """

    author: str
    toward: str | None
    line: int
    urgent: bool
    evidence: dict[str, int]
    mutual: tuple[str, ...] = ()
    explanation: str | None = None


@dataclass(frozen=True, slots=True)
class Relay:
    """Pasted, quoted or forwarded lines that passed the threshold at `line`.

    `by` passed them on, perhaps to ask for help, and is no suspect. Who wrote them is unknown:
    `claimed_senders` has only what the app says.
    """

    by: str
    line: int
    urgent: bool
    evidence: dict[str, int]
    claimed_senders: tuple[str, ...] = ()
    explanation: str | None = None


@dataclass(frozen=True, slots=True)
class Assessment:
    """What is known of a conversation so far. No alert never means that it is safe.

    `risk` is for ranking, not a probability: alerts start at 0.5 and urgent ones at 0.9.
    `leads` starts with the lead that `author` names. An alert that has only `relays` is `relayed`,
    and names nobody. `urgent` says that any lead or relay is.
    `minor` says that a person addressed has a stated, unverified age under 18, and `mutual`
    lists the signs that both sides of the strongest pattern have shown, as friends do.
    `languages` has the ISO 639-1 codes of those met, commonest first, whether or not they are read.
    `explanation` is that of the first lead or relay, or None with no alert.
    """

    conversation: str
    messages: int
    alert: bool
    alert_line: int | None
    risk: float
    author: str | None
    assessed: bool
    reason: str | None
    urgent: bool
    minor: bool
    leads: tuple[Lead, ...]
    mutual: tuple[str, ...] = ()
    relayed: bool = field(default=False, kw_only=True)
    relays: tuple[Relay, ...] = field(default=(), kw_only=True)
    languages: tuple[str, ...] = field(default=(), kw_only=True)
    explanation: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True, slots=True)
class Update(Assessment):
    """The assessment after one message, and what that message brought.

    `new_alert` is true once in a conversation, on the message that raises its alert. After that,
    `escalated` is true when a lead turns urgent or another author's signs pass the threshold.
    `replaces` is the place of an earlier contact that was only the start of one in `contacts`.
    """

    new_alert: bool = False
    escalated: bool = False
    signs: tuple[str, ...] = ()
    contacts: tuple[Contact, ...] = ()
    replaces: Part | None = None
    relayed_signs: tuple[str, ...] = ()
    rules: dict[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class ScanResult(Assessment):
    """A finished conversation's assessment, with all that was found on the way.

    `sources` has every file that the conversation was in. `names` maps the authors in `leads`
    and `lines` to their display names. `risk_steps` has (line, risk) wherever the risk changed.
    """

    sources: tuple[Source, ...] = ()
    lines: tuple[MarkedLine, ...] = ()
    contacts: tuple[Contact, ...] = ()
    names: dict[str, str] = field(default_factory=dict)
    risk_steps: tuple[tuple[int, float], ...] = ()

    @property
    def source(self) -> Source | None:
        return self.sources[0] if self.sources else None

    def to_dict(self) -> dict[str, Any]:
        record = asdict(self)
        record["source"] = asdict(self.source) if self.source else None
        record["lines"] = [line.to_dict() for line in self.lines]
        record["contacts"] = [contact.to_dict() for contact in self.contacts]
        return record


def by_priority(result: Assessment) -> tuple[float, bool]:
    """Sort key: highest risk first, and at equal risk the chats that could not be assessed."""
    return -result.risk, result.assessed


def unix_seconds(time: str | None) -> float | None:
    """A message's `time`, or None if it is not ISO 8601. One with no zone is taken as UTC."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(time or "")
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
