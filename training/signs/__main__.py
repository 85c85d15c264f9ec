"""Rebuilds the built-in sign model: fine-tune, export, distil, calibrate, and write its folder."""

import argparse
import random
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec
from tokenizers import Tokenizer

import redshank
from redshank.chat.model import KIND, AlertRule, SignSettings
from redshank.chat.signs.scorer import SCREEN, WINDOW, SignScorer
from redshank.chat.signs.spelling import Speller
from redshank.models.folder import BUILT_IN, CARD, LICENSE, NETWORK, TOKENIZER, write_model_folder
from redshank.models.runtime import Encoder
from redshank.records import Message
from redshank.train.export import export_int8, split_skip_norms
from redshank.train.fixed_scales import fix_scales
from redshank.train.restore import restore_bert
from training.signs.calibrate import BUDGET, calibrate
from training.signs.fit import MAX_TOKENS, Recipe, fit, load_tokenizer
from training.signs.lines import MODEL_LABELS, SIGNS, Line, real_lines, written_lines
from training.signs.screen import distil, set_bar
from training.signs.screen_data import buried, stretches, teach

MARK_THRESHOLD = 0.15
_ABOUT: dict[str, Any] = {"kind": KIND, "name": "redshank-signs", "labels": MODEL_LABELS}
_SCALE_SAMPLE = 600
# The IRC logs are many times the size of the other corpora, and least like a private chat.
_MOST_ORDINARY = {"ubuntu_irc": 20_000, "casino": 3_000, "diplomacy": 4_000}


def balanced(ordinary: list[Line], seed: int) -> list[Line]:
    rng = random.Random(seed)
    kept = [line for line in ordinary if line.kind not in _MOST_ORDINARY]
    for corpus, most in _MOST_ORDINARY.items():
        kept += rng.sample([line for line in ordinary if line.kind == corpus], most)
    return kept


def draft(files: dict[str, bytes]) -> tuple[Encoder, SignScorer]:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, KIND)
        encoder = Encoder(write_model_folder(path, files, **_ABOUT, settings={}, provenance={}))
    return encoder, SignScorer(encoder, MODEL_LABELS, SIGNS, MARK_THRESHOLD, files.get(SCREEN))


def with_fixed_scales(
    exported: bytes, tokenizer: Tokenizer, labelled: list[Line], ordinary: list[Line]
) -> bytes:
    rng, speller = random.Random(0), Speller(tokenizer)
    lines = [*rng.sample(labelled, _SCALE_SAMPLE), *rng.sample(ordinary, _SCALE_SAMPLE)]
    sample = [tokenizer.encode(speller.plain(line.text)).ids for line in lines]
    return fix_scales(exported, [ids for ids in sample if len(ids) <= WINDOW + 2])


def screen_for(
    files: dict[str, bytes], labelled: list[Line], ordinary: list[Line], chats: list[Message]
) -> bytes:
    encoder, scorer = draft(files)
    words = restore_bert(files[NETWORK]).embeddings.word_embeddings.weight.data
    ends = tuple(encoder.tokenizer.encode("").ids)
    taught = teach(encoder, scorer.stops, stretches(scorer, words, labelled, ordinary))
    screen = distil(words, taught | buried(taught), ends)
    unseen = [ids for one in chats for ids in scorer.cut(scorer.speller.plain(one.text))]
    set_bar(screen, unseen, ends)
    return with_fixed_scales(export_int8(screen, MAX_TOKENS), encoder.tokenizer, labelled, ordinary)


def write_model(
    files: dict[str, bytes], chats: list[Message], out: Path, provenance: dict[str, Any]
) -> None:
    # The thresholds are set on the int8 networks, since those are the ones that run.
    policy, calibration = calibrate(draft(files)[1], chats)
    signs = tuple(msgspec.structs.replace(sign, weight=policy.weights[sign.name]) for sign in SIGNS)
    rule = AlertRule(policy.threshold, policy.min_signs)
    files = files | {LICENSE: (BUILT_IN / KIND / LICENSE).read_bytes()}
    folder = write_model_folder(
        out,
        files | {CARD: (Path(__file__).parent / CARD).read_bytes()},
        **_ABOUT,
        settings=msgspec.to_builtins(SignSettings(MARK_THRESHOLD, rule, signs)),
        provenance={
            **provenance,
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
    counts = {"written": len(written), "model_labelled": len(labelled), "ordinary": len(ordinary)}
    labelled = [*written, *labelled]
    chats = list(redshank.read(arguments.data / "chats/chitchat/calibration.jsonl.gz"))
    tokenizer = load_tokenizer(recipe.encoder)
    exported = split_skip_norms(export_int8(fit(labelled, ordinary, recipe), MAX_TOKENS))
    files = {
        NETWORK: with_fixed_scales(exported, tokenizer, labelled, ordinary),
        TOKENIZER: tokenizer.to_str().encode(),
    }
    files[SCREEN] = screen_for(files, labelled, ordinary, chats)
    write_model(files, chats, arguments.out, {"recipe": asdict(recipe), "lines": counts})


if __name__ == "__main__":
    main()
