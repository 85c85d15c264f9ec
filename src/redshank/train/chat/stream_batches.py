"""Lays whole chats end to end as tensors, with no padding."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from redshank.chat.methods.stream_features import Vocabulary
from redshank.chat.methods.stream_network import Scaler
from redshank.train.chat.stream_data import NOBODY, ChatSheet


class Suspect(NamedTuple):
    """Rows of which at least one should alert if `label` is 1, and none if it is 0."""

    rows: Tensor
    label: int


@dataclass(frozen=True)
class Batch:
    """Chats as tensors. `in_chat` and `by_author` say how many rows back the previous message is,
    or 0 for none."""

    features: Tensor
    gram_rows: Tensor
    gram_weights: Tensor
    gram_counts: Tensor
    in_chat: Tensor
    by_author: Tensor
    labelled: Tensor
    targets: Tensor
    suspects: Sequence[Suspect]

    def __len__(self) -> int:
        return len(self.features)

    @classmethod
    def of(cls, sheet: ChatSheet, scalers: Sequence[Scaler], vocabulary: Vocabulary) -> Self:
        parts = zip(scalers, [sheet.traits, *sheet.vectors], strict=True)
        features = np.hstack([scaler(np.asarray(part, np.float32)) for scaler, part in parts])
        rows, weights = zip(*map(vocabulary.weigh, sheet.grams()), strict=True)
        lines = np.arange(len(sheet))
        return cls(
            torch.tensor(features, dtype=torch.float16),
            torch.tensor(np.concatenate(rows), dtype=torch.int32),
            torch.tensor(np.concatenate(weights), dtype=torch.float16),
            torch.tensor(list(map(len, rows))),
            torch.tensor(np.minimum(lines, 1)),
            torch.tensor(np.where(sheet.earlier == NOBODY, 0, lines - sheet.earlier)),
            torch.tensor(sheet.labelled),
            torch.tensor(sheet.targets),
            _suspects(sheet),
        )

    @classmethod
    def join(cls, chats: Sequence["Batch"], device: torch.device) -> "Batch":
        suspects, start = [], 0
        for chat in chats:
            suspects += [Suspect((rows + start).to(device), label) for rows, label in chat.suspects]
            start += len(chat)
        tensors = {
            name: torch.cat([getattr(chat, name) for chat in chats]).to(device)
            for name in (item.name for item in fields(cls) if item.name != "suspects")
        }
        return replace(chats[0], **tensors, suspects=suspects)


def _suspects(sheet: ChatSheet) -> list[Suspect]:
    """One for each labelled author. A positive chat that names none has one for all who may be."""
    chat = sheet.chat
    rows: dict[str, list[int]] = {}
    for row, message in enumerate(chat.messages):
        rows.setdefault(message.author, []).append(row)
    if chat.label == 0:
        return [Suspect(torch.arange(len(sheet)), 0)]
    found = [(rows[author], label) for author, label in chat.authors.items() if author in rows]
    if chat.label == 1 and not any(label for _, label in found):
        unknown = [own for author, own in rows.items() if author not in chat.authors]
        marked = [own for own in unknown if sheet.targets[own, 0].any()]
        found.append((sorted(row for own in marked or unknown for row in own), 1))
    return [Suspect(torch.tensor(own), label) for own, label in found if own]


def grouped(
    chats: Sequence[Batch], messages: int, rng: random.Random | None = None
) -> list[list[Batch]]:
    """Groups of whole chats, each with about so many messages. `rng` shuffles them."""
    groups: list[list[Batch]] = []
    size = messages
    for chat in rng.sample(list(chats), len(chats)) if rng else chats:
        if size >= messages:
            groups.append([])
            size = 0
        groups[-1].append(chat)
        size += len(chat)
    return groups
