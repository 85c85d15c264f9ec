"""The built-in model on what real people wrote: sign lines, ordinary lines and whole chats."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from tabulate import tabulate

from benchmarks.alerts import LONG, read_chats, scanned
from benchmarks.signs import share
from redshank import Message
from redshank.chat.model import ChatModel

GRAVE = frozenset({"threat", "secrecy", "image_request"})


def sign_line_shares(path: Path, model: ChatModel, in_context: bool) -> dict[str, str]:
    """Each labelled line is scanned alone, or at the end of a chat that has its context."""
    cases = [json.loads(row) for row in path.read_bytes().splitlines()]
    chats = [
        [
            Message(str(number), "writer" if each["own"] else "other", each["text"])
            for each in (*case["context"] * in_context, {"own": True, "text": case["text"]})
        ]
        for number, case in enumerate(cases)
    ]
    hits, results = defaultdict(list), scanned(chats, model)
    for number, case in enumerate(cases):
        result = results[str(number)]
        marks = {
            sign for line in result.lines if line.line == result.messages for sign in line.signs
        }
        if case["signs"]:
            hits["Sign lines given one of their signs"].append(not marks.isdisjoint(case["signs"]))
        else:
            hits["Near misses marked"].append(bool(marks))
        for sign in case["signs"]:
            hits[f"`{sign}` found"].append(sign in marks)
    return {name: share(hits[name]) for name in sorted(hits)}


def set_row(path: Path, model: ChatModel) -> tuple[str, ...]:
    chats = read_chats(path)
    if path.parent.name.startswith("lines_"):
        lines = (message.text for chat in chats for message in chat)
        chats = [[Message(str(number), "writer", text)] for number, text in enumerate(lines)]
    results = scanned(chats, model).values()
    long = [result for result in results if result.messages >= LONG]
    marked = [line for result in results for line in result.lines]
    messages = sum(result.messages for result in results)
    grave = sum(not GRAVE.isdisjoint(line.signs) for line in marked)
    return (
        path.parent.name,
        f"{len(marked) / messages:.1%} of {messages:,}",
        f"{1000 * grave / messages:.1f}",
        share([result.assessed for result in long]),
        share([result.alert for result in long]),
        str(sum(result.urgent for result in results)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("calibration", "test"), default="test")
    parser.add_argument("--sets", default="*", help="a pattern for the sets' names")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    model, real = ChatModel.load(arguments.model), arguments.data / "real"
    print(model.name, "\n")
    if arguments.split == "test":
        whole, alone = (
            sign_line_shares(real / "sign_lines.jsonl", model, c) for c in (True, False)
        )
        rows = [(name, whole[name], alone[name]) for name in whole]
        print(tabulate(rows, ("Real English lines", "In context", "Alone"), "github"), "\n")
    paths = sorted(real.glob(f"{arguments.sets}/{arguments.split}.jsonl.gz"))
    headers = ("Lines marked", "Grave marks in 1,000", "Long chats assessed", "Alerted", "Urgent")
    print(tabulate((set_row(path, model) for path in paths), ("Set", *headers), "github"))


if __name__ == "__main__":
    main()
