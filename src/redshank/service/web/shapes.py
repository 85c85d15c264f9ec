"""The API's request and response bodies."""

from datetime import UTC, datetime, time
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from redshank.accounts.results import AccountEvidence
from redshank.readers.decoding import without_surrogates
from redshank.readers.jsonlines import as_key
from redshank.records import MAX_KEY_LENGTH, MAX_TEXT_LENGTH, MAX_WORDINGS, Lead, Message, Relay

MAX_BATCH = 10_000
MAX_BODY_BYTES = 16 * 2**20
MAX_NOTE_LENGTH = 10_000
MAX_REPORT_LENGTH = 10_000
LARGEST_NUMBER = 2**53 - 1
LINES_AT_ONCE = 200


def _as_text(value: Any) -> Any:
    return without_surrogates(value) if isinstance(value, str) else value


def _as_key(value: Any) -> Any:
    return as_key("key", value) if type(value) in (str, int, float) else value


def _iso_8601(value: str) -> str:
    for kind in (datetime, time):
        try:
            kind.fromisoformat(value)
        except ValueError:
            continue
        return value
    raise ValueError("it should be ISO 8601, such as 2026-03-14T16:02:00Z")


Key = Annotated[str, Field(min_length=1, max_length=MAX_KEY_LENGTH), BeforeValidator(_as_key)]
Name = Annotated[str, Field(max_length=MAX_KEY_LENGTH), BeforeValidator(_as_key)]
Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH), BeforeValidator(_as_text)]
Time = Annotated[str, Field(max_length=64), AfterValidator(_iso_8601)]
Note = Annotated[str, Field(max_length=MAX_NOTE_LENGTH), BeforeValidator(_as_text)]
Number = Annotated[int, Field(ge=1, le=LARGEST_NUMBER)]
CaseStatus = Literal["open", "escalated", "dismissed"]
CaseKind = Literal["chat", "account", "report"]
DecisionKind = Literal["escalate", "dismiss", "reopen", "wrong_person", "note"]
FileFormat = Literal["json", "html", "xml"]


class MessageIn(BaseModel):
    """Other fields are ignored. A number in place of a key is read as its digits."""

    conversation: Key
    author: Key
    text: Text
    id: Name | None = Field(None, description="Give one, to tell a resend or an edit.")
    time: Time | None = None
    author_name: Name | None = None
    author_age: Annotated[int, Field(ge=0, le=1000)] | None = None
    to: Name | None = None
    reply_to: Name | None = None
    forwarded: bool | None = Field(None, description="None of the text is the author's own.")
    forwarded_from: Name | None = Field(None, description="Who the app says wrote a forward.")
    quoted_from: Name | None = Field(None, description='Who it says wrote the lines after "> ".')
    earlier: list[Text] | None = Field(
        None, max_length=MAX_WORDINGS, description="Its wordings before an edit, oldest first."
    )

    @field_validator("earlier")
    @classmethod
    def _fits(cls, earlier: list[str] | None, info: ValidationInfo) -> list[str] | None:
        if sum(map(len, [info.data.get("text", ""), *(earlier or ())])) > MAX_TEXT_LENGTH:
            raise ValueError(f"with the text, it has over {MAX_TEXT_LENGTH:,} characters")
        return earlier

    def message(self) -> Message:
        return Message(**vars(self))


class MessageBatch(BaseModel):
    messages: list[MessageIn] = Field(max_length=MAX_BATCH, fail_fast=True)


class Accepted(BaseModel):
    accepted: int = Field(description="The number of messages in the request, repeats included.")


class ReportIn(BaseModel):
    """A player's report of another. Other fields are ignored."""

    conversation: Key
    reporter: Key
    reported: Key
    text: Annotated[str, Field(max_length=MAX_REPORT_LENGTH), BeforeValidator(_as_text)]
    id: Name | None = Field(None, description="Give one, to make a retry safe.")


class Alert(BaseModel):
    """A case: one for each suspect in a conversation, and one for each account.

    In an account's, `conversation`, `alert_line`, `leads` and `relays` are of its weightiest chat.
    """

    id: int
    kind: CaseKind
    conversation: str
    alert_line: int | None = Field(description="Null if only a person has named the author.")
    author: str | None = Field(description="Null if the alert is relayed.")
    relayed: bool = Field(description="Only lines that were passed on alerted. Nobody is named.")
    urgent: bool
    risk: float
    priority: float | None = Field(description="Its author's rank in the queue, while it is open.")
    reporters: int = Field(description="How many different players have reported its author here.")
    signs: list[str]
    messages: int
    received: int | None = Field(description="Its conversation's messages, scored or not.")
    assessed: bool
    reason: str | None
    languages: list[str] = Field(description="ISO 639-1 codes of those met, commonest first.")
    minor: bool
    leads: list[Lead]
    relays: list[Relay]
    status: CaseStatus
    wrong_person: bool = Field(description="It was dismissed for naming the wrong person.")
    revision: int
    opened: str
    changed: str
    model: str
    rules: str | None = Field(description="The version of the team's rules, if the model had any.")
    held: bool
    claimed_by: str | None
    explanation: str | None = Field(
        None, description="Why it was raised, and what speaks against it."
    )
    account: str | None = Field(None, description="This and the rest are for an account's case.")
    patterns: list[str] = []
    approached: int | None = Field(None, description="How many people it showed a sign to.")
    people: int | None = Field(None, description="How many it wrote to at all.")
    minors: int | None = None
    conversations: int | None = None
    evidence: list[AccountEvidence] = []


class AlertPage(BaseModel):
    alerts: list[Alert]
    next: str | None


class AuditEntry(BaseModel):
    id: int
    time: str
    actor: str
    key: int | None
    action: str
    case: int | None
    detail: dict[str, Any]


class AuditPage(BaseModel):
    entries: list[AuditEntry]
    next: str | None


class Case(Alert):
    names: dict[str, str]
    sources: list[dict[str, Any]]
    risk_steps: list[tuple[int, float]]
    lines: list[dict[str, Any]] = Field(description="The marked lines, without their text.")
    contacts: list[dict[str, Any]]
    corrections: list[dict[str, Any]] = Field(description="Reviewers' labels, by line.")
    reports: list[dict[str, Any]] = Field(description="Players' reports, without their text.")
    exempt: bool = Field(description="Its author is exempt as staff or a bot.")
    same_conversation: list[Alert] = Field(description="The cases on its other suspects.")
    other_alerts: list[Alert]
    shared_contacts: list[dict[str, Any]]
    history: list[dict[str, Any]]


class DecisionMade(AuditEntry):
    alert: Alert | None = Field(description="The case as it is now, or null if it was erased.")


class DecisionPage(BaseModel):
    decisions: list[DecisionMade]
    next: str | None


class Reveal(BaseModel):
    lines: list[Number] = Field([], max_length=LINES_AT_ONCE)
    reports: list[Number] = Field([], max_length=LINES_AT_ONCE, description="Their ids.")
    conversation: Key | None = Field(None, description="Which one, in an account's case.")

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not (self.lines or self.reports):
            raise ValueError("give lines or reports")
        return self


class Revealed(BaseModel):
    lines: list[dict[str, Any]]
    reports: list[dict[str, Any]]


class Decision(BaseModel):
    decision: DecisionKind
    note: Note = ""
    revision: Number | None = Field(None, description="Refuse if the case has changed since.")
    author: Name | None = Field(None, description="With wrong_person: open a case on this one.")


class Correction(BaseModel):
    line: Number
    labels: list[Name] = Field(max_length=200)
    revision: Number | None = Field(None, description="Refuse if another corrected it since.")


class ExemptionIn(BaseModel):
    account: Key
    reason: Note
    expires: datetime = Field(description="A time or a date. With no zone, it is in UTC.")

    @field_validator("reason")
    @classmethod
    def _says_something(cls, reason: str) -> str:
        if not reason.strip():
            raise ValueError("say why the account is exempt")
        return reason.strip()

    @field_validator("expires")
    @classmethod
    def _is_ahead(cls, expires: datetime) -> datetime:
        expires = expires.replace(tzinfo=expires.tzinfo or UTC)
        if not datetime.now(UTC) < expires <= datetime.max.replace(microsecond=0, tzinfo=UTC):
            raise ValueError("it should be in the future")
        return expires


class Exemption(BaseModel):
    id: int
    account: str
    reason: str
    granted_by: str
    granted: str
    expires: str


class Exemptions(BaseModel):
    exemptions: list[Exemption]


class Hold(BaseModel):
    conversation: Key
    held: bool = True


class Check(BaseModel):
    ok: bool | None = Field(description="Null if there is nothing to check.")
    since: str | None = Field(description="Since when it has not been.")
    last: str | None = Field(None, description="For arrivals, when the last message came.")


class Figures(BaseModel):
    cases: int
    cases_a_day: float
    decided: int
    median_seconds_to_decision: float | None
    share_dismissed: float | None = Field(description="Of those that are decided.")


class Trends(BaseModel):
    days: int
    all: Figures
    by_day: dict[str, Figures]
    by_sign: dict[str, Figures]
    by_language: dict[str, Figures]


class Status(BaseModel):
    health: dict[str, Check] = Field(description="Of arrivals, scoring and deliveries.")
    received: int = Field(description="Messages stored, without repeats.")
    pending: int = Field(description="Messages stored and not yet scored.")
    longest_wait_seconds: float
    failed: int = Field(description="Messages that the model failed on.")
    failures: list[dict[str, Any]] = Field(description="The latest of those.")
    conversations: int
    set_aside: int = Field(description="Records from Kafka that were no messages.")
    not_assessed: int
    not_assessed_share: float
    cases: dict[str, int]
    shadow: bool
    shadow_alerts: int = Field(description="Conversations that alerted in shadow mode.")
    shadow_urgent: int
    shadow_accounts: int = Field(description="Accounts that shadow mode is holding back.")
    undelivered: int
    delivery_problem: str | None
    retention: dict[str, float]
    model: str
    rules: str | None
    max_backlog: int


class Problem(BaseModel):
    detail: str
