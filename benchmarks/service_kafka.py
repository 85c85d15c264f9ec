"""Kills the service while it consumes a topic, and compares what it stored with what was sent.

The broker is librdkafka's mock cluster, which speaks Kafka's protocol on loopback.
"""

import argparse
import json
import random
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from confluent_kafka import Consumer, Producer, TopicPartition
from sqlalchemy import func, select

from benchmarks.alerts import read_chats
from benchmarks.service_crash import traffic
from benchmarks.service_rig import Postgres, Server, make_keys, postgres_programs, wait_for
from redshank import Message, Monitor
from redshank.scanning.files import scan_messages
from redshank.service.store.database import Database
from redshank.service.store.opening import connect
from redshank.service.store.schema import conversations, messages

_BAD_EVERY = 200
Lines = dict[str, list[tuple[str, str]]]
"""Each conversation's authors and texts, in order."""


class Topic:
    """A topic of four partitions in a new mock cluster, and a consumer group of the same name."""

    name = "chat"

    def __init__(self) -> None:
        self._producer = Producer(
            {"test.mock.num.brokers": 1, "enable.idempotence": True, "log_level": 3}
        )
        cluster = self._producer.list_topics(self.name, timeout=60)
        [broker] = cluster.brokers.values()
        self._group = {"bootstrap.servers": f"{broker.host}:{broker.port}", "group.id": self.name}
        self._partitions = list(cluster.topics[self.name].partitions)
        self._onlooker = Consumer(self._group | {"enable.auto.commit": False})
        self.sent = 0

    def settings(self, folder: Path, **more: Any) -> Path:
        """A file for --kafka. The mock takes a whole session to rebalance, so that is short."""
        brisk = {"session.timeout.ms": 3000, "heartbeat.interval.ms": 300, "fetch.wait.max.ms": 50}
        every = {"topics": [self.name], **self._group, **brisk, **more}
        lines = [f"{name} = {json.dumps(value)}\n" for name, value in every.items()]
        (file := folder / "kafka.toml").write_text("".join(lines))
        return file

    def send(self, records: Iterable[Message | bytes | None], **where: Any) -> None:
        """Send each message under its conversation's key, and anything else as it is."""
        for one in records:
            key, value = None, one
            if isinstance(one, Message):
                key, value = one.conversation, json.dumps(one.to_dict())
            self._producer.produce(self.name, value, key, **where)
            self.sent += 1
        if self._producer.flush(60):
            raise TimeoutError("The broker did not take every record.")

    def committed(self) -> int:
        """How many records the group has committed."""
        partitions = [TopicPartition(self.name, number) for number in self._partitions]
        return sum(max(one.offset, 0) for one in self._onlooker.committed(partitions, timeout=60))

    def close(self) -> None:
        self._onlooker.close()
        self._producer.close()


@dataclass(frozen=True)
class Outcome:
    """Two counts show that the kills struck where they could do harm.

    `kills_before_storing` left records unstored. `kills_before_committing` left stored ones
    uncommitted, which were therefore delivered again.
    """

    sent: int
    lost: int
    doubled: int
    chats_out_of_order: int
    bad_sent: int
    set_aside: int
    alerts: int
    alerts_unlike_scan: int
    kills_before_storing: int
    kills_before_committing: int


def stored_lines(database: Database) -> Lines:
    query = select(conversations.c.key, *messages.c["author", "text"]).join_from(
        messages, conversations
    )
    with database.reading() as connection:
        return _by_chat(connection.execute(query.order_by(messages.c.line)))


def lines_of(sent: Iterable[Message]) -> Lines:
    return _by_chat((one.conversation, one.author, one.text) for one in sent)


def _by_chat(rows: Iterable[Any]) -> Lines:
    chats = defaultdict(list)
    for key, author, text in rows:
        chats[key].append((author, text))
    return chats


def run(db: str, sent: Sequence[Message], kills: int, processes: int, seed: int = 0) -> Outcome:
    """Each kill has its own share of the records, and strikes once a random part is stored."""
    rng, keys = random.Random(seed), make_keys(db)
    before_storing = before_committing = 0
    with ExitStack() as stack:
        topic, database = (stack.enter_context(closing(one)) for one in (Topic(), connect(db)))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        options = ["--kafka", str(topic.settings(folder)), "--max-backlog", "1000"]
        servers = [stack.enter_context(closing(Server(db, options))) for _ in range(processes)]

        def stored() -> int:
            with database.reading() as connection:
                return connection.scalar(select(func.sum(conversations.c.received))) or 0

        for number in range(kills):
            start, end = (len(sent) * n // kills for n in (number, number + 1))
            share: list[Message | bytes] = list(sent[start:end])
            for _ in range(len(share) // _BAD_EVERY + 1):
                share.insert(rng.randrange(len(share)), b'{"conversation": ')
            topic.send(share)
            due = rng.randint(start + 1, end)
            wait_for(lambda due=due: stored() >= due, seconds=600, pause=0.03)
            time.sleep(rng.uniform(0, 0.03))
            victim = rng.choice(servers)
            victim.kill()
            before_storing += stored() < end
            before_committing += stored() > topic.committed()
            victim.start()
            victim.wait()
        wait_for(lambda: topic.committed() == topic.sent, seconds=600, pause=0.5)
        server = servers[0]
        server.settled(keys["admin"], 600)
        set_aside = server.client.get("/v1/set-aside", headers=keys["admin"]).json()["total"]
        alerts = [one for one in server.alerts(keys["admin"]) if one["kind"] == "chat"]
        ours, truth = stored_lines(database), lines_of(sent)
    have, want = (Counter((k, one) for k in by for one in by[k]) for by in (ours, truth))
    scanned = scan_messages(((message, None) for message in sent), Monitor())
    # Each suspect in a chat has a case, which is from their first lead.
    alerted = {
        (one.conversation, min(x.line for x in one.leads if x.author == lead.author), lead.author)
        for one in scanned
        for lead in one.leads
    }
    alerted |= {(one.conversation, one.alert_line, one.author) for one in scanned if one.alert}
    cases = {(one["conversation"], one["alert_line"], one["author"]) for one in alerts}
    return Outcome(
        sent=len(sent),
        lost=(want - have).total(),
        doubled=(have - want).total(),
        chats_out_of_order=sum(ours[key] != lines for key, lines in truth.items()),
        bad_sent=topic.sent - len(sent),
        set_aside=set_aside,
        alerts=len(alerts),
        alerts_unlike_scan=len(alerted ^ cases),
        kills_before_storing=before_storing,
        kills_before_committing=before_committing,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--chats", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--postgresql", action="store_true", help="with two processes")
    arguments = parser.parse_args()
    chats = read_chats(arguments.data / "chats/chitchat/test.jsonl.gz")[: arguments.chats]
    # Without ids, nothing but a record's place in the topic can tell a redelivery.
    sent = [replace(one, id=None) for one in traffic(chats, random.Random(arguments.seed))]
    with ExitStack() as stack:
        db, processes = f"{stack.enter_context(tempfile.TemporaryDirectory())}/kafka.db", 1
        if arguments.postgresql:
            if (programs := postgres_programs()) is None:
                raise SystemExit("That needs PostgreSQL's programs.")
            db, processes = stack.enter_context(Postgres.running(programs)).new_database(), 2
        print(
            f"{arguments.kills} kills: {run(db, sent, arguments.kills, processes, arguments.seed)}"
        )


if __name__ == "__main__":
    main()
