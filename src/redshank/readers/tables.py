"""CSV and TSV as people save them: find the separator and the header, and name the cells."""

import csv
import io
import re
import tomllib
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from itertools import islice

from redshank.errors import InputError
from redshank.readers.account import BLANK, HEADING, Account
from redshank.readers.decoding import text_lines
from redshank.readers.files import InputFile
from redshank.readers.limits import MAX_TITLE_ROWS
from redshank.readers.options import ReadOptions
from redshank.readers.quoting import Rows, Shape
from redshank.readers.spool import lots_of
from redshank.readers.streams import CHUNK

COLUMN_WORDS: dict[str, dict[str, list[str]]] = tomllib.loads(
    files(__package__).joinpath("columns.toml").read_text("utf-8")
)
TABLE_SUFFIXES = (".csv", ".tsv", ".tab")

Sample = Callable[[], list[list[str]]]
"""Gives the whole rows at the start of a table."""

_SEPARATORS = "\t,;|"
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^\w\r\n" ])"?[,;\t]*[\r\n]', re.IGNORECASE)
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


@dataclass(frozen=True, slots=True)
class Schema:
    """What to look for in a header.

    `headers` gives each field's spellings, best first; case, accents, spaces and punctuation do
    not count. A header has at least one field from each group in `required`. Surplus separators
    in a row are taken as part of `text`, if that is the last column. `by_values` may amend the
    fields found, given the header's cells, the first rows and the fields that the user chose.
    """

    headers: Mapping[str, Sequence[str]]
    required: Sequence[Sequence[str]]
    by_values: Callable[[dict[str, int], Sequence[str], Sample, Collection[str]], None] | None = (
        None
    )


@dataclass(frozen=True, slots=True)
class Header:
    """A row that names columns, on lines `line` to `last_line`. `columns` maps fields to cells."""

    separator: str
    line: int
    last_line: int
    cells: Sequence[str]
    columns: Mapping[str, int]
    missing: Sequence[str]


def find_header(start: str, schema: Schema, options: ReadOptions) -> Header | None:
    """The first row that has the required columns, which recognises a table."""
    header = nearest_header(start, schema, options)
    return header if header and not header.missing else None


def nearest_header(start: str, schema: Schema, options: ReadOptions) -> Header | None:
    """The first row that has the required columns, or else the row that names the most."""
    # The first whole header wins, not the fullest: a later one could be inside somebody's text.
    return min(
        _headers(start[:CHUNK], schema, options.columns),
        key=lambda each: (len(each.missing), 0 if each.missing else each.line, -len(each.columns)),
        default=None,
    )


def header_error(file: InputFile, start: str, schema: Schema, options: ReadOptions) -> InputError:
    """Why `find_header` found nothing."""
    header = nearest_header(start, schema, options)
    missing = header.missing if header else [group[0] for group in schema.required]
    wanted = " or ".join(
        f'"{options.columns[name]}"' if name in options.columns else f"the {name}"
        for name in missing
    )
    flags = " ".join(f"--column {name}=HEADER" for name in missing)
    remedy = f"Add a header row, or give the header's own spelling with {flags}"
    return file.error(f"has no column for {wanted}", remedy, header.line if header else 1)


def table_rows(
    file: InputFile, schema: Schema, options: ReadOptions, account: Account
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells by field. Title, blank and bad rows go into the account."""
    fields, rows = _table(file, schema, options, account)
    for number, cells in rows:
        yield number, {name: cells[at].strip() if trim else cells[at] for name, at, trim in fields}


def table_columns(
    file: InputFile, schema: Schema, options: ReadOptions, account: Account
) -> Iterator[tuple[Sequence[int], dict[str, Sequence[str]]]]:
    """The same rows, many at a time: their lines, and each field's cells."""
    fields, rows = _table(file, schema, options, account)
    for lot in lots_of(rows, lambda row: len("".join(row[1]))):
        numbers, cells = zip(*lot, strict=True)
        columns = list(zip(*cells, strict=False))
        yield (
            numbers,
            {
                name: list(map(str.strip, columns[at])) if trim else columns[at]
                for name, at, trim in fields
            },
        )


def _table(
    file: InputFile, schema: Schema, options: ReadOptions, account: Account
) -> tuple[list[tuple[str, int, bool]], Iterator[tuple[int, list[str]]]]:
    """Each field, its place and whether to trim it; and each row's line and cells."""
    lines = text_lines(file, options.encoding, account)
    top = list(_within(lines, CHUNK))
    text = "".join(top)
    header = find_header(text, schema, options)
    if header is None:
        raise header_error(file, text, schema, options)
    _note_rivals(file, header, schema, options, account)
    for line in top[: header.line - 1]:
        account.left_out[HEADING if line.strip(_SEPARATORS + ' "\n') else BLANK] += 1
    names = [cell.strip() for cell in header.cells]
    is_padded = names != list(header.cells)
    if any(cell.partition("\n")[2].count(header.separator) >= len(names) - 1 > 0 for cell in names):
        problem = "has a quote in its header that runs on over rows"
        raise file.error(problem, "Remove the quote", header.line)
    is_spaced = any(cell.startswith(" ") for cell in header.cells[1:])
    shape = Shape(header.separator, len(names), header.columns, is_spaced)
    rows = Rows(file, shape, account, options.multiline).read(
        top[header.last_line :], lines, header.last_line
    )
    fields = [(field, at, field != "text" or is_padded) for field, at in header.columns.items()]
    return fields, _filled(file, header, rows, account)


def _filled(
    file: InputFile, header: Header, rows: Iterator[tuple[int, list[str]]], account: Account
) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each with a cell under every header."""
    names = [cell.strip() for cell in header.cells]
    width, at = len(names), min(header.columns.values())
    for number, cells in rows:
        if len(cells) == width and cells[at].strip().lstrip("\ufeff") not in ("", names[at]):
            yield number, cells
            continue
        stripped = [cell.strip().lstrip("\ufeff") for cell in cells]
        if not any(stripped):
            account.left_out[BLANK] += 1
            continue
        if stripped == names:  # Joined files and printed pages repeat the header.
            account.left_out[HEADING] += 1
            continue
        if len(cells) > len(names) and any(stripped[len(names) :]):
            if header.columns.get("text") != len(names) - 1:
                problem = f"has {len(cells)} cells, but the header has {len(names)}"
                remedy = "Put quotes around any cell that holds the separator"
                account.bad_row(file.error(problem, remedy, number))
                continue
            cells[len(names) - 1] = header.separator.join(cells[len(names) - 1 :])
        elif len(cells) < len(names):
            cells += [""] * (len(names) - len(cells))
        yield number, cells


def first_rows(start: str, separator: str, after: int, width: int) -> list[list[str]]:
    """The rows of the right width in `start`, after line `after`, for judging what columns hold."""
    lines = islice(io.StringIO(start[:CHUNK], newline=None), after, None)
    # Line by line, so that a stray quote hides only its own row.
    rows = (next(csv.reader([line], delimiter=separator)) for line in lines)
    whole = (row for row in rows if width // 2 < len(row) <= width)
    return [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in whole]


def label_of(cell: str) -> str:
    """A header as it is compared: in small letters, with no remark, accent or punctuation."""
    return _loose(_REMARK.sub("", cell))


def _within(lines: Iterator[str], size: int) -> Iterator[str]:
    """Lines, up to the one that passes `size` characters."""
    for line in lines:
        yield line
        if (size := size - len(line)) < 0:
            return


def _loose(name: str) -> str:
    return (
        "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold())) or name.strip()
    )


def _headers(start: str, schema: Schema, chosen: Mapping[str, str]) -> Iterator[Header]:
    spellings = {field: [_loose(name)] for field, name in chosen.items()}
    for field, names in schema.headers.items():
        spellings.setdefault(field, [_loose(name) for name in names])
    declared, last = _DECLARED_SEPARATOR.match(start), len(start) + 1
    for separator in (declared[1] if declared else "") + _SEPARATORS:
        reader = csv.reader(io.StringIO(start, newline=None), delimiter=separator)
        line = 1
        for cells in islice(reader, MAX_TITLE_ROWS + 1):
            if line > last:  # It could not win over a whole header above it.
                break
            if columns := _columns(cells, spellings):
                if schema.by_values and "text" in columns:
                    sample = partial(first_rows, start, separator, reader.line_num, len(cells))
                    schema.by_values(columns, cells, cache(sample), chosen)
                missing = [field for field in chosen if field not in columns]
                for group in schema.required:
                    if not any(field in columns or field in missing for field in group):
                        missing.append(group[0])
                yield Header(separator, line, reader.line_num, cells, columns, missing)
                if not missing:
                    last = line
                    break
            line = reader.line_num + 1


def _columns(cells: Sequence[str], spellings: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Earlier fields choose first. A remark, as in `Time (UTC)`, may be ignored."""
    positions: dict[str, int] = {}
    for at, cell in enumerate(cells):
        positions.setdefault(_loose(cell), at)
    for at, cell in enumerate(cells):
        positions.setdefault(label_of(cell), at)
    positions.pop("", None)
    columns: dict[str, int] = {}
    for field, names in spellings.items():
        found = [positions[name] for name in names if name in positions]
        if free := [at for at in found if at not in columns.values()]:
            columns[field] = free[0]
    return columns


def _note_rivals(
    file: InputFile, header: Header, schema: Schema, options: ReadOptions, account: Account
) -> None:
    if "text" not in header.columns or "text" in options.columns:
        return
    names = {_loose(name) for name in schema.headers["text"]}
    unused = (cell for at, cell in enumerate(header.cells) if at not in header.columns.values())
    if any(label_of(cell) in names for cell in unused):
        account.notices.append(
            f"{file.name}: several columns could be the text, and column "
            f"{header.columns['text'] + 1} was read. Choose another with --column text=HEADER."
        )
