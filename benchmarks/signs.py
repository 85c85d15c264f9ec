"""The built-in sign model on single lines that it has not seen."""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

from tabulate import tabulate

from redshank.chat.model import ChatModel
from training.signs.lines import REPLY_KINDS, SIGN_OUTPUTS, URGENT_OUTPUTS, Line, written_lines

_NEAR_COPY = 0.8


def share(hits: Sequence[bool]) -> str:
    return f"{sum(hits) / len(hits):.1%} ({sum(hits):,} of {len(hits):,})" if hits else "-"


def unseen_lines(split: str, model: ChatModel) -> list[Line]:
    """The split without near copies of training lines: separate writers still hit on the same
    short sentences."""

    def words(line: Line) -> list[str]:
        plain = model.scorer.speller.plain(line.text)
        return "".join(char for char in plain if char.isalnum() or char == " ").split()

    training = [(set(text), text) for text in map(words, written_lines("train"))]

    def is_near_copy(text: list[str]) -> bool:
        return any(
            SequenceMatcher(None, text, other).ratio() >= _NEAR_COPY
            for vocabulary, other in training
            if 2 * len(vocabulary.intersection(text)) >= len(set(text))
        )

    return [line for line in written_lines(split) if not is_near_copy(words(line))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    model = ChatModel.load(arguments.model)
    lines = unseen_lines(arguments.split, model)
    hits: defaultdict[str, list[bool]] = defaultdict(list)
    texts = [line.text for line in lines]
    scored = zip(model.scorer.score(texts), model.scorer.unscreened().score(texts), strict=True)
    for line, (scores, unscreened) in zip(lines, scored, strict=True):
        if line.signs & unscreened.signs.keys():
            hits["screened out"].append(not line.signs & scores.signs.keys())
        marked = scores.signs.keys() & line.signs if line.signs else scores.signs
        hits[line.kind].append(bool(marked))
        group = "signs" if line.signs else "near" if line.kind.endswith(".near") else "replies"
        hits[group].append(bool(marked))
        urgent = any(
            s.urgent and scores.urgency.get(s.name, 0) >= s.urgent.above for s in model.signs
        )
        hits["urgent" if line.kind in URGENT_OUTPUTS else f"urgent {group}"].append(urgent)

    copies = len(written_lines(arguments.split)) - len(lines)
    print(f"{model.name}: {len(lines):,} lines, after leaving out {copies} near copies\n")
    kinds = [kind for kind in (*SIGN_OUTPUTS, *URGENT_OUTPUTS) if kind in hits]
    rows = [(kind, share(hits[kind]), share(hits[f"{kind}.near"])) for kind in kinds]
    rows.append(("all", share(hits["signs"]), share(hits["near"])))
    print(tabulate(rows, ("Sign", "Lines given that sign", "Near misses marked"), "github"), "\n")
    rows = [(f"{kind} marked", share(hits[kind])) for kind in REPLY_KINDS]
    rows += [
        ("signs that the encoder finds and the screen loses", share(hits["screened out"])),
        ("threats of exposure urgent", share(hits["urgent"])),
        ("other sign lines urgent", share(hits["urgent signs"])),
        ("near misses urgent", share(hits["urgent near"])),
        ("replies urgent", share(hits["urgent replies"])),
    ]
    print(tabulate(rows, ("Lines", "Share"), "github"))


if __name__ == "__main__":
    main()
