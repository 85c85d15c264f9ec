"""Kafka topics as a source, through librdkafka's consumer groups."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from redshank.errors import RedshankError
from redshank.service.settings_file import read_settings
from redshank.service.sources.intake import Record

log = logging.getLogger(__name__)

PASSWORD_VARIABLE = "REDSHANK_KAFKA_PASSWORD"
_WAIT_SECONDS = 0.1
_ASKING_SECONDS = 2
_DEFAULTS = {
    "client.id": "redshank",
    # librdkafka would skip all that was written before the group's first start.
    "auto.offset.reset": "earliest",
    "auto.commit.interval.ms": 1_000,
    # A killed process keeps its partitions for this long.
    "session.timeout.ms": 10_000,
    "topic.metadata.refresh.interval.ms": 30_000,
    "enable.metrics.push": False,
}
_FIXED = {
    # librdkafka commits, in the background, only the offsets that `acknowledge` has handed it.
    "enable.auto.commit": True,
    "enable.auto.offset.store": False,
    "enable.partition.eof": False,
}


class Kafka:
    name = "Kafka"

    def __init__(self, settings_file: Path, password: str = "") -> None:
        settings = dict(_flat(read_settings(settings_file, dict[str, Any])))
        topics = settings.pop("topics", [])
        if password:
            settings["sasl.password"] = password
        if problem := _problem(topics, settings):
            raise RedshankError(f"{settings_file}: {problem}. Correct the file.")
        self.topics: list[str] = topics
        try:
            self._consumer = Consumer(_DEFAULTS | settings | _FIXED | {"logger": log})
        except (KafkaException, TypeError, ValueError) as error:
            cause = error.args[0].str() if isinstance(error, KafkaException) else error
            raise RedshankError(f"{settings_file}: {cause}. Correct the file.") from None
        self._has_joined = self._is_paused = False
        self._fetched: list[Message] = []
        self._last_taken: dict[tuple[str | None, int | None], Message] = {}

    def take(self, most: int) -> list[Record]:
        if not self._has_joined:
            self._consumer.subscribe(self.topics, on_revoke=_unpause)
            self._has_joined = True
        if self._is_paused:
            self._consumer.resume(self._consumer.assignment())
            self._is_paused = False
        if not self._fetched:
            self._fetch(most, _WAIT_SECONDS)
        taken, self._fetched = self._fetched[:most], self._fetched[most:]
        self._last_taken.update({(one.topic(), one.partition()): one for one in taken})
        return list(map(_record, taken))

    def acknowledge(self) -> None:
        while self._last_taken:
            try:
                self._consumer.store_offsets(self._last_taken.popitem()[1])
            except KafkaException as error:
                # The partition is another process's now, which will find these stored.
                if error.args[0].code() != KafkaError._STATE:
                    raise

    def pause(self) -> None:
        self._is_paused = True
        self._consumer.pause(self._consumer.assignment())
        # The group drops a member that stops asking. Only a newly given partition can answer.
        self._fetch(1, 0)

    def oldest(self) -> dict[str, int]:
        found = {}
        for one in self._consumer.assignment():
            try:
                offsets = self._consumer.get_watermark_offsets(one, timeout=_ASKING_SECONDS)
            except KafkaException:
                offsets = None
            if offsets is None:
                break  # Or a broker that is down would keep it waiting at each of its partitions.
            found[_stream(one.topic, one.partition)] = offsets[0]
        return found

    def close(self) -> None:
        self._consumer.close()

    def _fetch(self, most: int, seconds: float) -> None:
        for message in self._consumer.consume(most, seconds):
            if error := message.error():
                log.error("Kafka cannot deliver %s: %s", message.topic() or "records", error.str())
            else:
                self._fetched.append(message)


def _record(message: Message) -> Record:
    stream, offset = _stream(message.topic(), message.partition()), message.offset() or 0
    stamp = str(message.timestamp()[1])
    return Record(f"{stream}, offset {offset}", stamp, message.value() or b"", stream, offset)


def _stream(topic: str | None, partition: int | None) -> str:
    return f"topic {topic}, partition {partition}"


def _unpause(consumer: Consumer, partitions: list[TopicPartition]) -> None:
    """librdkafka would remember the pause, and fetch nothing if a partition came back later."""
    consumer.resume(partitions)


def _flat(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """librdkafka's dotted names, which TOML reads as nested tables unless they are quoted."""
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        elif isinstance(value, list) and name != "topics":
            yield prefix + name, ",".join(map(str, value))
        else:
            yield prefix + name, value


def _problem(topics: Any, settings: Mapping[str, Any]) -> str | None:
    if not (isinstance(topics, list) and topics and all(isinstance(t, str) and t for t in topics)):
        return 'topics must be a list of names, such as ["chat"]'
    for name in ("bootstrap.servers", "group.id"):
        if not settings.get(name):
            return f"{name} is missing"
    for name in (*_FIXED, "auto.commit.enable"):
        if name in settings:
            return f"{name} cannot be set, since Redshank commits a record only once it is stored"
    if str(settings.get("auto.commit.interval.ms")) == "0":
        return "auto.commit.interval.ms cannot be 0, or nothing would be committed"
    # librdkafka would only warn, and then connect with no password or no encryption.
    protocol = str(settings.get("security.protocol", "")).lower()
    for part in ("sasl", "ssl"):
        if part not in protocol and any(name.startswith(f"{part}.") for name in settings):
            return (
                f'the {part} settings need a security.protocol that uses them, such as "sasl_ssl"'
            )
    return None
