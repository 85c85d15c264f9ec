"""Lists the real lines to label next: those that a model marks or doubts against their label.

Each comes as its row for `real.tsv`, then the line before it and its text, which are for reading
and never for the repository.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from redshank.chat.model import ChatModel
from training.signs.lines import RealLine, digest, real_lines

_SURE = 0.8


def in_doubt(lines: Sequence[RealLine], model: ChatModel) -> Iterator[tuple[RealLine, list[str]]]:
    """Each with the signs that the model sees. The rarest, and so gravest, are first."""
    weights, found = model.policy.weights, []
    for each, scores in zip(lines, model.scorer.score([e.line.text for e in lines]), strict=True):
        seen = {*scores.signs, *scores.doubts} - {"sexual"}
        is_sure = any(scores.signs.get(sign, 0) >= _SURE for sign in seen)
        if seen and not seen & each.line.signs and (is_sure or not each.is_labelled):
            found.append((each, sorted(seen)))
    yield from sorted(found, key=lambda pair: -max(map(weights.__getitem__, pair[1])))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.signs.review", description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    for each, seen in in_doubt(real_lines(arguments.data), ChatModel.load(arguments.model)):
        line = each.line
        print(
            line.kind, each.conversation, each.number, digest(line.text), " ".join(seen), sep="\t"
        )
        print(f"    {line.before!r}\n    {line.text!r}")


if __name__ == "__main__":
    main()
