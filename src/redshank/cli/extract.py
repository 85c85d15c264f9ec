"""`redshank extract`: the contact details, names and places in documents."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import click
from tabulate import tabulate

from redshank.cli.clustering import Cluster, cluster_options
from redshank.cli.common import refuse_overwriting, region_option, results_stream
from redshank.cli.entity_data import add_option, note, offsets_option, refuse_without, tagger_option
from redshank.cli.reading import finish, reading_options, with_progress
from redshank.cli.results import names_binary, names_rows, rows_output_option, write_rows
from redshank.contacts import check_region
from redshank.contacts.extraction import Extracted, Extraction
from redshank.contacts.tagging.kinds import kind_of
from redshank.corpora.annotations.doccano import write_doccano
from redshank.output import check_writable, json_line, printable
from redshank.readers import ReadOptions
from redshank.readers.documents import DocumentReading, SiteSelectors
from redshank.records import INVITE, Entity

_TABLE_PAGE = 1_000
_WRITTEN_WIDTH = 50

selectors_option = click.option(
    "--selectors",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A TOML file of CSS selectors for saved pages.  [default: find the listing]",
)


@click.command()
@reading_options
@selectors_option
@region_option
@tagger_option
@add_option
@click.option("--jsonl", is_flag=True, help="Print {id, entities} for each document.")
@click.option(
    "--text",
    "with_text",
    is_flag=True,
    help="As --jsonl, with the text that the spans point into, and the other fields.",
)
@click.option(
    "--doccano", is_flag=True, help="Print pre-annotations for Doccano, least certain first."
)
@offsets_option
@rows_output_option
@cluster_options
@click.pass_context
def extract(
    ctx: click.Context,
    paths: tuple[str, ...],
    read_options: ReadOptions,
    selectors: Path | None,
    region: str,
    model: Path | None,
    add: str,
    jsonl: bool,
    with_text: bool,
    doccano: bool,
    offsets: str,
    output: Path | None,
    cluster: Cluster | None,
) -> None:
    """Decode the phone numbers, emails and handles in documents, and find names and places.

    It reads JSON Lines, Parquet, CSV, xlsx, plain text, HTML, MHTML and WARC, from files, folders
    or - (standard input). Nothing is fetched.

    Example: redshank extract examples/listings.jsonl
    """
    refuse_without(ctx, "offsets", "--doccano", doccano)
    refuse_without(ctx, "add", "--model", model)
    if doccano and with_text:
        raise click.UsageError("--doccano and --text are two outputs. Choose one.")
    if doccano and names_binary(output):
        raise click.UsageError("Doccano reads plain JSON Lines. Give --output a .jsonl file.")
    refuse_overwriting([*paths, *(str(path) for path in (selectors, model) if path)], output)
    check_writable(output)
    extraction = Extraction(region, model, add)
    sites = SiteSelectors.load(selectors) if selectors else None
    reading = DocumentReading(paths, read_options, sites)
    listings = with_progress(reading)
    with ExitStack() as stack:
        if cluster:
            from redshank.cluster.documents import Extract
            from redshank.cluster.jobs import shared_path

            job = Extract(check_region(region), shared_path(model), add)
            run = stack.enter_context(cluster.running(job, output))
            results = job.results(run.entries(reading, listings))
        else:
            results = extraction.results((listing, source.file) for listing, source in listings)
        only_file = {paths[0], "standard input"} if len(paths) == 1 else set()
        results = (r._replace(source=None) if r.source in only_file else r for r in results)
        # When nothing can be read, an earlier output is not replaced by an empty one.
        if (first := next(results, None)) is None:
            ctx.exit(finish(reading))
        results = chain([first], results)
        if doccano:
            with results_stream(output) as stream:
                write_doccano(stream, (each.to_draft() for each in results), offsets, note)
        elif jsonl or with_text or names_rows(output):
            lines = (json_line(result.to_dict(with_text)) for result in results)
            write_rows(output, lines, "extract --text" if with_text else "extract")
        else:
            with results_stream(output) as stream:
                _write_table(stream, results)
    ctx.exit(finish(reading))


def _write_table(stream: TextIO, results: Iterable[Extracted]) -> None:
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


def _kind_shown(entity: Entity) -> str:
    if entity.platform and entity.type in ("phone", INVITE):
        return f"{entity.type} ({entity.platform})"
    return (entity.type == "username" and entity.platform) or entity.type


def _table_rows(result: Extracted) -> Iterator[list[str]]:
    listing = result.listing
    for name, entity in [*(("", each) for each in result.entities), *result.field_entities]:
        text = listing.fields[name] if name else listing.text
        written = " ".join(text[entity.start : entity.end].split())
        cells = (
            listing.id,
            _kind_shown(entity),
            entity.value or ("(in doubt)" if kind_of(entity.type) else ""),
            written if len(written) <= _WRITTEN_WIDTH else written[: _WRITTEN_WIDTH - 1] + "…",
            f"{name} {entity.start}-{entity.end}".lstrip(),
            result.source or "",
        )
        yield [printable(cell) for cell in cells]
