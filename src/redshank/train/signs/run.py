"""Teaches signs from labelled lines, and writes the model."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import structs

from redshank.chat.model import KIND
from redshank.chat.signs.definitions import Sign, SignSource
from redshank.chat.signs.taught import FEATURES, TAUGHT
from redshank.errors import LabelError
from redshank.models.folder import CARD, ModelFolder, check_destination, write_model_folder
from redshank.readers.labelled_lines import LabelledLine
from redshank.train.signs.examples import checked, sign_name, teachable
from redshank.train.signs.teacher import Teacher
from redshank.train.signs.validation import FOLDS, Outcome, cross_validated

NAME = "taught-signs"
DEFAULT_WEIGHT = 4.0
"""With it, a new sign alerts beside any clear one but the commonest."""
_NAME_HEAD = "name_head.pb"


def teach_signs(
    lines: Iterable[LabelledLine],
    out: Path,
    *,
    signs: Collection[str] = (),
    weights: Mapping[str, float] | None = None,
    descriptions: Mapping[str, str] | None = None,
    say: Callable[[str], None] = lambda _: None,
    teacher: Teacher | None = None,
) -> tuple[ModelFolder, list[Outcome]]:
    """Write the built-in model to `out`, with the signs that `lines` name added or corrected.

    Args:
        lines: Examples of each sign, and near misses, which have no labels.
        out: A new or empty folder, or an earlier model's.
        signs: Teach only these.
        weights: What a clear mark adds toward an alert, by sign. The key "" is for all new ones.
        descriptions: Each completes "A line is marked when its author ...", by the same keys.
        say: Is given each notice.
        teacher: One to use again, which saves most of the time.
    """
    check_destination(out, "sign model", KIND)
    teacher = teacher or Teacher()
    examples = checked(lines, teacher.scorer)
    names = teachable(examples, teacher.signs, list(map(sign_name, signs)), say)
    entries = _entries(teacher.signs, names, weights or {}, descriptions or {})
    outcomes = [cross_validated(teacher, name, examples) for name in names]
    if worse := next((each for each in outcomes if each.is_worse), None):
        raise LabelError(
            f'On held-out lines, the corrected "{worse.sign}" makes more errors than the built-in '
            f"one, such as at {[*worse.missed, *worse.marked][0].line}. Nothing was written. Check "
            "the labels, add more lines like those that it should get right, or use --rules."
        )
    base = teacher.folder
    files = {name: base.read(name) for name in base.hashes if name != _NAME_HEAD}
    lessons = [lesson for name in names for lesson in teacher.lessons(name, examples)]
    files |= {TAUGHT: teacher.arrays(lessons).written(), FEATURES: teacher.features_head}
    files[CARD] = _card(outcomes, base).encode() + files[CARD]
    folder = write_model_folder(
        out.resolve(),
        files,
        kind=KIND,
        name=NAME,
        labels=base.labels,
        settings={**base.settings, "signs": msgspec.to_builtins(entries)},
        provenance={"from": base.version, "taught": {o.sign: o.figures() for o in outcomes}},
    )
    return folder, outcomes


def _entries(
    known: Mapping[str, Sign],
    taught: Sequence[str],
    weights: Mapping[str, float],
    descriptions: Mapping[str, str],
) -> list[Sign]:
    """The manifest's signs."""
    signs, new = dict(known), [name for name in taught if name not in known]
    for name in taught:
        description = f'shows the taught sign "{name.replace("_", " ")}"'
        sign = known.get(name) or Sign(name, description, DEFAULT_WEIGHT, SignSource(taught=True))
        signs[name] = structs.replace(sign, source=structs.replace(sign.source, taught=True))
    for field, values in (("weight", weights), ("description", descriptions)):
        for key in sorted(values):
            for name in [sign_name(key)] if key else new or taught:
                if name not in signs:
                    raise LabelError(
                        f'There is a {field} for "{key}", which is no sign. '
                        f"Choose from {', '.join(signs)}."
                    )
                signs[name] = structs.replace(signs[name], **{field: values[key]})
    return list(signs.values())


def _card(outcomes: Sequence[Outcome], base: ModelFolder) -> str:
    rows = "".join(
        f"| `{each.sign}` | {'added' if each.is_new else 'corrected'} "
        f"| {len(each.examples) - len(each.missed)} of {len(each.examples)} "
        f"| {len(each.marked)} of {len(each.others)} |\n"
        for each in outcomes
    )
    return (
        f"# {NAME}\n\n`redshank train signs` made this from {base.name} {base.version}, whose card "
        f"follows. The figures are from {FOLDS}-fold cross-validation on the lines that it was "
        "given, so expect lower ones on other people's words. The folder holds none of those "
        "lines, but its weights show which words mattered.\n\n"
        f"| Sign | Change | Examples found | Other lines marked |\n|---|---|---|---|\n{rows}\n"
    )
