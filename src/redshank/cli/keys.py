"""`redshank keys`: the service's credentials."""

import click

from redshank.cli.common import notice
from redshank.cli.database import db_option, opened
from redshank.output import json_line

_LONGEST_NAME = 100


def _name(_: click.Context, __: click.Parameter, name: str) -> str:
    if not (0 < len(name.strip()) <= _LONGEST_NAME and name.isprintable()):
        raise click.BadParameter(f"give 1 to {_LONGEST_NAME} characters on one line")
    return name.strip()


@click.group()
def keys() -> None:
    """Create, list and revoke the keys that `serve` accepts."""


@keys.command()
@db_option
@click.option(
    "--role",
    required=True,
    type=click.Choice(["ingest", "reviewer", "admin"]),
    help="ingest sends messages, reviewer works on cases, and admin also sees status and audit.",
)
@click.option(
    "--name",
    required=True,
    callback=_name,
    metavar="NAME",
    help="Its holder, for the audit record.",
)
def create(db: str, role: str, name: str) -> None:
    """Print a new key. Only its hash is stored, so it cannot be shown again."""
    from redshank.service.store import access

    with opened(db) as database, database.writing() as connection:
        key = access.create_key(connection, name, role)
    click.echo(key)


@keys.command("list")
@db_option
@click.option("--jsonl", is_flag=True, help="Give one JSON record for each key.")
def list_(db: str, jsonl: bool) -> None:
    """List the keys, without their secrets, and the people who have used single sign-on."""
    from tabulate import tabulate

    from redshank.service.store import access

    with opened(db, create=False) as database, database.reading() as connection:
        found = access.list_keys(connection)
    if jsonl:
        click.echo("".join(map(json_line, found)), nl=False)
    elif found:
        click.echo(tabulate(found, headers="keys", disable_numparse=True))
    else:
        notice("There are no keys yet. Make one with `redshank keys create`.")


@keys.command()
@db_option
@click.argument("key", metavar="ID_OR_NAME")
def revoke(db: str, key: str) -> None:
    """Revoke a key, or bar a person from single sign-on, and end their sessions at once."""
    from redshank.service.store import access

    with opened(db, create=False) as database, database.writing() as connection:
        revoked = access.revoke_key(connection, key)
    notice(f"Revoked key {revoked['id']} ({revoked['name']}, {revoked['role']}).")


@keys.command()
@db_option
@click.argument("person", metavar="ID_OR_NAME")
def readmit(db: str, person: str) -> None:
    """Let a revoked person use single sign-on again. A revoked key never comes back."""
    from redshank.service.store import access

    with opened(db, create=False) as database, database.writing() as connection:
        found = access.readmit(connection, person)
    notice(f"{found['name']} can sign in again, with the role that the provider gives.")
