"""Trains the `window` method of Vogt et al. (2021), on windows like those that it will judge."""

import logging
import random
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain

from tokenizers import Tokenizer

from redshank.chat.methods.papers.marks import LIKELY, chance
from redshank.chat.methods.papers.window import (
    VOTES,
    WindowSettings,
    classify,
    newest,
    open_session,
    token_ids,
)
from redshank.corpora.labelled import LabelledChat
from redshank.errors import LabelError, ModelError
from redshank.evaluate.metrics import Counts
from redshank.models.folder import NETWORK, TOKENIZER
from redshank.train.chat.job import Job, Trained
from redshank.train.chat.onset import onset
from redshank.train.chat.papers.window_network import (
    TierOne,
    Window,
    WindowPart,
    fine_tune,
    fit_probes,
    load_pretrained,
)
from redshank.train.chat.pretrained import ENCODER
from redshank.train.chat.thresholds import best_threshold
from redshank.train.export import export_int8, split_skip_norms
from redshank.train.fit import positive_weight

WINDOW, SKEPTICISM = 50, 5
_DEV_WINDOWS, _PROBE_WINDOWS = 1_000, 400
_MANY_CHATS = 100
_FEWEST_OF_A_LABEL = 10
_LINE_PASSES = 4
"""With only lines to learn from, a chat of one window would give too few steps."""


@dataclass(frozen=True)
class _Chat:
    """A chat as tokens. `parts` has the non-empty messages, and a window may end after any number
    in `ends`."""

    parts: Sequence[WindowPart]
    ends: range
    label: int | None

    def sample(self, settings: WindowSettings, rng: random.Random, passes: int) -> list[Window]:
        """About enough windows to cover the chat `passes` times."""
        count = passes * max(1, round(len(self.parts) / settings.window))
        ends = rng.sample(self.ends, min(count, len(self.ends)))
        return [self.window(end, settings) for end in ends]

    def window(self, end: int, settings: WindowSettings) -> Window:
        kept = newest(
            [part.ids for part in self.parts[max(0, end - settings.window) : end]], settings
        )
        parts = zip(self.parts[end - len(kept) : end], kept, strict=True)
        return Window([part._replace(ids=ids) for part, ids in parts], self.label)


def train(job: Job) -> Trained:
    options, labels = job.options, job.levels.lines
    name, skepticism = options.encoder or ENCODER, options.skepticism or SKEPTICISM
    pretrained = load_pretrained(name, options.window or WINDOW)
    settings = pretrained.settings
    knows_authors = {
        label for chat in job.train if chat.label for label in chat.authors.values()
    } == {0, 1}
    train, dev = (
        _tokenised(chats, pretrained.tokenizer, job, knows_authors)
        for chats in (job.train, job.dev)
    )
    passes = 1 if job.levels.conversations else _LINE_PASSES

    def sample(chats: Sequence[_Chat], rng: random.Random, passes: int) -> list[Window]:
        return list(chain.from_iterable(chat.sample(settings, rng, passes) for chat in chats))

    rng = random.Random(options.seed)
    held = sample(dev, rng, 2 if len(dev) < _MANY_CHATS else 1)
    held = _with_every_label(rng.sample(held, min(len(held), _DEV_WINDOWS)), dev, settings)
    windows = sample(train, rng, 1)
    labelled = [window.label for window in windows]
    weight = positive_weight(labelled.count(1), labelled.count(0))
    network = TierOne(pretrained, len(labels) and len(labels) + 1)
    fine_tune(job, "window", network, lambda rng: sample(train, rng, passes), held, weight)
    job.say("Fitting the author and line probes.")
    # Half are positive where they are rare, since authors and lines are told apart there.
    rng.shuffle(windows)
    windows.sort(key=lambda window: not window.label)
    half = _PROBE_WINDOWS // 2
    probed = _with_every_label([*windows[:half], *windows[half:][-half:]], train, settings)
    fit_probes(network, probed, knows_authors)
    job.say("Exporting to int8.")
    exported = export(network, name)
    loss, line_threshold = _measure(job, network, exported, held)
    about = (
        "The method of Vogt, Leser and Akbik (2021). A fine-tuned transformer reads the last "
        f"{settings.window} messages."
    )
    if loss:
        about += f" A chat alerts when {skepticism} of the last {VOTES} windows are positive."
        summary = (
            f"On {loss['windows']:,.0f} dev windows, F1 was {loss['f1_before']:.3f} before int8 "
            f"export and {loss['f1_after']:.3f} after; {loss['changed']:,.0f} changed class."
        )
        job.say(summary)
        about += " " + summary
    return Trained(
        files={NETWORK: exported, TOKENIZER: pretrained.tokenizer.to_str().encode()},
        about=about,
        labels=labels,
        settings=asdict(replace(settings, line_threshold=line_threshold)),
        provenance={"int8": loss},
        threshold=skepticism / VOTES,
    )


def export(network: TierOne, name: str) -> bytes:
    settings = network.settings
    # The exporters' advice is for their developers, and would bury the progress lines.
    before = logging.root.manager.disable
    logging.disable(max(before, logging.WARNING))
    try:
        longest = settings.max_tokens + len(settings.before) + len(settings.after)
        with warnings.catch_warnings(action="ignore"):
            return split_skip_norms(export_int8(network, longest))
    except RuntimeError as error:
        raise ModelError(
            f"The encoder {name} cannot be exported to ONNX ({type(error).__name__}). "
            f"Choose another, such as {ENCODER}."
        ) from error
    finally:
        logging.disable(before)


def _tokenised(
    chats: Sequence[LabelledChat], tokenizer: Tokenizer, job: Job, knows_authors: bool
) -> list[_Chat]:
    found = []
    for chat in chats:
        parts, first, innocent = [], 1, onset(chat) - 1
        for index, message in enumerate(chat.messages):
            if not (ids := token_ids(tokenizer, message.text)):
                continue
            first += index < innocent
            author = chat.label
            if knows_authors:
                author = chat.authors.get(message.author) if chat.label else None
            line, given = None, message.line_labels
            if job.levels.lines and given is not None:
                line = [float(bool(given)), *(float(name in given) for name in job.levels.lines)]
            parts.append(WindowPart(ids, author, line))
        if parts and (chat.label is not None or any(part.line for part in parts)):
            ends = range(min(first, len(parts)), len(parts) + 1)
            found.append(_Chat(parts, ends, chat.label))
    if not found or (job.levels.conversations and not {chat.label for chat in found} >= {0, 1}):
        raise LabelError("The labelled chats of one class have no text. Add some that do.")
    return found


def _with_every_label(
    windows: Sequence[Window], chats: Sequence[_Chat], settings: WindowSettings
) -> list[Window]:
    """`windows`, and more that end on any author or line label that they have few of.

    Where only a few chats have such labels, a random sample can miss them all.
    """
    found = list(windows)
    seen = Counter(kind for window in found for part in window.parts for kind in _kinds(part))
    for chat in chats:
        for end, part in enumerate(chat.parts, 1):
            if any(seen[kind] < _FEWEST_OF_A_LABEL for kind in _kinds(part)):
                # One that ends before the onset does not deserve the chat's label.
                label = chat.label if end in chat.ends else None
                found.append(chat.window(end, settings)._replace(label=label))
                seen.update(kind for each in found[-1].parts for kind in _kinds(each))
    return found


def _kinds(part: WindowPart) -> list[tuple[str, float]]:
    kinds: list[tuple[str, float]] = [] if part.author is None else [("author", part.author)]
    if part.line:
        kinds.append(("marked", part.line[0]))
        kinds += [("label", index) for index, given in enumerate(part.line[1:]) if given]
    return kinds


def _measure(
    job: Job, network: TierOne, exported: bytes, dev: Sequence[Window]
) -> tuple[dict[str, float] | None, float]:
    """What int8 costs, if windows are labelled, and the exported model's line threshold."""
    session, settings = open_session(exported), network.settings
    after, chances, marked = [], [], []
    for window in dev:
        logit, tokens = classify(session, window.ids, settings)
        after.append(logit >= 0)
        for part in window.parts:
            own, tokens = tokens[: len(part.ids)], tokens[len(part.ids) :]
            if part.line:
                chances.append(chance(float(own[:, 1].mean())))
                marked.append(part.line[0])
    threshold = best_threshold(chances, marked, beta=3)[0] if any(marked) else LIKELY
    if not job.levels.conversations:
        return None, threshold
    before = network.verdicts(dev)
    labels = [window.label for window in dev]
    rows = [row for row in zip(labels, before, after, strict=True) if row[0] is not None]
    loss = {
        "windows": len(rows),
        "f1_before": Counts.of((label, verdict) for label, verdict, _ in rows).f(),
        "f1_after": Counts.of((label, verdict) for label, _, verdict in rows).f(),
        "changed": sum(one != other for _, one, other in rows),
    }
    return loss, threshold
