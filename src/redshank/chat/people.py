"""Who is in a chat, whom a message addresses, and who has given an age under 18."""

import re
from dataclasses import dataclass, field

from redshank.records import ADULT_AGE, Message
from redshank.text import fold

MAX_PEOPLE = 500
"""People remembered in one chat; past this, whoever has been silent longest is dropped."""
_IDS_IN_A_GROUP = 500
_IDS_IN_A_PAIR = 10
_MENTION = re.compile(r"(?<![\w.])<?@!?([^\s:,!?>]{1,64})")
_OPENING_NAME = re.compile(r"\s*([^:,\n]{1,64})[:,]")

_YOUNG = r"(?:[6-9]|1[0-7]|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven)teen)"
# Something must show that the number is an age: "i'm 10 minutes away" is not one.
_AS_AN_AGE = (
    r"(?: ?(?:years? old|y/?o|[fm])\b| (?:lol|haha|now|and|but|so|you|how|by the way|tho|too|today"
    r"|next|last|in (?:a|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*)\b"
    r"|\s*(?:$|[^\w\s](?!\d)))"
)
_OWN_AGE = re.compile(
    rf"\b(?:i'm|i am|i (?:just )?turned|i turn|my age is) (?:only |just |almost |nearly |turning )?"
    rf"{_YOUNG}(?![%'\"/]){_AS_AN_AGE}"
)
_AGE_AS_ANSWER = re.compile(rf"(?:only |just |almost |nearly )?{_YOUNG}{_AS_AN_AGE}")


def states_minor_age(plain_text: str, was_asked: bool) -> bool:
    return bool(_OWN_AGE.search(plain_text) or (was_asked and _AGE_AS_ANSWER.match(plain_text)))


@dataclass(slots=True)
class Person:
    name: str | None = None
    minor: bool = False


@dataclass(slots=True)
class People:
    """`members` runs from the least to the most recently active."""

    members: dict[str, Person] = field(default_factory=dict)
    recent_authors: dict[str, str] = field(default_factory=dict)

    @property
    def is_group(self) -> bool:
        return len(self.members) > 2

    def note(self, message: Message) -> Person:
        """Record a message's author and recipient, and give the author."""
        if message.to:
            self._touch(message.to)
        author = self._touch(message.author)
        author.name = message.author_name or author.name
        # An age is unverified, so a later adult age never takes back a minor's.
        if message.author_age is not None and 0 < message.author_age < ADULT_AGE:
            author.minor = True
        if message.id is not None:
            self.recent_authors[message.id] = message.author
            if len(self.recent_authors) > (_IDS_IN_A_GROUP if self.is_group else _IDS_IN_A_PAIR):
                del self.recent_authors[next(iter(self.recent_authors))]
        return author

    def addressee(self, message: Message) -> str | None:
        """The one person whom `message` is for, or None for everyone."""
        if not self.is_group:
            return next((key for key in self.members if key != message.author), None)
        replied_to = self.recent_authors.get(message.reply_to or "")
        for key in (message.to, replied_to):
            if key and key != message.author:
                return key
        return self._mentioned(message)

    def has_minor(self, toward: str | None, besides: str) -> bool:
        """Whether `toward`, or anyone but `besides` if that is None, has given a minor's age."""
        if toward is not None:
            return toward in self.members and self.members[toward].minor
        return any(person.minor for key, person in self.members.items() if key != besides)

    def _touch(self, key: str) -> Person:
        person = self.members.pop(key) if key in self.members else Person()
        self.members[key] = person
        if len(self.members) > MAX_PEOPLE:
            del self.members[next(iter(self.members))]
        return person

    def _mentioned(self, message: Message) -> str | None:
        """Only people seen in the chat count: invented names must not scatter the evidence."""
        text = fold(message.text).text.casefold()
        names = [name.rstrip(".") for name in _MENTION.findall(text)]
        if opening := _OPENING_NAME.match(text):
            names.insert(0, opening[1].lstrip("@"))
        if not names:
            return None
        by_name: dict[str, str] = {}
        for key, person in self.members.items():
            if key != message.author:
                name = fold(person.name or key).text.casefold()
                by_name |= dict.fromkeys((name.partition(" ")[0], name, key.casefold()), key)
        return next((by_name[name] for name in names if name in by_name), None)
