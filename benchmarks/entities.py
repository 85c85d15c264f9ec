"""Trained taggers: WNUT-17, what export costs, and an entity at the end of a long document.

Finished models stay in --models, and a second run trains only those that are missing.
"""

import argparse
import random
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from tabulate import tabulate

from redshank.corpora.entities import LabelledText, read_labelled
from redshank.errors import ModelError
from redshank.evaluate.entities import score_entities
from redshank.models.folder import ModelFolder
from redshank.tagger import Tagger
from redshank.tagger.model import KIND
from redshank.train.entities import EntityOptions, train_entities
from redshank.train.job import public_name
from tests.taggers import FAMILIES, WORDS, labelled, listings, tiny_encoder, tiny_options

WNUT_ENCODERS = (
    "FacebookAI/roberta-base",
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/all-MiniLM-L12-v2",
)
PAPER_ENCODERS = {
    "albert": "albert/albert-base-v2",
    "bert": "google-bert/bert-base-cased",
    "big_bird": "google/bigbird-roberta-base",
    "canine": "google/canine-c",
    "gpt2": "openai-community/gpt2",
    "longformer": "allenai/longformer-base-4096",
    "roberta": "FacebookAI/roberta-base",
    "xlnet": "xlnet/xlnet-base-cased",
}
LONG_TOKENS = 20_000


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def trained(
    train: Sequence[LabelledText], dev: Sequence[LabelledText], out: Path, options: EntityOptions
) -> ModelFolder:
    if out.exists():
        folder = ModelFolder.open(out, KIND)
        wanted = asdict(options) | {"encoder": public_name(options.encoder)}
        if folder.provenance["options"] == wanted:
            return folder
    started = time.process_time()
    folder = train_entities(train, dev, out, options, say)
    say(f"{out.name}: {(time.process_time() - started) / 60:.1f} core-minutes")
    return folder


def export_figures(folder: ModelFolder) -> dict[str, object]:
    dev = folder.provenance["dev"]
    return {
        "Saved as": folder.settings["runtime"],
        "Dev F1, torch": dev["torch_strict_f1"],
        "Dev F1, saved": dev["strict_f1"],
        "Agreement": dev.get("agreement"),
    }


def wnut(data: Path, models: Path, encoders: Sequence[str], epochs: int) -> None:
    def read(part: str) -> list[LabelledText]:
        return read_labelled(data / "entities" / "wnut17" / f"{part}.jsonl", "codepoints")

    train, dev = read("train"), read("dev")
    folders = {
        name: trained(
            train,
            dev,
            models / f"wnut-{Path(name).name}",
            EntityOptions(encoder=name, epochs=epochs),
        )
        for name in encoders
    }
    rows = [{"Encoder": name, **export_figures(folder)} for name, folder in folders.items()]
    print(tabulate(rows, "keys", "github", floatfmt=".3f"))
    winner = max(folders, key=lambda name: folders[name].provenance["dev"]["strict_f1"])
    test, tagger = read("test"), Tagger(folders[winner])
    started = time.process_time()
    found = tagger.find_many([text.text for text in test])
    rate = len(test) / (time.process_time() - started)
    scores = score_entities(test, found)
    print(f"\n{winner} on test, at {rate:.0f} texts a core-second:")
    classes = {**scores.classes, "all": scores.micro}
    table = [(name, one.support, one.strict_f1, one.f1) for name, one in classes.items()]
    print(
        tabulate(table, ("Type", "Entities", "Strict F1", "Paper's F1"), "github", floatfmt=".3f")
    )


def finds_the_end(folder: ModelFolder) -> bool:
    """Whether the last entity found is the one in the last characters of a long document."""
    tagger, rng = Tagger(folder), random.Random(0)
    words: list[str] = []
    while len(tagger.splitter.split(" ".join(words)).ids) < LONG_TOKENS:
        words += rng.choices(WORDS, k=500)
    document = labelled("🛋️ " + " ".join(words) + " call ", ("202-555-0143", "Phone"))
    (found,) = tagger.find_many([document.text])
    return score_entities([document], [found[-1:]]).micro.strict_f1 == 1


def long_documents(models: Path, families: Sequence[str], real: bool) -> None:
    train, dev, rows = listings(160), listings(40, 1), []
    for family in families:
        if real:
            options = EntityOptions(encoder=PAPER_ENCODERS[family], epochs=2, batch_size=8)
        else:
            options = tiny_options(tiny_encoder(models / f"encoder-{family}", family))
        try:
            folder = trained(train, dev, models / f"{'real' if real else 'tiny'}-{family}", options)
        except ModelError as error:
            say(f"{family}: {error}")
            continue
        row = {"Encoder": options.encoder if real else family, **export_figures(folder)}
        rows.append(row | {"Last entity found": finds_the_end(folder)})
        say(str(rows[-1]))
    print(tabulate(rows, "keys", "github", floatfmt=".3f"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds entities/")
    parser.add_argument("--models", type=Path, required=True, help="where to keep the taggers")
    parser.add_argument("--part", action="append", choices=("wnut", "tiny", "real"))
    parser.add_argument("--encoder", action="append", help="for the wnut part")
    parser.add_argument("--epochs", type=int, default=3, help="for the wnut part")
    parser.add_argument("--family", action="append", choices=FAMILIES, help="for the other two")
    args = parser.parse_args()
    for part in args.part or ("tiny", "real", "wnut"):
        if part == "wnut":
            wnut(args.data, args.models, args.encoder or WNUT_ENCODERS, args.epochs)
        else:
            long_documents(args.models, args.family or FAMILIES, part == "real")


if __name__ == "__main__":
    main()
