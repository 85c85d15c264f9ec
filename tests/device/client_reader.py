"""The part of the client that turns one text into marks."""

import hashlib
import json
import math
import os
import re
import unicodedata
from bisect import bisect
from collections import Counter
from functools import cache
from itertools import pairwise, product
from types import SimpleNamespace

import numpy as np

from .client_language import Languages
from .client_tokens import Tokens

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
        assert (manifest["format"], self.settings["client_format"]) == (1, 3)
        self.files = {name: (folder / name).read_bytes() for name in manifest["hashes"]}
        for name, content in self.files.items():
            assert hashlib.sha256(content).hexdigest() == manifest["hashes"][name]
        self.rules = json.loads(self.files["rules.json"])
        self.N, self.P = SimpleNamespace(**self.rules["numbers"]), compiled(self.rules["patterns"])
        self.languages = [
            SimpleNamespace(**each, P=compiled(each["patterns"]))
            for each in self.rules["languages"]
        ]
        self.en = self.languages[0]
        self.shorthand, self.english = self.en.shorthand, self.numbered("english.txt")
        self.sign_labels = [sign for sign in self.rules["signs"] if sign in self.labels]
        tables = json.loads(self.files["characters.json"])
        self.characters, self.alike, self.for_tokens, scripts = (
            {chr(int(point)): entry for point, entry in tables[name].items()}
            for name in ("plain", "look_alikes", "for_tokens", "scripts")
        )
        self.script_starts, self.scripts = zip(*sorted(scripts.items()), strict=True)
        self.unstyled = self.characters | {chr(point): chr(point) for point in tables["accented"]}
        self.stops, self.W = self.rules["ids"]["stops"], SimpleNamespace()
        for name, place in self.rules["arrays"].items():
            kind, count = np.dtype(place["type"]).newbyteorder("<"), math.prod(place["shape"])
            array = np.frombuffer(self.files["arrays.bin"], kind, count, place["offset"])
            setattr(self.W, name, array.reshape(place["shape"]))
        if "tokens.txt" in self.files:
            self.language, self.tokens = Languages(self).of, Tokens(self).of
        else:
            self.language = lambda _: self.en
            self.tokens = lambda text: self.word_pieces(self.plain(text, self.en))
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

    def numbered(self, name):
        return {token: at for at, token in enumerate(self.files[name].decode().split("\n")[:-1])}

    def has(self, L, role, text):
        return any(getattr(each.P, role).search(text) for each in (L, self.en))

    def script(self, letter):
        return self.scripts[bisect(self.script_starts, letter) - 1]

    def unstyle(self, text):
        return "".join(self.unstyled.get(c, c) for c in re.sub("[\ud800-\udfff]", "", text))

    def run(self, ids):
        ids = [self.rules["ids"]["first"], *ids, self.rules["ids"]["last"]]
        feed = {"input_ids": np.array([ids], np.int64)}
        logits, mean = self.networks["model.onnx"].run(["logits", "mean"], feed)
        found = {"logits": logits[0].tolist(), "mean": mean[0].tolist()}
        if screen := self.networks.get("screen.onnx"):
            found["screen"] = screen.run(["logits"], feed)[0].item()
        return found

    def fold(self, text):
        text = "".join(self.characters.get(c, c) for c in re.sub("[\ud800-\udfff]", "", text))

        def kind(word):
            passes = all(c in self.alike for c in word)
            if re.search("[A-Za-z]", word) or (passes and len(set(map(self.script, word))) > 1):
                return "latin"
            return "passes" if passes else "foreign"

        kinds = Counter(map(kind, self.P.letters.findall(text)))
        replaced = {"latin", "passes"} if kinds["latin"] > kinds["foreign"] else {"latin"}

        def swap(match):
            if kind(match[0]) not in replaced or match[0] in ("∂", "¢", "∂¢"):
                return match[0]
            return "".join(self.alike.get(c, c) for c in match[0])

        return self.P.letters.sub(swap, text)

    def known(self, word):
        return word in self.shorthand or word in self.english

    def plain(self, text, L):
        P = self.P
        if L is self.en:
            return " ".join(self.as_english(self.fold(text)).split())
        text = P.line_break.sub(". ", self.unstyle(unicodedata.normalize("NFC", text)).lower())
        text = "".join("." if c in L.stops else c for c in text)
        text = "".join(" " if unicodedata.category(c) == "So" else c for c in text)
        text = P.repeated_mark.sub(r"\1", text)
        return " ".join(P.whole_word.sub(lambda m: L.shorthand.get(m[0], m[0]), text).split())

    def as_english(self, folded):
        P = self.P
        text = P.line_break.sub(". ", P.symbol.sub(" ", folded.lower()))
        text = P.stretch.sub(r"\1\1\1", P.repeated_mark.sub(r"\1", text)).replace("'lll", "'ll")
        text = P.spaced_letters.sub(
            lambda m: m[0][::2] if self.known(m[0][::2]) or len(m[0][::2]) > 5 else m[0], text
        )
        return P.word.sub(
            lambda m: self.respell(m[0]) if len(m[0]) <= self.N.longest_word else m[0], text
        )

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
            ids = self.word_pieces(self.shorthand.get(spelling, spelling))
            k = sum(one == two for one, two in pairwise(spelling))
            rarity = abs(max(ids) - self.english.get("the", 0)) / 2**k
            return 1 if spelling in self.shorthand else len(ids), rarity

        return min(spellings, key=size_and_rarity, default=word)

    def word_pieces(self, text):
        text = unicodedata.normalize("NFD", re.sub(IDEOGRAPH, r" \1 ", text))
        text = "".join(c.lower() for c in text if unicodedata.category(c) != "Mn")
        words = re.sub(r"([!-/:-@\[-`{-~])", r" \1 ", text).split()
        return [token for word in words for token in self.pieces_of_word(word)]

    def pieces_of_word(self, word):
        ids, too_long = [], len(word) > 100
        while word:
            prefix = "##" if ids else ""
            ends = (end for end in range(len(word), 0, -1) if prefix + word[:end] in self.english)
            if too_long or not (end := next(ends, 0)):
                return [self.english["[UNK]"]]
            ids.append(self.english[prefix + word[:end]])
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

    def passes(self, ids, bar=0):
        return self.outputs(tuple(ids)).get("screen", bar) >= bar

    def chances(self, ids):
        logits = zip(self.labels, self.outputs(tuple(ids))["logits"], strict=True)
        chance = {label: 1 / (1 + math.exp(-logit)) for label, logit in logits}
        return chance, max(map(chance.get, self.sign_labels))

    def has_term(self, plain, L):
        rest = L.P.innocent_term.sub(".", plain)
        rest = rest if L is self.en else self.en.P.innocent_term.sub(".", rest)
        return self.has(L, "sexual_term", plain) and self.has(L, "sexual_term", rest)

    def read(self, text):
        N, L, tokens = self.N, self.language(text), self.tokens(text)
        plain, windows = self.plain(text, L), list(self.windows(tokens))
        is_disguised = L is not self.en and self.P.disguise.search(plain)
        term = self.has_term(f"{plain}. {self.plain(text, self.en)}" if is_disguised else plain, L)
        whole, parts = [window for window in windows if term or self.passes(window)], []
        for window in whole:
            chance, top = self.chances(window)
            if chance["retelling"] < max(top, N.doubt) and (top >= N.faint or len(windows) > 1):
                parts += filter(self.passes, self.pieces(window))
        passage = self.marked(whole, parts)
        if term and not passage.retelling:
            passage.marks["sexual"] = (
                self.rules["in_passing"]["sexual"] if len(tokens) > N.piece else 1
            )
        vars(passage).update(text=text, folded=self.fold(text), L=L, language=L.code, plain=plain)
        vars(passage).update(tokens=tokens, windows=windows, term=term, whole=whole)
        return passage

    def marked(self, whole, parts):
        N = self.N
        looks = [(window, self.settings["mark_threshold"], 1) for window in whole]
        looks += [(piece, N.further_sign, N.out_of_context) for piece in parts]
        marks, exposure = {}, 0
        for ids, least, weight in looks:
            chance, top = self.chances(ids)
            if top >= least and top >= chance["retelling"]:
                for sign in self.sign_labels:
                    if chance[sign] >= min(top, N.further_sign):
                        marks[sign] = max(marks.get(sign, 0), round(chance[sign] * weight, 4))
                        if sign == "threat":
                            exposing = min(chance["threat"], chance["exposure"]) * weight
                            exposure = max(exposure, exposing)
        retelling = any(
            chance["retelling"] >= (min(top, N.retold) if top >= N.doubt else N.retold)
            for chance, top in map(self.chances, whole)
        )
        return SimpleNamespace(marks=marks, exposure=exposure, retelling=retelling)
