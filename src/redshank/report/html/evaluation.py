"""An evaluation as one page: its tables, and the four plots of the papers."""

from collections.abc import Iterator
from typing import TextIO

from redshank.report.html.page import write_page
from redshank.report.html.plots import Axis, Plot, histogram, steps
from redshank.report.terminal.evaluation import Figures, overlap_warnings, scope, tables

_SKEPTICISM = Axis("Skepticism", 10, 1)
_NAMES = {
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "speed": "Speed",
    "f_latency": "F_latency",
}


def write_evaluation(stream: TextIO, result: Figures) -> None:
    """Write the page for the `result` that `evaluate chat --json` gives. It holds no chat text."""
    write_page(
        stream,
        "evaluation.html",
        styles=["evaluation.css"],
        model=result["model"],
        scope=scope(result),
        warnings=overlap_warnings(result["overlap"]),
        notes=result["notes"],
        tables=tables(result),
        plots=list(_plots(result)),
    )


def _plots(result: Figures) -> Iterator[Plot]:
    if result["latencies"]:
        yield _latency(result)
    if result["conversations"] and result["conversations"]["support"]:
        yield from (_sweep(result), _precision_recall(result), _by_characters(result))


def _latency(result: Figures) -> Plot:
    bars, beyond = histogram(result["latencies"])
    caption = f"When the correct alerts came, {len(result['latencies']):,} in all."
    if beyond:
        caption += f" Past the edge: {beyond:,}, the last at message {max(result['latencies']):,}."
    return Plot(
        "Latency",
        caption,
        Axis.covering("Messages until the alert", bars[-1][1], 1),
        Axis.covering("Chats", max(height for _, _, height in bars), 1),
        bars=bars,
        mark=(result["median_latency"], f"median {result['median_latency']:,g}"),
    )


def _sweep(result: Figures) -> Plot:
    sweep = result["sweep"]
    # One that learned from line labels alone alerts by the signs, whose thresholds pass 1.
    is_window = result["method"] == "window" and result["threshold"] <= 1
    axis = _SKEPTICISM if is_window else Axis.covering("Threshold", sweep[-1]["threshold"])
    scale = axis.top if is_window else 1
    return Plot(
        f"{axis.title} sweep",
        "Conversations, at each setting that was measured. With no correct alert there is no "
        "precision or speed to show. A setting chosen here is tuned on this data, and needs a "
        "fresh test.",
        axis,
        Axis("Score"),
        {
            title: [(point["threshold"] * scale, point[name]) for point in _having(name, sweep)]
            for name, title in _NAMES.items()
        },
        is_joined=False,
        mark=(result["threshold"] * scale, "this model"),
    )


def _precision_recall(result: Figures) -> Plot:
    curve, own = result["precision_recall"], result["conversations"]
    share = own["support"] / (own["support"] + own["false_positives"] + own["true_negatives"])
    return Plot(
        "Precision and recall",
        f"Average precision is {curve['average_precision']:.3f}, and the dot is this model. "
        f"{share:.1%} of these chats are positive; where fewer are, precision is lower.",
        Axis("Recall"),
        Axis("Precision"),
        {"Precision": steps([(point["recall"], point["precision"]) for point in curve["points"]])},
        dot=(own["recall"], own["precision"]),
    )


def _by_characters(result: Figures) -> Plot:
    return Plot(
        "The start of each chat",
        "Conversations, by the alerts that came within that share of their characters.",
        Axis("Characters read", 100, 10, "%"),
        Axis("Score"),
        {
            _NAMES[name]: [
                (at["percent"], at[name]) for at in _having(name, result["by_characters"])
            ]
            for name in ("f1", "precision", "recall")
        },
    )


def _having(name: str, points: list[Figures]) -> list[Figures]:
    """The points that have this figure. The others hold a 0 that stands for a ratio of nothing."""
    if name in ("speed", "f_latency"):
        return [point for point in points if point["median_latency"] is not None]
    return [point for point in points if name != "precision" or point["recall"]]
