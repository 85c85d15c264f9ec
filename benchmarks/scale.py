"""How a scan's cost grows with a chat's length, with the input, and with a second worker.

No text is used twice while others are left, since the scorer remembers repeated messages.
Peak memory is read with `os.wait4`, so this runs on Linux only.
"""

import argparse
import filecmp
import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

EARLY, LATE = 100, 10_000
_TIMED_IN_A_CHAT = 50
_TIMED_CHATS = 20
_FEW_CONVERSATIONS = 200


class Line(NamedTuple):
    conversation: str
    author: str
    text: str


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    processor_seconds: float


def distinct_lines(data: Path) -> list[Line]:
    """ChitChat in its own order, with each text once."""
    lines: dict[str, Line] = {}
    for split in ("test", "calibration", "train"):
        with gzip.open(data / f"chats/chitchat/{split}.jsonl.gz", "rt", encoding="utf-8") as stream:
            for row in map(json.loads, stream):
                keys = map(sys.intern, (row["conversation"], row["author"]))
                lines.setdefault(row["text"].lower(), Line(*keys, row["text"]))
    return list(lines.values())


def dealt(lines: Sequence[Line], count: int, conversations: int) -> Iterable[Line]:
    """Two-person chats, fully interleaved. Small and large inputs get the same mix of texts."""
    texts = [line.text for line in random.Random(0).sample(lines, len(lines))]
    for number, text in enumerate(islice(cycle(texts), count)):
        turn, chat = divmod(number, conversations)
        yield Line(f"chat {chat}", f"person {chat}-{turn % 2}", text)


def saved(path: Path, lines: Iterable[Line]) -> Path:
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(json.dumps(line._asdict()) + "\n" for line in lines)
    return path


def scan(paths: Sequence[Path], *options: str, pinned: bool = False) -> Cost:
    """One whole command for each path, all at once. `pinned` gives each a core, and so a thread."""
    start, processes = time.perf_counter(), []
    for path, core in zip(paths, cycle(sorted(os.sched_getaffinity(0)))):
        output = path.with_suffix(".out.jsonl")
        command = [sys.executable, "-m", "redshank", "scan", path, "--output", output, *options]
        pin = partial(os.sched_setaffinity, 0, {core}) if pinned else None
        processes.append(subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=pin))
    peak, used = 0, 0.0
    for process in processes:
        with process:
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise SystemExit(process.communicate()[1].decode())
        peak, used = max(peak, usage.ru_maxrss), used + usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - start, peak * 1024 / 1e6, used)


def compare_sizes(lines: Sequence[Line], folder: Path, *sizes: tuple[int, int]) -> None:
    costs = []
    for count, conversations in sizes:
        costs.append(cost := scan([saved(folder / "in.jsonl", dealt(lines, count, conversations))]))
        print(
            f"{count:,} messages in {conversations:,} conversations: "
            f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB"
        )
    small, large = costs
    print(
        f"Ratio: {large.seconds / small.seconds:.2f} times the time, "
        f"{large.megabytes / small.megabytes:.2f} times the memory"
    )


def more_messages(lines: Sequence[Line], folder: Path, count: int = 120_000) -> None:
    compare_sizes(lines, folder, (count // 10, _FEW_CONVERSATIONS), (count, _FEW_CONVERSATIONS))


def more_conversations(lines: Sequence[Line], folder: Path, count: int = 150_000) -> None:
    compare_sizes(lines, folder, (count // 10, count // 20), (count, count // 2))


def two_workers(lines: Sequence[Line], folder: Path, count: int = 60_000) -> None:
    """On real chats. The plain processes are given even halves, cut before the clock starts."""
    lines = lines[:count]
    lengths, half_of, totals = Counter[str](), {}, [0, 0]
    for line in lines:
        lengths[line.conversation] += 50 + len(line.text)
    for conversation, length in lengths.most_common():
        half_of[conversation] = half = totals.index(min(totals))
        totals[half] += length
    whole = saved(folder / "whole.jsonl", lines)
    halves = [
        saved(folder / f"{half}.jsonl", (x for x in lines if half_of[x.conversation] == half))
        for half in (0, 1)
    ]
    plain = [scan(paths, pinned=True).seconds for paths in ([whole], halves)]
    output = whole.with_suffix(".out.jsonl")
    expected, dask = output.rename(folder / "expected"), []
    for workers in "12":
        dask.append(scan([whole], "--cluster", "local", "--workers", workers).seconds)
        if not filecmp.cmp(output, expected, shallow=False):
            raise SystemExit(f"With {workers} workers, the output differs from one process's.")
    for name, (one, two) in (("plain process", plain), ("Dask worker", dask)):
        print(
            f"{len(lines):,} messages, one {name}: {one:.1f} s; two: {two:.1f} s; {one / two:.2f}x"
        )
    print(f"Dask has {dask[0] / dask[1] / (plain[0] / plain[1]):.0%} of the plain speed-up")


def long_chat(lines: Sequence[Line], _folder: Path, count: int = LATE) -> None:
    """The same messages are timed in turn, late in one chat and early in others."""
    # Imported only now: a child process inherits its parent's peak memory.
    from redshank import Message, Monitor
    from redshank.chat.model import ChatModel

    def said(chat: int, number: int) -> Message:
        return Message(str(chat), "ab"[number % 2], lines[number].text)

    # Each has its own model, which has read the same texts before.
    long, short = (Monitor(ChatModel.load(threads=1)) for _ in range(2))
    before = EARLY - _TIMED_IN_A_CHAT // 2
    long.observe_many(said(0, number) for number in range(count))
    short.observe_many(said(number // before, number) for number in range(count))
    seconds = {long: 0.0, short: 0.0}
    for timed in range(total := _TIMED_CHATS * _TIMED_IN_A_CHAT):
        turns = [(long, 0), (short, timed // _TIMED_IN_A_CHAT)]
        for monitor, chat in reversed(turns) if timed % 2 else turns:
            message, start = said(chat, count + timed), time.process_time()
            monitor.observe(message)
            seconds[monitor] += time.process_time() - start
    early, late = seconds[short] / total, seconds[long] / total
    print(f"Around message {EARLY}: {early * 1e6:.0f} µs; after {count:,}: {late * 1e6:.0f} µs")
    print(f"Ratio: {late / early:.2f}")


ROWS = {
    "messages": more_messages,
    "conversations": more_conversations,
    "workers": two_workers,
    "length": long_chat,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", choices=ROWS, nargs="+", default=list(ROWS))
    parser.add_argument("--messages", type=int, help="in the largest input of each comparison")
    arguments = parser.parse_args()
    lines = distinct_lines(arguments.data)
    print(f"{len(lines):,} distinct texts, {len(os.sched_getaffinity(0))} cores")
    for name in filter(arguments.only.__contains__, ROWS):
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            ROWS[name](lines, Path(folder), *filter(None, [arguments.messages]))


if __name__ == "__main__":
    main()
