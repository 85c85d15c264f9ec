"""The part of the client that reads a message with those before it: section 7."""

import numpy as np

from .client_parts import is_retold, merge


class Before:
    def __init__(self, reader):
        self.reader, self.N = reader, reader.N
        self.author, self.text = None, ""
        self.runs, self.waited = {"a": [], "b": []}, 0

    def revise(self, author, wording):
        self.as_reply(author, wording.whole)
        if self.runs[author] and len(wording.whole.text) <= self.N.longest_ending:
            self.as_ending(author, wording)

    def note(self, author, other, text, forwarded):
        N, run = self.N, [*self.runs[author], text]
        self.waited = self.waited + 1 if author == self.author else 1
        self.author, self.text = author, text[-N.kept :]
        if self.waited > N.patience:
            self.runs[other] = []
        while len(run) > N.most_in_run or len("".join(run)) > N.longest_run:
            run = run[1:]
        ends = forwarded or len(text) > N.longest_in_run or self.reader.P.finished.search(text)
        self.runs[author] = [] if ends else run

    def end(self, text):
        return self.reader.tokens(text)[-self.N.window :]

    def as_reply(self, author, passage):
        reader, N, W = self.reader, self.N, self.reader.W
        if len(passage.tokens) > N.longest_doubtful or not passage.whole:
            return
        chance, top = reader.chances(passage.tokens)
        doubts = [
            sign
            for sign in reader.sign_labels
            if sign != "threat" and chance[sign] >= N.least_doubtful
            if max(chance[sign], passage.marks.get(sign, 0)) < N.beyond_doubt
        ]
        if not (doubts and top >= chance["retelling"] and (end := self.end(self.text))):
            return
        own, before = (reader.outputs(tuple(ids)) for ids in (passage.tokens, end))
        means = [each["mean"] / np.linalg.norm(each["mean"]) for each in (own, before)]
        given = np.concatenate([*means, [author == self.author]])
        hidden = np.maximum(0, W.context_hidden @ given + W.context_hidden_bias)
        logits = own["logits"] + W.context_shift @ hidden + W.context_shift_bias
        chance = dict(zip(reader.labels, (1 / (1 + np.exp(-logits))).tolist(), strict=True))
        marks = {sign: mark for sign, mark in passage.marks.items() if sign not in doubts}
        likeliest = max(doubts, key=chance.get)
        if chance[likeliest] >= (N.further_sign if marks else reader.settings["mark_threshold"]):
            marks[likeliest] = round(chance[likeliest], 4)
        passage.marks = marks

    def glance(self, text, bar=0):
        end = self.end(text)
        return self.reader.marked([end] if end and self.reader.passes(end, bar) else [], [])

    def join(self, texts):
        return self.reader.P.needless_space.sub("", " ".join(texts))

    def as_ending(self, author, wording):
        N, run, passage = self.N, self.runs[author], wording.whole
        found = self.glance(self.join([*run, passage.text]), N.run_bar)

        def gained(now, was):
            return now >= N.further_sign and was < min(now - N.gain, N.settled)

        if max(found.marks.values(), default=0) >= N.further_sign:
            known = merge([self.glance(text) for text in (self.join(run), *run)])
            for sign, mark in found.marks.items():
                exposes = sign == "threat" and gained(found.exposure, known.exposure)
                if exposes or gained(mark, known.marks.get(sign, 0)):
                    passage.marks[sign] = max(passage.marks.get(sign, 0), mark)
                    if sign == "threat":
                        passage.exposure = max(passage.exposure, found.exposure)
        elif author == self.author and is_retold(found) and passage.marks:
            wording.own, wording.passed = [], [passage]
