"""Against librdkafka's mock cluster. `benchmarks.service_kafka` kills real processes."""

import socket
from contextlib import closing
from dataclasses import replace

import pytest

from benchmarks.service_kafka import Topic, lines_of, stored_lines
from benchmarks.service_rig import wait_for
from redshank.errors import RedshankError
from redshank.service.sources.intake import Intake
from redshank.service.sources.kafka import Kafka
from tests.chat.talk import everyday
from tests.service.site import alerting, sqlite_only

LEAST = 'topics = ["chat"]\nbootstrap.servers = "127.0.0.1:{}"\n"group.id" = "g"\n'


@pytest.fixture
def topic():
    with closing(Topic()) as topic:
        yield topic


@pytest.fixture
def silent_broker():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        yield listener


@sqlite_only
def test_the_service_reads_a_topic_from_its_start_beside_http(site, topic, tmp_path):
    sent = [replace(one, id=None) for one in alerting()]
    topic.send([sent[0], b"\0avro", None, *sent[1:]], partition=2)
    site.service.tasks.append(Intake(site.service, Kafka(topic.settings(tmp_path))))
    with site.serving():
        site.send(alerting("http", "h"))
        wait_for(lambda: topic.committed() == topic.sent and len(site.alerts()) == 2, pause=0.3)
    assert stored_lines(site.database) == lines_of([*sent, *alerting("http", "h")])
    places = [one["place"] for one in site.get("/v1/set-aside")["records"]]
    assert places == [f"topic chat, partition 2, offset {offset}" for offset in (2, 1)]


def test_only_what_was_acknowledged_is_committed_and_the_rest_comes_again(topic, tmp_path):
    topic.send(everyday(6), partition=0)
    with closing(Kafka(topic.settings(tmp_path))) as first:
        done = wait_for(lambda: first.take(2))
        first.acknowledge()
        undone = wait_for(lambda: first.take(1))
    assert topic.committed() == len(done)
    with closing(Kafka(topic.settings(tmp_path))) as second:
        assert wait_for(lambda: second.take(1)) == undone


def test_the_oldest_position_is_that_of_the_first_record_that_the_broker_has_kept(topic, tmp_path):
    for _ in range(12):  # The mock keeps 5 MB of a partition.
        topic.send([b"x" * 500_000], partition=1)
    with closing(Kafka(topic.settings(tmp_path))) as source:
        [first] = wait_for(lambda: source.take(1))
        oldest = source.oldest()
    assert oldest.pop(first.stream) == first.position > 0
    assert list(oldest.values()) == [0, 0, 0]


def test_a_pause_skips_nothing_though_partitions_leave_and_come_back(topic, tmp_path):
    for partition in range(4):
        topic.send(everyday(5), partition=partition)
    places = set()

    def keep(source, most):
        places.update(record.place for record in source.take(most))
        source.acknowledge()
        return places

    with closing(Kafka(topic.settings(tmp_path))) as paused:
        wait_for(lambda: keep(paused, 1))
        paused.pause()
        with closing(Kafka(topic.settings(tmp_path))) as other:
            wait_for(lambda: paused.pause() or other.take(1))
            keep(paused, 1)
        wait_for(lambda: keep(paused, 100) and topic.committed() == topic.sent, 60)
    assert len(places) == topic.sent


def test_tls_and_a_password_reach_the_client(silent_broker, tmp_path, caplog):
    secured = 'security.protocol = "sasl_ssl"\n[sasl]\nmechanism = "SCRAM-SHA-512"\nusername = "r"'
    (file := tmp_path / "kafka.toml").write_text(
        LEAST.format(silent_broker.getsockname()[1]) + secured
    )
    with pytest.raises(RedshankError, match=r"sasl\.password"):
        Kafka(file)
    with closing(Kafka(file, "hunter2")) as source:
        source.take(1)
        with silent_broker.accept()[0] as connection:
            assert connection.recv(2) == b"\x16\x03"  # A TLS handshake.
        wait_for(lambda: source.take(1) or "FAIL" in caplog.text)
    assert "hunter2" not in caplog.text


def test_wrong_settings_are_named(silent_broker, tmp_path):
    least = LEAST.format(silent_broker.getsockname()[1])
    for content, problem in [
        (least.replace('["chat"]', '"chat"'), "topics must be a list"),
        (least.replace("group", "grup"), "group.id is missing"),
        (least + "enable.auto.offset.store = true", "cannot be set"),
        (least + "sesion.timeout.ms = 1", "No such configuration property"),
        (least + 'sasl.password = "hunter2"', "need a security.protocol"),
        (least + 'ssl.ca.location = "ca.pem"', "need a security.protocol"),
        (least + 'security.protocol = "ssl"\nssl.ca.location = "missing.pem"', "ssl.ca.location"),
        (least + "sasl.password = hunter2", "line 4"),
    ]:
        (file := tmp_path / "kafka.toml").write_text(content)
        with pytest.raises(RedshankError, match=problem) as raised:
            Kafka(file)
        assert "hunter2" not in str(raised.value)
