"""Rebuilds the built-in sign model: fine-tune, export, calibrate, and write its folder."""

import argparse
import random
import tempfile
from dataclasses import asdict
from pathlib import Path

import redshank
from redshank.chat.model import KIND, Settings
from redshank.chat.scorer import SignScorer
from redshank.chat.signs import MODEL_LABELS
from redshank.models.folder import BUILT_IN, CARD, NETWORK, TOKENIZER, write_model_folder
from redshank.models.runtime import Encoder
from redshank.train.export import export_int8, split_skip_norms
from training.signs.calibrate import BUDGET, calibrate
from training.signs.fit import MAX_TOKENS, Recipe, SignNetwork, fit, load_tokenizer
from training.signs.lines import Line, real_lines, written_lines

MARK_THRESHOLD = 0.15
# The IRC logs are many times the size of the other corpora, and least like a private chat.
_MOST_ORDINARY = {"ubuntu_irc": 20_000, "casino": 3_000, "diplomacy": 4_000}


def balanced(ordinary: list[Line], seed: int) -> list[Line]:
    rng = random.Random(seed)
    kept = [line for line in ordinary if line.kind not in _MOST_ORDINARY]
    for corpus, most in _MOST_ORDINARY.items():
        kept += rng.sample([line for line in ordinary if line.kind == corpus], most)
    return kept


def write_model(
    network: SignNetwork, recipe: Recipe, data: Path, out: Path, counts: dict[str, int]
) -> None:
    files = {
        NETWORK: split_skip_norms(export_int8(network, MAX_TOKENS)),
        TOKENIZER: load_tokenizer(recipe.encoder).to_str().encode(),
        CARD: (Path(__file__).parent / CARD).read_bytes(),
    }
    about = {"kind": KIND, "name": "redshank-signs", "labels": MODEL_LABELS}
    # The thresholds are set on the int8 network, since that is the one that runs.
    with tempfile.TemporaryDirectory() as scratch:
        draft = write_model_folder(Path(scratch, KIND), files, **about, settings={}, provenance={})
        scorer = SignScorer(Encoder(draft), MODEL_LABELS, MARK_THRESHOLD)
    chats = list(redshank.read(data / "chats/chitchat/calibration.jsonl.gz"))
    policy, calibration = calibrate(scorer, chats)
    folder = write_model_folder(
        out,
        files,
        **about,
        settings=asdict(Settings(MARK_THRESHOLD, policy)),
        provenance={
            "recipe": asdict(recipe),
            "lines": counts,
            "calibration": {"corpus": "chitchat", "budget": BUDGET, **calibration},
        },
    )
    print(f"Wrote {folder.name} {folder.version} to {out}\n{policy}\n{calibration}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.signs", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds chats/")
    parser.add_argument("--out", type=Path, default=BUILT_IN / KIND)
    arguments = parser.parse_args()
    recipe = Recipe()
    written = written_lines("train")
    labelled, ordinary = real_lines(arguments.data)
    ordinary = balanced(ordinary, recipe.seed)
    network = fit([*written, *labelled], ordinary, recipe)
    counts = {"written": len(written), "model_labelled": len(labelled), "ordinary": len(ordinary)}
    write_model(network, recipe, arguments.data, arguments.out, counts)


if __name__ == "__main__":
    main()
