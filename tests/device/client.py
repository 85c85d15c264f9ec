"""A client written from CLIENT.md and the exported files alone. It imports nothing of Redshank."""

import hashlib
import json
import math
import os
import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise, product
from types import SimpleNamespace

import numpy as np

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

IDEOGRAPH = (
    "([\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002b81f"
    "\U0002b920-\U0002ceaf\U0002f800-\U0002fa1f])"
)


def compiled(patterns):
    return SimpleNamespace(**{name: re.compile(source) for name, source in patterns.items()})


class Reader:
    """Sections 1 to 5. With `recorded` outputs it runs no network."""

    def __init__(self, folder, recorded=None):
        manifest = json.loads((folder / "manifest.json").read_bytes())
        self.settings, self.labels = manifest["settings"], manifest["labels"]
        assert manifest["format"] == self.settings["client_format"] == 1
        self.files = {name: (folder / name).read_bytes() for name in manifest["hashes"]}
        for name, content in self.files.items():
            assert hashlib.sha256(content).hexdigest() == manifest["hashes"][name]
        self.rules = json.loads(self.files["rules.json"])
        self.N, self.P = SimpleNamespace(**self.rules["numbers"]), compiled(self.rules["patterns"])
        self.shorthand = self.rules["shorthand"]
        tables = json.loads(self.files["characters.json"])
        self.characters, self.alike = (
            {chr(int(point)): entry for point, entry in tables[name].items()}
            for name in ("plain", "look_alikes")
        )
        lines = self.files["vocab.txt"].decode().split("\n")[:-1]
        self.vocab = {token: number for number, token in enumerate(lines)}
        self.stops = {self.vocab[mark] for mark in ".!?"}
        if recorded:
            self.outputs = {tuple(entry["tokens"]): entry for entry in recorded}.__getitem__
        else:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            self.networks = {
                name: onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
                for name, content in self.files.items()
                if name.endswith(".onnx")
            }
            self.outputs = cache(self.run)

    def run(self, ids):
        feed = {"input_ids": np.array([[self.vocab["[CLS]"], *ids, self.vocab["[SEP]"]]], np.int64)}
        logits, mean = self.networks["model.onnx"].run(["logits", "mean"], feed)
        found = {"logits": logits[0].tolist(), "mean": mean[0].tolist()}
        if screen := self.networks.get("screen.onnx"):
            found["screen"] = screen.run(["logits"], feed)[0].item()
        return found

    def fold(self, text):
        text = "".join(self.characters.get(c, c) for c in re.sub("[\ud800-\udfff]", "", text))

        def kind(word):
            passes = all(c in self.alike for c in word)
            if re.search("[A-Za-z]", word) or (
                passes and len({self.alike[c][1] for c in word}) > 1
            ):
                return "latin"
            return "passes" if passes else "foreign"

        kinds = Counter(map(kind, self.P.letters.findall(text)))
        replaced = {"latin", "passes"} if kinds["latin"] > kinds["foreign"] else {"latin"}

        def swap(match):
            if kind(match[0]) not in replaced or match[0] in ("∂", "¢", "∂¢"):
                return match[0]
            return "".join(self.alike.get(c, c)[0] for c in match[0])

        return self.P.letters.sub(swap, text)

    def known(self, word):
        return word in self.shorthand or word in self.vocab

    def plain(self, folded):
        P = self.P
        text = P.line_break.sub(". ", P.symbol.sub(" ", folded.lower()))
        text = P.stretch.sub(r"\1\1\1", P.repeated_mark.sub(r"\1", text)).replace("'lll", "'ll")
        text = P.spaced_letters.sub(
            lambda m: m[0][::2] if self.known(m[0][::2]) or len(m[0][::2]) > 5 else m[0], text
        )
        text = P.word.sub(
            lambda m: self.respell(m[0]) if len(m[0]) <= self.N.longest_word else m[0], text
        )
        return re.sub(r"\s+", " ", text).strip()

    def respell(self, word):
        if not self.known(word):
            letters = len(re.findall("[a-z]", word))
            swapped = "".join(self.rules["leet"].get(c, c) for c in word)
            if letters >= (3 if word[0].isdigit() else 2) and self.known(swapped):
                word = swapped
            elif letters:
                word = self.unstretch(word)
        return self.shorthand.get(word, word)

    def unstretch(self, word):
        template, doubles = re.subn(r"([a-z])\1+", r"\1{}", word)
        if not 0 < doubles <= self.N.most_doubles:
            return self.P.stretch.sub(r"\1", word)
        letters = re.findall(r"([a-z])\1+", word)
        spellings = [template.format(*more) for more in product(*(("", c) for c in letters))]
        if not self.P.stretch.search(word):
            spellings = [one for one in spellings if len(one) > 2 and self.known(one)]

        def size_and_rarity(spelling):
            ids = self.tokens(self.shorthand.get(spelling, spelling))
            k = sum(one == two for one, two in pairwise(spelling))
            rarity = abs(max(ids) - self.vocab["the"]) / 2**k
            return 1 if spelling in self.shorthand else len(ids), rarity

        return min(spellings, key=size_and_rarity, default=word)

    def tokens(self, text):
        text = unicodedata.normalize("NFD", re.sub(IDEOGRAPH, r" \1 ", text))
        text = "".join(c.lower() for c in text if unicodedata.category(c) != "Mn")
        words = re.sub(r"([!-/:-@\[-`{-~])", r" \1 ", text).split()
        return [token for word in words for token in self.word_pieces(word)]

    def word_pieces(self, word):
        ids, too_long = [], len(word) > 100
        while word:
            prefix = "##" if ids else ""
            ends = (end for end in range(len(word), 0, -1) if prefix + word[:end] in self.vocab)
            if too_long or not (end := next(ends, 0)):
                return [self.vocab["[UNK]"]]
            ids.append(self.vocab[prefix + word[:end]])
            word = word[end:]
        return ids

    def windows(self, ids):
        N, start = self.N, 0
        while len(ids) - start > N.window:
            span = range(start + N.overlap + 1, start + N.window + 1)
            if ends := [end for end in span if ids[end - 1] in self.stops]:
                yield ids[start : ends[-1]]
                start = ends[-1]
            else:
                yield ids[start : start + N.window]
                start += N.window - N.overlap
        if start < len(ids):
            yield ids[start:]

    def pieces(self, window):
        N, sentence = self.N, []
        for number, token in enumerate(window, 1):
            sentence.append(token)
            if token in self.stops or number == len(window):
                if N.shortest_piece <= len(sentence) < len(window):
                    yield sentence
                if len(sentence) > N.piece + N.piece_step:
                    for at in range(0, len(sentence) - N.piece_step, N.piece_step):
                        yield sentence[at : at + N.piece]
                sentence = []

    def passes(self, ids):
        return self.outputs(tuple(ids)).get("screen", 0) >= 0

    def chances(self, ids):
        logits = zip(self.labels, self.outputs(tuple(ids))["logits"], strict=True)
        chance = {label: 1 / (1 + math.exp(-logit)) for label, logit in logits}
        return chance, max(chance.get(sign, 0) for sign in self.rules["signs"])

    def read(self, text):
        N, folded = self.N, self.fold(text)
        plain = self.plain(folded)
        tokens = self.tokens(plain)
        windows = list(self.windows(tokens))
        term = any(match[1] for match in self.P.term.finditer(plain))
        whole = [window for window in windows if term or self.passes(window)]
        looks = [(window, self.settings["mark_threshold"], 1) for window in whole]
        for window in whole:
            chance, top = self.chances(window)
            if chance["retelling"] < max(top, N.doubt) and (top >= N.faint or len(windows) > 1):
                parts = filter(self.passes, self.pieces(window))
                looks += [(piece, N.further_sign, N.out_of_context) for piece in parts]
        marks, exposure = {}, 0
        for ids, least, weight in looks:
            chance, top = self.chances(ids)
            if top >= least and top >= chance["retelling"]:
                for sign in set(self.labels) & set(self.rules["signs"]):
                    if chance[sign] >= min(top, N.further_sign):
                        marks[sign] = max(marks.get(sign, 0), round(chance[sign] * weight, 4))
                        if sign == "threat":
                            exposing = min(chance["threat"], chance["exposure"]) * weight
                            exposure = max(exposure, exposing)
        retelling = any(self.chances(window)[0]["retelling"] >= N.retold for window in whole)
        if term and not retelling:
            marks["sexual"] = 1
        found = {"text": text, "folded": folded, "plain": plain, "tokens": tokens, "term": term}
        return found | {
            "windows": windows,
            "marks": marks,
            "exposure": exposure,
            "retelling": retelling,
        }

    def score(self, held):
        weights = self.settings["policy"]["weights"]
        return sum(weights[sign] * strength**3 for sign, strength in held.items())


class Chat:
    """Section 6, for the people "a" and "b"."""

    def __init__(self, reader):
        self.reader = reader
        self.line = self.quotes_left = self.paste_due = 0
        self.quoter = self.asker = self.threatener = self.alert_line = None
        self.paste_begun, self.recent = False, []
        self.held, self.alerted_at, self.urgent_at = defaultdict(dict), {}, {}
        self.stream = Stream(reader) if reader.settings["method"] == "stream" else None

    def step(self, author, text, time=None):
        message = SimpleNamespace(**self.reader.read(text))
        other, marks = "ab".replace(author, ""), dict(message.marks)
        self.line += 1
        shown = {sign for _, by, signs, _ in self.recent if by == other for sign in signs}
        asked = shown & {"personal_info", "off_platform"}
        if asked and self.reader.P.contact.search(message.plain):
            marks.pop("off_platform", None)
        own, raised, extra, suspects = {}, False, {}, []
        if not (quotation := self.is_quotation(author, other, message.plain)):
            own = {sign: strength for sign, strength in marks.items() if sign not in shown}
            raised = self.apply_policy(author, own, message.exposure)
        self.remember(author, other, own, message)
        if self.stream:
            extra["value"] = 0
            if not (quotation or (message.retelling and not message.marks)):
                extra["value"] = self.stream.value(author, other, message, time)
                raised |= self.stream.decide(author, marks, extra["value"])
            suspects = list(filter(None, [self.stream.suspect]))
        if raised and self.alert_line is None:
            self.alert_line = self.line
        # Both were filled in the order of their lines.
        named = list(dict.fromkeys([*self.urgent_at, *self.alerted_at, *suspects]))
        return extra | {
            "marks": sorted(marks),
            "held": dict(self.held[author]),
            "quotes_left": self.quotes_left,
            "raised": raised,
            "alert_line": self.alert_line,
            "named": named,
            "urgent": list(self.urgent_at),
        }

    def has_retold(self, person):
        return any(by == person and retelling for _, by, _, retelling in self.recent)

    def is_quotation(self, author, other, plain):
        N, P, quoted = self.reader.N, self.reader.P, plain.startswith("> ")
        return (
            (author == self.quoter and self.quotes_left > 0)
            or self.asker == other
            or (quoted and not P.sentence_break.search(plain))
            or (not quoted and P.log.match(plain))
            or (not quoted and P.introduction.search(plain[: N.introduction_reach]))
            or (self.threatener == other and plain.startswith(('"', "> ")))
            or (self.has_retold(author) and P.in_quotes.fullmatch(plain))
        )

    def apply_policy(self, author, own, exposure):
        policy, held, raised = self.reader.settings["policy"], self.held[author], False
        for sign, strength in own.items():
            held[sign] = max(held.get(sign, 0), strength)
        exposing = "threat" in own and exposure >= policy["urgent_threshold"]
        if exposing and author not in self.urgent_at:
            self.urgent_at[author], raised = self.line, True
            self.alerted_at.setdefault(author, self.line)
        different = sum(strength >= self.reader.N.counts_as_a_sign for strength in held.values())
        enough = different >= policy["min_signs"] and self.reader.score(held) >= policy["threshold"]
        if enough and not self.stream and author not in self.alerted_at:
            self.alerted_at[author], raised = self.line, True
        return raised

    def remember(self, author, other, own, message):
        N, P, tail = self.reader.N, self.reader.P, message.plain[-100:]
        self.recent = [turn for turn in self.recent if self.line - turn[0] < N.response_lines]
        clear = [sign for sign, strength in own.items() if strength >= N.clear]
        if clear or message.retelling:
            self.recent.append((self.line, author, clear, message.retelling))
        if "threat" in clear and self.threatener is None:
            self.threatener = author
        self.asker = author if self.has_retold(other) and P.request.search(tail) else None
        if P.announcement.search(tail):
            several = P.several.search(tail)
            self.quotes_left = N.several_quoted_messages if several else N.quoted_messages
            self.quoter, self.paste_begun = author, False
            self.paste_due = self.line + N.response_lines
        elif author == self.quoter and self.quotes_left > 0:
            self.quotes_left, self.paste_begun = self.quotes_left - 1, True
        elif self.paste_begun or self.line >= self.paste_due:
            self.quotes_left = 0


class Stream:
    """Section 7."""

    def __init__(self, reader):
        self.reader, self.S = reader, SimpleNamespace(**reader.rules["stream"])
        self.P, self.W = compiled(self.S.patterns), SimpleNamespace()
        for name, place in self.S.arrays.items():
            kind, count = np.dtype(place["type"]).newbyteorder("<"), math.prod(place["shape"])
            array = np.frombuffer(reader.files["stream.bin"], kind, count, place["offset"])
            setattr(self.W, name, array.reshape(place["shape"]))
        self.opener = self.latest = self.last_time = self.suspect = None
        self.count, self.run, self.standing, self.marked = 0, 0, {}, defaultdict(set)
        zeros = np.zeros(len(self.W.note_bias))
        self.fading = [zeros] * len(self.S.chat_fades)
        start = {"messages": 0, "questions": 0, "size": 0, "peak": 0, "highest": zeros}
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
        traits = [self.reader.score(p.best) / threshold for p in (me, you)]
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
        words = [word[: S.word_length] for word in self.P.token.findall(message.plain)]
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
        value = 1 / (1 + math.exp(-(W.output @ np.concatenate([seen, inner]) + W.output_bias[0])))
        me.peak = max(me.peak, value)
        return value

    def decide(self, author, marks, value):
        standing = self.standing
        standing[author] = self.people[author].peak
        self.marked[author] |= set(marks)
        likeliest = max(standing, key=lambda key: (standing[key], len(self.marked[key])))
        if self.suspect is None:
            changed = value >= self.reader.settings["stream_threshold"]
        else:
            changed = standing[likeliest] >= standing[self.suspect] + self.S.clear_lead
        self.suspect = likeliest if changed else self.suspect
        return changed
