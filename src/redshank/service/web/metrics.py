"""The status in Prometheus's format. It comes from the store, so every process gives the same."""

from typing import Any

from prometheus_client import CollectorRegistry, Gauge, generate_latest

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_GAUGES = {
    "received": ("messages_received", "Messages stored, without repeats."),
    "pending": ("messages_pending", "Messages stored and not yet scored."),
    "failed": ("messages_failed", "Messages that the model failed on."),
    "set_aside": ("records_set_aside", "Records from Kafka that were no messages."),
    "longest_wait_seconds": ("longest_wait_seconds", "The longest wait for a turn at scoring."),
    "conversations": ("conversations", "Conversations being watched."),
    "not_assessed": ("conversations_not_assessed", "Conversations that the model cannot judge."),
    "shadow_alerts": ("shadow_alerts", "Conversations that alerted in shadow mode."),
    "shadow_accounts": ("shadow_accounts", "Accounts that shadow mode is holding back."),
    "undelivered": ("events_undelivered", "Events waiting in the outbox."),
}


def exposition(figures: dict[str, Any]) -> bytes:
    registry = CollectorRegistry()
    for figure, (name, meaning) in _GAUGES.items():
        Gauge(f"redshank_{name}", meaning, registry=registry).set(figures[figure])
    cases = Gauge("redshank_cases", "Cases, by status.", ["status"], registry=registry)
    for status, count in figures["cases"].items():
        cases.labels(status).set(count)
    healthy = Gauge("redshank_healthy", "0 while a check fails.", ["check"], registry=registry)
    for name, check in figures["health"].items():
        healthy.labels(name).set(check["ok"] is not False)
    return generate_latest(registry)
