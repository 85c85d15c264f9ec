"""`redshank evaluate entities`: score a tagger, or a file of predictions, against gold spans."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import click

from redshank.cli.common import (
    notice,
    output_option,
    refuse_overwriting,
    region_option,
    report_option,
    results_stream,
)
from redshank.cli.entity_data import (
    add_option,
    merge_option,
    note,
    offsets_option,
    refuse_without,
    tagger_option,
)
from redshank.cli.labelled import json_option
from redshank.contacts.extraction import Extraction
from redshank.corpora.annotations.merging import Merge, merged, renamed
from redshank.corpora.entities import LabelledText, read_predictions, read_together
from redshank.evaluate.entities import EntityScores, score_entities
from redshank.output import json_line, private_file
from redshank.readers.documents import Listing
from redshank.records import Entity


@click.command()
@click.argument("gold_file", metavar="GOLD")
@tagger_option
@click.option(
    "--predictions", metavar="FILE", help="Entities for each text of GOLD, in the same order."
)
@offsets_option
@merge_option
@region_option
@add_option
@json_option
@output_option
@report_option(help="Also write a self-contained page that shows each error in its text.")
@click.pass_context
def entities(
    ctx: click.Context,
    gold_file: str,
    model: Path | None,
    predictions: str | None,
    offsets: str,
    merge: Merge,
    region: str,
    add: str,
    as_json: bool,
    output: Path | None,
    report: Path | None,
) -> None:
    """Score what `extract --model` finds, or any predictions, against the labelled text in GOLD.

    Example: redshank evaluate entities test.jsonl --model my-tagger --report errors.html
    """
    from redshank.report.html.entity_errors import write_errors
    from redshank.report.terminal.entities import scores_text

    if (model is None) == (predictions is None):
        raise click.UsageError("Give either --model or --predictions.")
    for name in ("add", "region"):
        refuse_without(ctx, name, "--model", model)
    source = str(model or predictions)
    refuse_overwriting([gold_file, source], output, report)
    extraction = Extraction(region, model, add)
    # A rule that the gold does not need may be meant for the predictions.
    (gold,) = read_together([gold_file], offsets, merge, note, other_labels=merge)
    # Both are opened before the long work, so that a mistyped folder is found at once.
    with (
        results_stream(output) as stream,
        private_file(report) if report else nullcontext() as page,
    ):
        if model:
            predicted = [merged(found, merge) for found in _extracted(extraction, gold)]
        else:
            predicted = read_predictions(source, gold, offsets, merge, note)
        scores = score_entities(gold, predicted)
        notes = _label_notes(gold, predicted)
        if tagger := extraction.tagger:
            notes += _unlearned(scores, {renamed(label, merge) for label in tagger.labels})
        if page:
            write_errors(page, Path(source).name, gold, scores, notes)
        stream.write(json_line(scores.to_dict()) if as_json else scores_text(scores))
        stream.flush()
    for text in notes:
        note(text)
    if report:
        notice(f"Wrote the report to {report}.")


def _extracted(extraction: Extraction, gold: Sequence[LabelledText]) -> list[list[Entity]]:
    from tqdm import tqdm

    results = extraction.results((Listing("", text.text), None) for text in gold)
    bar = tqdm(results, total=len(gold), unit=" texts", delay=2, leave=False, disable=None)
    return [result.entities for result in bar]


def _unlearned(scores: EntityScores, labels: set[str]) -> list[str]:
    unmet = (name for name, found in scores.classes.items() if not found.counts["predicted"])
    if not (unknown := [name for name in unmet if name not in labels]):
        return []
    return [
        f"In the gold, and unknown to the tagger: {', '.join(unknown)}. "
        "If it was trained with --merge, give the same here."
    ]


def _label_notes(gold: Sequence[LabelledText], predicted: Sequence[Sequence[Entity]]) -> list[str]:
    theirs = {entity.type for entities in predicted for entity in entities}
    ours = {entity.type for text in gold for entity in text.entities}
    if not ours:
        return ["The gold has no entities, so every figure is 0."]
    if strays := sorted(theirs - ours):
        return [
            f"Predicted, and never in the gold: {', '.join(strays)}. "
            "--merge OLD=NEW renames a label, and --merge OLD= leaves it out."
        ]
    return []
