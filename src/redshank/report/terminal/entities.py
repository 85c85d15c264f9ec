"""Counts of labels, and a tagger's scores, as tables."""

from collections import Counter
from collections.abc import Mapping

from redshank.evaluate.entities import OUTCOMES, EntityScores
from redshank.output import printable
from redshank.report.terminal.evaluation import Figures, TextTable, as_text

_FIGURES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "strict_f1": "Strict F1",
    "value_f1": "Value F1",
}
_TOTALS = {
    "entities": "All entities",
    "texts": "Texts",
    "texts_without_entities": "Texts with none",
}


def counts_text(sets: Mapping[str, Figures]) -> str:
    """A table of label counts, with a column for each of the `class_counts` in `sets`."""
    labels = sum((Counter(found["classes"]) for found in sets.values()), Counter[str]())
    rows = [
        [label, *(f"{found['classes'].get(label, 0):,}" for found in sets.values())]
        for label, _ in labels.most_common()
    ]
    rows += [
        [name, *(f"{found[key]:,}" for found in sets.values())] for key, name in _TOTALS.items()
    ]
    return as_text(TextTable("", ("Label", *map(printable, sets)), rows)) + "\n"


def scores_table(scores: EntityScores) -> TextTable:
    """A table of scores, the best class first and the micro average last, as in Table VI."""
    ranked = sorted(scores.classes.items(), key=lambda item: -item[1].f1)
    shown = [key for key in _FIGURES if key in scores.micro.to_dict()]
    rows = [
        [
            label,
            *(f"{figures[key]:.3f}" if key in figures else "" for key in shown),
            *(f"{figures[key]:,}" for key in OUTCOMES),
        ]
        for label, found in [*ranked, ("All (micro)", scores.micro)]
        for figures in [found.to_dict()]
    ]
    headings = ("Label", *map(_FIGURES.__getitem__, shown), *map(str.capitalize, OUTCOMES))
    return TextTable("Scores", headings, rows)


def scores_text(scores: EntityScores) -> str:
    return as_text(scores_table(scores)) + "\n"
