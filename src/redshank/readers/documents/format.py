"""What the document formats share."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from redshank.errors import RecordError
from redshank.readers.account import Account
from redshank.readers.base import Format
from redshank.readers.documents.selectors import SiteSelectors
from redshank.readers.options import ReadOptions
from redshank.readers.tables import COLUMN_WORDS
from redshank.records import MAX_KEY_LENGTH, Document, Entity

MAX_DOCUMENT_LENGTH = 10_000_000
"""Characters in one document's text."""

MAX_PAGE_SIZE = 100_000_000
"""Bytes of HTML in one page. Pages saved with their pictures inline reach tens of megabytes."""

HEADERS = COLUMN_WORDS["documents"]

_CONTACT_FIELD = re.compile(
    r"phone|t[eé]l[eé]fon|e.?mail|whats.?app|snap.?chat|instagram|twitter|only.?fans|telegram"
    r"|discord|tik.?tok|viber|zalo|kakao|facebook|line.?id|телефон|контакт|电话|電話|手机|微信|전화|연락처"
    r"|\b(?:tel|mob|mobile|cell|handy|sms|mail|[ck]onta[ck]t[os]?|reply|snap|insta"
    r"|ig|kik|signal|wechat|qq|vk|wa|hp|celular|skype|handles?|socials?|notes?|comments?|description|details|body)\b",
    re.IGNORECASE,
)
_ABOUT_A_CONTACT = re.compile(
    r"\b(?:id|count|has|is|verified|hash|date|followers)\b", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Listing(Document):
    """A document as read. Its `id` is empty until the reading gives it one.

    `fields` are searched for contacts beside `text`. `entities` are those of an earlier
    `extract` by field, where the text itself is not given. Saves of one page share an `address`.
    """

    fields: Mapping[str, str] = field(default_factory=dict)
    entities: Mapping[str | None, Sequence[Entity]] | None = None
    address: str | None = None

    def __post_init__(self) -> None:
        if len(self.text) > MAX_DOCUMENT_LENGTH:
            raise RecordError(f"has more than {MAX_DOCUMENT_LENGTH:,} characters of text")
        if len(self.id) > MAX_KEY_LENGTH:
            raise RecordError(f'has an "id" longer than {MAX_KEY_LENGTH:,} characters')


class DocumentFormat(Format[Listing]):
    """A format of documents. `selectors` are the user's, for a format that holds web pages."""

    def __init__(self, options: ReadOptions, account: Account, selectors: SiteSelectors) -> None:
        super().__init__(options, account)
        self.selectors = selectors


def may_hold_contacts(name: str) -> bool:
    """Whether a column or key with this name, such as `Seller phone 2`, is worth searching."""
    words = re.sub(r"[\d_]+|(?<=[a-z])(?=[A-Z][a-z])", " ", name)
    return bool(_CONTACT_FIELD.search(words)) and not _ABOUT_A_CONTACT.search(words)
