"""Cross-validates a taught sign, through the scorer that a scan would use."""

from collections.abc import Sequence
from dataclasses import dataclass

from redshank.train.signs.examples import Example
from redshank.train.signs.teacher import Teacher

FOLDS = 5


@dataclass(frozen=True)
class Outcome:
    """How a sign fared on lines that were held out: each of the team's lines, once.

    `missed` are among its `examples`, and `marked` among the `others`.
    """

    sign: str
    is_new: bool
    examples: Sequence[Example]
    others: Sequence[Example]
    missed: Sequence[Example]
    marked: Sequence[Example]

    def figures(self) -> dict[str, int]:
        """Counts alone, with those of the built-in model for a sign that it has."""
        counts = {
            "examples": len(self.examples),
            "found": len(self.examples) - len(self.missed),
            "near_misses": sum(not each.signs for each in self.others),
            "near_misses_marked": sum(not each.signs for each in self.marked),
            "other_signs": sum(bool(each.signs) for each in self.others),
            "other_signs_marked": sum(bool(each.signs) for each in self.marked),
        }
        if not self.is_new:
            counts["found_before"] = sum(self.sign in e.before.signs for e in self.examples)
            counts["marked_before"] = sum(self.sign in e.before.signs for e in self.others)
        return counts

    @property
    def is_worse(self) -> bool:
        """Whether a correction makes more errors than the built-in model does."""
        if self.is_new:
            return False
        counts = self.figures()
        before = len(self.examples) - counts["found_before"] + counts["marked_before"]
        return len(self.missed) + len(self.marked) > before


def cross_validated(teacher: Teacher, sign: str, lines: Sequence[Example]) -> Outcome:
    examples = [each for each in lines if sign in each.signs]
    others = [each for each in lines if sign not in each.signs]
    # By their tokens, so that the order of the rows changes nothing.
    dealt = sorted(lines, key=lambda each: (sign in each.signs, not each.signs, each.windows))
    marked: set[Example] = set()
    for fold in range(FOLDS):
        held = dealt[fold::FOLDS]
        rest = [each for at, each in enumerate(dealt) if at % FOLDS != fold]
        scores = teacher.taught(teacher.lessons(sign, rest)).score([e.line.text for e in held])
        marked.update(each for each, found in zip(held, scores, strict=True) if sign in found.signs)
    missed = [each for each in examples if each not in marked]
    wrong = [each for each in others if each in marked]
    return Outcome(sign, sign not in teacher.signs, examples, others, missed, wrong)
