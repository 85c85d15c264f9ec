"""The stream method on lines in three public corpora, and very few chats."""

import argparse
import random
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean

import redshank
from redshank.chat.model import ChatModel
from redshank.corpora.labelled import LabelledChat, labelled_chats
from redshank.evaluate.chat import Evaluation, evaluate_chat
from redshank.train.chat import ChatOptions, train_chat

_FOLDS = 5
_FEW_CHATS = 36
_DRAWS = 3


def chats(folder: Path, *names: str) -> list[LabelledChat]:
    return labelled_chats(redshank.read(*(folder / f"{name}.jsonl.gz" for name in names)))


def trained(
    train: Sequence[LabelledChat], dev: Sequence[LabelledChat], options: ChatOptions
) -> ChatModel:
    with tempfile.TemporaryDirectory() as scratch:
        folder = train_chat(train, dev, Path(scratch, "model"), options)
        return ChatModel.load(folder.path)


def on_test(folder: Path, options: ChatOptions, *ignored: str) -> dict:
    model = trained(chats(folder, "train"), chats(folder, "dev"), options)
    return evaluate_chat(chats(folder, "test"), model, ignore_labels=ignored).to_dict()


def macro_f1(result: dict) -> str:
    low, high = result["intervals"]["lines"]["macro_f1"]
    return f"macro F1 {result['lines']['macro_f1']:.3f} ({low:.3f} to {high:.3f})"


def casino(data: Path, options: ChatOptions) -> Iterator[str]:
    yield macro_f1(on_test(data / "casino", options, "non-strategic"))


def diplomacy(data: Path, options: ChatOptions) -> Iterator[str]:
    result = on_test(data / "diplomacy", options)
    low, high = result["intervals"]["lines"]["f1"]
    yield f"{macro_f1(result)}, lie F1 {result['lines']['f1']:.3f} ({low:.3f} to {high:.3f})"


def persuasion(data: Path, options: ChatOptions) -> Iterator[str]:
    """Each fold is tested by a model that takes its dev lines from the other four."""
    folder, folds = data / "persuasion_folds", [f"fold{number}" for number in range(_FOLDS)]
    traces = []
    for fold in folds:
        model = trained(chats(folder, *(other for other in folds if other != fold)), [], options)
        evaluation = evaluate_chat(chats(folder, fold), model)
        traces += evaluation.traces
        yield f"{fold}, {macro_f1(evaluation.to_dict())}"
    yield f"pooled, {macro_f1(Evaluation('pooled', None, traces).to_dict())}"


def few(data: Path, options: ChatOptions) -> Iterator[str]:
    """A quarter of the chats are positive, and the dev chats come out of the same few."""
    pool, test = chats(data / "standin", "train"), chats(data / "standin", "test")

    def summary(models: Sequence[ChatModel]) -> str:
        found = [evaluate_chat(test, model).figures() for model in models]
        parts = []
        for level, figure in (("conversations", "f1"), ("authors", "f05"), ("lines", "f3")):
            values = [each[level][figure] for each in found]
            parts.append(
                f"{level} {figure} {mean(values):.2f} ({min(values):.2f} to {max(values):.2f})"
            )
        return ", ".join(parts)

    def draw(count: int, rng: random.Random) -> list[LabelledChat]:
        positive, negative = ([chat for chat in pool if chat.label == label] for label in (1, 0))
        return rng.sample(positive, count // 4) + rng.sample(negative, count - count // 4)

    yield f"built-in model, {summary([ChatModel.load()])}"
    seeds = range(options.seed, options.seed + _DRAWS)
    models = [
        trained(draw(_FEW_CHATS, random.Random(each)), [], replace(options, seed=each))
        for each in seeds
    ]
    yield f"{_FEW_CHATS} chats, {summary(models)}"


def main() -> None:
    tasks = {task.__name__: task for task in (casino, persuasion, diplomacy, few)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chat_lines", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds chats/")
    parser.add_argument("--only", choices=tasks, action="append", help="can be repeated")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--encoder")
    parser.add_argument("--epochs", type=int)
    arguments = parser.parse_args()
    options = ChatOptions(seed=arguments.seed, encoder=arguments.encoder, epochs=arguments.epochs)
    for name in arguments.only or tasks:
        started = time.monotonic()
        for line in tasks[name](arguments.data / "chats", options):
            print(f"{name}: {line} [{time.monotonic() - started:.0f} s]", flush=True)


if __name__ == "__main__":
    main()
