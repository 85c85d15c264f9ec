"""An evaluation's figures as rows of text, for the terminal and the page alike."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tabulate import tabulate

from redshank.evaluate.metrics import FIGURES
from redshank.evaluate.tally import LEVELS
from redshank.output import printable
from redshank.text import counted

Figures = Mapping[str, Any]
_HEADINGS = ("Precision", "Recall", "F1", "F0.5", "F2", "F3")
_KEYS_SHOWN = 20
_BASIC = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
_PROTOCOL_COLUMNS = {
    "conversations": {**_BASIC, "f05": "F0.5"},
    "authors": {**_BASIC, "f05": "F0.5"},
    "lines": {**_BASIC, "f3": "F3", "macro_f1": "Macro F1"},
    "": {"speed": "Speed", "f_latency": "F_latency"},
}


class TextTable(NamedTuple):
    """A table whose first column names the row. A cell's second line may have its interval."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


def tables(result: Figures) -> list[TextTable]:
    """The tables for a `result` from `Evaluation.to_dict`, leaving out the empty ones."""
    spans = result["intervals"] or {}
    found = [_levels(result, spans)]
    if result["conversations"]:
        found.append(_earliness(result, spans))
    if bands := result["false_alarms_by_length"]:
        found.append(_false_alarms(bands))
    if lines := result["lines"]:
        found += [_line_summary(lines, spans.get("lines") or {}), _labels(lines["labels"])]
    return [table for table in found if table.rows]


def evaluation_text(result: Figures) -> str:
    parts = [f"{printable(result['model'])}: {scope(result)}", *map(as_text, tables(result))]
    return "\n\n".join(parts) + "\n"


def scope(result: Figures) -> str:
    text = f"{result['chats']:,} chats, {result['messages']:,} messages."
    if spans := result["intervals"]:
        text += f" Ranges are {spans['confidence']:.0%} bootstrap intervals."
    return text


def as_text(table: TextTable) -> str:
    rows = [[printable(name), *cells] for name, *cells in table.rows]
    align = ("left", *["right"] * (len(table.headings) - 1))
    return tabulate(rows, table.headings, disable_numparse=True, colalign=align)


def _cell(figures: Figures, spans: Figures, name: str, form: str = ".3f") -> str:
    if figures[name] is None:
        return "none"
    text = format(figures[name], form)
    if span := spans.get(name):
        form = ".2f" if form == ".3f" else ",.0f"
        text += f"\n{span[0]:{form}}–{span[1]:{form}}"
    return text


def _levels(result: Figures, spans: Figures) -> TextTable:
    rows = [
        [
            level.capitalize(),
            *(_cell(figures, spans.get(level) or {}, name) for name in FIGURES),
            f"{figures['support']:,}",
        ]
        for level in LEVELS
        if (figures := result[level])
    ]
    return TextTable("What was found", ("Level", *_HEADINGS, "Positives"), rows)


def _earliness(result: Figures, spans: Figures) -> TextTable:
    cells = [_cell(result, spans, name) for name in ("speed", "f_latency")]
    row = ["Correct alerts", *cells, _cell(result, spans, "median_latency", ",g")]
    return TextTable("Earliness", ("", "Speed", "F_latency", "Median latency"), [row])


def _false_alarms(bands: Sequence[Figures]) -> TextTable:
    rows = [
        [
            f"{band['min_messages']} "
            + (f"to {band['max_messages']}" if band["max_messages"] else "or more"),
            f"{band['chats']:,}",
            f"{band['alerts']:,}",
            f"{band['rate']:.1%}",
            f"{band['upper_rate']:.1%}",
        ]
        for band in bands
    ]
    headings = ("Messages", "Negative chats", "False alarms", "Rate", "At most (95%)")
    return TextTable("False alarms by chat length", headings, rows)


def _line_summary(lines: Figures, spans: Figures) -> TextTable:
    cells = [_cell(lines, spans, name) for name in ("macro_f1", "two_class_f1", "accuracy")]
    return TextTable("Lines", ("", "Macro F1", "Two-class F1", "Accuracy"), [["Lines", *cells]])


def _labels(labels: Mapping[str, Figures]) -> TextTable:
    rows = [
        [label, *(_cell(figures, {}, name) for name in FIGURES[:3]), f"{figures['support']:,}"]
        for label, figures in labels.items()
    ]
    return TextTable("Line labels", ("Label", *_HEADINGS[:3], "Lines"), rows)


def overlap_warnings(overlap: Mapping[str, Sequence[str]] | None) -> list[str]:
    warnings = []
    for kind, keys in (overlap or {}).items():
        if keys:
            names = ", ".join(keys[:_KEYS_SHOWN])
            if len(keys) > _KEYS_SHOWN:
                names += f" and {len(keys) - _KEYS_SHOWN:,} more (--json lists all)"
            warnings.append(
                f"In both the training and the test data, which flatters the figures: "
                f"{counted(len(keys), kind.removesuffix('s'))}: {names}."
            )
    return warnings


def protocol_text(result: Figures) -> str:
    """Lay out for a terminal the `result` that `evaluate training --json` gives."""
    variants = {"All features": result}
    variants |= {f"Without {group}": found for group, found in result["ablation"].items()}
    seeds, folds = len(result["runs"]), len(result["runs"][0]["folds"])
    spread = "deviation" if seeds > 1 or not folds else "fold_deviation"
    parts = [f"{result['method']}, {counted(seeds, 'seed')}"]
    if folds:
        parts[0] += f", pooled over {folds} folds"
    if seeds > 1 or folds:
        parts[0] += f". ± is the standard deviation over the {'seeds' if seeds > 1 else 'folds'}"
    parts[0] += "."
    for level, columns in _PROTOCOL_COLUMNS.items():
        if not result[level or "conversations"]:
            continue
        rows = []
        for name, found in variants.items():
            means, deviations = (each[level] if level else each for each in (found, found[spread]))
            cells = (mean_and_deviation(means[key], deviations[key], ".3f") for key in columns)
            rows.append([name, *cells])
        headings = [level.capitalize() or "Earliness", *columns.values()]
        parts.append(as_text(TextTable("", headings, rows)))
    return "\n\n".join(parts) + "\n"


def mean_and_deviation(mean: float | None, deviation: float | None, form: str) -> str:
    if mean is None:
        return "none"
    return f"{mean:{form}}" + ("" if deviation is None else f" ± {deviation:{form}}")
