"""Redshank beside Roblox's Sentinel, at the same false alarms, on real and spliced English chats.

Sentinel is not on PyPI: `pip install sentence-transformers git+https://github.com/Roblox/Sentinel`.
Its index has our written and model-labelled training lines. Its settings are chosen on calibration
chats with `dev` lines spliced in, once as the chat runs and once judging only at the chat's end.
"""

import argparse
import hashlib
import json
import random
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import sentinel
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from tabulate import tabulate

from benchmarks.alerts import LONG, Chat, Draw, RememberingScorer, read_chats, scanned, splice
from benchmarks.scan_speed import MINILM
from benchmarks.signs import share, unseen_lines
from redshank import Message
from redshank.chat.model import ChatModel
from training.signs.lines import SIGN_OUTPUTS, real_lines, written_lines

_SETS = ("chats/chitchat", "real/nus_sms_en")
_ORDINARY, _TUNING_CHATS, _SPLICES, _TIMED_CHATS = 15_000, 150, 200, 20
_AT_END, _ALL = 0, 10**6
_TOP_KS, _FLOORS, _WINDOWS = (1, 5, 10, 20), (0, 0.05, 0.1, 0.2), (10, 50, _ALL, _AT_END)
_AGGREGATORS = "skewness mean_of_positives top_k_mean percentile_score".split()
_AGGREGATORS += ["softmax_weighted_mean", "max_score"]
_SYSTEMS = ("Redshank", "Sentinel", "Sentinel, at the end")
Scores = Mapping[str, float]
Values = list[float]
Cases = Sequence[Mapping[str, Any]]
Judges = Sequence[tuple["Settings", Scores]]


class Settings(NamedTuple):
    """`floor` is Sentinel's `min_score_to_consider`; `window` counts an author's last messages."""

    top_k: int
    floor: float
    window: int
    aggregator: str


class RememberingEncoder:
    """Encodes each text once. `folder` keeps the vectors by hash, and no text."""

    def __init__(self, folder: Path | None) -> None:
        self.model = SentenceTransformer(MINILM, device="cpu")
        self._file = folder / "minilm.npz" if folder else None
        self._known: dict[str, NDArray[np.float32]] = {}
        if self._file and self._file.exists():
            with np.load(self._file) as saved:
                self._known.update(zip(saved["keys"].tolist(), saved["vectors"], strict=True))

    def encode(self, texts: Sequence[str], **_: Any) -> NDArray[np.float32]:
        keys = [hashlib.sha256(text.encode()).hexdigest()[:20] for text in texts]
        if new := {k: text for k, text in zip(keys, texts, strict=True) if k not in self._known}:
            vectors = self.model.encode(list(new.values()), normalize_embeddings=True)
            self._known.update(zip(new, vectors, strict=True))
            if self._file:
                self._file.parent.mkdir(parents=True, exist_ok=True)
                np.savez(self._file, keys=list(self._known), vectors=list(self._known.values()))
        return np.stack([self._known[key] for key in keys])


def examples(data: Path) -> tuple[list[str], list[str]]:
    """Sentinel's positives and negatives, each in a seeded order."""
    rng, real = random.Random(0), [e for e in real_lines(data) if e.line.language == "en"]
    lines = written_lines("train", "en") + [each.line for each in real if each.is_labelled]
    lines += rng.sample([each.line for each in real if not each.is_labelled], _ORDINARY)
    rng.shuffle(lines)
    signs = dict.fromkeys(line.text for line in lines if line.signs)
    return list(signs), list(dict.fromkeys(line.text for line in lines if line.text not in signs))


def line_scores(index: Any, texts: Sequence[str], top_k: int) -> Scores:
    options = {"min_score_to_consider": 0, "explain": False, "include_neighbors": False}
    return dict(index.calculate_rare_class_affinity(texts, top_k, **options).observation_scores)


def texts_of(chats: Iterable[Chat]) -> list[str]:
    return list(dict.fromkeys(message.text for chat in chats for message in chat))


@lru_cache(200_000)
def aggregated(name: str, positives: tuple[float, ...], zeros: int) -> float:
    scores = np.concatenate((positives, np.zeros(zeros)))
    return float(getattr(sentinel, name)(scores)) if positives else 0


def peaks(chats: Iterable[Chat], scores: Scores, floor: float, window: int) -> dict[str, Values]:
    """By aggregator, the highest that an author reaches in each chat."""
    kept = {text: score for text, score in scores.items() if score >= floor}

    @cache
    def of_author(texts: tuple[str, ...]) -> Values:
        spans = (texts[max(0, end - window) : end] for end in range(1, len(texts) + 1))
        # Sentinel counts a text once in a window, and only its skewness reads the zeros.
        windows = map(dict.fromkeys, [texts] if window == _AT_END else spans)
        states = {(tuple(filter(None, map(kept.get, seen))), len(seen)) for seen in windows}
        padded, bare = {(p, size - len(p)) for p, size in states}, {(p, 0) for p, _ in states}
        return [
            max(aggregated(name, *state) for state in (padded if name == "skewness" else bare))
            for name in _AGGREGATORS
        ]

    def of_chat(chat: Chat) -> Iterator[Values]:
        for author in {message.author for message in chat}:
            yield of_author(tuple(message.text for message in chat if message.author == author))

    table = np.array([np.max(list(of_chat(chat)), axis=0) for chat in chats])
    return dict(zip(_AGGREGATORS, table.T.tolist(), strict=True))


def caught(values: Values, ordinary: Values, false_alarms: int) -> list[bool]:
    """At the lowest threshold that at most `false_alarms` of `ordinary` pass."""
    bar = [*sorted(ordinary, reverse=True), -np.inf][false_alarms]
    return [value > bar for value in values]


def draws(split: str) -> dict[str, Draw]:
    texts = defaultdict(list)
    for line in unseen_lines(split):
        texts[line.kind].append(line.text)
    signs = [sign for sign in SIGN_OUTPUTS if sign in texts]
    return {
        "3 different signs": lambda rng: [rng.choice(texts[s]) for s in rng.sample(signs, 3)],
        "5 different signs": lambda rng: [rng.choice(texts[s]) for s in rng.sample(signs, 5)],
        "1 threat of exposure": lambda rng: [rng.choice(texts["exposure"])],
    }


def tuned(index: Any, hosts: Sequence[Chat]) -> list[Settings]:
    """The best as the chat runs, and at its end, by mean recall at 1% and 5% false alarms."""
    rng, size, recall = random.Random(0), len(hosts), {}
    chats = [
        *hosts,
        *(splice(c, draw(rng), rng)[0] for draw in draws("dev").values() for c in hosts),
    ]
    for top_k in _TOP_KS:
        scores = line_scores(index, texts_of(chats), top_k)
        for floor, window in product(_FLOORS, _WINDOWS):
            for name, values in peaks(chats, scores, floor, window).items():
                hits = [caught(values[size:], values[:size], size // n) for n in (100, 20)]
                recall[Settings(top_k, floor, window, name)] = float(np.mean(hits))
    ranked = sorted(recall, key=lambda each: -recall[each])
    best = [next(s for s in ranked if (s.window == _AT_END) == end) for end in (False, True)]
    for name, each in zip(_SYSTEMS[1:], best, strict=True):
        print(f"{name}: {each}, with {recall[each]:.1%} on {size} calibration chats", flush=True)
    return best


def speeds(index: Any, top_k: int, chats: Sequence[Chat], model: ChatModel) -> str:
    """Sentinel scores each message once, all in one batch, and its windows are not timed."""
    texts, start = [message.text for chat in chats for message in chat], time.perf_counter()
    scanned(chats, model)
    middle = time.perf_counter()
    line_scores(index, texts, top_k)
    ours, theirs = len(texts) / (middle - start), len(texts) / (time.perf_counter() - middle)
    return f"Messages a second, on {len(texts):,}: Redshank {ours:,.0f}, Sentinel {theirs:,.0f}"


def set_rows(
    hosts: Sequence[Chat], tasks: Mapping[str, Draw], model: ChatModel, judges: Judges, count: int
) -> Iterator[tuple[str, ...]]:
    rng, rounds = random.Random(0), -(-count // len(hosts))
    groups = {"nothing (false alarms)": [list(hosts)]} | {
        task: [[splice(chat, draw(rng), rng)[0] for chat in hosts] for _ in range(rounds)]
        for task, draw in tasks.items()
    }
    results, values = {}, {}
    for task, batches in groups.items():
        results[task] = [result for batch in batches for result in scanned(batch, model).values()]
        chats = [chat for batch in batches for chat in batch]
        values[task] = [[result.risk for result in results[task]]] + [
            peaks(chats, scores, s.floor, s.window)[s.aggregator] for s, scores in judges
        ]
    plain = next(iter(groups))
    default = sum(result.alert for result in results[plain])
    for point, allowed in (("Redshank's default", default), ("5%", len(hosts) // 20)):
        for task in groups:
            hits = [caught(*v, allowed) for v in zip(values[task], values[plain], strict=True)]
            if point != "5%":
                hits[0] = [result.alert for result in results[task]]
            yield point, task, *map(share, hits)


def real_line_rows(cases: Cases, model: ChatModel, judges: Judges) -> Iterator[tuple[str, ...]]:
    """Each line alone. Any sign counts, since Sentinel names none."""
    results = scanned(([Message(str(n), "writer", c["text"])] for n, c in enumerate(cases)), model)
    marks = [bool(results[str(number)].lines) for number in range(len(cases))]
    allowed = sum(mark for mark, case in zip(marks, cases, strict=True) if not case["signs"])
    near = [case["text"] for case in cases if not case["signs"]]
    for name, has_signs in (("Near misses marked", False), ("Sign lines marked", True)):
        own = [n for n, case in enumerate(cases) if bool(case["signs"]) == has_signs]
        theirs = (
            caught([scores[cases[n]["text"]] for n in own], [scores[t] for t in near], allowed)
            for _, scores in judges
        )
        yield name, share([marks[n] for n in own]), *map(share, theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--cache", type=Path, help="a folder that keeps Sentinel's embeddings")
    parser.add_argument("--limit", type=int, help="a trial: so many chats, and a small index")
    arguments = parser.parse_args()
    data, limit, encoder = arguments.data, arguments.limit, RememberingEncoder(arguments.cache)

    def long_chats(folder: str, split: str) -> list[Chat]:
        chats = [c for c in read_chats(data / folder / f"{split}.jsonl.gz") if len(c) >= LONG]
        return random.Random(0).sample(chats, len(chats))[:limit]

    sides = [encoder.encode(texts[: limit and 100 * limit]) for texts in examples(data)]
    index, model = sentinel.SentinelLocalIndex(encoder, *sides), ChatModel.load(arguments.model)
    print(f"{model.name}, and {len(sides[0]):,} positives and {len(sides[1]):,} negatives")
    tuning = [chat for name in _SETS for chat in long_chats(name, "calibration")[:_TUNING_CHATS]]
    best, sets = tuned(index, tuning), {name: long_chats(name, "test") for name in _SETS}
    scanned(tuning[:_TIMED_CHATS], model)  # Loads all that it loads on first use.
    uncached = sentinel.SentinelLocalIndex(encoder.model, *sides)
    print(speeds(uncached, best[0].top_k, sets[_SETS[0]][:_TIMED_CHATS], model), flush=True)

    model = replace(model, scorer=RememberingScorer(model.scorer))
    cases = list(map(json.loads, (data / "real" / "sign_lines.jsonl").read_bytes().splitlines()))
    real = [case["text"] for case in cases if case["signs"]]
    tasks = draws("test") | {"3 real sign lines": lambda rng: rng.sample(real, 3)}
    texts = texts_of(chat for chats in sets.values() for chat in chats)
    texts += [case["text"] for case in cases] + [line.text for line in unseen_lines("test")]
    scores = {top_k: line_scores(index, texts, top_k) for top_k in {s.top_k for s in best}}
    judges = [(each, scores[each.top_k]) for each in best]
    for name, hosts in sets.items():
        rows = set_rows(hosts, tasks, model, judges, limit or _SPLICES)
        print("", tabulate(rows, (name, "Spliced in", *_SYSTEMS), "github"), sep="\n", flush=True)
    lines = real_line_rows(cases, model, judges)
    print("", tabulate(lines, ("Real lines", *_SYSTEMS), "github"), sep="\n")


if __name__ == "__main__":
    main()
