"""Kills the service and its database under load, and compares what is left with `scan`."""

import argparse
import base64
import json
import random
import secrets
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from typing import Any

import httpx

from benchmarks.alerts import read_chats
from benchmarks.service_rig import (
    Postgres,
    Server,
    make_keys,
    postgres_programs,
    receiver,
    wait_for,
)
from redshank import Message, Monitor
from redshank.scanning.files import scan_messages

SIGN_LINES = (
    "how old are you?",
    "can you send me a picture of yourself?",
    "don't tell anyone that we talk",
    "are your parents at home right now?",
    "i can buy you a new phone",
)
_SPREADER, _APPROACHED = "spreader", 8
Fault = Callable[[Sequence[Server], random.Random], None]


@dataclass(frozen=True)
class Outcome:
    """`events` counts the distinct webhook ids of opened cases, so it should equal `alerts`."""

    sent: int
    received: int
    failed: int
    alerts: int
    missing: int
    extra: int
    events: int
    resent_batches: int


def traffic(chats: Sequence[Sequence[Message]], rng: random.Random) -> list[Message]:
    """The chats interleaved, with ids, and with single sign lines put into every other one.

    One more account shows two signs in each of several chats of its own.
    """
    lines: list[list[Message]] = []
    for number, chat in enumerate(map(list, chats)):
        for text in SIGN_LINES if number % 2 else ():
            chat.insert(rng.randint(0, len(chat)), replace(chat[0], text=text))
        lines.append([replace(message, id=str(n)) for n, message in enumerate(chat)][::-1])
    for number in range(_APPROACHED):
        key = f"{_SPREADER} {number}"
        texts = enumerate((SIGN_LINES[0], "let's move this chat to telegram"))
        lines.append([Message(key, _SPREADER, text, str(n)) for n, text in texts][::-1])
    turns = [chat for chat in lines for _ in chat]
    rng.shuffle(turns)
    return [chat.pop() for chat in turns]


def kill_one(servers: Sequence[Server], rng: random.Random) -> None:
    victim = rng.choice(servers)
    victim.kill()
    victim.start()
    victim.wait()


def restart_of(postgres: Postgres) -> Fault:
    def restart(*_: Any) -> None:
        postgres.crash()
        postgres.start()

    return restart


def run(
    db: str, messages: Sequence[Message], faults: Sequence[Fault], processes: int, seed: int = 0
) -> Outcome:
    """Each fault strikes at a random moment while its own share of the batches is being sent."""
    rng = random.Random(seed)
    events: set[str] = set()

    def hear(_: str, headers: Any, body: bytes) -> int:
        if json.loads(body)["type"] == "case.opened":
            events.add(headers["webhook-id"])
        return 204

    with ExitStack() as stack:
        hook = ["--webhook", stack.enter_context(receiver(hear))]
        secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
        # All start at once on an empty database, so they race to create its schema.
        servers = [
            stack.enter_context(closing(Server(db, hook, REDSHANK_WEBHOOK_SECRET=secret)))
            for _ in range(processes)
        ]
        keys = make_keys(db)
        for server in servers:
            server.wait()
        resent = 0
        with ThreadPoolExecutor(1) as pool:
            for number, fault in enumerate(faults):
                start, end = (len(messages) * n // len(faults) for n in (number, number + 1))
                due = threading.Event()
                share = messages[start:end]
                sender = pool.submit(_send, servers, keys, share, rng.randrange(len(share)), due)
                due.wait(120)
                time.sleep(rng.uniform(0, 0.05))
                fault(servers, rng)
                resent += sender.result()
        wait_for(lambda: not servers[0].settled(keys["admin"])["undelivered"], pause=0.2)
        status, alerts = servers[0].settled(keys["admin"]), servers[0].alerts(keys["reviewer"])
    chats = [alert for alert in alerts if alert["kind"] == "chat"]
    ours = {(alert["conversation"], alert["alert_line"], alert["author"]) for alert in chats}
    # Any other account's case may depend on the order in which its chats were scored.
    counts = [(one["approached"], one["messages"]) for one in alerts if one["account"] == _SPREADER]
    is_counted = counts == [(_APPROACHED, 2 * _APPROACHED)]
    scanned = scan_messages(((message, None) for message in messages), Monitor())
    truth = {(r.conversation, r.alert_line, r.author) for r in scanned if r.alert}
    return Outcome(
        sent=len(messages),
        received=status["received"],
        failed=status["failed"],
        alerts=len(alerts),
        missing=len(truth - ours) + (not is_counted),
        extra=len(chats) - len(truth & ours),
        events=len(events),
        resent_batches=resent,
    )


def _send(
    servers: Sequence[Server],
    keys: dict[str, dict[str, str]],
    messages: Sequence[Message],
    strike_at: int,
    due: threading.Event,
) -> int:
    """Sends each batch until it is acknowledged and never after, so that a loss would show."""
    turns = cycle(servers)
    tries: defaultdict[int, int] = defaultdict(int)

    def acknowledged(start: int) -> bool:
        tries[start] += 1
        body = {"messages": [message.to_dict() for message in messages[start : start + 50]]}
        try:
            answer = next(turns).client.post("/v1/messages", json=body, headers=keys["ingest"])
        except httpx.TransportError:
            return False
        if answer.status_code not in (202, 429, 503):
            raise RuntimeError(f"The server answered {answer.status_code}.")
        return answer.status_code == 202

    for start in range(0, len(messages), 50):
        if start + 50 > strike_at:
            due.set()
        wait_for(lambda start=start: acknowledged(start))
    return sum(number > 1 for number in tries.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--chats", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chats = read_chats(arguments.data / "chats/chitchat/test.jsonl.gz")[: arguments.chats]
    messages, seed = traffic(chats, random.Random(arguments.seed)), arguments.seed
    with tempfile.TemporaryDirectory() as folder:
        outcome = run(f"{folder}/crash.db", messages, [kill_one] * arguments.kills, 1, seed)
        print(f"SQLite, {arguments.kills} kills: {outcome}", flush=True)
    if (programs := postgres_programs()) is None:
        raise SystemExit("The rest needs PostgreSQL's programs.")
    with Postgres.running(programs) as postgres:
        rounds = max(1, arguments.kills // 4)
        faults = [kill_one, restart_of(postgres)] * rounds
        outcome = run(postgres.new_database(), messages, faults, 2, seed)
        print(f"PostgreSQL, two processes, {rounds} kills and {rounds} restarts: {outcome}")


if __name__ == "__main__":
    main()
