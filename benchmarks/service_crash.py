"""Kills the service and its database under load, and compares what is left with `scan`."""

import argparse
import base64
import json
import random
import secrets
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, product
from pathlib import Path
from typing import Any

import httpx

from benchmarks.alerts import read_chats
from benchmarks.service_rig import (
    ForkedServer,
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
_SPREADERS, _APPROACHED = ("spreader", "scatterer", "sprinkler"), 8
_EDITED, _REPORTED = 0.05, 0.03
_BATCH = 50
Fault = Callable[[Sequence[Server], random.Random], None]


@dataclass(frozen=True)
class Outcome:
    """`events` counts the distinct webhook ids of opened cases, so it should equal `alerts`.
    `missing` and `extra` count leads, relays, reports and account cases."""

    sent: int
    edits: int
    reports: int
    received: int
    failed: int
    alerts: int
    missing: int
    extra: int
    events: int
    resent: int
    errors: list[str]

    @property
    def is_whole(self) -> bool:
        """Whether all that was acknowledged was stored, scored and delivered, each once."""
        faults = self.failed, self.missing, self.extra
        return not any(faults) and (self.received, self.events) == (self.sent, self.alerts)


def traffic(chats: Sequence[Sequence[Message]], rng: random.Random) -> list[Message]:
    """The chats interleaved, with ids, and with single sign lines put into every other one.

    Some lines are edited later. A few more accounts show two signs in each of several chats.
    """
    lines: list[list[Message]] = []
    for number, chat in enumerate(map(list, chats)):
        for text in SIGN_LINES if number % 2 else ():
            chat.insert(rng.randint(0, len(chat)), replace(chat[0], text=text))
        chat = [replace(message, id=str(n)) for n, message in enumerate(chat)]
        for at in sorted(rng.sample(range(len(chat)), round(_EDITED * len(chat))), reverse=True):
            edit = replace(chat[at], text=f"{chat[at].text} (typo)")
            chat.insert(rng.randint(at + 1, len(chat)), edit)
        lines.append(chat[::-1])
    for author, number in product(_SPREADERS, range(_APPROACHED)):
        texts = enumerate((SIGN_LINES[0], "let's move this chat to telegram"))
        lines.append([Message(f"{author} {number}", author, t, str(n)) for n, t in texts][::-1])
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
    db: str,
    messages: Sequence[Message],
    faults: Sequence[Fault],
    processes: int,
    seed: int = 0,
    kind: type[Server] = Server,
) -> Outcome:
    """Each fault strikes at a random moment while its own share of the batches is being sent."""
    rng = random.Random(seed)
    events: set[str] = set()
    reports = {
        at: _report_of(messages[at], at, rng)
        for at in rng.sample(range(len(messages)), round(_REPORTED * len(messages)))
    }

    def hear(_: str, headers: Any, body: bytes) -> int:
        if json.loads(body)["type"] == "case.opened":
            events.add(headers["webhook-id"])
        return 204

    with ExitStack() as stack:
        hook = ["--webhook", stack.enter_context(receiver(hear))]
        secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
        # All start at once on an empty database, so they race to create its schema.
        servers = [
            stack.enter_context(closing(kind(db, hook, REDSHANK_WEBHOOK_SECRET=secret)))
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
                requests = _requests(messages, reports, start, end)
                strike_at = rng.randrange(len(requests))
                sender = pool.submit(_send, servers, keys, requests, strike_at, due)
                due.wait(120)
                time.sleep(rng.uniform(0, 0.05))
                fault(servers, rng)
                resent += sender.result()
        wait_for(lambda: not servers[0].settled(keys["admin"])["undelivered"], 600, pause=0.2)
        status, alerts = servers[0].settled(keys["admin"]), servers[0].alerts(keys["reviewer"])
        ours = _found(servers[0], keys["reviewer"], alerts)
    truth = _expected(messages, reports.values())
    return Outcome(
        sent=len(messages),
        edits=len(messages) - len({(message.conversation, message.id) for message in messages}),
        reports=len(reports),
        received=status["received"],
        failed=status["failed"],
        alerts=len(alerts),
        missing=(truth - ours).total(),
        extra=(ours - truth).total(),
        events=len(events),
        resent=resent,
        errors=sorted({failure["error"] for failure in status["failures"]}),
    )


def _report_of(message: Message, number: int, rng: random.Random) -> dict[str, str]:
    about = {"conversation": message.conversation, "reported": message.author}
    return about | {"reporter": rng.choice("pqr"), "text": f"report {number}", "id": str(number)}


def _requests(
    messages: Sequence[Message], reports: Mapping[int, Any], start: int, end: int
) -> list[tuple[str, Any]]:
    """Each batch follows the reports of its lines, so some come before their conversation."""
    requests: list[tuple[str, Any]] = []
    for first in range(start, end, _BATCH):
        batch = range(first, min(first + _BATCH, end))
        requests += [("/v1/reports", reports[at]) for at in batch if at in reports]
        requests.append(("/v1/messages", {"messages": [messages[at].to_dict() for at in batch]}))
    return requests


def _expected(messages: Sequence[Message], reports: Iterable[Any]) -> Counter[Any]:
    truth: Counter[Any] = Counter((key, _APPROACHED, 2 * _APPROACHED) for key in _SPREADERS)
    for result in scan_messages(((message, None) for message in messages), Monitor()):
        truth.update((result.conversation, one.author, one.line) for one in result.leads)
        truth.update((result.conversation, one.by, one.line) for one in result.relays)
    for one in reports:
        truth[one["conversation"], one["reported"], one["text"]] += 1
        truth[one["conversation"], one["reported"]] = 1
    return truth


def _found(server: Server, headers: dict[str, str], alerts: Iterable[Any]) -> Counter[Any]:
    found: Counter[Any] = Counter()
    for alert in alerts:
        chat = alert["conversation"]
        if alert["kind"] == "account":
            # Any other account's case may depend on the order in which its chats were scored.
            if alert["account"] in _SPREADERS:
                found[alert["account"], alert["approached"], alert["messages"]] += 1
            continue
        found.update((chat, one["author"], one["line"]) for one in alert["leads"])
        found.update((chat, one["by"], one["line"]) for one in alert["relays"])
        if alert["reporters"]:
            file = server.client.get(f"/v1/cases/{alert['id']}/file", headers=headers).json()
            found.update((chat, one["reported"], one["text"]) for one in file["reports"])
            found[chat, alert["author"]] += 1
    return found


def _send(
    servers: Sequence[Server],
    keys: dict[str, dict[str, str]],
    requests: Sequence[tuple[str, Any]],
    strike_at: int,
    due: threading.Event,
) -> int:
    """Sends each request until it is acknowledged and never after, so that a loss would show."""
    turns = cycle(servers)
    tries: Counter[int] = Counter()

    def acknowledged(number: int) -> bool:
        tries[number] += 1
        path, body = requests[number]
        try:
            answer = next(turns).client.post(path, json=body, headers=keys["ingest"])
        except httpx.TransportError:
            return False
        if answer.status_code not in (202, 429, 503):
            raise RuntimeError(f"The server answered {answer.status_code}.")
        return answer.status_code == 202

    for number in range(len(requests)):
        if number == strike_at:
            due.set()
        wait_for(partial(acknowledged, number))
    return sum(number > 1 for number in tries.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--kills", type=int, default=100, help="A fifth as many on PostgreSQL.")
    parser.add_argument("--chats", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chats = read_chats(arguments.data / "chats/chitchat/test.jsonl.gz")[: arguments.chats]
    messages, seed = traffic(chats, random.Random(arguments.seed)), arguments.seed
    with tempfile.TemporaryDirectory() as folder:
        faults: list[Fault] = [kill_one] * arguments.kills
        outcome = run(f"{folder}/crash.db", messages, faults, 1, seed, ForkedServer)
        print(f"SQLite, {arguments.kills} kills: {outcome}", flush=True)
    is_whole = outcome.is_whole
    if (programs := postgres_programs()) is None:
        raise SystemExit("The rest needs PostgreSQL's programs.")
    with Postgres.running(programs) as postgres:
        kills = max(1, arguments.kills // 5)
        faults = [kill_one] * kills + [restart_of(postgres)] * (restarts := max(1, kills // 4))
        random.Random(seed).shuffle(faults)
        outcome = run(postgres.new_database(), messages, faults, 2, seed, ForkedServer)
        print(f"PostgreSQL, two processes, {kills} kills and {restarts} restarts: {outcome}")
    if not (is_whole and outcome.is_whole):
        raise SystemExit("Something acknowledged was lost, doubled or never scored.")


if __name__ == "__main__":
    main()
