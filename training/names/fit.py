"""Fine-tunes the tagger."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from tokenizers import Tokenizer
from torch.nn.utils.rnn import pad_sequence

from redshank.contacts.tagging.names import LABELS, WINDOW, WordReader
from redshank.text import fold
from redshank.train.fit import Stage
from training.epochs import fit_every_epoch
from training.names.corpus import Text
from training.names.invent import Inventor
from training.names.network import NameNetwork, pruned_tokenizer

_UNLABELLED = -100
Example = tuple[list[int], list[int]]


@dataclass(frozen=True)
class Recipe:
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    layers: int = 5
    epochs: int = 5
    learning_rate: float = 2e-4
    batch_tokens: int = 700
    empty_share: float = 0.5
    renamed_share: float = 0.4
    joined_share: float = 0.1
    invented_per_epoch: int = 1500
    threshold: float = 0.45
    seed: int = 0


def example(text: Text, reader: WordReader) -> Example:
    """Token ids, and a label at the first token of each word."""
    folded = fold(text.text)
    words = reader.words(folded.text)
    ids, firsts = reader.encode(words)
    labels = [_UNLABELLED] * len(ids)
    previous = None
    for word, first in zip(words, firsts, strict=True):
        start, end = folded.span(word.start, word.end)
        span = next((span for span in text.spans if span[0] < end and start < span[1]), None)
        label = f"{'I' if span == previous else 'B'}-{span[2]}" if span else "O"
        labels[first], previous = LABELS.index(label), span
    return ids, labels


def epoch_examples(
    texts: Sequence[Text], reader: WordReader, recipe: Recipe, rng: random.Random
) -> list[Example]:
    """Every text with an entity and a share of the rest, varied afresh, with invented ones."""
    inventor = Inventor(rng)
    chosen = [text for text in texts if text.spans or rng.random() < recipe.empty_share]
    named = [text for text in texts if any(kind != "other" for *_, kind in text.spans)]
    chosen += [inventor.renamed(text) for text in named if rng.random() < recipe.renamed_share]
    chosen += [inventor.text() for _ in range(recipe.invented_per_epoch)]
    rng.shuffle(chosen)
    examples: list[Example] = []
    for text in chosen:
        ids, labels = example(inventor.recased(text), reader)
        # Posts are short, and the far end of a window needs training too.
        if examples and rng.random() < recipe.joined_share:
            earlier_ids, earlier_labels = examples.pop()
            ids, labels = earlier_ids + ids, earlier_labels + labels
        if ids:
            examples.append((ids[:WINDOW], labels[:WINDOW]))
    return examples


def batches(examples: list[Example], tokens: int, rng: random.Random) -> list[list[Example]]:
    """Batches of like length, which waste little on padding, and of about `tokens` tokens."""
    cut: list[list[Example]] = [[]]
    for item in sorted(examples, key=lambda item: len(item[0]) + 4 * rng.random()):
        if len(cut[-1]) * (len(item[0]) + 2) >= tokens:
            cut.append([])
        cut[-1].append(item)
    rng.shuffle(cut)
    return cut


def fit(texts: Sequence[Text], recipe: Recipe) -> tuple[NameNetwork, Tokenizer]:
    torch.manual_seed(recipe.seed)
    # Batches this small gain little from threads, and the result then depends on their number.
    torch.set_num_threads(1)
    tokenizer, kept_tokens = pruned_tokenizer(recipe.encoder)
    reader = WordReader(tokenizer)
    first, last = tokenizer.encode("").ids

    def epoch(rng: random.Random) -> list[list[Example]]:
        return batches(epoch_examples(texts, reader, recipe, rng), recipe.batch_tokens, rng)

    def loss(batch: list[Example]) -> torch.Tensor:
        ids = _padded([[first, *ids, last] for ids, _ in batch], 0)
        labels = _padded([[_UNLABELLED, *labels, _UNLABELLED] for _, labels in batch], _UNLABELLED)
        with torch.autocast("cpu", dtype=torch.bfloat16):
            logits = network(ids, ids != 0)
        return torch.nn.functional.cross_entropy(logits.float().flatten(0, 1), labels.flatten())

    network = NameNetwork(recipe.encoder, recipe.layers, kept_tokens)
    fresh = [*network.head.parameters(), network.encoder.embeddings.word_embeddings.cases]
    pretrained = [p for p in network.parameters() if all(p is not new for new in fresh)]
    groups = [{"params": pretrained}, {"params": fresh, "lr": 1e-3}]
    optimiser = torch.optim.AdamW(groups, lr=recipe.learning_rate, fused=True)
    fit_every_epoch(Stage("names", recipe.epochs), recipe.seed, network, optimiser, epoch, loss)
    return network, tokenizer


def _padded(rows: Sequence[list[int]], filler: int) -> torch.Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=filler)
