"""Which signs each author has shown toward each person. It holds no chat text."""

from collections.abc import Iterator
from dataclasses import dataclass, field

MAX_PATTERNS = 500


@dataclass(frozen=True, slots=True)
class Sighting:
    """A sign's clearest line. Strength 0 is a sign that was only returned, as in asking back."""

    strength: float
    line: int


Signs = dict[str, Sighting]


@dataclass(slots=True)
class Pattern:
    """One author's signs toward one person, or toward everyone where `toward` is None."""

    author: str
    toward: str | None
    signs: Signs = field(default_factory=dict)
    alert_line: int | None = None
    urgent_line: int | None = None

    def add(self, sign: str, sighting: Sighting) -> None:
        """Only the clearest line counts, so one sign repeated never passes for several."""
        if sign not in self.signs or sighting.strength > self.signs[sign].strength:
            self.signs[sign] = sighting


@dataclass(slots=True)
class Evidence:
    patterns: list[Pattern] = field(default_factory=list)

    def find(self, author: str, toward: str | None) -> Pattern | None:
        return next((p for p in self.patterns if (p.author, p.toward) == (author, toward)), None)

    def pattern(self, author: str, toward: str | None) -> Pattern:
        """The pattern for this pair. When full, the thinnest goes, so a flood cannot flush out
        a strong one."""
        if pattern := self.find(author, toward):
            return pattern
        if len(self.patterns) >= MAX_PATTERNS:
            self.patterns.remove(
                min(self.patterns, key=lambda p: (p.alert_line is not None, len(p.signs)))
            )
        self.patterns.append(Pattern(author, toward))
        return self.patterns[-1]

    def by(self, author: str) -> Iterator[Pattern]:
        return (pattern for pattern in self.patterns if pattern.author == author)

    def received(self, author: str, toward: str | None) -> Signs:
        """All that `toward` got from `author`: what is said to everyone is said to them too."""
        merged = Pattern(author, toward)
        for pattern in self.by(author):
            if pattern.toward in (None, toward):
                for sign, sighting in pattern.signs.items():
                    merged.add(sign, sighting)
        return merged.signs

    def mutual(self, pattern: Pattern) -> tuple[str, ...]:
        """The pattern's signs that the person addressed has shown in return."""
        if pattern.toward is None:
            return ()
        returned = self.received(pattern.toward, pattern.author)
        return tuple(s for s in self.received(pattern.author, pattern.toward) if s in returned)

    def alerted(self) -> list[Pattern]:
        """The patterns that passed the threshold: urgent ones first, then the earliest."""
        return sorted(
            (pattern for pattern in self.patterns if pattern.alert_line is not None),
            key=lambda p: (p.urgent_line is None, p.urgent_line or p.alert_line),
        )
