"""Checks a team's labelled lines, and finds which signs they can teach."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from redshank.chat.signs.definitions import RETELLING, Sign
from redshank.chat.signs.scorer import Ids, LineScores, SignScorer
from redshank.errors import LabelError
from redshank.readers.labelled_lines import LabelledLine
from redshank.text import counted

LEAST_EXAMPLES, LEAST_NEAR_MISSES = 10, 5
MOST_LINES, MOST_SIGNS, LONGEST_LINE = 20_000, 50, 1_000
_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_NOT_SIGNS = (RETELLING, "none", "no", "yes", "true", "false", "near", "near_miss", "ordinary")


@dataclass(frozen=True, eq=False)
class Example:
    """A labelled line as the encoder reads it, and what the built-in model makes of it."""

    line: LabelledLine
    signs: frozenset[str]
    windows: Sequence[Ids]
    before: LineScores


def sign_name(label: str) -> str:
    """A label as a sign's name: "Login code" is `login_code`."""
    return re.sub(r"[\s-]+", "_", label.strip().lower())


def checked(lines: Iterable[LabelledLine], scorer: SignScorer) -> list[Example]:
    """The distinct lines. Raises InputError at one that cannot be used, or contradicts another."""
    seen: dict[Ids, tuple[LabelledLine, frozenset[str]]] = {}
    for line in lines:
        signs = frozenset(map(sign_name, line.labels))
        if wrong := [name for name in signs if not _NAME.fullmatch(name) or name in _NOT_SIGNS]:
            remedy = "Name the sign in the letters a to z, such as login_code, or write [] for none"
            raise line.error(f'has the label "{min(wrong)[:40]}", which cannot name a sign', remedy)
        if len(line.text) > LONGEST_LINE:
            problem = f"is longer than {LONGEST_LINE:,} characters"
            raise line.error(problem, "Keep only the sentence that matters")
        if not (key := scorer.wording(line.text)):
            if signs:
                raise line.error("has no word that the model can read", "Remove the row")
            continue
        first, its_signs = seen.setdefault(key, (line, signs))
        if its_signs != signs:
            problem = f"is labelled {_listed(signs)}, and the same words are {_listed(its_signs)}"
            raise line.error(f"{problem} in {first}", "Give both the same labels, or remove one")
        if len(seen) > MOST_LINES:
            raise line.error(f"is past the limit of {MOST_LINES:,} lines", "Give a sample")
    scores = scorer.score([line.text for line, _ in seen.values()])
    return [
        Example(line, signs, scorer.cut(line.text), before)
        for (line, signs), before in zip(seen.values(), scores, strict=True)
    ]


def teachable(
    examples: Sequence[Example],
    known: Mapping[str, Sign],
    chosen: Collection[str],
    say: Callable[[str], None],
) -> list[str]:
    """The `chosen` signs, or else all that the lines name. Raises an error if one has too few.

    Lines that were picked for one sign show others here and there, which are only noted.
    """
    named = list(dict.fromkeys(chosen or (s for each in examples for s in sorted(each.signs))))
    if not named:
        raise LabelError(
            "No line is labelled with a sign. Add about 20 examples of it, or, to take wrong marks "
            "off a built-in sign, name that with --sign."
        )
    if len(named) > MOST_SIGNS:
        raise LabelError(f"The lines name over {MOST_SIGNS} signs. Check the column of labels.")
    is_meant = bool(chosen) or len(named) == 1
    faults = {n: fault for n in named if (fault := _fault(n, examples, known, named, is_meant))}
    for name, fault in faults.items():
        if chosen or name not in known:
            raise LabelError(fault)
    if len(faults) == len(named):
        raise LabelError(faults[named[0]])
    for name in faults:
        say(f'note: "{name}" stays as it is, since the lines cannot correct it.')
    return [name for name in named if name not in faults]


def _fault(
    name: str,
    examples: Sequence[Example],
    known: Mapping[str, Sign],
    named: Sequence[str],
    is_meant: bool,
) -> str | None:
    own = [each for each in examples if name in each.signs]
    where = f"{own[0].line}: " if own else ""
    has = f'{where}"{name}" has {counted(len(own), "different example")}'
    if name in known:
        if not known[name].source.output:
            return f'{where}"{name}" comes from a list of terms. Change it with --rules.'
        wrong = sum(name in each.before.signs for each in examples if name not in each.signs)
        # Near misses may be another sign's, unless this one is taught alone or by request.
        near = sum(not each.signs for each in examples) if is_meant else 0
        if len(own) + max(wrong, near) < LEAST_EXAMPLES:
            return (
                f"{has}, and is wrongly marked on {counted(wrong, 'line')}. To correct it takes "
                f"{LEAST_EXAMPLES} in all: add more, or use --rules."
            )
        if not wrong and all(name in each.before.signs for each in own):
            return (
                f"{has}, and the built-in model gets every line right. Add some that it does not."
            )
    elif len(own) < LEAST_EXAMPLES:
        close = get_close_matches(name, [*known, *(each for each in named if each != name)], 1)
        remedy = f'If it is not a slip for "{close[0]}", add' if close else "Add"
        return f"{has}, and needs {LEAST_EXAMPLES}. {remedy} more: about 20 work well."
    elif (near := sum(not each.signs for each in examples)) < LEAST_NEAR_MISSES:
        return (
            f"{has}, but only {near} of the lines are near misses, and it needs "
            f"{LEAST_NEAR_MISSES}. Add about 10 innocent lines on the same subject, labelled []. "
            "A blank label does not count."
        )
    return None


def _listed(signs: Collection[str]) -> str:
    return f"[{', '.join(sorted(signs))}]"
