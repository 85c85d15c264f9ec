"""The protocol of Preuß et al. (2021) on PAN12: conversations, then authors, then lines."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path

from redshank.chat.methods.papers.cnn_features import AUTHOR_FEATURES, CONVERSATION_FEATURES
from redshank.chat.model import ChatModel
from redshank.corpora.label_lists import LineKey, read_line_list
from redshank.corpora.labelled import LabelledChat
from redshank.errors import LabelError
from redshank.evaluate.metrics import Counts
from redshank.reproduce import published
from redshank.reproduce.jobs import both_splits, check_classes, given_settings, training_job
from redshank.reproduce.stages import (
    Examples,
    cross_validated,
    fitted,
    of_authors,
    of_conversation,
    of_lines,
    verdicts,
)
from redshank.reproduce.tables import PaperTable, Report
from redshank.train.chat.job import Job
from redshank.train.chat.options import ChatOptions
from redshank.train.chat.papers.cnn import BEST_AUTHOR_FEATURES, BEST_CONVERSATION_FEATURES
from redshank.train.chat.papers.cnn_classifier import Classifier
from redshank.train.chat.papers.cnn_examples import Coded, code, filtered, learn_words
from redshank.train.job import Say

_COLUMNS = ("Precision", "Recall", "F0.5", "F2")
_BETAS = {"F0.5": 0.5, "F2": 2, "F3": 3}
_FOUR = "+ these four"

Pair = tuple[str, str]
"""A conversation and an author."""


@dataclass
class _Truth:
    """The true labels of some test chats. `lines` is None if PAN12's list of them is missing."""

    conversations: dict[str, int | None] = field(default_factory=dict)
    authors: set[str] = field(default_factory=set)
    pairs: set[Pair] = field(default_factory=set)
    lines: set[LineKey] | None = None

    @classmethod
    def of(cls, chats: Iterable[LabelledChat]) -> "_Truth":
        truth = cls()
        for chat in chats:
            truth.add(chat)
        return truth

    def add(self, chat: LabelledChat) -> None:
        self.conversations[chat.key] = chat.label
        self.authors.update(chat.authors)
        self.pairs.update((chat.key, author) for author, label in chat.authors.items() if label)
        if chat.messages[0].line_labels is not None:
            self.lines = set() if self.lines is None else self.lines
            self.lines.update((chat.key, m.id or "") for m in chat.messages if m.line_labels)

    @property
    def positives(self) -> set[str]:
        return {key for key, label in self.conversations.items() if label}


def reproduce_preuss(
    pan12: Path,
    line_labels: Path | None,
    options: ChatOptions,
    *,
    folds: int = 5,
    checkpoints: Path | None = None,
    say: Say = lambda line: None,
) -> Report:
    splits = both_splits(pan12, say)
    train = [kept for chat in splits["train"] for kept in filtered([chat])]
    check_classes(train, "The filtered training split", folds)
    if line_labels:
        train = _with_line_labels(train, line_labels, say)
    whole, test = _Truth(), []
    for chat in splits["test"]:
        whole.add(chat)
        test += filtered([chat])
    check_classes(test, "The filtered test split")
    say(f"Normalising {len(train):,} training and {len(test):,} test conversations.")
    respell = ChatModel.load().scorer.speller.plain
    coded = learn_words(train, respell)
    coded_test = code(test, respell, coded[0].vocabulary)
    with training_job(train, options, checkpoints, say) as job:
        tables = [
            _filtering(whole, _Truth.of(test)),
            _sentiment(coded),
            *_cross_validation(job, coded, folds),
            *_on_test(job, coded, coded_test, whole),
        ]
    comparable = len(whole.conversations) == published.PAN12_TEST_CONVERSATIONS
    settings = given_settings(options) | {"folds": folds}
    return Report("Preuß et al. (2021)", comparable, settings, tables)


def _with_line_labels(chats: Sequence[LabelledChat], path: Path, say: Say) -> list[LabelledChat]:
    """Label lines from a file. In a chat that it names, the lines left out have no label."""
    listed = read_line_list(path)
    named = {key for key, _ in listed}

    def labelled(chat: LabelledChat) -> LabelledChat:
        lines = (
            replace(line, line_labels=listed.get((chat.key, line.id or ""), ()))
            for line in chat.messages
        )
        return replace(chat, messages=list(lines))

    chats = [labelled(chat) if chat.key in named else chat for chat in chats]
    marked = sum(bool(line.line_labels) for chat in chats for line in chat.messages)
    if not marked:
        raise LabelError(
            f"{path} labels no line of the filtered training split. "
            "Give labels for training conversations, never those of the test split."
        )
    total = sum(map(bool, listed.values()))
    say(f"{marked:,} of the {total:,} lines in {path} are in the filtered training split.")
    return chats


def _filtering(before: _Truth, after: _Truth) -> PaperTable:
    table = PaperTable("Table 1: the test split and its filtering", ("All", "Negative", "Positive"))
    for level in ("conversations", "authors"):
        for when, truth in (("before", before), ("after", after)):
            total = len(getattr(truth, level))
            positive = len(_authors(truth.pairs) if level == "authors" else truth.positives)
            name = f"{level} {when}"
            table.add(name, (total, total - positive, positive), published.FILTERING[name])
    return table


def _sentiment(chats: Sequence[Coded]) -> PaperTable:
    note = "Ours is TextBlob's, on the filtered training split. Theirs is a trained classifier's."
    table = PaperTable("Figure 2: sentiment", ("% positive", "% negative"), note)
    for label, name in ((1, "positive chats"), (0, "negative chats")):
        moods = [sum(line.sentiment for line in c.lines) for c in chats if c.chat.label == label]
        counts = sum(mood > 0 for mood in moods), sum(mood < 0 for mood in moods)
        shares = [round(100 * count / len(moods), 2) for count in counts]
        table.add(name, shares, published.SENTIMENT[name])
    return table


def _cross_validation(job: Job, chats: Sequence[Coded], folds: int) -> Iterator[PaperTable]:
    positives = [coded for coded in chats if coded.chat.label]
    for number, level, own, examples, features, theirs in (
        (
            3,
            "conversations",
            chats,
            of_conversation,
            [*CONVERSATION_FEATURES],
            published.CONVERSATION_FOLDS,
        ),
        (4, "authors", positives, of_authors, [*AUTHOR_FEATURES], published.AUTHOR_FOLDS),
    ):
        title = f"Table {number}: {level}, in {folds} folds of the filtered training split"
        table = PaperTable(title, _COLUMNS[:3])
        choices = {"words alone": [], "+ all": features} | {f"+ {f}": [f] for f in features}
        for name, chosen in choices.items():
            ours = cross_validated(job, _stage(level, name), own, examples(chosen), folds)
            table.add(name, ours, theirs.get(name, ()))
        for name in theirs:
            if name not in choices:
                table.add(name, published=theirs[name])
        yield table


def _on_test(
    job: Job, train: Sequence[Coded], test: Sequence[Coded], whole: _Truth
) -> Iterator[PaperTable]:
    examples = of_conversation(BEST_CONVERSATION_FEATURES)
    network = fitted(job, "conversations", train, examples)
    found = verdicts(network, [example for coded in test for example in examples(coded)])
    flagged = [coded for coded, positive in zip(test, found, strict=True) if positive]
    kept, reached = (_Truth.of(coded.chat for coded in chats) for chats in (test, flagged))
    note = (
        "The paper's way counts only the chats that pass the filter. Its own counts "
        "(1,537 of 1,567) give a precision of 0.9809."
    )
    table = PaperTable("Section 5.2: conversations in the test split", _COLUMNS, note)
    keys = reached.conversations.keys()
    _both_ways(table, "+ sentiment", keys, whole.positives, kept.positives, published.CONVERSATIONS)
    yield table

    note = "The paper's way counts only those that reach the author stage."
    pairs = PaperTable("Table 5: authors in each conversation", _COLUMNS, note)
    authors = PaperTable("Table 6: authors", _COLUMNS, note)
    positives = [coded for coded in train if coded.chat.label]
    choices = {f"+ {name}": [name] for name in BEST_AUTHOR_FEATURES}
    for name, features in (choices | {_FOUR: list(BEST_AUTHOR_FEATURES)}).items():
        network = fitted(job, _stage("authors", name), positives, of_authors(features))
        asked = {
            (coded.chat.key, author): example
            for coded in flagged
            for author, [example] in coded.authors(features).items()
        }
        found = verdicts(network, list(asked.values()))
        named = {pair: asked[pair].features for pair, yes in zip(asked, found, strict=True) if yes}
        _both_ways(pairs, name, named.keys(), whole.pairs, reached.pairs, published.PAIRS)
        sets = _authors(named), _authors(whole.pairs), _authors(reached.pairs)
        _both_ways(authors, name, *sets, published.AUTHORS)
    for name, figures in published.AUTHOR_BASELINES.items():
        authors.add(f"{name}, whole truth", published=figures)
    yield from (pairs, authors)
    yield _lines(job, train, flagged, network, named, whole.lines, kept.lines or set())


def _lines(
    job: Job,
    train: Sequence[Coded],
    flagged: Sequence[Coded],
    author_network: Classifier,
    named: Mapping[Pair, Sequence[float]],
    whole: Set[LineKey] | None,
    kept: Set[LineKey],
) -> PaperTable:
    """Build Table 7. Only the `named` authors, given with their features, have lines marked."""
    note = "The paper's way is taken to count only the lines that pass the filter."
    table = PaperTable("Table 7: lines", ("Precision", "Recall", "F3"), note)
    if whole is None:
        return replace(table, skipped="the PAN12 folder has no groundtruth-problem2 file.")
    labelled = [coded for coded in train if coded.chat.messages[0].line_labels is not None]
    for method, theirs in published.LINES.items():
        if method != "author" and not labelled:
            table.add(method, published=theirs, skipped="needs --line-labels")
            continue
        examples: Examples = of_lines(with_position=method == "cnn-position")
        network = author_network
        if method != "author":
            network = fitted(job, f"lines-{method}", labelled, examples)
        asked = {
            (coded.chat.key, message.id or ""): (
                example._replace(features=named[pair]) if method == "author" else example
            )
            for coded in flagged
            for message, example in zip(coded.chat.messages, examples(coded), strict=True)
            if (pair := (coded.chat.key, message.author)) in named and len(example.ids)
        }
        found = verdicts(network, list(asked.values()))
        marked = {line for line, yes in zip(asked, found, strict=True) if yes}
        _both_ways(table, method, marked, whole, kept, published.LINES)
    for name, figures in published.LINE_BASELINES.items():
        table.add(f"{name}, whole truth", published=figures)
    return table


def _both_ways(
    table: PaperTable,
    name: str,
    found: Set[Hashable],
    whole: Set[Hashable],
    part: Set[Hashable],
    theirs: published.Figures,
) -> None:
    """Add two rows: against the whole truth, and against the part that the paper counts."""
    for way, truth, figures in (("whole truth", whole, ()), ("paper's way", part, theirs[name])):
        counts = Counts(len(found & truth), len(found - truth), len(truth - found))
        scores = [counts.f(_BETAS[column]) for column in table.columns[2:]]
        table.add(f"{name}, {way}", [counts.precision, counts.recall, *scores], figures)


def _authors(pairs: Collection[Pair]) -> set[str]:
    return {author for _, author in pairs}


def _stage(level: str, choice: str) -> str:
    return "-".join([level, *choice.removeprefix("+ ").split()])
