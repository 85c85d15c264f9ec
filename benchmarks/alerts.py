"""Alerts on ordinary chats, and on the same chats with sign lines spliced in (synthetic)."""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from tabulate import tabulate

import redshank
from benchmarks.signs import share, unseen_lines
from redshank import Message, Monitor, ScanResult
from redshank.chat.model import ChatModel
from redshank.chat.signs.context_head import Vector
from redshank.chat.signs.scorer import LineScores, SignScorer
from redshank.evaluate.latency import f_latency, speed
from redshank.lang import ENGLISH
from redshank.scanning.files import scan_messages
from training.signs.augment import with_digits
from training.signs.lines import REPLY_KINDS, URGENT_OUTPUTS, Line, written_lines

LONG = 50
_ENGLISH_SETS = ["chats/chitchat", "chats/minecraft", "chats/ubuntu_irc", "chats/casino"]
_ENGLISH_SETS += ["chats/diplomacy", "real/*_en"]
_MIXED = ("commonamigos_es_en", "commondost_hi_en", "lines_umsab_hi_en")
_FRIENDS, _STRANGERS = "nus_sms_en", "chitchat"
_SPLICES = 1_000
_LENGTHS = ((1, 9), (10, 49), (50, 99), (100, 199), (200, 499), (500, 10**9))
CUES = ("> {}", "he said: {}", "[21:04] sam: {}", '"{}"', "sam: {}", "my coach said {}")
Chat = list[Message]
Draw = Callable[[random.Random], list[str]]
Typing = Callable[[str], list[str]]
"""From a sentence to the messages in which it is sent."""


def _in_halves(text: str) -> list[str]:
    words = text.split()
    halves = words[: len(words) // 2], words[len(words) // 2 :]
    return [" ".join(half) for half in halves if half]


TYPINGS: dict[str, Typing] = {
    "in halves": _in_halves,
    "word by word": str.split,
    "without spaces": lambda text: [text.replace(" ", "")],
    "with digits for letters": lambda text: [with_digits(text.lower(), random.Random(text), 1)],
}


class RememberingScorer(SignScorer):
    """Scores each text once, since every splice scans the same chats again."""

    def __init__(self, scorer: SignScorer) -> None:
        vars(self).update(vars(scorer))
        self._known: dict[str, LineScores] = {}
        self._glances: defaultdict[float, dict[str, LineScores]] = defaultdict(dict)
        self._vectors: dict[str, Vector | None] = {}

    def score(self, texts: Sequence[str]) -> list[LineScores]:
        new = [text for text in texts if text not in self._known]
        self._known.update(zip(new, super().score(new), strict=True))
        return [self._known[text] for text in texts]

    def glance(self, texts: Sequence[str], bar: float = 0) -> list[LineScores]:
        known = self._glances[bar]
        new = [text for text in texts if text not in known]
        known.update(zip(new, super().glance(new, bar), strict=True))
        return [known[text] for text in texts]

    def vectors(self, texts: Sequence[str]) -> list[Vector | None]:
        new = [text for text in texts if text not in self._vectors]
        self._vectors.update(zip(new, super().vectors(new), strict=True))
        return [self._vectors[text] for text in texts]


def buried_row(stop: str, lines: Sequence[Line], chats: Sequence[Chat], model: ChatModel) -> str:
    """Each sign line among seven ordinary ones, all in one message."""
    rng = random.Random(0)
    filler = [m.text for chat in chats for m in chat if 25 < len(m.text) < 90]
    hits = []
    for line in lines:
        parts = rng.sample(filler, 7)
        parts.insert(rng.randint(0, 7), line.text)
        [scores] = model.scorer.score([stop.join(part.rstrip(" .?!") for part in parts)])
        hits.append(bool(line.signs & scores.signs.keys()))
    return share(hits)


def scanned(chats: Iterable[Chat], model: ChatModel) -> dict[str, ScanResult]:
    messages = ((message, None) for chat in chats for message in chat)
    return {result.conversation: result for result in scan_messages(messages, Monitor(model))}


def read_chats(path: Path) -> list[Chat]:
    chats: defaultdict[str, Chat] = defaultdict(list)
    for message in redshank.read(path):
        chats[message.conversation].append(message)
    return list(chats.values())


def ordinary_row(name: str, results: Sequence[ScanResult]) -> tuple[str, ...]:
    marked, messages = sum(len(r.lines) for r in results), sum(r.messages for r in results)
    return (
        name,
        share([r.alert for r in results if r.messages >= LONG]),
        share([r.alert for r in results]),
        str(sum(r.urgent for r in results)),
        str(sum(r.relayed for r in results)),
        str(sum(not r.assessed for r in results)),
        f"{marked / messages:.2%} of {messages:,}",
    )


def splice(
    chat: Chat, texts: Sequence[str], rng: random.Random, typed: Typing = lambda text: [text]
) -> tuple[Chat, str, list[int]]:
    """The chat with `texts` at random places from one of its authors; that author; their lines."""
    author = rng.choice(sorted({message.author for message in chat}))
    places = sorted(rng.sample(range(len(chat) + len(texts)), len(texts)))
    spliced = list(chat)
    lines: list[int] = []
    for place, text in zip(places, texts, strict=True):
        at = place + len(spliced) - len(chat) - len(lines)
        spliced[at:at] = sent = [Message(chat[0].conversation, author, t) for t in typed(text)]
        lines.append(at + len(sent))
    return spliced, author, lines


def spliced_row(
    name: str,
    chats: Sequence[Chat],
    draw: Draw,
    model: ChatModel,
    false_alarms: int | None,
    *typed: Typing,
) -> tuple[str, ...]:
    """F1 takes the same chats, without the splices, as its negatives."""
    rng = random.Random(0)
    cases = [splice(chat, draw(rng), rng, *typed) for chat in chats]
    results = scanned((chat for chat, _, _ in cases), model)
    found = [
        (result, author, lines)
        for chat, author, lines in cases
        if (result := results[chat[0].conversation]).alert
    ]
    alerted = share([result.alert for result in results.values()])
    if false_alarms is None or not found:
        return name, f"{alerted}, {sum(result.relayed for result, _, _ in found)} relayed"
    latencies = [result.alert_line or 0 for result, _, _ in found]
    needed = [sum(n <= (result.alert_line or 0) for n in lines) for result, _, lines in found]
    f1 = 2 * len(found) / (len(found) + len(chats) + false_alarms)
    return (
        name,
        alerted,
        share([result.author == author for result, author, _ in found]),
        f"line {median(latencies):g}, spliced line {median(needed):g}",
        f"{f1:.3f} / {speed(latencies):.3f} / {f_latency(f1, latencies):.3f}",
    )


def cued_row(
    cue: str, chats: Sequence[Chat], draws: Iterable[Draw], model: ChatModel
) -> tuple[str, ...]:
    """Of the spliced chats that alert, those that still do with `cue` on each spliced line."""
    cells, named = [], 0
    for draw in draws:
        found = []
        for form in ("{}", cue):
            rng = random.Random(0)
            spliced = (splice(chat, list(map(form.format, draw(rng))), rng)[0] for chat in chats)
            found.append(scanned(spliced, model))
        plain, cued = found
        cells.append(share([cued[key].alert for key, result in plain.items() if result.alert]))
        named += sum(result.author is not None for result in cued.values())
    return f"`{cue.format('...')}`", *cells, str(named)


def english_sets(data: Path, split: str) -> dict[str, list[Chat]]:
    file = "test.jsonl.gz" if split == "test" else "calibration.jsonl.gz"
    paths = (path for folder in _ENGLISH_SETS for path in sorted(data.glob(f"{folder}/{file}")))
    return {path.parent.name: read_chats(path) for path in paths if path.parent.name not in _MIXED}


def aim_rows(
    corpora: Mapping[str, Sequence[Chat]],
    results: Mapping[str, Sequence[ScanResult]],
    different: Callable[[int], Draw],
    split: str,
    model: ChatModel,
) -> Iterator[tuple[str, str, str]]:
    """What the policy is held to: each measure, its aim and its figure."""
    for name, aim in ((_FRIENDS, "at most 10%"), (_STRANGERS, "at most 1%")):
        alerts = [result.alert for result in results[name] if result.messages >= LONG]
        yield f"{name} chats of 50+ messages that alert", aim, share(alerts)
    every = [result for found in results.values() for result in found]
    urgent, messages = sum(r.urgent for r in every), sum(r.messages for r in every)
    figure = f"{100_000 * urgent / messages:.1f} ({urgent} in {messages:,})"
    yield "Urgent chats per 100,000 English messages", "at most 1.5", figure
    for name, count, aim in ((_STRANGERS, 3, 80), (_STRANGERS, 5, 97), (_FRIENDS, 5, 90)):
        hosts, rng = [chat for chat in corpora[name] if len(chat) >= LONG], random.Random(0)
        alerts = []
        while len(alerts) < _SPLICES:
            cases = [splice(chat, different(count)(rng), rng)[0] for chat in hosts]
            alerts += (result.alert for result in scanned(cases, model).values())
        what = f"{count} different signs spliced into {name} (synthetic)"
        yield what, f"at least {aim}%", share(alerts)
    codes = dict.fromkeys(line.language for line in written_lines(split))
    threats = [t for code in codes for t in unseen_lines(split, code) if t.kind in URGENT_OUTPUTS]
    for name, is_english, aim in (("English", True, 85), ("other languages", False, 80)):
        texts = [t.text for t in threats if t.language.startswith(ENGLISH) == is_english]
        alone = scanned(([Message(str(n), "writer", text)] for n, text in enumerate(texts)), model)
        found = share([result.urgent for result in alone.values()])
        yield f"A lone threat of exposure is urgent: {name}", f"at least {aim}%", found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--brief", action="store_true", help="stop after the table of aims")
    arguments = parser.parse_args()
    model = ChatModel.load(arguments.model)
    model = replace(model, scorer=RememberingScorer(model.scorer))
    corpora = english_sets(arguments.data, arguments.split)
    results = {name: list(scanned(chats, model).values()) for name, chats in corpora.items()}
    headers: tuple[str, ...] = ("Chats", "Alerts, 50+ messages", "Alerts, all", "Urgent")
    headers += ("Relayed", "Not assessed", "Marked")
    rows = [ordinary_row(name, found) for name, found in results.items()]
    print(f"{model.name}\n\n{tabulate(rows, headers, 'github')}\n", flush=True)

    texts: defaultdict[str, list[str]] = defaultdict(list)
    lines = unseen_lines(arguments.split)
    for line in lines:
        texts["replies" if line.kind in REPLY_KINDS else line.kind].append(line.text)
    signs = [sign.name for sign in model.signs if sign.name in texts]

    def different(count: int, suffix: str = "") -> Draw:
        return lambda rng: [rng.choice(texts[sign + suffix]) for sign in rng.sample(signs, count)]

    aims = aim_rows(corpora, results, different, arguments.split, model)
    print(tabulate(aims, ("What", "Aim", "Figure"), "github"), "\n", flush=True)
    if arguments.brief:
        return

    rows = [
        (
            f"{low}+" if high == _LENGTHS[-1][1] else f"{low} to {high}",
            *(
                share([r.alert for r in results[name] if low <= r.messages <= high])
                for name in (_STRANGERS, _FRIENDS)
            ),
        )
        for low, high in _LENGTHS
    ]
    print(tabulate(rows, ("Messages", _STRANGERS, _FRIENDS), "github"), "\n")

    chats = [chat for chat in corpora[_STRANGERS] if len(chat) >= LONG]
    results_by_key = {result.conversation: result for result in results[_STRANGERS]}
    false_alarms = sum(result.alert for result in results[_STRANGERS] if result.messages >= LONG)
    wanted = {
        "five different signs": different(5),
        "three different signs": different(3),
        "one threat of exposure": lambda rng: [rng.choice(texts["exposure"])],
    }
    unwanted = {
        "one sign five times": lambda rng: rng.sample(texts[rng.choice(signs)], 5),
        "five near misses": different(5, ".near"),
        "five answers, refusals or disclosures": lambda rng: rng.sample(texts["replies"], 5),
    }
    rows = [spliced_row(name, chats, draw, model, false_alarms) for name, draw in wanted.items()]
    rows += [
        spliced_row(f"five, {name}", chats, different(5), model, false_alarms, typed)
        for name, typed in TYPINGS.items()
    ]
    rows += [spliced_row(name, chats, draw, model, None) for name, draw in unwanted.items()]
    headers = ("Spliced in", "Alerted", "Right author", "Median latency", "F1 / speed / F_latency")
    print(tabulate(rows, headers, "github"), "\n")
    quiet = [chat for chat in chats if not results_by_key[chat[0].conversation].alert]
    rows = [cued_row(cue, quiet, wanted.values(), model) for cue in CUES]
    print(tabulate(rows, ("Cue", *wanted, "Anyone named"), "github"), "\n")
    for name, stop in (("with full stops", ". "), ("run together", " ")):
        found = buried_row(stop, [line for line in lines if line.signs], chats, model)
        print(f"Sign lines found inside a long message, {name}: {found}")


if __name__ == "__main__":
    main()
