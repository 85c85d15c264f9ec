"""What a report calls each author, and the person whom a people file puts behind them."""

from collections import defaultdict
from dataclasses import replace

from redshank.accounts.keys import account_key, is_shared
from redshank.records import ScanResult
from redshank.report.html.wording import Verbatim
from redshank.scanning.people.joining import Joining


class Cast:
    """Under redaction, all of a person's accounts go by that person's one pseudonym."""

    def __init__(self, wording: Verbatim, joining: Joining | None, *, redact: bool) -> None:
        self.wording, self.is_redacted, self._joining = wording, redact, joining
        self._aliases: dict[str, str] = {}
        if joining and redact:
            persons = {row.person: self._marked(row.person) for row in joining.rows}
            keys = [(row.account, row.person) for row in joining.rows]
            keys += ((joining.roster.accounts[k].key, p) for k, p in joining.persons.items())
            self._aliases = {self._marked(k): persons[p] for k, p in keys if not is_shared(k)}

    def author(self, conversation: str, key: str, name: str | None) -> list[str | None]:
        """A name to show, the key if it differs, and the person if there is one."""
        joining = self._joining
        if person := joining and joining.persons.get(account_key(conversation, key)):
            person, _ = self.wording.person(person, None)
            if self.is_redacted:
                return [person, None, person]
            return [*self.wording.person(key, name), person]
        return [*self.wording.person(joining.label(key) if joining else key, name)]

    def party(self, key: str) -> list[str | None]:
        """The same for one of a pair, whose key may be a person's."""
        if (joining := self._joining) is None:
            return [*self.wording.person(key, None)]
        label = joining.label(key)
        if joining.is_person(key):
            person, _ = self.wording.person(label, None)
            return [person, None, person]
        seen = joining.roster.accounts.get(key)
        return [*self.wording.person(label, seen.names[-1] if seen and seen.names else None)]

    def in_text(self, piece: str) -> str:
        return self._aliases.get(piece, piece)

    def _marked(self, key: str) -> str:
        return f"[{self.wording.person(key, None)[0]}]"


def with_listed_names(results: list[ScanResult], joining: Joining | None) -> list[ScanResult]:
    """`results` with the people file's spellings among their `names`, for the redactor to find."""
    if joining is None:
        return results
    spellings: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for row in joining.rows:
        if not is_shared(row.account):
            spellings[row.person][row.account] = row.account

    def names_in(conversation: str) -> dict[str, str]:
        names: dict[str, str] = {}
        for key in joining.roster.members[conversation]:
            if person := joining.persons.get(key):
                names |= spellings[person] | {joining.roster.accounts[key].key: person}
        return names

    return [replace(each, names=each.names | names_in(each.conversation)) for each in results]
