"""The three training methods on the stand-in corpus, in one table.

    python -m benchmarks.chat_methods --data DIR --models DIR

A model that is already in `--models` is used as it is, and so are its figures.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import Any

from tabulate import tabulate

from redshank.chat.model import METHODS, ChatModel
from redshank.corpora.labelled import LabelledChat, labelled_chats
from redshank.evaluate.chat import evaluate_chat
from redshank.models.folder import MANIFEST
from redshank.readers import Reading, ReadOptions

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
"""The built-in sign model's, on which `stream` builds."""
COLUMNS = (
    *("Method", "Conversation F1", "Author F0.5", "Line F3", "Speed", "F_latency"),
    *("Training, minutes", "Messages/s"),
)


def read(data: Path, split: str) -> list[LabelledChat]:
    path = data / "chats" / "standin" / f"{split}.jsonl.gz"
    return labelled_chats(message for message, _ in Reading([str(path)], ReadOptions()))


def train(arguments: argparse.Namespace, method: str, folder: Path) -> float:
    from redshank.train.chat import ChatOptions, train_chat

    options = ChatOptions(
        method=method,
        encoder=ENCODER if method == "window" else None,
        epochs=arguments.epochs,
        learning_rate=arguments.learning_rate,
        batch_size=arguments.batch_size,
    )
    chats = read(arguments.data, "train"), read(arguments.data, "dev")
    started = time.perf_counter()
    train_chat(*chats, folder, options, lambda line: print(line, file=sys.stderr))
    return time.perf_counter() - started


def measure(chats: list[LabelledChat], model: ChatModel) -> list[float]:
    started = time.perf_counter()
    found = evaluate_chat(chats, model).figures()
    rate = sum(len(chat.messages) for chat in chats) / (time.perf_counter() - started)
    levels = found["conversations"]["f1"], found["authors"]["f05"], found["lines"]["f3"]
    return [*levels, found["speed"], found["f_latency"], rate]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--models", type=Path, required=True, help="has a folder for each method")
    parser.add_argument("--method", action="append", choices=METHODS)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--train-only", action="store_true")
    parser.add_argument("--epochs", type=int, help="for any method that is trained")
    parser.add_argument("--learning-rate", type=float)
    parser.add_argument("--batch-size", type=int)
    arguments = parser.parse_args()

    rows = []
    for method in arguments.method or METHODS:
        folder, notes = arguments.models / method, arguments.models / f"{method}.json"
        seconds = None if (folder / MANIFEST).exists() else train(arguments, method, folder)
        model = ChatModel.load(folder)
        noted: dict[str, Any] = json.loads(notes.read_bytes()) if notes.exists() else {}
        if seconds or noted.get("model") != model.name:
            noted = {"model": model.name, "training": seconds}
        if arguments.split not in noted and not arguments.train_only:
            noted[arguments.split] = measure(read(arguments.data, arguments.split), model)
        notes.write_text(json.dumps(noted))
        if not arguments.train_only:
            *figures, rate = noted[arguments.split]
            rows.append([method, *figures, noted["training"] and noted["training"] / 60, rate])
    print(tabulate(rows, COLUMNS, "github", ["", *[".3f"] * 5, ".1f", ",.0f"], missingval="-"))


if __name__ == "__main__":
    main()
