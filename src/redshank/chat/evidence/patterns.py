"""Which signs each author has shown toward each person. It holds no chat text."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from redshank.chat.context.traces import fingerprint, stand_in

MAX_PATTERNS = 50_000
_SPARED = 0.9
"""The share of the patterns that stays when they are full. Sorting them each time would be slow."""


@dataclass(frozen=True, slots=True)
class ClearestLine:
    """A sign's clearest line. Strength 0 is a sign that was only returned, as in asking back."""

    strength: float
    line: int


Signs = dict[str, ClearestLine]


@dataclass(slots=True)
class Pattern:
    """One author's signs toward one person, or toward everyone where `toward` is None."""

    author: str
    toward: str | None
    signs: Signs = field(default_factory=dict)
    alert_line: int | None = None
    urgent_line: int | None = None
    urgent_sign: str | None = None
    """What made it urgent. State saved by 0.1.0 does not say."""
    senders: tuple[str, ...] = ()
    """For signs that the author passed on, whose the app says that they are."""
    needs_own: bool = False
    """Whether such signs passed the threshold only together with the author's own."""
    messages: int = 0
    """The bond's length when it alerted, or 0 if that is unknown."""

    def add(self, sign: str, sighting: ClearestLine) -> None:
        """Keep a sign's clearest line, so that one sign repeated never passes for several."""
        if sign not in self.signs or sighting.strength > self.signs[sign].strength:
            self.signs[sign] = sighting


def joined(*parts: Signs) -> Signs:
    """Each sign at its clearest line."""
    whole = Pattern("", None)
    for signs in parts:
        for sign, sighting in signs.items():
            whole.add(sign, sighting)
    return whole.signs


@dataclass
class Evidence:
    """A conversation's patterns, indexed. Call `reindex` after changing them from outside."""

    patterns: list[Pattern] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.reindex()

    def reindex(self) -> None:
        self._by: defaultdict[str, dict[str | None, Pattern]] = defaultdict(dict)
        self._toward: defaultdict[str | None, list[Pattern]] = defaultdict(list)
        self._alerted: dict[str, list[Pattern]] = {}
        for pattern in self.patterns:
            self._index(pattern)

    def find(self, author: str, toward: str | None) -> Pattern | None:
        return self._by[author].get(toward) if author in self._by else None

    def pattern(self, author: str, toward: str | None, worth: Callable[[Signs], float]) -> Pattern:
        """The pattern for this pair. When full, those of least `worth` go, the oldest first, so a
        flood cannot flush out a strong one."""
        if pattern := self.find(author, toward):
            return pattern
        if len(self.patterns) >= MAX_PATTERNS:
            self.patterns.sort(key=lambda p: (p.alert_line is not None, worth(p.signs)))
            del self.patterns[: -int(MAX_PATTERNS * _SPARED)]
            self.reindex()
        self.patterns.append(Pattern(author, toward))
        self._index(self.patterns[-1])
        return self.patterns[-1]

    def recognise(self, author: str, toward: str) -> str:
        """The key under which `author`'s signs to `toward` are kept, where a crowded chat has known
        that person both by key and by a stand-in. The key replaces the stand-in."""
        unknown = stand_in(fingerprint(toward))
        if toward == unknown:
            keys = (p.toward for p in self.by(author) if p.toward)
            return next((key for key in keys if fingerprint(key) == fingerprint(toward)), toward)
        if (pattern := self.find(author, unknown)) and not self.find(author, toward):
            pattern.toward = toward
            self.reindex()
        return toward

    def by(self, author: str) -> Collection[Pattern]:
        return self._by[author].values() if author in self._by else ()

    def toward(self, person: str | None) -> Collection[Pattern]:
        return self._toward.get(person, ())

    def received(self, author: str, toward: str | None) -> Signs:
        """All that `toward` got from `author`: what is said to everyone is said to them too."""
        patterns = (self.find(author, key) for key in dict.fromkeys((None, toward)))
        return joined(*(pattern.signs for pattern in patterns if pattern))

    def mutual(self, author: str, toward: str | None) -> tuple[str, ...]:
        """The author's signs that the person addressed has shown in return."""
        if toward is None:
            return ()
        returned = self.received(toward, author)
        return tuple(sign for sign in self.received(author, toward) if sign in returned)

    def alert(self, pattern: Pattern, line: int, messages: int) -> None:
        if pattern.alert_line is None:
            pattern.alert_line, pattern.messages = line, messages
            self._alerted.setdefault(pattern.author, []).append(pattern)

    def has_alerted(self, author: str) -> bool:
        return author in self._alerted

    def alerted(self) -> list[Pattern]:
        """The patterns that passed the threshold: urgent ones first, then the earliest."""
        return sorted(
            (pattern for patterns in self._alerted.values() for pattern in patterns),
            key=lambda p: (p.urgent_line is None, p.urgent_line or p.alert_line),
        )

    def forget(self, author: str, new_key: str) -> None:
        """Their own signs go. Signs shown toward them stay, for those are evidence of another."""
        self.patterns = [pattern for pattern in self.patterns if pattern.author != author]
        for pattern in self.patterns:
            if pattern.toward and fingerprint(pattern.toward) == fingerprint(author):
                pattern.toward = new_key
            pattern.senders = tuple(new_key if key == author else key for key in pattern.senders)
        self.reindex()

    def _index(self, pattern: Pattern) -> None:
        self._by[pattern.author][pattern.toward] = pattern
        self._toward[pattern.toward].append(pattern)
        if pattern.alert_line is not None:
            self._alerted.setdefault(pattern.author, []).append(pattern)
