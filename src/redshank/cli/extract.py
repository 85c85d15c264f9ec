"""`redshank extract`: the contact details, names and places in documents."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import click
from tabulate import tabulate

from redshank import contacts
from redshank.cli.common import output_option, refuse_overwriting, region_option, results_stream
from redshank.cli.reading import finish, reading_options, with_progress
from redshank.links.fields import find_in_field
from redshank.output import json_line, printable
from redshank.readers import ReadOptions
from redshank.readers.documents import DocumentReading, Listing, SiteSelectors
from redshank.records import Entity, Source

_BATCH = 256
_TABLE_PAGE = 1_000
_WRITTEN_WIDTH = 50

selectors_option = click.option(
    "--selectors",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A TOML file of CSS selectors for saved pages.  [default: find the listing]",
)


class _Result(NamedTuple):
    listing: Listing
    source: str | None
    entities: list[Entity]
    field_entities: list[tuple[str, Entity]]


@click.command()
@reading_options
@selectors_option
@region_option
@click.option("--jsonl", is_flag=True, help="Print {id, entities} for each document.")
@click.option(
    "--text",
    "with_text",
    is_flag=True,
    help="As --jsonl, with the text that the spans point into, and the other fields.",
)
@output_option
@click.pass_context
def extract(
    ctx: click.Context,
    paths: tuple[str, ...],
    read_options: ReadOptions,
    selectors: Path | None,
    region: str,
    jsonl: bool,
    with_text: bool,
    output: Path | None,
) -> None:
    """Decode the phone numbers, emails and handles in documents, and find names and places.

    It reads JSON Lines, CSV, xlsx, plain text, HTML, MHTML and WARC, from files, folders or
    - (standard input). Nothing is fetched.

    Example: redshank extract examples/listings.jsonl
    """
    refuse_overwriting([*paths, *([str(selectors)] if selectors else [])], output)
    region = contacts.check_region(region)
    sites = SiteSelectors.load(selectors) if selectors else None
    reading = DocumentReading(paths, read_options, sites)
    only_file = {paths[0], "standard input"} if len(paths) == 1 else set()
    results = _results(with_progress(reading), region, only_file)
    # When nothing can be read, an earlier output is not replaced by an empty one.
    if first := next(results, None):
        with results_stream(output) as stream:
            if jsonl or with_text:
                rows = (_json_row(result, with_text) for result in chain([first], results))
                stream.writelines(map(json_line, rows))
            else:
                _write_table(stream, chain([first], results))
    ctx.exit(finish(reading))


def _results(
    listings: Iterator[tuple[Listing, Source]], region: str, only_file: set[str]
) -> Iterator[_Result]:
    while batch := list(islice(listings, _BATCH)):
        found = contacts.extract_many([listing.text for listing, _ in batch], region)
        for (listing, source), entities in zip(batch, found, strict=True):
            in_fields = [
                (name, entity)
                for name, text in listing.fields.items()
                for entity in find_in_field(name, text, region)
            ]
            file = None if source.file in only_file else source.file
            yield _Result(listing, file, entities, in_fields)


def _json_row(result: _Result, with_text: bool) -> dict[str, Any]:
    listing = result.listing
    optional: dict[str, Any] = {
        "field_entities": [
            {**entity.to_dict(), "field": name} for name, entity in result.field_entities
        ],
        "source": result.source,
        "url": listing.url if listing.address or with_text else None,
    }
    row = {"id": listing.id, "entities": [entity.to_dict() for entity in result.entities]}
    if with_text:
        row["text"] = listing.text
        described = {"title": listing.title, "date": listing.date, "location": listing.location}
        optional = {**listing.fields, **described, **optional}
    return row | {name: value for name, value in optional.items() if value}


def _write_table(stream: TextIO, results: Iterable[_Result]) -> None:
    rows = (row for result in results for row in _table_rows(result))
    pages = 0
    while page := list(islice(rows, _TABLE_PAGE)):
        headers = ["Document", "Type", "Value", "As written", "At", "File"]
        width = len(headers) if any(row[-1] for row in page) else -1
        table = tabulate([row[:width] for row in page], headers[:width], disable_numparse=True)
        stream.write("\n" * bool(pages) + table + "\n")
        pages += 1
    if not pages:
        stream.write("No contact details, names or places were found.\n")


def _table_rows(result: _Result) -> Iterator[list[str]]:
    listing = result.listing
    for name, entity in [*(("", each) for each in result.entities), *result.field_entities]:
        text = listing.fields[name] if name else listing.text
        written = " ".join(text[entity.start : entity.end].split())
        cells = (
            listing.id,
            entity.platform or entity.type,
            entity.value or "(in doubt)",
            written if len(written) <= _WRITTEN_WIDTH else written[: _WRITTEN_WIDTH - 1] + "…",
            f"{name} {entity.start}-{entity.end}".lstrip(),
            result.source or "",
        )
        yield [printable(cell) for cell in cells]
