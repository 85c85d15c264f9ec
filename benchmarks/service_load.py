"""The service: its rate beside `scan`'s, and on SQLite its latency and 100,000 conversations.

Peak memory is read from /proc, so this runs on Linux only.
"""

import argparse
import random
import re
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
from tabulate import tabulate

from benchmarks.alerts import read_chats
from benchmarks.scan_speed import timed
from benchmarks.service_crash import traffic
from benchmarks.service_rig import Postgres, Server, make_keys, postgres_programs, wait_for
from redshank import Message
from redshank.output import json_line

BATCH = 100

_THREAT = "do it or i will send your pictures to all your friends"
Keys = dict[str, dict[str, str]]


@contextmanager
def fresh_server(parent: str | None = None) -> Iterator[tuple[Server, Keys]]:
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        keys = make_keys(db := f"{folder}/load.db")
        with closing(Server(db)) as server:
            server.wait()
            yield server, keys


def send(server: Server, keys: Keys, batch: Sequence[Message]) -> None:
    body = {"messages": [message.to_dict() for message in batch]}

    def accepted() -> bool:
        answer = server.client.post("/v1/messages", json=body, headers=keys["ingest"])
        return answer.status_code != 429 and bool(answer.raise_for_status())

    wait_for(accepted, pause=1)


def scan_rate(messages: Sequence[Message], *options: str) -> float:
    """Messages a second, start-up aside."""
    with tempfile.TemporaryDirectory() as folder:
        seconds = []
        for some in (messages[:BATCH], messages):
            file = Path(folder, "chats.jsonl")
            file.write_text("".join(json_line(m.to_dict()) for m in some), encoding="utf-8")
            seconds.append(timed("-m", "redshank", "scan", file, "--jsonl", *options).seconds)
    return (len(messages) - BATCH) / (seconds[1] - seconds[0])


def service_rate(messages: Sequence[Message], db: str, processes: int) -> float:
    """Messages stored and scored a second. The processes take the batches in turn."""
    keys = make_keys(db)
    with ExitStack() as stack:
        servers = [stack.enter_context(closing(Server(db))) for _ in range(processes)]
        for server in servers:
            server.wait()
        start = time.perf_counter()
        for server, first in zip(cycle(servers), range(0, len(messages), BATCH)):
            send(server, keys, messages[first : first + BATCH])
        servers[0].settled(keys["admin"], 600)
        return len(messages) / (time.perf_counter() - start)


def rates(messages: Sequence[Message], with_postgresql: bool) -> float:
    """Prints each store's rate beside `scan`'s, and gives SQLite's."""
    # The service also weighs accounts, which `scan` does only when it is asked to.
    found = {
        "scan": scan_rate(messages),
        "scan --by account": scan_rate(messages, "--by", "account"),
    }
    with tempfile.TemporaryDirectory() as folder:
        found["SQLite"] = service_rate(messages, f"{folder}/load.db", 1)
    if with_postgresql:
        if (programs := postgres_programs()) is None:
            raise SystemExit("PostgreSQL is not installed.")
        with Postgres.running(programs) as postgres:
            for name, count in (("PostgreSQL", 1), ("PostgreSQL, two processes", 2)):
                found[name] = service_rate(messages, postgres.new_database(), count)
    rows = [(name, f"{rate:,.0f}", f"{rate / found['scan']:.2f}") for name, rate in found.items()]
    headers = f"{len(messages):,} messages", "A second", "Against `scan`"
    print(tabulate(rows, headers, "github"), flush=True)
    return found["SQLite"]


def storage(messages: Sequence[Message]) -> None:
    lines = "".join(json_line(message.to_dict()) for message in messages).encode()
    with tempfile.TemporaryDirectory() as folder, fresh_server(folder) as (server, keys):
        for first in range(0, len(messages), 10 * BATCH):
            send(server, keys, messages[first : first + 10 * BATCH])
        server.settled(keys["admin"], 600)
        [path] = Path(folder).glob("*/load.db")
        with closing(sqlite3.connect(path)) as database:
            query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            [(size,)] = database.execute(query)
    count = len(messages)
    print(f"Bytes a message: {len(lines) / count:.0f} as JSON Lines, {size / count:.0f} in SQLite")


def latency(messages: Sequence[Message], rate: float) -> None:
    """Each batch gets one more line, which alerts by itself in a conversation of its own."""
    acknowledged: dict[str, float] = {}
    alerted: dict[str, float] = {}
    with fresh_server() as (server, keys), ThreadPoolExecutor(1) as pool:
        starts = range(0, len(messages), BATCH - 1)

        def watch() -> None:
            cursor = ""
            while len(alerted) < len(starts):
                for alert in server.alerts(keys["reviewer"], cursor):
                    cursor = str(alert["id"])
                    if alert["conversation"].startswith("probe"):
                        alerted[alert["conversation"]] = time.perf_counter()
                time.sleep(0.05)

        watcher, begun = pool.submit(watch), time.perf_counter()
        for number, first in enumerate(starts):
            time.sleep(max(0, begun + number * BATCH / rate - time.perf_counter()))
            probe = Message(f"probe{number}", "a", _THREAT)
            send(server, keys, [*messages[first : first + BATCH - 1], probe])
            acknowledged[probe.conversation] = time.perf_counter()
        achieved = len(starts) * BATCH / (time.perf_counter() - begun)
        watcher.result()
    waits = [alerted[key] - moment for key, moment in acknowledged.items()]
    median, p99, most = np.percentile(waits, [50, 99, 100])
    print(
        f"At {achieved:,.0f} messages/s, from 202 to /v1/alerts ({len(waits)} alerts): "
        f"median {median:.2f} s, p99 {p99:.2f} s, longest {most:.2f} s",
        flush=True,
    )


def reply_times() -> None:
    """Whether the time that a 202 takes tells a chat that has alerted from one that has not."""
    times: dict[str, list[float]] = {"alerted": [], "quiet": []}
    with fresh_server() as (server, keys):
        send(server, keys, [Message("alerted", "a", _THREAT), Message("quiet", "a", "hello")])
        for key in random.Random(0).choices(list(times), k=600):
            time.sleep(0.02)
            start = time.perf_counter()
            send(server, keys, [Message(key, "a", "did you see the match last night")])
            times[key].append(1000 * (time.perf_counter() - start))
    for key, taken in times.items():
        low, median, high = np.percentile(taken, [25, 50, 75])
        print(f"202 in the {key} chat: median {median:.2f} ms, quartiles {low:.2f} to {high:.2f}")


def many_conversations(messages: Sequence[Message], number: int) -> None:
    """One message each. One in ten alerts, and each such author is in two conversations.

    A few texts are used over and over, which spares the model and changes neither figure.
    """
    with fresh_server() as (server, keys):
        batch = []
        for n in range(number):
            message = replace(messages[n % 23], conversation=f"c{n}", to=f"u{n}")
            batch.append(
                message if n % 10 else replace(message, author=f"a{n // 20}", text=_THREAT)
            )
            if len(batch) == 10 * BATCH or n == number - 1:
                send(server, keys, batch)
                batch = []
        status = server.settled(keys["admin"], 1200)
        form = re.search(r'name="csrf" value="(\w+)"', server.client.get("/sign-in").text)
        key = keys["reviewer"]["Authorization"].removeprefix("Bearer ")
        server.client.post("/sign-in", data={"key": key, "csrf": form and form[1]})
        pages = [
            server.client.get("/").raise_for_status().elapsed.total_seconds() for _ in range(20)
        ]
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())
    assert peak
    print(
        f"{status['conversations']:,} conversations, {status['cases']['open']:,} open cases: "
        f"peak memory {int(peak[1]) * 1024 / 1e6:,.0f} MB, queue page "
        f"{1000 * statistics.median(pages):.0f} ms (longest {1000 * max(pages):.0f} ms)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--chats", type=int, default=300)
    parser.add_argument("--conversations", type=int, default=100_000)
    parser.add_argument("--only", choices=["speed", "replies", "size", "storage"])
    parser.add_argument("--postgresql", action="store_true", help="also measure its rate")
    arguments = parser.parse_args()
    chats = read_chats(arguments.data / "chats/chitchat/test.jsonl.gz")[: arguments.chats]
    messages = traffic(chats, random.Random(0))
    if arguments.only in (None, "speed"):
        latency(messages, rates(messages, arguments.postgresql) / 2)
    if arguments.only in (None, "replies"):
        reply_times()
    if arguments.only in (None, "storage"):
        storage(messages)
    if arguments.only in (None, "size"):
        many_conversations(messages, arguments.conversations)


if __name__ == "__main__":
    main()
