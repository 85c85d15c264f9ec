"""`redshank link`: group the documents and chat authors that share a contact."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import click

from redshank import links as linking
from redshank.cli.clustering import Cluster, cluster_options
from redshank.cli.common import (
    notice,
    refuse_overwriting,
    region_option,
    results_stream,
)
from redshank.cli.entity_data import tagger_option
from redshank.cli.extract import selectors_option
from redshank.cli.reading import finish, reading_options, with_progress
from redshank.cli.results import names_rows, rows_output_option, write_rows
from redshank.links import CAUTION, Collector, Key, Record, Typed
from redshank.links.graphml import write_graphml
from redshank.links.rows import group_rows, hub_rows, text_set_rows, write_csv
from redshank.output import check_writable, json_line, private_file
from redshank.readers import ReadOptions
from redshank.readers.documents import SiteSelectors
from redshank.readers.mixed import MixedReading
from redshank.records import Message
from redshank.report.html.links import write_report
from redshank.report.terminal.links import notes, summary, write_table
from redshank.text import counted

_Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _file_option(flag: str, name: str, purpose: str) -> _Decorator:
    return click.option(flag, name, type=click.Path(path_type=Path), metavar="FILE", help=purpose)


def _value_option(flag: str, name: str, purpose: str) -> _Decorator:
    return click.option(flag, name, metavar="VALUE", multiple=True, help=purpose)


@click.command()
@reading_options
@selectors_option
@region_option
@tagger_option
@_value_option("--seed", "seeds", "Show only what this phone, email or handle leads to.")
@_value_option("--hub", "hubs", "Never link by this value. Can be repeated.")
@_value_option("--not-hub", "not_hubs", "Link by this value, however common. Can be repeated.")
@click.option("--jsonl", is_flag=True, help="Print {group, records, evidence} for each group.")
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="With --jsonl, also print each set of similar texts and each hub.",
)
@rows_output_option
@_file_option("--csv", "csv_file", "Also write the evidence as CSV, safe in a spreadsheet.")
@_file_option("--graphml", "graphml", "Also write the graph as GraphML.")
@_file_option("--report", "report", "Also write one self-contained HTML page.")
@cluster_options
@click.pass_context
def link(
    ctx: click.Context,
    paths: tuple[str, ...],
    read_options: ReadOptions,
    selectors: Path | None,
    region: str,
    model: Path | None,
    seeds: tuple[str, ...],
    hubs: tuple[str, ...],
    not_hubs: tuple[str, ...],
    jsonl: bool,
    everything: bool,
    output: Path | None,
    csv_file: Path | None,
    graphml: Path | None,
    report: Path | None,
    cluster: Cluster | None,
) -> None:
    """Group the documents and chat authors that mention the same phone, email or handle.

    It reads all that `extract` and `scan` read, and the output of `extract --jsonl`.
    A link shows a shared contact or text, and nothing about consent or coercion.

    Example: redshank link examples/listings.jsonl --report links.html
    """
    inputs = [*paths, *(str(path) for path in (selectors, model) if path)]
    refuse_overwriting(inputs, output, csv_file, graphml, report)
    check_writable(output, csv_file, graphml, report)
    collector = Collector(region, model)
    typed = [[Typed(value, region) for value in values] for values in (seeds, hubs, not_hubs)]
    sites = SiteSelectors.load(selectors) if selectors else None
    reading = MixedReading(paths, read_options, sites)
    as_rows = jsonl or everything or names_rows(output)
    with ExitStack() as stack:
        _collect(reading, collector, cluster, model, output, stack)
        # When nothing can be read, earlier outputs are not replaced by empty ones.
        if not reading.account.files:
            ctx.exit(finish(reading))
        seed_keys, hub_keys, not_hub_keys = (
            _keys(flag, values, collector.records)
            for flag, values in zip(("--seed", "--hub", "--not-hub"), typed, strict=True)
        )
        links = linking.link(collector.records, hub_keys, not_hub_keys)
        if seeds:
            links = linking.follow(links, seed_keys)
        for path, write in ((csv_file, write_csv), (graphml, write_graphml)):
            if path:
                with private_file(path) as stream:
                    write(stream, links)
        if report:
            with private_file(report) as stream:
                write_report(stream, links, reading.account, read_options.date_order)
        if as_rows:
            weaker = chain(text_set_rows(links), hub_rows(links)) if everything else ()
            lines = map(json_line, chain(group_rows(links), weaker))
            write_rows(output, lines, "link --all" if everything else "link")
        else:
            with results_stream(output) as stream:
                write_table(stream, links)

    if collector.renamed:
        notice(f"note: {counted(collector.renamed, 'repeated id')} gained #2, #3 and so on.")
    for text in notes(links, with_hubs=as_rows or output is not None):
        notice(f"note: {text}")
    status = finish(reading)
    if as_rows or output:
        notice(f"{summary(links)} {CAUTION}")
    ctx.exit(status)


def _collect(
    reading: MixedReading,
    collector: Collector,
    cluster: Cluster | None,
    model: Path | None,
    output: Path | None,
    stack: ExitStack,
) -> None:
    """Give the collector all that is read. A cluster's work is kept until `stack` closes."""
    if cluster:
        from redshank.cluster.documents import Link
        from redshank.cluster.jobs import shared_path

        job = Link(collector.region, shared_path(model))
        reading.remote_parser = run = stack.enter_context(cluster.running(job, output))
        job.collect(run.entries(reading, with_progress(reading)), collector)
        return
    for item, source in with_progress(reading):
        if isinstance(item, Message):
            collector.add_message(item, source.file)
        else:
            collector.add_document(item, source.file)


def _keys(flag: str, values: Sequence[Typed], records: Sequence[Record]) -> list[Key]:
    keys = []
    for value in values:
        if not (found := value.among(records)):
            notice(f"note: no record mentions the {flag} value, read as {value}.")
        keys += found
    return keys
