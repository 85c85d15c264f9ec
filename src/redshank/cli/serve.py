"""`redshank serve`: the ingest API and the review console."""

import math
import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from redshank.cli.common import model_option, notice, region_option, rules_option
from redshank.cli.database import db_option, opened, spelled
from redshank.extras import require_extra

if TYPE_CHECKING:
    from redshank.service.delivery.courier import Target
    from redshank.service.oidc import Provider
    from redshank.service.running import Service
    from redshank.service.sources.kafka import Kafka


def _days(_: click.Context, __: click.Parameter, days: float | None) -> float | None:
    if days is not None and not (math.isfinite(days) and 0 <= days <= 36_500):
        raise click.BadParameter("give a number from 0 to 36500")
    return days


@click.command()
@db_option
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, metavar="N")
@click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS")
@model_option
@rules_option
@region_option
@click.option("--shadow", is_flag=True, help="Count what would alert, and open no cases.")
@click.option(
    "--max-backlog",
    type=click.IntRange(min=1),
    default=100_000,
    show_default=True,
    metavar="N",
    help="Answer 429 while this many messages wait. A flooded chat fills only its own share.",
)
@click.option(
    "--keep-unmarked-days",
    type=float,
    callback=_days,
    metavar="N",
    help="Keep unmarked text for N days.  [default: as last set, at first 30]",
)
@click.option(
    "--keep-marked-days",
    type=float,
    callback=_days,
    metavar="N",
    help="Keep marked lines for N days.  [default: as last set, at first 180]",
)
@click.option(
    "--keep-account-days",
    type=float,
    callback=_days,
    metavar="N",
    help="Count a chat toward an account for N days.  [default: as last set, at first 90]",
)
@click.option(
    "--webhook", metavar="URL", help="Send events here, signed with REDSHANK_WEBHOOK_SECRET."
)
@click.option(
    "--coop",
    type=click.Path(path_type=Path),
    metavar="FILE.toml",
    help="Report alerts to the Coop that FILE describes, with the key in REDSHANK_COOP_KEY.",
)
@click.option(
    "--kafka",
    type=click.Path(path_type=Path),
    metavar="FILE.toml",
    help="Also take messages from the Kafka topics that FILE describes, with any password in "
    "REDSHANK_KAFKA_PASSWORD.",
)
@click.option(
    "--oidc",
    type=click.Path(path_type=Path),
    metavar="FILE.toml",
    help="Sign people in through the OpenID Connect provider that FILE describes, with the "
    "client's secret in REDSHANK_OIDC_SECRET.",
)
@click.option(
    "--proxy",
    "proxies",
    multiple=True,
    metavar="ADDRESS",
    help="Believe X-Forwarded-For from this proxy. Can be repeated.",
)
def serve(
    db: str,
    port: int,
    host: str,
    model: Path | None,
    rules: Path | None,
    region: str,
    shadow: bool,
    max_backlog: int,
    keep_unmarked_days: float | None,
    keep_marked_days: float | None,
    keep_account_days: float | None,
    webhook: str | None,
    coop: Path | None,
    kafka: Path | None,
    oidc: Path | None,
    proxies: tuple[str, ...],
) -> None:
    """Watch live chats: take messages over HTTP or Kafka, and put alerts before reviewers.

    With a PostgreSQL URL, any number of these processes share the work.

    Example: redshank serve --db redshank.db
    """
    from redshank.chat.model import ChatModel, read_rules
    from redshank.contacts import check_region
    from redshank.service.running import Options, Service
    from redshank.service.sources.intake import Intake
    from redshank.service.store import retention
    from redshank.service.web import server

    load = partial(ChatModel.load, model, rules=read_rules(rules, model))
    targets = _targets(webhook, coop, model)
    options = Options(check_region(region), shadow, max_backlog, targets, load, _provider(oidc))
    source = _kafka(kafka) if kafka else None
    chat_model = load()
    with server.bind(host, port) as listener, opened(db) as database:
        with database.writing() as connection:
            retention.configure(
                connection,
                unmarked_days=keep_unmarked_days,
                marked_days=keep_marked_days,
                account_days=keep_account_days,
            )
        service = Service(database, chat_model, options)
        _introduce(service, db, server.address_of(listener))
        if source:
            service.tasks.append(Intake(service, source))
            notice(f"Also reading from Kafka: {', '.join(source.topics)}.")
        server.run(service, listener, proxies)


def _targets(webhook: str | None, coop: Path | None, model: Path | None) -> list["Target"]:
    from redshank.chat.model import read_signs
    from redshank.service.delivery.coop import KEY_VARIABLE, Coop
    from redshank.service.delivery.webhook import SECRET_VARIABLE, Webhook

    targets: list[Target] = []
    if webhook is not None:
        targets.append(Webhook(webhook, os.environ.get(SECRET_VARIABLE, "")))
    if coop is not None:
        targets.append(Coop(coop, os.environ.get(KEY_VARIABLE, ""), read_signs(model)))
    return targets


def _kafka(settings_file: Path) -> "Kafka":
    require_extra("kafka", "--kafka")
    from redshank.service.sources.kafka import PASSWORD_VARIABLE, Kafka

    return Kafka(settings_file, os.environ.get(PASSWORD_VARIABLE, ""))


def _provider(oidc: Path | None) -> "Provider | None":
    if oidc is None:
        return None
    from redshank.service.oidc import SECRET_VARIABLE, Provider

    return Provider(oidc, os.environ.get(SECRET_VARIABLE, ""))


def _introduce(service: "Service", db: str, address: str) -> None:
    from redshank.service.store import access, retention
    from redshank.service.web.guards import CALLBACK

    with service.database.reading() as connection:
        kept = retention.current(connection)
        keys = access.list_keys(connection)
    roles = {key["role"] for key in keys if key["kind"] == "key" and not key["revoked"]}
    notice(f"Sign in at {address} with a reviewer or admin key. The API is at {address}/docs")
    notice(f"Database: {service.database.name}. Model: {service.model.name}.")
    notice(
        "In chats that never alerted or were dismissed, unmarked text is erased after "
        f"{kept.unmarked_days:g} days and marked lines after {kept.marked_days:g} "
        "(--keep-unmarked-days, --keep-marked-days)."
    )
    if service.options.shadow:
        notice("Shadow mode: alerts are counted, and no case is opened, not even an urgent one.")
    # No key is printed here, since this output often ends up in a log.
    create = f"  redshank keys create {spelled(db)}"
    if provider := service.options.provider:
        notice(f"Single sign-on: {provider.issuer}, with redirect URI {provider.url}{CALLBACK}")
    elif roles.isdisjoint(access.REVIEW):
        notice("To sign in for the first time, make yourself a key:")
        notice(f"{create} --role admin --name YOUR_NAME")
    if roles.isdisjoint(access.INGEST):
        notice("To send messages, make a key for your platform:")
        notice(f"{create} --role ingest --name platform")
