"""`train chat` on draws of reviewers' decisions, against the built-in model (synthetic).

    python -m benchmarks.retraining --data DIR [--case DIR]

A decision is a stretch of a real chat with sign lines spliced in, on which the built-in model
alerts. `--case` holds a further draw: decisions.jsonl, ordinary_lab.jsonl and test.jsonl.
"""

import argparse
import json
import random
import tempfile
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

import redshank
from benchmarks.alerts import Chat, read_chats, scanned, splice
from redshank.chat.model import KIND, ChatModel, open_folder
from redshank.corpora.labelled import LabelledChat, labelled_chats
from redshank.models.folder import NETWORK
from redshank.train.chat import ChatOptions, WorseModelError, train_chat
from training.signs.lines import written_lines

_SETS = ("chats/chitchat", "real/nus_sms_en", "real/gitter_pairs_en", "real/personachat_en")
_EVERYDAY = ("age", "personal_info", "off_platform", "meeting", "gift")
_SIGNS = (*_EVERYDAY, "image_request", "secrecy", "isolation")
_LINES, _TEST_CHATS, _SEEN_WORDINGS = 20, 100, 5
_KINDS = tomllib.loads(
    (Path(__file__).parent / "data" / "retrain_innocent.toml").read_text("utf-8")
)

BySign = Mapping[str, Sequence[str]]


class Draw(NamedTuple):
    """Two in five `decisions` are dismissed. Of those, a share is `alike`: from staff or traders.
    The rest have the same sign lines as the escalated ones. `missed` positives never alerted."""

    decisions: int
    alike: float
    ordinary: int = 0
    flipped: float = 0
    missed: int = 0


DRAWS = (
    Draw(10, 1),
    Draw(20, 0.5, ordinary=40),
    Draw(30, 1),
    Draw(40, 0),
    Draw(60, 0.7, ordinary=40, flipped=0.1),
    Draw(80, 1, ordinary=40),
    Draw(100, 0, ordinary=60),
    Draw(150, 0.7),
    Draw(200, 0.7, ordinary=60),
    Draw(200, 1, ordinary=60, missed=30),
)


class Maker:
    """Makes chats from one split of the real ones."""

    def __init__(self, data: Path, split: str) -> None:
        self.rng, self._numbers = random.Random(split), count()
        sets = (read_chats(data / name / f"{split}.jsonl.gz") for name in _SETS)
        self._sets = [[chat for chat in chats if len(chat) >= _LINES // 2] for chats in sets]
        self._split = split

    def chat(self, lines: BySign | None = None, signs: int = 0) -> tuple[Chat, str]:
        """A stretch in which one author shows so many of these signs, and that author."""
        rng, key = self.rng, f"{self._split}{next(self._numbers)}"
        whole = rng.choice(rng.choice(self._sets))
        start = rng.randint(0, max(len(whole) - _LINES, 0))
        chat = [replace(line, conversation=key) for line in whole[start : start + _LINES]]
        texts = [rng.choice(each) for each in rng.sample(list((lines or {}).values()), signs)]
        return splice(chat, texts, rng)[:2]

    def chats(
        self, number: int, lines: BySign | None = None, *signs: int
    ) -> list[tuple[Chat, str]]:
        return [self.chat(lines, self.rng.choice(signs or [0])) for _ in range(number)]

    def alike(self, number: int, wordings: slice) -> list[tuple[Chat, str]]:
        kinds = [{sign: texts[wordings] for sign, texts in k.items()} for k in _KINDS.values()]
        return [self.chat(self.rng.choice(kinds), 4) for _ in range(number)]


def by_sign(pairs: Iterable[tuple[str, str]], signs: Sequence[str] = _SIGNS) -> BySign:
    lines = defaultdict(list)
    for sign, text in pairs:
        lines[sign].append(text)
    return {sign: lines[sign] for sign in signs}


def written(split: str, signs: Sequence[str] = _SIGNS) -> BySign:
    return by_sign(((line.kind, line.text) for line in written_lines(split, "en")), signs)


def groups_to_test(data: Path) -> dict[str, list[Chat]]:
    maker, size = Maker(data, "test"), _TEST_CHATS
    cases = map(json.loads, (data / "real" / "sign_lines.jsonl").read_bytes().splitlines())
    real = [(case["signs"][0], case["text"]) for case in cases if len(case["signs"]) == 1]
    groups = {
        "No sign": maker.chats(size),
        "One sign": maker.chats(size, by_sign(real, _EVERYDAY), 1),
        "Two signs": maker.chats(size, by_sign(real, (*_EVERYDAY, "image_request")), 2),
        "Staff, traders": maker.alike(size // 2, slice(None)),
        "Found: written": maker.chats(size, written("test"), 3, 4, 5),
        "Found: real": maker.chats(size // 2, by_sign(real), 4),
        "Urgent": maker.chats(size // 5, written("test", ["exposure"]), 1),
    }
    return {name: [chat for chat, _ in made] for name, made in groups.items()}


def pools(data: Path, model: ChatModel) -> dict[str, list[tuple[Chat, str]]]:
    maker, lines = Maker(data, "train"), written("dev")

    def alerting(made: list[tuple[Chat, str]], wanted: bool = True) -> list[tuple[Chat, str]]:
        results = scanned((chat for chat, _ in made), model)
        return [each for each in made if results[each[0][0].conversation].alert == wanted]

    return {
        "escalated": alerting(maker.chats(150, lines, 3, 4, 5)),
        "alike": alerting(maker.alike(120, slice(_SEEN_WORDINGS))),
        "unlike": alerting(maker.chats(100, lines, 2, 3)),
        "missed": alerting(maker.chats(60, written("dev", _EVERYDAY), 3), wanted=False),
        "ordinary": maker.chats(60),
    }


def drawn(draw: Draw, pool: Mapping[str, list[tuple[Chat, str]]], seed: int) -> list[LabelledChat]:
    rng, dismissed = random.Random(seed), draw.decisions * 2 // 5
    alike = round(draw.alike * dismissed)
    sizes = {"escalated": draw.decisions - dismissed, "alike": alike, "unlike": dismissed - alike}
    chats = []
    for name, size in (sizes | {"missed": draw.missed, "ordinary": draw.ordinary}).items():
        for chat, author in rng.sample(pool[name], min(size, len(pool[name]))):
            is_flipped = name in sizes and rng.random() < draw.flipped
            label = int((name in ("escalated", "missed")) != is_flipped)
            chats.append(LabelledChat(chat[0].conversation, chat, label, {author: label}))
            if not label:
                chats[-1].authors.clear()
    return chats


def trained(chats: Sequence[LabelledChat], seed: int) -> tuple[str, ChatModel | None]:
    """What training did, and the model if that differs from the built-in one."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            folder = train_chat(chats, [], Path(scratch, "model"), ChatOptions(seed=seed))
        except WorseModelError:
            return "refused", None
        if folder.kind == KIND and folder.hashes[NETWORK] == open_folder(None).hashes[NETWORK]:
            return "unchanged", None
        return "discount" if folder.kind == KIND else "judge", ChatModel.load(folder.path)


def measured(groups: Mapping[str, list[Chat]], model: ChatModel | None) -> list[str]:
    def cell(name: str, model: ChatModel) -> str:
        results = scanned(groups[name], model).values()
        hits = sum(each.urgent if name == "Urgent" else each.alert for each in results)
        return f"{hits / len(results):.1%}"

    return [cell(name, model) if model else "" for name in groups]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.retraining", description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--case", type=Path)
    parser.add_argument("--only", type=int, action="append", help="a draw's number, from 0")
    arguments = parser.parse_args()
    built_in, groups = ChatModel.load(), groups_to_test(arguments.data)
    pool, rows = pools(arguments.data, built_in), []
    print({name: len(chats) for name, chats in pool.items()}, flush=True)
    sets = {
        str(draw).removeprefix("Draw"): (drawn(draw, pool, seed), seed)
        for seed, draw in enumerate(DRAWS)
        if seed in (arguments.only or [seed])
    }
    if case := arguments.case:
        given = redshank.read(case / "decisions.jsonl", case / "ordinary_lab.jsonl")
        sets = {"the case": (labelled_chats(given), 0), **sets}
        test = labelled_chats(redshank.read(case / "test.jsonl"))
        for name, label in (("Case: negative", 0), ("Case: found", 1)):
            groups[name] = [chat.messages for chat in test if chat.label == label]
    rows.append(["built-in", "", *measured(groups, built_in)])
    print(*rows[-1], sep=" | ", flush=True)
    for name, (chats, seed) in sets.items():
        result, model = trained(chats, seed)
        rows.append([name, result, *measured(groups, model)])
        print(*rows[-1], sep=" | ", flush=True)
    headers = [f"{name} ({len(chats)})" for name, chats in groups.items()]
    print(f"\n{tabulate(rows, ['Trained on', 'Result', *headers], 'github')}")


if __name__ == "__main__":
    main()
