"""What trained models have made of a conversation. It holds no text, and outlives the model."""

from dataclasses import dataclass, field

from redshank.chat.context.people import MAX_PEOPLE
from redshank.chat.evidence.patterns import ClearestLine, Signs
from redshank.chat.judge import Judgement

CLEAR_LEAD = 0.1
"""How far another author's score must pass the named one's, so that the name does not flicker."""


@dataclass(slots=True)
class Party:
    score: float = 0.0
    toward: str | None = None
    lines: Signs = field(default_factory=dict)


@dataclass(slots=True)
class Verdict:
    """Whom a trained model suspects. `author` is named with the alert, and changes if the model
    comes to favour another."""

    parties: dict[str, Party] = field(default_factory=dict)
    alert_line: int | None = None
    author: str | None = None

    def note(self, line: int, author: str, toward: str | None, marks: dict[str, float]) -> None:
        party = self._party(author)
        if marks or not party.lines:
            party.toward = toward
        for label, strength in marks.items():
            if label not in party.lines or strength > party.lines[label].strength:
                party.lines[label] = ClearestLine(strength, line)

    def decide(self, line: int, judgement: Judgement, threshold: float) -> bool:
        """True if this raises the alert, or names another author."""
        for author, score in judgement.authors.items():
            self._party(author).score = score
        if self.author is None and judgement.conversation < threshold:
            return False
        likeliest = self.likeliest()
        if self.author is None:
            self.alert_line = line
        elif self.parties[likeliest].score < self.parties[self.author].score + CLEAR_LEAD:
            return False
        self.author = likeliest
        return True

    def forget(self, author: str, stand_in: str) -> None:
        self.parties.pop(author, None)
        if self.author == author:
            self.author = self.alert_line = None
        for party in self.parties.values():
            party.toward = stand_in if party.toward == author else party.toward

    def likeliest(self) -> str:
        return max(self.parties, key=self._standing)

    def _standing(self, author: str) -> tuple[float, int]:
        return self.parties[author].score, len(self.parties[author].lines)

    def _party(self, author: str) -> Party:
        if author not in self.parties:
            if len(self.parties) >= MAX_PEOPLE:
                unnamed = (key for key in self.parties if key != self.author)
                del self.parties[min(unnamed, key=self._standing)]
            self.parties[author] = Party()
        return self.parties[author]
