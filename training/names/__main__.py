"""Rebuilds the built-in tagger: python -m training.names --data DIR"""

import argparse
from dataclasses import asdict
from pathlib import Path

from redshank.contacts.tagging.names import LABELS, WINDOW, NameTagger
from redshank.models.folder import BUILT_IN, CARD, LICENSE, NETWORK, TOKENIZER, write_model_folder
from redshank.train.export import export_int8, split_skip_norms
from training.names.corpus import read_listings, read_split, score, spans_of
from training.names.fit import Recipe, fit

TRAINING_SPLITS = [("wnut17", "train"), ("wnut17", "dev"), ("btc", "train")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds entities/")
    parser.add_argument("--out", type=Path, default=BUILT_IN / "names")
    args = parser.parse_args()

    texts = [text for split in TRAINING_SPLITS for text in read_split(args.data, *split)]
    checks = {"BTC dev": read_split(args.data, "btc", "dev"), "Listings": read_listings(args.data)}
    recipe = Recipe()
    network, tokenizer = fit(texts, recipe)
    write_model_folder(
        args.out,
        {
            NETWORK: split_skip_norms(export_int8(network, WINDOW + 2)),
            TOKENIZER: tokenizer.to_str().encode(),
            CARD: Path(__file__).with_name(CARD).read_bytes(),
            LICENSE: (BUILT_IN / "names" / LICENSE).read_bytes(),
        },
        kind="entities",
        name="redshank-names",
        labels=LABELS,
        settings={"threshold": recipe.threshold},
        provenance={"recipe": asdict(recipe), "data": ["/".join(s) for s in TRAINING_SPLITS]},
    )
    tagger = NameTagger(args.out)
    for name, held_out in checks.items():
        found = tagger.find_many(text for text, _ in held_out)
        print(f"{name}: {score(held_out, map(spans_of, found))}")


if __name__ == "__main__":
    main()
