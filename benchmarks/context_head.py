"""Would a context head improve the `stream` method's line labels on CaSiNo and Diplomacy?

    python -m benchmarks.context_head --data DIR --models DIR

The head is of the sign model's kind: one hidden layer over a line's vector and the one before it.
It joins the default model as a third opinion, and is chosen on dev. A model that is already in
`--models` is used as it is.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.metrics import f1_score

from benchmarks.chat_lines import chats, macro_f1
from redshank.chat.methods.stream_features import Habits
from redshank.chat.methods.stream_network import AUTHOR_STATE, CHAT_STATE
from redshank.chat.model import ChatModel
from redshank.chat.signs.context_head import features
from redshank.corpora.labelled import LabelledChat
from redshank.evaluate.chat import evaluate_chat
from redshank.models.folder import MANIFEST
from redshank.train.chat import ChatOptions, train_chat
from redshank.train.chat.stream_marks import base_logits, fit_marker, line_loss

_IGNORED = {"casino": ["non-strategic"], "diplomacy": []}
_VECTORS = ("the sign model's vectors", "the fine-tuned vectors")
_HIDDEN, _STEPS, _CHECK_EVERY, _BATCH = 48, 600, 25, 256


class Lines(NamedTuple):
    """A split's labelled lines: the model's opinions, a head's input by encoder, and the truth."""

    opinions: np.ndarray
    given: np.ndarray
    targets: np.ndarray


def read(split: Sequence[LabelledChat], model: ChatModel) -> Lines:
    judge, rows = model.judge, []
    for chat in (chat for chat in split if any(m.line_labels is not None for m in chat.messages)):
        encoded = judge.encode(chat.messages, model.scorer.score([m.text for m in chat.messages]))
        habits, state, authors = Habits(), np.zeros(CHAT_STATE, np.float32), {}
        for row, (message, line) in enumerate(zip(chat.messages, encoded, strict=True)):
            traits = judge.traits(habits.step(message, line.scores, judge.policy)[0])
            own = authors.setdefault(message.author, np.zeros(AUTHOR_STATE, np.float32))
            seen = np.concatenate([traits, *line.vectors])
            logits = judge.lines[0].step(seen, line.grams, state, own, included=False)
            if message.line_labels is not None:
                before = max(row - 1, 0)
                is_own = chat.messages[before].author == message.author
                pairs = zip(line.vectors, encoded[before].vectors, strict=True)
                given = [features(one + 1e-6, other + 1e-6, is_own) for one, other in pairs]
                truth = [label in message.line_labels for label in judge.labels]
                rows.append(([logits, *line.opinion], given, [any(truth), *truth]))
    opinions, given, targets = map(np.array, zip(*rows, strict=True))
    return Lines(opinions, given.astype(np.float32), targets)


def with_head(splits: Sequence[Lines], encoder: int, exclusive: bool) -> list[Lines]:
    """The splits after the first, with the opinion of a head fitted on it and stopped on dev."""
    torch.manual_seed(0)
    given = [torch.tensor(split.given[:, encoder]) for split in splits]
    truth = [torch.tensor(split.targets) for split in splits]
    layers = torch.nn.Linear(given[0].shape[1], _HIDDEN), torch.nn.Linear(_HIDDEN, len(truth[0][0]))
    layers[1].bias.data = base_logits(splits[0].targets, exclusive)
    head = torch.nn.Sequential(torch.nn.Dropout(0.2), layers[0], torch.nn.ReLU(), layers[1])
    optimiser, checks = torch.optim.AdamW(head.parameters(), 0.005, weight_decay=0.05), []
    for step in range(1, _STEPS + 1):
        rows = torch.randint(len(given[0]), (_BATCH,))
        optimiser.zero_grad()
        line_loss(head.train()(given[0][rows]), truth[0][rows], exclusive).mean().backward()
        optimiser.step()
        if step % _CHECK_EVERY == 0:
            logits = [head.eval()(each).detach() for each in given[1:]]
            checks.append((float(line_loss(logits[0], truth[1], exclusive).mean()), logits))
    return [
        split._replace(opinions=np.concatenate([split.opinions, logits[:, None]], axis=1))
        for split, logits in zip(splits[1:], min(checks, key=lambda each: each[0])[1], strict=True)
    ]


def figures(dev: Lines, test: Lines, model: ChatModel, ignored: Sequence[str]) -> list[float]:
    """The mean F1 of the labels on dev and on test, with a marker fitted on dev."""
    labels, exclusive = model.judge.labels, model.judge.settings.exclusive
    marker = fit_marker(dev.opinions, dev.targets, dev.opinions, exclusive)
    kept, scores = [at for at, label in enumerate(labels) if label not in ignored], []
    for split in (dev, test):
        marks = (marker.marks(opinions, labels, exclusive) for opinions in split.opinions)
        found = np.array([[label in each for label in labels] for each in marks])
        each = [f1_score(split.targets[:, 1 + at], found[:, at], zero_division=0) for at in kept]
        scores.append(float(np.mean(each)))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.context_head", description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--models", type=Path, required=True, help="has a folder for each corpus")
    parser.add_argument("--only", choices=_IGNORED, action="append")
    arguments = parser.parse_args()
    for name in arguments.only or _IGNORED:
        parts = [chats(arguments.data / "chats" / name, part) for part in ("train", "dev", "test")]
        if not ((folder := arguments.models / name) / MANIFEST).exists():
            train_chat(*parts[:2], folder, ChatOptions(), lambda line: print(line, file=sys.stderr))
        model, ignored = ChatModel.load(folder), _IGNORED[name]
        result = evaluate_chat(parts[2], model, ignore_labels=ignored).to_dict()
        print(f"{name}, in the monitor: {macro_f1(result)}, F1 {result['lines']['f1']:.3f}")
        splits = [read(part, model) for part in parts]
        print("No head: dev {:.3f}, test {:.3f}".format(*figures(*splits[1:], model, ignored)))
        tries = {
            vectors: figures(*with_head(splits, at, model.judge.settings.exclusive), model, ignored)
            for at, vectors in enumerate(_VECTORS)
        }
        for vectors, (dev, test) in tries.items():
            is_chosen = dev == max(each for each, _ in tries.values())
            print(f"Head on {vectors}: dev {dev:.3f}{f', test {test:.3f}' * is_chosen}", flush=True)


if __name__ == "__main__":
    main()
