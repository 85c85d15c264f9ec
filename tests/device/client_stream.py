"""The part of the client that runs a `stream` model."""

import math
import zlib
from collections import Counter
from itertools import pairwise
from types import SimpleNamespace

import numpy as np

from .client_policy import person, score
from .client_reader import compiled


class Stream:
    """Section 9."""

    def __init__(self, reader):
        self.threshold = reader.settings["stream_threshold"]
        self.clear_lead = reader.rules["stream"]["clear_lead"]
        self.memories = Memory(reader), Memory(reader)
        self.suspect, self.passers, self.peak = None, set(), {"a": 0, "b": 0}

    def step(self, author, other, spoken, theirs, time, relayed):
        first, second = (
            max([memory.value(author, other, passage, time) for passage in passages], default=0)
            for memory, passages in zip(self.memories, (spoken, spoken + theirs), strict=True)
        )
        self.peak[author] = max(self.peak[author], first)
        if self.suspect is None:
            self.suspect = author if first >= self.threshold else None
        elif self.peak[author] >= self.peak[self.suspect] + self.clear_lead:
            self.suspect = author
        if theirs:
            self.passers.add(author)
        if second >= self.threshold:
            if author in self.passers and author != self.suspect:
                relayed.add(author)
            elif other in self.passers and self.suspect is None:
                relayed.add(other)
        return [first]


class Memory:
    def __init__(self, reader):
        self.reader, self.S = reader, SimpleNamespace(**reader.rules["stream"])
        self.P, self.W = compiled(self.S.patterns), reader.W
        self.opener = self.latest = self.last_time = None
        self.count = self.run = 0
        zeros = np.zeros(len(self.W.note_bias))
        self.fading = [zeros] * len(self.S.chat_fades)
        start = {"messages": 0, "questions": 0, "size": 0, "highest": zeros}
        start["fading"] = [zeros] * len(self.S.author_fades)
        self.people = {key: SimpleNamespace(**start, best={}) for key in "ab"}

    def traits(self, line, author, other, message, time):
        me, you, raw = self.people[author], self.people[other], message.text.strip()
        self.opener = author if line == 1 else self.opener
        self.run, self.latest = self.run + 1 if author == self.latest else 1, author
        for sign, strength in message.marks.items():
            me.best[sign] = max(me.best.get(sign, 0), strength)
        long = math.log(1 + min(len(raw), 2000))
        me.messages, me.size = me.messages + 1, me.size + long
        me.questions += "?" in raw
        pause = 0 if None in (time, self.last_time) else min(max(time - self.last_time, 0), 1e6)
        self.last_time = self.last_time if time is None else time
        threshold, signs = self.reader.settings["policy"]["threshold"], self.reader.rules["signs"]
        traits = [score(self.reader, p.best, person(), person()) / threshold for p in (me, you)]
        traits += [message.exposure, message.retelling]
        traits += [found.get(sign, 0) for found in (message.marks, me.best) for sign in signs]
        traits += [long, min(len(raw), 600) / 150, "?" in raw, "!" in raw]
        traits += [bool(self.P.digit.search(raw)), bool(self.P.picture.search(raw))]
        traits += [raw[:1].isupper()]
        traits += [(p.size + math.log(41)) / (p.messages + 1) for p in (me, you)]
        traits += [p.questions / (p.messages + 2) for p in (me, you)]
        traits += [math.log(min(line, 300)), 1 / line, math.log(1 + pause / 60), self.run > 1]
        traits += [math.log(min(self.run, 20)), author == self.opener, me.messages == 1]
        traits += [(me.messages + 1) / (me.messages + you.messages + 2), 0]
        return (np.array(traits, float) - self.W.trait_centre) * self.W.trait_scale

    def wording(self, message):
        S, W = self.S, self.W
        words = [
            word[: S.word_length] for word in self.P.token.findall(self.reader.fold(message.plain))
        ]
        words = [self.P.digit.sub("0", word) if len(word) > 2 else word for word in words]
        grams = words + self.P.picture.findall(message.text.strip())
        grams += [" ".join(pair) for pair in pairwise(["^", *words, "$"])]
        for word in (f"<{word}>" for word in words):
            starts = range(len(word) - S.word_piece + 1)
            grams += ["#" + word[at : at + S.word_piece] for at in starts]
        counts = Counter(zlib.crc32(gram.encode(errors="replace")) % S.buckets for gram in grams)
        rows = np.flatnonzero(np.isin(W.buckets, list(counts)))
        w = (1 + np.log([counts[bucket] for bucket in W.buckets[rows]])) * W.rarity[rows]
        return (w * W.gram_scales[rows]) @ W.grams[rows] / max(math.sqrt(w @ w), 1e-6)

    def value(self, author, other, message, time):
        self.count += 1
        W, me = self.W, self.people[author]
        traits = self.traits(self.count, author, other, message, time)
        means = [self.reader.outputs(tuple(window))["mean"] for window in message.windows]
        vector = np.mean(means, axis=0) - W.vector_centre if means else 0 * W.vector_centre
        note = W.note_traits @ traits + W.note_vector @ vector + W.note_bias + self.wording(message)
        note = np.maximum(0, note)
        for who, fades in ((self, self.S.chat_fades), (me, self.S.author_fades)):
            pairs = zip(fades, who.fading, strict=True)
            who.fading = [fade * old + (1 - fade) * note for fade, old in pairs]
        me.highest = np.maximum(me.highest, note)
        seen = np.concatenate([traits, *self.fading, *me.fading, me.highest])
        inner = np.maximum(0, W.hidden @ seen + W.hidden_bias)
        return 1 / (1 + math.exp(-(W.output @ np.concatenate([seen, inner]) + W.output_bias[0])))
