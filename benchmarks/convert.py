"""`redshank convert` on generated exports of two sizes: time and peak memory, in one run.

With `--against`, the rates of reading alone and of `convert` are compared with another version's.

Peak memory is read with `os.wait4`, so this runs on Linux only. Each file is deleted after use.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

WORDS = "the nets are in van see you at pitch two café bring spare cones привет 👍 tomorrow".split()
MESSAGES_IN_A_CHAT = 2_000
START = 1_600_000_000
OURS = Path(__file__).parents[1] / "src"

_READ = """
import sys, time
from redshank.readers import read
start = time.process_time()
print(sum(1 for _ in read(sys.argv[1])), time.process_time() - start)
"""
_TELEGRAM_MESSAGE = """  {{
   "id": {number},
   "type": "message",
   "date": "{moment:%Y-%m-%dT%H:%M:%S}",
   "date_unixtime": "{seconds}",
   "from": "Player {person}",
   "from_id": "user{person}",
   "text": {text},
   "text_entities": [
    {{
     "type": "plain",
     "text": {text}
    }}
   ]
  }}"""


def talk() -> Iterator[tuple[int, int, int, str]]:
    """Number, Unix time, author and text. Times are a little out of order, so sorting is needed."""
    rng = random.Random(0)
    texts = [" ".join(rng.choices(WORDS, k=rng.randint(1, 30))) for _ in range(5_000)]
    for number in range(sys.maxsize):
        yield number, START + number * 20 + rng.randrange(60), rng.randrange(9), rng.choice(texts)


def telegram(chat_length: int) -> Iterator[str]:
    """Pieces of an account's export. After any of them, `]}]}}` ends it."""
    for number, seconds, person, text in talk():
        opening = ",\n"
        if number % chat_length == 0:
            opening = "]},\n" if number else '{"about": "", "chats": {"list": [\n'
            opening += f'{{"name": "Team", "type": "private_group", "id": {number}, "messages": [\n'
        moment, quoted = datetime.fromtimestamp(seconds, UTC), json.dumps(text, ensure_ascii=False)
        yield opening + _TELEGRAM_MESSAGE.format(
            number=number, moment=moment, seconds=seconds, person=person, text=quoted
        )


def lines(header: str, template: str) -> Iterator[str]:
    for number, seconds, person, text in talk():
        line = template.format(datetime.fromtimestamp(seconds, UTC), person, text)
        yield line if number else header + line


EXPORTS: dict[str, tuple[Callable[[], Iterator[str]], str]] = {
    "telegram": (lambda: telegram(MESSAGES_IN_A_CHAT), "]}]}}"),
    "telegram-one-chat": (lambda: telegram(sys.maxsize), "]}]}}"),
    "whatsapp": (lambda: lines("", "[{:%d/%m/%Y, %H:%M:%S}] Player {}: {}\n"), ""),
    "whatsapp-android": (lambda: lines("", "{:%m/%d/%y, %I:%M\u202f%p} - Player {}: {}\n"), ""),
    "csv-12-hour": (
        lambda: lines("time,sender,text\n", "{:%m/%d/%Y %I:%M:%S %p},Player {},{}\n"),
        "",
    ),
    "csv-chats": (
        lambda: lines("conversation,time,author,text\n", "c{1},{0:%Y-%m-%dT%H:%M:%S}Z,u{1},{2}\n"),
        "",
    ),
    "jsonl": (
        lambda: lines("", '{{"conversation": "c{1}", "author": "u{1}", "text": "{2}"}}\n'),
        "",
    ),
    "csv": (lambda: lines("time,sender,text\n", "{:%Y-%m-%d %H:%M:%S},Player {},{}\n"), ""),
}


def write(path: Path, export: str, megabytes: int) -> int:
    """The number of messages written."""
    pieces, ending = EXPORTS[export]
    size = count = 0
    with path.open("wb") as stream:
        for piece in pieces():
            size += stream.write(piece.encode())
            count += 1
            if size >= megabytes * 10**6:
                break
        stream.write(ending.encode())
    return count


def convert(path: Path, messages: int, source: Path = OURS) -> tuple[float, float, float]:
    """Seconds from start to exit, seconds of CPU, and peak megabytes."""
    command = [sys.executable, "-m", "redshank", "convert", str(path)]
    start = time.perf_counter()
    environment = os.environ | {"PYTHONPATH": str(source), "PYTHONUNBUFFERED": ""}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
    ) as process:
        assert process.stdout
        given = sum(chunk.count(b"\n") for chunk in iter(lambda: process.stdout.read(1 << 20), b""))
        _, status, usage = os.wait4(process.pid, 0)
    if status or given != messages:
        raise SystemExit(f"convert gave {given:,} of {messages:,} messages.")
    cpu = usage.ru_utime + usage.ru_stime
    return time.perf_counter() - start, cpu, usage.ru_maxrss * 1024 / 1e6


def rate(source: Path, path: Path, messages: int) -> float:
    """Messages read in a second of CPU, by the version in `source`."""
    environment = os.environ | {"PYTHONPATH": str(source)}
    done = subprocess.run(
        [sys.executable, "-c", _READ, path], env=environment, capture_output=True, check=True
    )
    count, seconds = done.stdout.split()
    if int(count) != messages:
        raise SystemExit(f"{source} read {int(count):,} of {messages:,} messages.")
    return messages / float(seconds)


def compare(other: Path, export: str, megabytes: int, data: Path | None) -> None:
    with tempfile.TemporaryDirectory(dir=data) as folder:
        messages = write(path := Path(folder, "export"), export, megabytes)
        before, now = (rate(source, path, messages) for source in (other, OURS))
        whole = convert(path, messages, other)[1] / convert(path, messages)[1]
    rates = f"{before:,.0f}/s before, {now:,.0f}/s now, {now / before:.1f} times"
    print(f"{export}, {messages:,} messages: {rates}; convert {whole:.1f} times", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with room for the generated files")
    parser.add_argument("--megabytes", type=int, default=1000, help="the larger size")
    parser.add_argument("--export", choices=EXPORTS, action="append", help="default: Telegram's")
    parser.add_argument("--against", type=Path, help="the src folder of another version")
    arguments = parser.parse_args()
    for export in arguments.export or ("telegram", "telegram-one-chat"):
        if arguments.against:
            compare(arguments.against, export, arguments.megabytes, arguments.data)
            continue
        runs = []
        for megabytes in (arguments.megabytes // 10, arguments.megabytes):
            with tempfile.TemporaryDirectory(dir=arguments.data) as folder:
                messages = write(path := Path(folder, "export"), export, megabytes)
                runs.append(convert(path, messages))
            seconds, cpu, peak = runs[-1]
            print(
                f"{export}, {megabytes:,} MB, {messages:,} messages: "
                f"{seconds:.1f} s ({cpu:.1f} s of CPU), peak memory {peak:,.0f} MB",
                flush=True,
            )
        time_, cpu, peak = (large / small for small, large in zip(*runs, strict=True))
        print(f"Ratios: time {time_:.1f}, CPU {cpu:.1f}, memory {peak:.1f}", flush=True)


if __name__ == "__main__":
    main()
