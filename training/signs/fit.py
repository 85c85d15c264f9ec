"""Fine-tunes an encoder to mark the signs."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from tokenizers import Tokenizer

from redshank.chat.signs.spelling import Speller
from redshank.train.chat.stream_encoder import LineNetwork
from redshank.train.encoders import NamedEncoder
from redshank.train.fit import Stage, like_lengths
from training.epochs import fit_every_epoch
from training.signs.augment import retold, varied
from training.signs.lines import CORPORA, MODEL_LABELS, Line

MAX_TOKENS = 72
Example = tuple[list[int], list[float]]


@dataclass(frozen=True)
class Recipe:
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    epochs: int = 6
    learning_rate: float = 1e-4
    batch_size: int = 32
    ordinary_per_epoch: int = 2000
    hard_ordinary_share: float = 0.5
    retold_share: float = 0.25
    seed: int = 0


def sign_network(name: str) -> LineNetwork:
    """It gives the logits, and the message vector, which models that users train build on."""
    encoder = NamedEncoder.open(name).load_encoder(add_pooling_layer=False)
    # A few thousand lines would move the words that they hold away from their synonyms.
    encoder.embeddings.word_embeddings.requires_grad_(False)
    network = LineNetwork(encoder, encoder.config.hidden_size, len(MODEL_LABELS))
    torch.nn.init.constant_(network.head.bias, -3.0)
    return network


def load_tokenizer(encoder: str) -> Tokenizer:
    tokenizer = NamedEncoder.open(encoder).tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def epoch_lines(
    labelled: Sequence[Line], ordinary: Sequence[Line], recipe: Recipe, rng: random.Random
) -> list[Line]:
    """The labelled lines, varied afresh, with a new sample of ordinary ones."""
    # Real lines with no sign outnumber all the signs, and in full they would cost recall.
    labelled = [
        line
        for line in labelled
        if line.labels or line.kind not in CORPORA or rng.random() < recipe.hard_ordinary_share
    ]
    sample = rng.sample(ordinary, min(len(ordinary), 2 * recipe.ordinary_per_epoch))
    filler = [line.text for line in sample if 0 < len(line.text) < 70]
    signs = [line for line in labelled if line.signs]
    quoted = [retold(line, rng) for line in signs if rng.random() < recipe.retold_share]
    lines = [*labelled, *quoted, *sample[: recipe.ordinary_per_epoch]]
    return [varied(line, filler, rng) for line in lines]


def padded(texts: Sequence[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
    width = max(map(len, texts))
    ids = torch.tensor([text + [0] * (width - len(text)) for text in texts])
    return ids, torch.tensor([[1] * len(text) + [0] * (width - len(text)) for text in texts])


def fit(labelled: Sequence[Line], ordinary: Sequence[Line], recipe: Recipe) -> LineNetwork:
    torch.manual_seed(recipe.seed)
    tokenizer = load_tokenizer(recipe.encoder)
    speller = Speller(tokenizer)

    def batches(rng: random.Random) -> list[list[Example]]:
        examples = [
            (ids, [float(label in line.labels) for label in MODEL_LABELS])
            for line in epoch_lines(labelled, ordinary, recipe, rng)
            if len(ids := tokenizer.encode(speller.plain(line.text)).ids) <= MAX_TOKENS
        ]
        return like_lengths(examples, lambda example: len(example[0]), recipe.batch_size, rng)

    def loss(batch: list[Example]) -> torch.Tensor:
        with torch.autocast("cpu", dtype=torch.bfloat16):
            logits, _ = network(*padded([ids for ids, _ in batch]))
        targets = torch.tensor([target for _, target in batch])
        return len(MODEL_LABELS) * torch.nn.functional.binary_cross_entropy_with_logits(
            logits.float(), targets, pos_weight=torch.tensor(2.0)
        )

    network = sign_network(recipe.encoder)
    groups = [
        {"params": [p for p in network.encoder.parameters() if p.requires_grad]},
        {"params": network.head.parameters(), "lr": 5e-3},
    ]
    optimiser = torch.optim.AdamW(groups, lr=recipe.learning_rate, fused=True)
    fit_every_epoch(Stage("signs", recipe.epochs), recipe.seed, network, optimiser, batches, loss)
    return network
