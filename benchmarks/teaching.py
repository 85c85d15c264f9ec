"""Signs taught from 20 examples and 10 near misses, corrections, and their cost with rules."""

import argparse
import gzip
import json
import random
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from tabulate import tabulate

from benchmarks.signs import share
from redshank import Message, Monitor
from redshank.chat.model import ChatModel
from redshank.chat.signs.taught import TaughtScorer
from redshank.readers.labelled_lines import LabelledLine
from redshank.train.signs.background import sections
from redshank.train.signs.run import teach_signs
from redshank.train.signs.teacher import Teacher
from training.signs.lines import written_lines

DATA = Path(__file__).parent / "data/teaching"
RULES = 1_000


def by_section(name: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for text, kind, _ in sections((DATA / name).read_text("utf-8")):
        found.setdefault(kind, []).append(text)
    return found


def labelled(examples: dict[str, list[str]], sign: str) -> list[LabelledLine]:
    lines = [LabelledLine(text, (sign,)) for text in examples[sign]]
    return lines + [LabelledLine(text, ()) for text in examples[f"{sign}.near"]]


def remembering(teacher: Teacher, folder: Path | None = None) -> ChatModel:
    """The model in `folder`, on the teacher's encoder, so that each line is encoded only once."""
    model = ChatModel.load(folder)
    if not isinstance(model.scorer, TaughtScorer):
        return replace(model, scorer=teacher.scorer)
    return replace(model, scorer=TaughtScorer(teacher.scorer, model.scorer.lessons))


def marks(model: ChatModel, messages: Iterable[Message]) -> list[tuple[str, ...]]:
    return [step.signs for step in Monitor(model).steps(messages)]


def alone(model: ChatModel, texts: Sequence[str], sign: str) -> list[bool]:
    messages = (Message(str(number), "writer", text) for number, text in enumerate(texts))
    return [sign in signs for signs in marks(model, messages)]


def real_chats(data: Path, split: str, most: int) -> dict[bool, list[Message]]:
    """The first `most` lines of each English set, and a fifth as many of each other one."""
    found: dict[bool, list[Message]] = {True: [], False: []}
    for path in sorted(data.glob(f"real/*/{split}.jsonl.gz")):
        name = path.parent.name
        is_english = name.endswith("_en") and not name.endswith(("_es_en", "_hi_en"))
        with gzip.open(path) as file:
            rows = [json.loads(row) for row in file][: most if is_english else most // 5]
        for at, row in enumerate(rows):
            chat = at if name.startswith("lines_") else row["conversation"]
            found[is_english].append(Message(f"{name}/{chat}", row["author"], row["text"]))
    return found


def new_signs(teacher: Teacher, real: dict[bool, list[Message]], folder: Path) -> None:
    examples, unseen = by_section("examples.txt"), by_section("unseen.txt")
    names = [name for name in unseen if "." not in name]
    built_in = remembering(teacher)
    before = {key: marks(built_in, messages) for key, messages in real.items()}
    columns: dict[str, list[list[bool]]] = {}
    for name in names:
        teach_signs(labelled(examples, name), folder / name, teacher=teacher)
        model = remembering(teacher, folder / name)
        after = {key: marks(model, messages) for key, messages in real.items()}
        pairs = (pair for key in real for pair in zip(before[key], after[key], strict=True))
        rivals = [text for other in names if other != name for text in unseen[other]]
        row = {
            "Unseen lines found": alone(model, unseen[name], name),
            "Near misses marked": alone(model, unseen[f"{name}.near"], name),
            "Found in 8 other languages": alone(model, unseen[f"{name}.abroad"], name),
            "Other lures marked": alone(model, rivals, name),
            "Real English lines marked": [name in signs for signs in after[True]],
            "Other real lines marked": [name in signs for signs in after[False]],
            "Other signs changed": [set(was) != set(now) - {name} for was, now in pairs],
        }
        print(name, *map(_share, row.values()), sep="; ", file=sys.stderr)
        for header, hits in row.items():
            columns.setdefault(header, []).append(hits)
    cells = {
        header: [_share(each) for each in (*rows, [hit for row in rows for hit in row])]
        for header, rows in columns.items()
    }
    print(tabulate({"Sign": [*names, "All"]} | cells, "keys", "github"), "\n", flush=True)


def _share(hits: Sequence[bool]) -> str:
    return f"{sum(hits) / len(hits):.2%} of {len(hits):,}" if len(hits) > 1_000 else share(hits)


def corrections(teacher: Teacher, folder: Path) -> None:
    """A game's talk of meeting on its map, and of trading its items, is taught as no sign."""
    examples, rows = by_section("corrections.txt"), []
    test = [line for code in ("en", "es", "ja") for line in written_lines("test", code)]
    for sign in ("meeting", "gift"):
        teach_signs(labelled(examples, sign), folder / sign, teacher=teacher)
        groups = {
            "the game's unseen lines marked": examples[f"{sign}.unseen"],
            "true lines found": [line.text for line in test if sign in line.signs],
            "other near misses marked": [line.text for line in test if line.kind == f"{sign}.near"],
        }
        models = remembering(teacher), remembering(teacher, folder / sign)
        for name, texts in groups.items():
            rows.append((f"`{sign}`: {name}", *(share(alone(m, texts, sign)) for m in models)))
    print(tabulate(rows, ("Correction", "Built-in", "Corrected"), "github"), "\n", flush=True)


def rules_file(path: Path) -> Path:
    """Phrases of everyday words, so that most messages begin to match one."""
    rng = random.Random(0)
    lines = [line.text.lower().split() for line in written_lines("dev", "en")]
    words = [word for line in lines for word in line if word.isalpha()]
    entries = ['[own]\ndomains = ["example.com"]\nhandles = ["example_game"]']
    for number in range(RULES):
        kind = "[[exempt]]" if number % 5 == 0 else '[[add]]\nsign = "gift"'
        entries.append(f"{kind}\nphrases = {json.dumps([' '.join(rng.sample(words, 3))])}")
    path.write_text("\n".join(entries), encoding="utf-8")
    return path


def speed(messages: Sequence[Message], taught: Path, rules: Path) -> None:
    """The models take turns on each stretch, so that the machine's other work slows all alike."""
    choices = {
        "Built-in": (None, None),
        "An added sign": (taught, None),
        f"An added sign and {RULES:,} rules": (taught, rules),
    }
    # This fills the tables that all the models in a process share.
    marks(ChatModel.load(threads=1), messages)
    monitors = {
        name: Monitor(ChatModel.load(path, threads=1, rules=file))
        for name, (path, file) in choices.items()
    }
    seconds = dict.fromkeys(monitors, 0.0)
    for start in range(0, len(messages), 2_000):
        for name, monitor in monitors.items():
            began = time.process_time()
            sum(1 for _ in monitor.steps(messages[start : start + 2_000]))
            seconds[name] += time.process_time() - began
    rows = [
        (name, f"{len(messages) / taken:,.0f}", f"{seconds['Built-in'] / taken:.2f}")
        for name, taken in seconds.items()
    ]
    headers = f"{len(messages):,} real messages", "For each second of CPU", "Ratio"
    print(tabulate(rows, headers, "github"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("calibration", "test"), default="test")
    parser.add_argument("--lines", type=int, default=300, help="of each English set")
    parser.add_argument("--only", choices=("marks", "speed"))
    arguments = parser.parse_args()
    real = real_chats(arguments.data, arguments.split, arguments.lines)
    with tempfile.TemporaryDirectory() as scratch:
        folder, began = Path(scratch), time.process_time()
        teacher, lines = Teacher(), labelled(by_section("examples.txt"), "invest")
        teach_signs(lines, folder / "first", teacher=teacher)
        print(f"Teaching one sign took {time.process_time() - began:.0f} s of CPU.\n", flush=True)
        if arguments.only in (None, "marks"):
            with patch("redshank.chat.signs.scorer._MOST_KEPT", 10**6):
                new_signs(teacher, real, folder)
                corrections(teacher, folder)
        if arguments.only in (None, "speed"):
            speed([*real[True], *real[False]], folder / "first", rules_file(folder / "rules.toml"))


if __name__ == "__main__":
    main()
