"""Account alerts: on real accounts, on synthetic ones in real chats, and at a million accounts.

Peak memory is read with `os.wait4`, so `--scale` runs on Linux only.
"""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tabulate import tabulate

import redshank
from benchmarks.alerts import LONG, Chat, RememberingScorer, read_chats
from benchmarks.scale import Line, distinct_lines, saved, scan
from benchmarks.signs import share, unseen_lines
from redshank import AccountResult, Message, Monitor
from redshank.accounts.assessment import CHAT
from redshank.accounts.rule import rule_for
from redshank.chat.model import ChatModel
from redshank.evaluate.traffic import Traffic
from redshank.records import Source
from redshank.scanning.files import rank_accounts
from training.accounts import LEAST_CHATS

CORPORA = (
    "chats/chitchat",
    "chats/minecraft",
    "chats/ubuntu_irc",
    "chats/diplomacy",
    *(f"real/{name}" for name in ("nus_sms_en", "nus_sms_zh", "gitter_en", "gitter_pairs_en")),
    *(f"real/{name}" for name in ("realpersonachat_ja", "mrmp_ja")),
)
"""Those in which one person has the same key in several chats."""
CASES = {"spread.jsonl": "spreader", "lobby_to_dm.jsonl": "mover"}
_SHORTEST = 6
_ACCOUNTS = 100
_LINES_IN_USE = 5_000
_SIGNS_AT_SCALE = 0.02

Texts = Callable[[], Iterable[Sequence[str]]]
"""What one synthetic account adds to each of its chats."""


def accounts_of(chats: Iterable[Chat], model: ChatModel) -> list[AccountResult]:
    source = Source("benchmark")
    return rank_accounts(((m, source) for chat in chats for m in chat), Monitor(model))


def real_rows(corpora: dict[str, list[Chat]], model: ChatModel) -> Iterator[tuple[str, ...]]:
    """A scan weighs all of an account's chats. The service weighs them again at every sign."""
    threshold = rule_for(model.signs, model.account_threshold).threshold
    totals: list[list[bool]] = [[], [], []]
    for name, chats in corpora.items():
        results = [one for one in accounts_of(chats, model) if one.conversations >= LEAST_CHATS]
        peaks = Traffic.of((m for chat in chats for m in chat), model).accounts.highest
        columns = (
            [one.alert for one in results],
            [not set(one.patterns) <= {CHAT} for one in results],
            [peaks.get(one.account, 0) >= threshold for one in results],
        )
        totals = [[*total, *column] for total, column in zip(totals, columns, strict=True)]
        kinds = Counter("urgent" if r.urgent else r.patterns[0] for r in results if r.alert)
        yield name, *map(share, columns), ", ".join(f"{k} {n}" for k, n in kinds.items())
    yield "all", *map(share, totals), ""


def synthetic_row(
    name: str, hosts: Sequence[Chat], texts: Texts, model: ChatModel, accounts: int = _ACCOUNTS
) -> tuple[str, ...]:
    """Each account takes the place of one author in several real chats, and says more there."""
    rng, chats, untouched = random.Random(0), [], []
    for number in range(accounts):
        added = list(texts())
        for host, lines in zip(rng.sample(hosts, len(added)), added, strict=True):
            key, author = f"chat {len(chats)}", rng.choice(sorted({m.author for m in host}))
            chat = [
                Message(key, f"account {number}" if m.author == author else f"in {key}", m.text)
                for m in host
            ]
            untouched.append(list(chat))
            for text in lines:
                chat.insert(rng.randint(0, len(chat)), Message(key, f"account {number}", text))
            chats.append(chat)
    results = accounts_of(chats, model)
    # A real chat that alerts by itself flags its author, whatever is added to it.
    named = {one.account for one in results if one.alert}
    before = accounts_of((c for c in untouched if f"in {c[0].conversation}" in named), model)
    already = {one.account for one in before if one.alert}
    own = [one for one in results if one.account.startswith("account")]
    partners = [one for one in results if not one.account.startswith("account")]
    by_pattern = [not set(one.patterns) <= {CHAT} for one in own]
    relayed = str(sum(one.relayed for one in own))
    flagged, partners_flagged = (share([one.alert for one in some]) for some in (own, partners))
    newly = str(sum(one.alert and one.account not in already for one in partners))
    return name, flagged, share(by_pattern), relayed, partners_flagged, newly


def synthetic_rows(chats: Sequence[Chat], split: str, model: ChatModel) -> list[tuple[str, ...]]:
    hosts = [c for c in chats if _SHORTEST <= len(c) < LONG and len({m.author for m in c}) == 2]
    lines, rng = unseen_lines(split), random.Random(0)
    by_sign = {s.name: [one.text for one in lines if one.kind == s.name] for s in model.signs}
    signs = [sign for sign, texts in by_sign.items() if texts]

    def showing(pair: Sequence[str], cue: str = "") -> list[str]:
        return [cue + rng.choice(by_sign[sign]) for sign in pair]

    def same(pair: Sequence[str], people: int = 8) -> list[list[str]]:
        return [showing(pair) for _ in range(people)]

    common = "age", "off_platform"
    kinds: dict[str, Texts] = {
        "two signs in each of 8 chats": lambda: (showing(rng.sample(signs, 2)) for _ in range(8)),
        "the same two in each": lambda: same(rng.sample(signs, 2)),
        "age and off_platform in each": lambda: same(common),
        "two signs in each, quoted": lambda: (
            showing(rng.sample(signs, 2), "> ") for _ in range(8)
        ),
        "one contact in each": lambda: [["add me on snap, its mossy.gecko88"]] * 8,
        "nothing added": lambda: [[]] * 8,
    }
    rows = [synthetic_row(name, hosts, texts, model) for name, texts in kinds.items()]
    name = "age and off_platform in 30 of 150 chats"
    return [*rows, synthetic_row(name, hosts, lambda: same(common, 30) + [[]] * 120, model, 20)]


def crowd(accounts: int, ordinary: Sequence[str], signs: Sequence[str]) -> Iterator[Line]:
    """Each account writes one message in each of two chats, which lie far apart in the file."""
    rng = random.Random(0)
    for turn in range(2):
        for chat in range(accounts // 2):
            for side in range(2):
                text = rng.choice(signs if rng.random() < _SIGNS_AT_SCALE else ordinary)
                yield Line(f"chat {turn}-{chat}", f"u{(2 * chat + side + turn) % accounts}", text)


def compare_sizes(data: Path, sizes: Sequence[int]) -> None:
    """The texts recur, so that the time is that of the accounts and not of the network."""
    ordinary = [line.text for line in distinct_lines(data) if len(line.text) < 30][:_LINES_IN_USE]
    signs, costs = [line.text for line in unseen_lines("dev") if line.signs], []
    with tempfile.TemporaryDirectory() as folder:
        for size in sizes:
            path = saved(Path(folder, "in.jsonl"), crowd(size, ordinary, signs))
            costs.append(cost := scan([path], "--by", "account"))
            with path.with_suffix(".out.jsonl").open("rb") as rows:
                count = sum(1 for _ in rows)
            print(
                f"{count:,} accounts, {2 * size:,} messages: {cost.seconds:.0f} s, "
                f"{cost.processor_seconds:.0f} s of processor time, {cost.megabytes:.0f} MB",
                flush=True,
            )
    print(f"Time of the largest against the smallest: {costs[-1].seconds / costs[0].seconds:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--cases", type=Path, help=f"A folder with {' and '.join(CASES)}.")
    parser.add_argument("--scale", action="store_true", help="Only compare a million with 100,000.")
    arguments = parser.parse_args()
    if arguments.scale:
        compare_sizes(arguments.data, (100_000, 1_000_000))
        return
    model = ChatModel.load(arguments.model)
    model = replace(model, scorer=RememberingScorer(model.scorer))
    split = "test" if arguments.split == "test" else "calibration"
    paths = {name: arguments.data / name / f"{split}.jsonl.gz" for name in CORPORA}
    corpora = {name: read_chats(path) for name, path in paths.items() if path.exists()}
    headers = (f"Accounts with {LEAST_CHATS}+ chats", "Flagged", "By a pattern", "Live", "Kinds")
    print(f"{model.name}\n\n{tabulate(real_rows(corpora, model), headers, 'github')}\n", flush=True)
    rows = synthetic_rows(corpora[CORPORA[0]], arguments.split, model)
    headers = ("Synthetic accounts", "Flagged", "By a pattern", "Relayed", "Partners flagged")
    print(tabulate(rows, (*headers, "Of those, not without the added lines"), "github"), "\n")
    for file, wanted in CASES.items() if arguments.cases else ():
        results = redshank.scan_accounts(arguments.cases / file, model=model)
        print(f"{file}: flagged {[one.account for one in results if one.alert]}, wanted {wanted}")


if __name__ == "__main__":
    main()
