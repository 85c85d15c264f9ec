"""The part of the client that reads a message with those before it: section 7."""

from copy import copy

import numpy as np

from .client_parts import is_retold, merge, part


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
            if sign != "threat" and N.least_doubtful <= chance[sign] < N.beyond_doubt
            if passage.marks.get(sign, 0) <= round(chance[sign], 4)
        ]
        if not (doubts and top >= chance["retelling"] and (end := self.end(self.text))):
            return
        own, before = (reader.outputs(tuple(ids)) for ids in (passage.tokens, end))
        means = [each["mean"] / np.linalg.norm(each["mean"]) for each in (own, before)]
        given = np.concatenate([*means, [author == self.author]])
        hidden = np.maximum(0, W.context_hidden @ given + W.context_hidden_bias)
        logits = own["logits"] + W.context_shift @ hidden + W.context_shift_bias
        shifted = dict(zip(reader.labels, (1 / (1 + np.exp(-logits))).tolist(), strict=True))
        chance |= {sign: shifted[sign] for sign in doubts}
        top = max(map(chance.get, reader.sign_labels))
        least = max(reader.settings["mark_threshold"], min(top, N.further_sign))
        marks = {sign: mark for sign, mark in passage.marks.items() if sign not in doubts}
        passage.marks = marks | {s: round(chance[s], 4) for s in doubts if chance[s] >= least}

    def glance(self, text, bar=0):
        end = self.end(text)
        return self.reader.marked([end] if end and self.reader.passes(end, bar) else [], [])

    def join(self, texts):
        return self.reader.P.needless_space.sub("", " ".join(texts))

    def all(self, texts, passage):
        return self.glance(self.join([*texts, passage.text]), self.N.run_bar)

    def as_ending(self, author, wording):
        N, run, passage = self.N, self.runs[author], wording.whole
        found, wording.continues = self.all(run, passage), author == self.author
        if max(found.marks.values(), default=0) >= N.further_sign:
            texts = (self.join([*run, passage.text]), *run)
            self.complete(wording, run, any(part(self.reader, text)[3] for text in texts))
        elif is_retold(found):
            if wording.continues and passage.marks:
                wording.own, wording.passed = [], [passage]
            if part(self.reader, self.join([*run, passage.text]))[3]:
                run = self.join(run).split()
            for rest in (run[k:] for k in range(1, N.most_words_around + 1) if run[k:]):
                if self.all(rest, passage).exposure >= N.further_sign:
                    self.complete(wording, rest, True)

    def complete(self, wording, texts, is_passed):
        N, passage, found = self.N, wording.whole, self.all(texts, wording.whole)
        known = merge([self.glance(text) for text in (self.join(texts), *texts)])

        def gained(now, was):
            return now >= N.further_sign and was < min(now - N.gain, N.settled)

        new, exposes = copy(passage), gained(found.exposure, known.exposure)
        new.marks = {
            sign: mark
            for sign, mark in found.marks.items()
            if gained(mark, known.marks.get(sign, 0)) or (exposes and sign == "threat")
        }
        new.exposure = found.exposure if "threat" in new.marks else 0
        if new.marks and (is_passed or is_retold(passage)):
            wording.passed.append(new)
        elif new.marks:
            vars(passage).update(vars(merge([passage, new])))
