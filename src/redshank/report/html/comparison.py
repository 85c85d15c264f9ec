"""A comparison of encoders, as tables for a terminal and as one page. It holds no users' text."""

from typing import TextIO

from redshank.output import printable
from redshank.report.html.page import write_page
from redshank.report.html.plots import Axis, Plot
from redshank.report.terminal.evaluation import Figures, TextTable, as_text

_FIGURES = {"precision": "Precision", "recall": "Recall", "f1": "F1", "strict_f1": "Strict F1"}
_SIDES = ("validation", "training")


def comparison_text(result: Figures) -> str:
    """Lay out for a terminal the `result` that `compare entities --json` gives."""
    tables = (f"{printable(table.title)}\n{as_text(table)}" for table in _tables(result))
    return "\n\n".join([_scope(result), *tables]) + "\n"


def write_comparison(stream: TextIO, result: Figures) -> None:
    write_page(
        stream,
        "comparison.html",
        styles=["evaluation.css"],
        scope=_scope(result),
        tables=_tables(result),
        curve=_curve(result) if result["learning_curve"] else None,
    )


def _scope(result: Figures) -> str:
    return (
        f"{result['folds']} folds of {result['texts']:,} texts, with the "
        f"{result['options']['preset']} preset. Precision, recall and F1 give half credit for a "
        "partial match."
    )


def _tables(result: Figures) -> list[TextTable]:
    tables = [*(_folds(result, side) for side in _SIDES), _tokenizers(result), _classes(result)]
    return [*tables, _points(result)] if result["learning_curve"] else tables


def _folds(result: Figures, side: str) -> TextTable:
    ranked = sorted(result["encoders"], key=lambda row: -row["validation"]["f1"]["mean"])
    rows = [
        [row["encoder"], *("{mean:.3f} ({deviation:.3f})".format(**row[side][n]) for n in _FIGURES)]
        for row in ranked
    ]
    title = f"{side.capitalize()} texts: mean (standard deviation) over the folds"
    return TextTable(title, ["Encoder", *_FIGURES.values()], rows)


def _tokenizers(result: Figures) -> TextTable:
    rows = [
        [
            row["encoder"],
            row["tokenizer"],
            f"{row['vocabulary']:,}",
            f"{row['context']:,}" if row["context"] else "no limit",
            f"{row['truncated']:,}",
            f"{row['unknown_tokens']:,}",
        ]
        for row in result["tokenizers"]
    ]
    headings = ["Encoder", "Tokenizer", "Vocabulary", "Context", "Longer texts", "Unknown tokens"]
    return TextTable(
        "Tokenizers. Texts longer than the context are read in windows", headings, rows
    )


def _classes(result: Figures) -> TextTable:
    test = result["test"]
    ranked = sorted(test["classes"].items(), key=lambda item: -item[1]["f1"])
    rows = [
        [label, *(f"{scores[name]:.3f}" for name in _FIGURES), f"{scores['support']:,}"]
        for label, scores in [*ranked, ("All (micro)", test)]
    ]
    title = f"{result['best']} on {test['texts']:,} test texts"
    return TextTable(title, ["Class", *_FIGURES.values(), "Entities"], rows)


def _points(result: Figures) -> TextTable:
    rows = [
        [f"{point['texts']:,}", *(f"{point[side]['f1']:.3f}" for side in _SIDES)]
        for point in result["learning_curve"]
    ]
    headings = ["Training texts", "Validation F1", "Training F1"]
    return TextTable("Learning curves, on the first fold", headings, rows)


def _curve(result: Figures) -> Plot:
    points = result["learning_curve"]
    return Plot(
        "Learning curves",
        f"{result['best']}, on the first fold. If validation is still rising at the right, "
        "labelling more texts should help.",
        Axis.covering("Training texts", points[-1]["texts"], 1),
        Axis("F1"),
        {side.capitalize(): [(p["texts"], p[side]["f1"]) for p in points] for side in _SIDES},
    )
