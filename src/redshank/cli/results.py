"""Writing a command's rows: JSON Lines, packed or not, or Parquet, as the file's name says."""

import gzip
from collections.abc import Iterable
from pathlib import Path

import click

from redshank.cli.common import results_stream
from redshank.extras import require_extra

_PLAIN = (".jsonl", ".ndjson")
_PACKED = ".gz"
_PARQUET = ".parquet"


def _writable(ctx: click.Context, option: click.Parameter, output: Path | None) -> Path | None:
    if _ends(output, _PARQUET):
        require_extra("parquet", "Writing Parquet")
    return output


rows_output_option = click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    metavar="FILE",
    callback=_writable,
    help="Write the results to FILE, readable by you alone. A name that ends in .jsonl, .jsonl.gz "
    "or .parquet chooses that format.",
)


def names_rows(output: Path | None) -> bool:
    """Whether the name of `output` asks for rows, and so rules out a table."""
    return _ends(output, (*_PLAIN, _PACKED, _PARQUET))


def names_binary(output: Path | None) -> bool:
    return _ends(output, (_PACKED, _PARQUET))


def write_rows(output: Path | None, lines: Iterable[str], kind: str) -> None:
    """Write the JSON Lines in `pieces` as the output's name asks. `kind` names a Parquet schema."""
    with results_stream(output) as stream:
        if _ends(output, _PARQUET):
            from redshank.report.parquet import write_parquet

            write_parquet(stream.buffer, lines, kind)
        elif _ends(output, _PACKED):
            # With no name and no time, the same rows give the same bytes.
            with gzip.GzipFile("", "wb", 6, stream.buffer, mtime=0) as packed:
                packed.writelines(line.encode() for line in lines)
        else:
            stream.writelines(lines)
        stream.flush()


def _ends(output: Path | None, suffixes: str | tuple[str, ...]) -> bool:
    return output is not None and output.name.lower().endswith(suffixes)
