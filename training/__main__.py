"""Rebuilds the built-in model. Run it again with the same --work to go on after a stop."""

import argparse
import json
import pickle
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
from tokenizers import Tokenizer

import redshank
from redshank.chat.model import KIND, AlertRule, SignSettings
from redshank.chat.signs.context_head import CONTEXT_HEAD
from redshank.chat.signs.reading import ENGLISH_WORDS
from redshank.chat.signs.scorer import SCREEN, SignScorer
from redshank.contacts.tagging.names import HEAD_SETTINGS, NAME_HEAD
from redshank.lang.pieces import WORD_START
from redshank.models.folder import BUILT_IN, CARD, LICENSE, NETWORK, TOKENIZER, write_model_folder
from redshank.models.runtime import Encoder
from redshank.records import Message
from redshank.train.encoders import NamedEncoder
from redshank.train.export import export_int8
from redshank.train.fixed_scales import fix_scales
from training.encoder.export import split_off_names
from training.encoder.fit import (
    Lessons,
    Recipe,
    distilled,
    exported,
    fit_teacher,
    settled,
    with_name_layers,
)
from training.encoder.network import POSITIONS, SharedNetwork
from training.encoder.vocabulary import pruned
from training.names import DECODING
from training.names.examples import SPLITS, NameLessons
from training.signs.calibrate import refit
from training.signs.context import context_lines, fit_context_head, unrelated_lines
from training.signs.english import english_teacher
from training.signs.everyday import EverydayLessons
from training.signs.examples import SignLessons
from training.signs.lines import MODEL_LABELS, SIGNS
from training.signs.polish import Polishing, polished, viewed
from training.signs.screen import distil, set_bar
from training.signs.screen_data import teach

MARK_THRESHOLD = 0.3
_ABOUT: dict[str, Any] = {"kind": KIND, "name": "redshank-signs", "labels": MODEL_LABELS}


class Build:
    """Each part is made when it is first needed, and kept in `work`."""

    def __init__(self, data: Path, work: Path, recipe: Recipe) -> None:
        self.data, self.work, self.recipe = data, work, recipe
        work.mkdir(parents=True, exist_ok=True)
        self.signs, self.names = SignLessons(data), NameLessons(data)
        definition, self.rows = json.loads(self.kept("vocabulary.json", self._vocabulary))
        self.lessons = Lessons(self.signs, self.names, Tokenizer.from_str(definition))
        self.files = {TOKENIZER: definition.encode()} | {
            name: (BUILT_IN / KIND / name).read_bytes() for name in (ENGLISH_WORDS, LICENSE)
        }

    def kept(self, name: str, make: Callable[[], bytes]) -> bytes:
        if not (file := self.work / name).exists():
            file.write_bytes(make())
        return file.read_bytes()

    @cached_property
    def teacher(self) -> SharedNetwork:
        network = SharedNetwork(self.recipe.encoder, self.rows)
        fit_teacher(network, self.lessons, self.recipe, self.work)
        return network

    @cached_property
    def student(self) -> SharedNetwork:
        student = distilled(self.teacher, self.lessons, self.recipe, self.work)
        everyday = replace(self.lessons, signs=self.everyday, names_share=0.35)
        student = settled(student, everyday, self.recipe, self.work)
        return with_name_layers(student, self.lessons, self.recipe, self.work)

    @cached_property
    def networks(self) -> tuple[bytes, bytes]:
        return split_off_names(exported(self.student, self.lessons))

    @cached_property
    def everyday(self) -> EverydayLessons:
        tokens = sorted(self.lessons.tokenizer.get_vocab())
        words = [token[1:] for token in tokens if token.startswith(WORD_START)]
        return EverydayLessons(self.signs, words)

    @cached_property
    def chats(self) -> list[Message]:
        return list(redshank.read(self.data / "chats/chitchat/calibration.jsonl.gz"))

    def draft(self) -> tuple[Encoder, SignScorer]:
        """The model as far as it is made."""
        folder = write_model_folder(
            self.work / "draft", self.files, **_ABOUT, settings={}, provenance={}
        )
        encoder, parts = Encoder(folder), map(self.files.get, (SCREEN, ENGLISH_WORDS, CONTEXT_HEAD))
        return encoder, SignScorer(encoder, MODEL_LABELS, SIGNS, MARK_THRESHOLD, *parts)

    def write(self, out: Path) -> None:
        makers: dict[str, Callable[[], bytes]] = {
            NAME_HEAD: lambda: self.networks[1],
            NETWORK: self._polished,
            CONTEXT_HEAD: self._context_head,
            SCREEN: self._screen,
        }
        for name, make in makers.items():
            self.files[name] = self.kept(name, make)
        # The thresholds are set on the int8 networks, since those are the ones that run.
        languages = tuple(sorted({line.language.partition("-")[0] for line in self.signs.written}))
        # `refit` replaces this rule, and the weights that SIGNS came with.
        settings = SignSettings(MARK_THRESHOLD, AlertRule(1, 1), tuple(SIGNS), languages)
        write_model_folder(
            out,
            self.files | {CARD: Path(__file__).with_name(CARD).read_bytes()},
            **_ABOUT,
            settings=msgspec.to_builtins(settings) | {HEAD_SETTINGS: asdict(DECODING)},
            provenance={
                "recipe": asdict(self.recipe),
                "lines": self.signs.counts(),
                "names": ["/".join(split) for split in SPLITS],
            },
        )
        folder = refit(out, self.data)
        print(f"Wrote {folder.name} {folder.version} to {out}\n{folder.provenance['calibration']}")

    def _vocabulary(self) -> bytes:
        pretrained = NamedEncoder.open(self.recipe.encoder).tokenizer.backend_tokenizer
        vocabulary = pruned(pretrained, chain(self.signs.texts(), self.names.texts()))
        return json.dumps([vocabulary.tokenizer.to_str(), vocabulary.rows]).encode()

    def _polished(self) -> bytes:
        network = self.files[NETWORK] = self.kept("unpolished.onnx", lambda: self.networks[0])
        encoder, scorer = self.draft()

        def views() -> bytes:
            teacher = english_teacher(self.signs, self.recipe, self.work)
            return pickle.dumps(viewed(self.signs, teacher, encoder, scorer, self.recipe))

        seen = pickle.loads(self.kept("views", views))
        polishing = Polishing(self.signs, self.everyday, seen, encoder)
        return polished(network, polishing, self.recipe, self.work)

    def _context_head(self) -> bytes:
        lines, unrelated = context_lines(self.signs), unrelated_lines(self.signs)
        return fit_context_head(*self.draft(), lines, unrelated)

    def _screen(self) -> bytes:
        (encoder, scorer), words = self.draft(), self.student.words
        ends = tuple(encoder.tokenizer.encode("").ids)
        taught = self.kept(
            "taught", lambda: pickle.dumps(teach(encoder, scorer, words, self.signs))
        )
        screen = distil(words, pickle.loads(taught), ends, self.work / "screen.pt")
        set_bar(screen, [ids for one in self.chats for ids in scorer.cut(one.text)], ends)
        sample = [[token % len(self.rows) for token in ids] for ids in self.lessons.scale_sample()]
        return fix_scales(export_int8(screen, POSITIONS), sample)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument(
        "--data", type=Path, required=True, help="holds chats/, real/ and entities/"
    )
    parser.add_argument("--work", type=Path, required=True, help="a folder for the checkpoints")
    parser.add_argument("--out", type=Path, default=BUILT_IN / KIND)
    arguments = parser.parse_args()
    Build(arguments.data, arguments.work, Recipe()).write(arguments.out)


if __name__ == "__main__":
    main()
