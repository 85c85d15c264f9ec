"""The study of Rodriguez Perez et al.: cross-validate some encoders, and test the best."""

import json
import random
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from redshank.corpora.entities import LabelledText
from redshank.corpora.entity_splits import folds, split
from redshank.errors import LabelError, ModelError
from redshank.evaluate.entities import score_entities
from redshank.models.folder import ModelFolder, check_destination
from redshank.output import private_file
from redshank.tagger.model import KIND, Tagger
from redshank.train.checkpoint import Checkpoints
from redshank.train.entities.learning import Learner
from redshank.train.entities.options import EntityOptions
from redshank.train.entities.pretrained import TaggingEncoder
from redshank.train.entities.run import DEV_SHARE, fingerprint, note_shared, train_entities
from redshank.train.job import Say, TrainingRun, choose_device, quiet_libraries

Texts = Sequence[LabelledText]
Figures = dict[str, Any]

TAGGER = "tagger"
_FORMAT = 1
_TEST_SHARE = 0.15
_SIDES = ("training", "validation")
_FIGURES = ("precision", "recall", "f1", "strict_f1")


@dataclass(frozen=True)
class _Fold:
    """One fold's texts: `dev` chooses the epoch and the decoding, and `validation` the score."""

    train: Texts
    dev: Texts
    validation: Texts


def compare_entities(
    texts: Texts,
    encoders: Sequence[str],
    out: Path,
    options: EntityOptions | None = None,
    *,
    test: Texts = (),
    k: int = 10,
    curve_points: int = 5,
    say: Say = lambda line: None,
) -> Figures:
    """Compare encoders, giving the figures of `compare entities --json` and the best in `out`.

    Each finished run is kept in `out` under a digest of its data and options, and not repeated.
    Without `test`, a part of `texts` is held out.
    """
    options = options or EntityOptions()
    choose_device(options.device)
    with quiet_libraries():
        opened = [TaggingEncoder.open(name) for name in dict.fromkeys(encoders)]
    for pretrained in opened:
        pretrained.splitter(options, whole_words=False)  # Refuses too long a window now.
    tokenizers = [tokenizer_figures(pretrained, [*texts, *test]) for pretrained in opened]
    if not test:
        texts, test = split(texts, _TEST_SHARE, options.seed, say)
    if not _has_entities(test):
        raise LabelError("The test texts have no entities. Give more labelled texts.")
    note_shared(texts, test, "test", say)
    divided = _divide(texts, k, options, say)
    check_destination(out / TAGGER, "trained tagger", KIND)
    study = _Study(out, options, say)
    validated = [study.cross_validate(pretrained, divided) for pretrained in opened]
    best = max(range(len(opened)), key=lambda n: validated[n]["validation"]["f1"]["mean"])
    curve = study.learning_curve(opened[best], divided[0], curve_points)
    return {
        "options": {name: value for name, value in asdict(options).items() if name != "encoder"},
        "texts": len(texts),
        "folds": k,
        "tokenizers": tokenizers,
        "encoders": validated,
        "best": opened[best].name,
        "learning_curve": curve,
        "test": study.test(opened[best], texts, test),
    }


def tokenizer_figures(pretrained: TaggingEncoder, texts: Texts) -> Figures:
    """Measure how the encoder's own tokenizer splits the texts, as they were typed."""
    splitter = pretrained.splitter(EntityOptions(preset="paper"), whole_words=False)
    tokenizer = pretrained.tokenizer
    added = 2 if tokenizer is None else tokenizer.num_special_tokens_to_add()
    truncated = unknown = 0
    for text in texts:
        ids = splitter.split(text.text).ids
        truncated += pretrained.context is not None and len(ids) + added > pretrained.context
        unknown += 0 if tokenizer is None else ids.count(tokenizer.unk_token_id)
    model = json.loads(splitter.definition)["model"]["type"] if splitter.definition else None
    return {
        "encoder": pretrained.name,
        "tokenizer": model or "Characters",
        "vocabulary": sys.maxunicode + 1 if tokenizer is None else tokenizer.vocab_size,
        "context": pretrained.context,
        "truncated": truncated,
        "unknown_tokens": unknown,
        "unknown_per_text": unknown / len(texts),
    }


def _divide(texts: Texts, k: int, options: EntityOptions, say: Say) -> list[_Fold]:
    parts, divided = folds(texts, k, options.seed, say), []
    for held in parts:
        rest = [text for part in parts if part is not held for text in part]
        # The paper picks each fold's epoch on the texts that it then scores, which flatters.
        train, dev = (rest, held) if options.paper else split(rest, DEV_SHARE, options.seed)
        if not all(map(_has_entities, (train, dev, held))):
            raise LabelError(
                f"Too few texts have entities for {k} folds. Give fewer --folds, or label more."
            )
        divided.append(_Fold(train, dev, held))
    return divided


def _has_entities(texts: Texts) -> bool:
    return any(text.entities for text in texts)


@dataclass(frozen=True)
class _Study:
    out: Path
    options: EntityOptions
    say: Say

    def cross_validate(self, pretrained: TaggingEncoder, divided: Sequence[_Fold]) -> Figures:
        runs = [
            self._run(pretrained, fold, f"fold {number} of {len(divided)}")
            for number, fold in enumerate(divided, 1)
        ]
        spreads = {
            side: {name: _spread([run[side][name] for run in runs]) for name in _FIGURES}
            for side in _SIDES
        }
        return {"encoder": pretrained.name, **spreads, "folds": runs}

    def learning_curve(self, pretrained: TaggingEncoder, fold: _Fold, points: int) -> list[Figures]:
        """Train on ever more of a fold, each point adding texts. The last is the fold's own run."""
        count = len(fold.train)
        order = random.Random(self.options.seed).sample(range(count), count)
        sizes = sorted({count * point // points for point in range(1, points + 1)})
        subsets = ([fold.train[index] for index in sorted(order[:size])] for size in sizes)
        return [
            self._run(pretrained, replace(fold, train=train), f"curve at {len(train):,} texts")
            for train in subsets
            if _has_entities(train)
        ]

    def test(self, pretrained: TaggingEncoder, texts: Texts, test: Texts) -> Figures:
        options, path = replace(self.options, encoder=pretrained.name), self.out / TAGGER
        key, title = fingerprint([texts], options), f"{pretrained.name}, all the training texts"

        def train() -> Figures:
            # The paper's last model learns from every text, so only those can choose its epoch.
            dev = texts if options.paper else ()
            return {"version": train_entities(texts, dev, path, options, self.say).version}

        self._once(key, title, train, lambda kept: kept["version"] == _version(path))
        found = Tagger.load(path).find_many([text.text for text in test])
        return score_entities(test, found).to_dict()

    def _run(self, pretrained: TaggingEncoder, fold: _Fold, title: str) -> Figures:
        options = replace(self.options, encoder=pretrained.name)
        key = fingerprint([fold.train, fold.dev, fold.validation], options)
        checkpoints = Checkpoints(self.out / "checkpoint", key)

        def run() -> Figures:
            device = choose_device(options.device)
            with quiet_libraries():
                job = TrainingRun(fold.train, fold.dev, options, device, checkpoints, self.say)
                learner = Learner(job, pretrained)
                learner.learn()
                learner.tune(learner.read(fold.dev))
                figures: Figures = {"texts": len(fold.train)}
                for side, texts in zip(_SIDES, (fold.train, fold.validation), strict=True):
                    scores = score_entities(texts, learner.find(learner.read(texts))).to_dict()
                    figures[side] = {name: scores[name] for name in _FIGURES}
            checkpoints.remove()
            return figures

        return self._once(key, f"{pretrained.name}, {title}", run)

    def _once(
        self,
        key: str,
        title: str,
        work: Callable[[], Figures],
        still_holds: Callable[[Figures], bool] = lambda kept: True,
    ) -> Figures:
        file = self.out / "runs" / f"{key[:32]}.json"
        try:
            kept = json.loads(file.read_bytes())
            if kept["format"] == _FORMAT and still_holds(kept["figures"]):
                self.say(f"{title}: done before.")
                return dict(kept["figures"])
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            pass  # A missing or damaged record only means doing the work.
        self.say(f"{title}:")
        figures = work()
        file.parent.mkdir(exist_ok=True)
        with private_file(file) as stream:
            json.dump({"format": _FORMAT, "figures": figures}, stream)
        return figures


def _spread(values: Sequence[float]) -> dict[str, float]:
    return {"mean": fmean(values), "deviation": stdev(values)}


def _version(path: Path) -> str | None:
    try:
        return ModelFolder.open(path, KIND).version
    except ModelError:
        return None
