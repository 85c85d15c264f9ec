"""A corpus's statistics, and two labellings' agreement, for a terminal."""

from collections.abc import Mapping
from typing import Any

from redshank.corpora.statistics import CLASSES
from redshank.output import printable
from redshank.report.terminal.evaluation import TextTable, as_text, mean_and_deviation

Figures = Mapping[str, Any]
_DISAGREEMENTS_SHOWN = 50


def statistics_text(sets: Mapping[str, Figures]) -> str:
    totals = ("conversations", "messages", "authors", "positive_authors", "labelled_lines")
    sizes = [[name, *(f"{found[key]:,}" for key in totals)] for name, found in sets.items()]
    classes = [
        [
            f"{name}: {kind}",
            f"{part['conversations']:,}",
            f"{part['conversations'] / found['conversations']:.2%}",
            mean_and_deviation(**part["messages"], form=",.0f"),
            mean_and_deviation(**part["words"], form=",.0f"),
        ]
        for name, found in sets.items()
        for kind in CLASSES.values()
        if (part := found[kind])["conversations"]
    ]
    labels = [
        [f"{name}: {label}", f"{number:,}"]
        for name, found in sets.items()
        for label, number in found["line_labels"].items()
    ]
    tables = (
        TextTable("", ("Set", *(key.replace("_", " ").capitalize() for key in totals)), sizes),
        TextTable("", ("Class", "Conversations", "Share", "Messages each", "Words each"), classes),
        TextTable("", ("Line label", "Lines"), labels),
    )
    return "\n\n".join(as_text(table) for table in tables if table.rows) + "\n"


def agreement_text(result: Figures) -> str:
    levels = {level: found for level, found in result.items() if found}
    named = {level.capitalize(): found for level, found in levels.items()}
    if lines := result["lines"]:
        named["Lines: any label"] = lines["any_label"]
        named |= {f"Lines: {label}": found for label, found in lines["labels"].items()}
    rows = [
        [
            name,
            "undefined" if found["kappa"] is None else f"{found['kappa']:.3f}",
            f"{found['agreement']:.1%}",
            f"{found['items']:,}",
        ]
        for name, found in named.items()
    ]
    text = [as_text(TextTable("", ("Level", "Cohen's kappa", "Agreement", "Items"), rows)), ""]
    for level, found in levels.items():
        if found["only_in_first"] or found["only_in_second"]:
            text.append(
                f"Left out of {level}: {found['only_in_first']:,} labelled only in the first file, "
                f"and {found['only_in_second']:,} only in the second."
            )
    differing = [item for found in levels.values() for item in found["disagreements"]]
    text.append(f"Disagreements: {len(differing):,}")
    text += map(_disagreement, differing[:_DISAGREEMENTS_SHOWN])
    if len(differing) > _DISAGREEMENTS_SHOWN:
        text.append(
            f"Not listed: {len(differing) - _DISAGREEMENTS_SHOWN:,}. --json lists them all."
        )
    return "\n".join(text) + "\n"


def _disagreement(item: Figures) -> str:
    place = ", ".join(
        f"{key} {item[key]}" for key in ("conversation", "author", "line") if key in item
    )
    first, second = (
        str(label) if isinstance(label, int) else "+".join(label) or "none"
        for label in (item["first"], item["second"])
    )
    return printable(f"  {place}: {first} against {second}")
