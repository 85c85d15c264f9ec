"""A paper's tables, with each published figure beside ours."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean, stdev
from typing import Any, NamedTuple

from tabulate import tabulate

from redshank.output import printable

OTHER_DATA = (
    "These files differ in size from the paper's corpus, so our figures are NOT COMPARABLE with "
    "the published ones. They show only that the protocol runs."
)


class Spread(NamedTuple):
    mean: float
    deviation: float | None


Figure = float | Spread | None


def spread_of(values: Sequence[float]) -> Spread:
    return Spread(fmean(values), stdev(values) if len(values) > 1 else None)


@dataclass(frozen=True)
class PaperRow:
    """Our figures and the published ones, by column. `skipped` says why we have none."""

    name: str
    ours: Mapping[str, Figure]
    published: Mapping[str, Figure]
    skipped: str | None


@dataclass
class PaperTable:
    title: str
    columns: Sequence[str]
    note: str | None = None
    skipped: str | None = None
    rows: list[PaperRow] = field(default_factory=list)

    def add(
        self,
        name: str,
        ours: Sequence[Figure] = (),
        published: Sequence[Figure] = (),
        skipped: str | None = None,
    ) -> None:
        def by_column(figures: Sequence[Figure]) -> dict[str, Figure]:
            return dict(zip(self.columns, figures, strict=True)) if figures else {}

        self.rows.append(PaperRow(name, by_column(ours), by_column(published), skipped))

    def text(self, paper: str) -> str:
        if self.skipped:
            return f"{self.title}\nSkipped: {self.skipped}"
        cells: list[list[str]] = []
        for row in self.rows:
            sides = [("ours", row.ours), (paper, row.published)]
            lines = [[side, *map(_shown, found.values())] for side, found in sides if found]
            if row.skipped:
                lines.insert(0, [f"skipped: {row.skipped}"])
            cells += [["" if i else printable(row.name), *line] for i, line in enumerate(lines)]
        body = tabulate(cells, ["", "", *self.columns], disable_numparse=True)
        return "\n".join(filter(None, [self.title, body, self.note]))


@dataclass(frozen=True)
class Report:
    """A paper's tables and the run's settings. If `comparable`, the corpus has the paper's size."""

    paper: str
    comparable: bool
    settings: Mapping[str, Any]
    tables: Sequence[PaperTable]

    def text(self) -> str:
        side = "paper" if self.comparable else "paper, other data"
        given = "; ".join(f"{name}: {value}" for name, value in self.settings.items())
        warning = [] if self.comparable else [OTHER_DATA]
        tables = (table.text(side) for table in self.tables)
        return (
            "\n\n".join([f"{self.paper}\n{printable(given)}", *warning, *tables, *warning]) + "\n"
        )

    def to_dict(self) -> dict[str, Any]:
        record = asdict(self)
        for table in record["tables"]:
            for figures in (row[side] for row in table["rows"] for side in ("ours", "published")):
                figures |= {k: v._asdict() for k, v in figures.items() if isinstance(v, Spread)}
        return record


def _shown(figure: Figure) -> str:
    if isinstance(figure, Spread):
        return " ±".join(_shown(part) for part in figure if part is not None)
    if figure is None:
        return "-"
    if isinstance(figure, int) or figure >= 100:
        return f"{figure:,.0f}"
    return f"{figure:.{4 if figure < 1 else 2}f}".rstrip("0").rstrip(".")
