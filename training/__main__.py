"""Rebuilds the built-in model. Run it again with the same --work to go on after a stop."""

import argparse
import copy
import json
from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

import redshank
from redshank.chat.model import KIND, AlertRule, SignSettings
from redshank.chat.signs.context_head import CONTEXT_HEAD
from redshank.chat.signs.reading import ENGLISH_WORDS
from redshank.chat.signs.scorer import SCREEN, SignScorer
from redshank.chat.signs.taught import MEANING
from redshank.contacts.tagging.names import HEAD_SETTINGS, NAME_HEAD
from redshank.lang import ENGLISH
from redshank.models.folder import BUILT_IN, CARD, LICENSE, NETWORK, TOKENIZER, write_model_folder
from redshank.models.runtime import Encoder, plain_tokenizer
from redshank.train.encoders import NamedEncoder
from training.encoder.export import exported, split_off_last
from training.encoder.lessons import Lessons
from training.encoder.meaning import Meaning, intent_lines
from training.encoder.network import SharedNetwork
from training.encoder.reader import Reader
from training.encoder.shifted import ShiftedHead
from training.encoder.student import Distilling, Student
from training.encoder.teacher import fit_teacher
from training.encoder.vocabulary import pruned
from training.loop import on_device, stacked
from training.names import DECODING
from training.names.examples import SPLITS, NameLessons
from training.recipe import MARK_THRESHOLD, Recipe
from training.signs.calibrate import refit
from training.signs.context import context_lines, fit_context_head, unrelated_lines
from training.signs.english import english_views
from training.signs.examples import SignLessons
from training.signs.lines import MODEL_LABELS, SIGNS
from training.signs.mixtures import Mixtures
from training.signs.screen import Screen, distil
from training.signs.sources import Sources

_ABOUT: dict[str, Any] = {"kind": KIND, "name": "redshank-signs", "labels": MODEL_LABELS}


class Build:
    """Each part is made when it is first needed, and kept in `work`."""

    def __init__(self, data: Path, work: Path, recipe: Recipe) -> None:
        self.data, self.work, self.recipe = data, work, recipe
        work.mkdir(parents=True, exist_ok=True)
        self.signs, self.names, self.intents = SignLessons(data), NameLessons(data), intent_lines()
        definition, self.rows = json.loads(self.kept("vocabulary.json", self._vocabulary))
        self.files = {TOKENIZER: definition.encode()} | {
            name: (BUILT_IN / KIND / name).read_bytes() for name in (ENGLISH_WORDS, LICENSE)
        }

    def kept(self, name: str, make: Callable[[], bytes]) -> bytes:
        if not (file := self.work / name).exists():
            file.write_bytes(make())
        return file.read_bytes()

    @cached_property
    def lessons(self) -> Lessons:
        tokenizer, english = (
            plain_tokenizer(self.files[n].decode()) for n in (TOKENIZER, ENGLISH_WORDS)
        )
        mixtures = Mixtures(self.signs, self.intents, tokenizer, english)

        def views() -> bytes:
            sources = Sources(self.signs, mixtures, {})
            return msgspec.json.encode(english_views(sources, self.recipe, self.work))

        sources = Sources(self.signs, mixtures, msgspec.json.decode(self.kept("views.json", views)))
        return Lessons(sources, self.names, tokenizer)

    def teacher(self, number: int) -> SharedNetwork:
        network = SharedNetwork(self.recipe.encoder, self.rows)
        fit_teacher(network, self.lessons, self.recipe.teacher, self.work / f"teacher{number}.pt")
        return network

    def meanings(self) -> tuple[Meaning, Meaning]:
        """The English teacher of meaning, and the multilingual one."""
        reader = Reader(self.recipe.meaning_encoder)
        network = SharedNetwork(self.recipe.encoder, self.rows)
        both = Meaning(reader, reader.tokens), Meaning(network, self.lessons.tokens)
        english = [line for line in self.intents if line.language == ENGLISH]
        for number, (meaning, lines) in enumerate(zip(both, (english, self.intents), strict=True)):
            checkpoint = self.work / f"meaning{number}.pt"
            meaning.learn(lines, self.lessons.sources, self.recipe.meaning, checkpoint)
        return both

    @cached_property
    def student(self) -> Student:
        """It ends with its word vectors packed, and so learns to read them as they ship."""
        recipe, lessons = self.recipe, self.lessons
        teachers = list(map(self.teacher, range(recipe.teachers)))
        sample = on_device(stacked([{"ids": ids} for ids in lessons.sample(with_names=True)]))
        shape = recipe.student_layers, recipe.student_width, recipe.name_layers
        student = Student(teachers[0].smaller(*shape, sample["ids"]))
        distilling = partial(Distilling, student, teachers, *self.meanings(), lessons)
        distilling(recipe.student).fit(self.work / "student.pt")
        student.network.pack()
        distilling(recipe.packed_student).fit(self.work / "packed_student.pt")
        return student

    @cached_property
    def screen(self) -> Screen:
        return distil(self.student, self.lessons, self.recipe.screen, self.work / "screen.pt")

    def draft(self) -> tuple[Encoder, SignScorer]:
        """The model as far as it is made."""
        folder = write_model_folder(
            self.work / "draft", self.files, **_ABOUT, settings={}, provenance={}
        )
        encoder, parts = Encoder(folder), map(self.files.get, (SCREEN, ENGLISH_WORDS, CONTEXT_HEAD))
        return encoder, SignScorer(encoder, MODEL_LABELS, SIGNS, MARK_THRESHOLD, *parts)

    def write(self, out: Path) -> None:
        self.files[NETWORK], self.files[NAME_HEAD] = split_off_last(
            self.kept("encoder", self._encoder)
        )
        self.files[CONTEXT_HEAD] = self.kept("context", self._context_head)
        self.files[SCREEN], self.files[MEANING] = split_off_last(self.kept("screen", self._screen))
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
        texts = chain(self.signs.texts(), self.names.texts(), (line.text for line in self.intents))
        vocabulary = pruned(pretrained, texts)
        return json.dumps([vocabulary.tokenizer.to_str(), vocabulary.rows]).encode()

    def _encoder(self) -> bytes:
        network = copy.deepcopy(self.student.network)
        network.set_submodule("head", ShiftedHead(network.head, self.student.abroad, self.recipe))
        return exported(network, self.lessons.sample(with_names=True))

    def _context_head(self) -> bytes:
        lines, unrelated = context_lines(self.signs), unrelated_lines(self.signs)
        return fit_context_head(*self.draft(), lines, unrelated)

    def _screen(self) -> bytes:
        (encoder, scorer) = self.draft()
        first, last = encoder.tokenizer.encode("").ids
        chats = redshank.read(self.data / "chats/chitchat/calibration.jsonl.gz")
        self.screen.ease_abroad(self.lessons)
        self.screen.set_bar([first, *ids, last] for one in chats for ids in scorer.cut(one.text))
        return exported(self.screen, self.lessons.sample(with_names=False))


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
