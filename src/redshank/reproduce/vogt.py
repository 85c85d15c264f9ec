"""The protocol of Vogt, Leser and Akbik (2021): early warnings on PANC, and prefixes on VTPAN."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median

import numpy as np

from redshank.chat.methods.papers.window import VOTES, classify, open_session
from redshank.corpora.labelled import LabelledChat
from redshank.corpora.papers.chatcoder import read_chatcoder
from redshank.corpora.papers.panc import PancSplit, build_panc, is_usable
from redshank.corpora.papers.vtpan import vtpan
from redshank.corpora.statistics import statistics
from redshank.evaluate.latency import f_latency, speed
from redshank.evaluate.metrics import Counts
from redshank.reproduce import published
from redshank.reproduce.jobs import both_splits, check_classes, given_settings, training_job
from redshank.reproduce.tables import Figure, PaperTable, Report, Spread, spread_of
from redshank.reproduce.two_tiers import TwoTiers, Warnings, joined, opening
from redshank.train.chat.options import ChatOptions
from redshank.train.chat.papers.window import SKEPTICISM, WINDOW, export
from redshank.train.chat.papers.window_network import TierOne, load_pretrained
from redshank.train.job import Say

_PERCENTS = range(10, 101, 10)
_SKEPTICISMS = range(1, VOTES + 1)
_MEASURES = ("F1", "Precision", "Recall", "Speed", "F_latency")
_NO_CHATCODER = "PANC needs --chatcoder."


@dataclass
class _Runs:
    """One encoder's results. The lists have an item for each seed."""

    warnings: list[dict[int, list[float]]] = field(default_factory=list)
    latencies: list[list[int]] = field(default_factory=list)
    by_characters: list[list[float]] = field(default_factory=list)
    model: Sequence[Figure] = ()


def reproduce_vogt(
    pan12: Path,
    chatcoder: Path | None,
    options: ChatOptions,
    *,
    encoders: Sequence[str] = (),
    seeds: int = 3,
    checkpoints: Path | None = None,
    say: Say = lambda line: None,
) -> Report:
    encoders = list(dict.fromkeys(encoders or published.ENCODERS))
    window, skepticism = options.window or WINDOW, options.skepticism or SKEPTICISM
    filtered, panc, comparable = _corpora(pan12, chatcoder, options.seed, say)
    for encoder in encoders:
        load_pretrained(encoder, window)  # A slip in the last name must not wait for hours.

    def trained(encoder: str, seed: int, corpus: str, chats: Sequence[LabelledChat]) -> TwoTiers:
        say(f"{encoder}, seed {seed}: fine-tuning on {len(chats):,} segments of {corpus}.")
        own = replace(options, encoder=encoder, seed=seed)
        with training_job(chats, own, checkpoints, say) as job:
            return TwoTiers(job, load_pretrained(encoder, window))

    results: dict[str, _Runs] = {}
    for encoder in encoders:
        runs = results.setdefault(published.ENCODERS.get(encoder, encoder), _Runs())
        for seed in range(options.seed, options.seed + seeds):
            if panc:
                system = trained(encoder, seed, "PANC", panc["train"].segments)
                _test_warnings(system, panc["test"], skepticism, runs)
            system = trained(encoder, seed, "VTPAN", filtered["train"])
            runs.by_characters.append(_test_prefixes(system, filtered["test"]))
            runs.model = runs.model or _describe(system.network, encoder)
    tables = [
        *_panc_tables(panc),
        *_warning_tables(results, skepticism, None if panc else _NO_CHATCODER),
        *_encoder_tables(results),
    ]
    settings = given_settings(options) | {"seeds": seeds}
    return Report("Vogt, Leser and Akbik (2021)", comparable, settings, tables)


def _corpora(
    pan12: Path, chatcoder: Path | None, seed: int, say: Say
) -> tuple[dict[str, list[LabelledChat]], dict[str, PancSplit], bool]:
    """VTPAN, PANC, and whether the sources have the paper's sizes."""
    full = list(read_chatcoder(chatcoder, say)) if chatcoder else []
    filtered: dict[str, list[LabelledChat]] = {"train": [], "test": []}
    negatives, read = [], 0
    for name, chats in both_splits(pan12, say).items():
        for chat in chats:
            read += 1
            filtered[name] += vtpan([chat])
            if chatcoder and chat.label == 0 and is_usable(chat):
                negatives.append(chat)
        check_classes(filtered[name], f"VTPAN's {name} split")
    panc = build_panc(negatives, full, seed) if chatcoder else {}
    for name, split in panc.items():
        check_classes(split.segments, f"PANC's {name} split")
    sizes = read == published.PAN12_CONVERSATIONS and len(full) in (0, published.CHATCODER_CHATS)
    return filtered, panc, sizes


def _test_warnings(system: TwoTiers, test: PancSplit, skepticism: int, runs: _Runs) -> None:
    """Add a system's figures to `runs`: F1 on the segments, and speed on whole positive chats."""
    segments, full = system.warnings(test.segments), system.warnings(test.full)
    figures = {}
    for level in _SKEPTICISMS:
        pairs = zip(test.segments, segments, strict=True)
        counts = Counts.of((chat.label, level in raised) for chat, raised in pairs)
        latencies = _latencies(full, level)
        figures[level] = [counts.f(), counts.precision, counts.recall]
        figures[level] += [speed(latencies), f_latency(counts.f(), latencies)]
    runs.warnings.append(figures)
    runs.latencies.append(_latencies(full, skepticism))


def _latencies(chats: Sequence[Warnings], skepticism: int) -> list[int]:
    return [raised[skepticism] for raised in chats if skepticism in raised]


def _test_prefixes(system: TwoTiers, chats: Sequence[LabelledChat]) -> list[float]:
    texts, labels = list(map(joined, chats)), [chat.label for chat in chats]
    verdicts = (system.classify([opening(text, share) for text in texts]) for share in _PERCENTS)
    return [Counts.of(zip(labels, found, strict=True)).f() for found in verdicts]


def _describe(network: TierOne, encoder: str) -> list[Figure]:
    config, settings = network.encoder.config, network.settings
    parameters = sum(parameter.numel() for parameter in network.encoder.parameters())
    exported = export(network, encoder)
    session, seconds = open_session(exported), []
    for _ in range(5):
        started = time.perf_counter()
        classify(session, [0] * settings.max_tokens, settings)
        seconds.append(time.perf_counter() - started)
    shape = [config.num_hidden_layers, config.hidden_size, config.num_attention_heads]
    sizes = [parameters / 1e6, 4 * parameters / 2**20, len(exported) / 2**20]
    return [*shape, *(round(figure, 1) for figure in (*sizes, 1000 * median(seconds)))]


def _panc_tables(panc: Mapping[str, PancSplit]) -> Iterator[PaperTable]:
    skipped = None if panc else _NO_CHATCODER
    columns = ("Segments", "Positive", "Negative", "% positive", "Whole chats")
    sizes = PaperTable("Table 1: PANC", columns, skipped=skipped)
    kinds = ("Positive", "Negative", "Whole chat")
    columns_of_lengths = [f"{kind} {unit}" for kind in kinds for unit in ("messages", "words")]
    lengths = PaperTable("Table 1, continued: lengths", columns_of_lengths, skipped=skipped)
    for name in published.PANC_SIZES if panc else ():
        splits = [split for key, split in panc.items() if name in (key, "all")]
        cut = statistics(chat for split in splits for chat in split.segments)
        whole = statistics(chat for split in splits for chat in split.full)
        groups = cut["positive"], cut["negative"], whole["positive"]
        positive, negative, full = (group["conversations"] for group in groups)
        share = round(100 * positive / (positive + negative), 2)
        ours = [positive + negative, positive, negative, share, full]
        sizes.add(name, ours, published.PANC_SIZES[name])
        spreads = [Spread(**group[unit]) for group in groups for unit in ("messages", "words")]
        lengths.add(name, spreads, published.PANC_LENGTHS[name])
    yield from (sizes, lengths)


def _warning_tables(
    results: Mapping[str, _Runs], skepticism: int, skipped: str | None
) -> Iterator[PaperTable]:
    note = f"At skepticism {skepticism}. The paper's is {SKEPTICISM}."
    main = PaperTable("Table 2: warnings on PANC", _MEASURES, note, skipped)
    columns = ("Warnings", "Least", "Lower quartile", "Median", "Upper quartile", "Most")
    plotted = "The paper plots this, and prints no figures."
    latency = PaperTable("Figure 3: warning latency, over all seeds", columns, plotted, skipped)
    sweep = PaperTable("Figure 4: skepticism", _MEASURES, plotted, skipped)
    if not skipped:
        ours = {n: _over([r[skepticism] for r in runs.warnings]) for n, runs in results.items()}
        _beside(main, ours, published.WARNINGS)
        for name, runs in results.items():
            pooled = [value for seed in runs.latencies for value in seed]
            quartiles = np.percentile(pooled, range(0, 101, 25)).tolist() if pooled else [None] * 5
            latency.add(name, [len(pooled), *quartiles])
            for level in _SKEPTICISMS:
                sweep.add(f"{name}, {level}", _over([run[level] for run in runs.warnings]))
    yield from (main, latency, sweep)


def _encoder_tables(results: Mapping[str, _Runs]) -> Iterator[PaperTable]:
    columns = ("Layers", "Hidden", "Heads", "Million parameters", "MB", "MB in int8", "ms a window")
    note = "Our time is int8 on this machine's CPU. The paper's is from other hardware."
    models = PaperTable("Table 3: models", columns, note)
    _beside(models, {name: runs.model for name, runs in results.items()}, published.MODELS)
    title = "Table 5: F1 on VTPAN, by the share of characters read"
    prefixes = PaperTable(title, [f"{percent}%" for percent in _PERCENTS])
    ours = {name: _over(runs.by_characters) for name, runs in results.items()}
    _beside(prefixes, ours, published.BY_CHARACTERS)
    yield from (models, prefixes)


def _over(seeds: Sequence[Sequence[float]]) -> Sequence[Figure]:
    return [spread_of(values) for values in zip(*seeds, strict=True)]


def _beside(
    table: PaperTable, ours: Mapping[str, Sequence[Figure]], theirs: published.Figures
) -> None:
    for name in dict.fromkeys([*ours, *theirs]):
        table.add(name, ours.get(name, ()), theirs.get(name, ()))
