"""The two tiers exactly as Vogt et al. run them: trained on whole segments, and with a long text
losing its newest tokens. It stays in torch, since only batches on a GPU finish PANC in hours."""

import re
from collections.abc import Sequence
from itertools import chain

import torch
from tqdm import tqdm

from redshank.chat.methods.papers.window import VOTES, token_ids
from redshank.corpora.labelled import LabelledChat
from redshank.train.chat.job import Job
from redshank.train.chat.papers.window_network import (
    Pretrained,
    TierOne,
    Window,
    WindowPart,
    fine_tune,
)

_CHATS_AT_ONCE, _WINDOWS_EACH = 64, 16
_WATCHED = 200

Warnings = dict[int, int]
"""The latency of the warning at each skepticism that raised one."""


class TwoTiers:
    def __init__(self, job: Job, pretrained: Pretrained) -> None:
        """Fine-tunes `pretrained` on the job's segments."""
        self._tokenizer, self._settings = pretrained.tokenizer, pretrained.settings
        torch.manual_seed(job.options.seed)
        self.network = TierOne(pretrained)
        texts = [(self._ids(joined(chat)), chat.label) for chat in job.train]
        segments = [Window([WindowPart(ids)], label) for ids, label in texts if ids]
        # The paper has no dev set, so the epoch kept is the one that best fits the training data.
        watched = segments[:: max(1, len(segments) // _WATCHED)]
        fine_tune(job, "segments", self.network, lambda rng: segments, watched)

    def classify(self, texts: Sequence[str]) -> list[bool]:
        return self._verdicts([self._ids(text) for text in texts])

    def warnings(self, chats: Sequence[LabelledChat]) -> list[Warnings]:
        starts = tqdm(range(0, len(chats), _CHATS_AT_ONCE), "windows", leave=False, disable=None)
        return [found for at in starts for found in self._watch(chats[at : at + _CHATS_AT_ONCE])]

    def _watch(self, chats: Sequence[LabelledChat]) -> list[Warnings]:
        messages = [
            [self._ids(message.text) for message in chat.messages if message.text.strip()]
            for chat in chats
        ]
        votes: list[list[bool]] = [[] for _ in chats]
        # Ten positive windows in a row have raised every warning, so the rest is not read.
        while asked := [
            (index, end)
            for index, own in enumerate(votes)
            if VOTES not in tier_two(own[-VOTES - _WINDOWS_EACH :])
            for end in range(len(own) + 1, len(messages[index]) + 1)[:_WINDOWS_EACH]
        ]:
            size = self._settings.window
            windows = [
                list(chain.from_iterable(messages[index][max(0, end - size) : end]))
                for index, end in asked
            ]
            for (index, _), verdict in zip(asked, self._verdicts(windows), strict=True):
                votes[index].append(verdict)
        return list(map(tier_two, votes))

    def _ids(self, text: str) -> list[int]:
        return token_ids(self._tokenizer, text)[: self._settings.max_tokens]

    def _verdicts(self, texts: Sequence[Sequence[int]]) -> list[bool]:
        cut = [tuple(ids[: self._settings.max_tokens]) for ids in texts]
        distinct = list(filter(None, dict.fromkeys(cut)))
        verdicts = self.network.verdicts([Window([WindowPart(ids)]) for ids in distinct])
        found = dict(zip(distinct, verdicts, strict=True))
        return [found.get(ids, False) for ids in cut]


def tier_two(votes: Sequence[bool]) -> Warnings:
    raised: Warnings = {}
    for latency in range(1, len(votes) + 1):
        if positive := sum(votes[max(0, latency - VOTES) : latency]):
            raised.setdefault(positive, latency)
    return raised


def joined(chat: LabelledChat) -> str:
    return " ".join(filter(None, (message.text.strip() for message in chat.messages)))


def opening(text: str, percent: int) -> str:
    """The whole words within the first `percent` of the characters."""
    limit = len(text) * percent // 100
    ends = [word.end() for word in re.finditer(r"\S+", text[: limit + 1]) if word.end() <= limit]
    return text[: max(ends, default=0)]
