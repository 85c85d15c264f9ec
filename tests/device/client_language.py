"""The part of the client that tells a text's language: section 2."""

import re
from collections import Counter


class Languages:
    def __init__(self, reader):
        self.reader, self.all = reader, reader.languages
        self.en = self.all[0]
        self.weights = {}
        for row in reader.files["chat_words.tsv"].decode().split("\n")[:-1]:
            code, weight, words = row.split("\t")
            self.weights.setdefault(code, {}).update(dict.fromkeys(words.split(), int(weight)))
        self.voters = [
            (L, {reader.fold(word) if word[1:] else word for word in L.telltales})
            for L in self.all[1:]
        ]

    def of(self, text):
        reader, en = self.reader, self.en
        sample = text[:300].lower()
        spaced = lower = sample if sample.isascii() else reader.unstyle(sample).lower()
        for pattern, stand_in in reader.rules["stand_ins"]:
            spaced = re.sub(pattern, stand_in, spaced)
        words = reader.P.chat_word.findall(spaced)
        best, lead, over_en = self.guess(words)
        clear, short = lead >= reader.N.clear_language, len(words) <= 4
        if self.english(words) and (best is en or set(words) & set(en.telltales)):
            return en
        if clear and lower.isascii():
            return best
        told = self.told(sample)
        if told.script:
            first = best if clear and best.script == told.script else told
            others = [L for L in self.all if L.script]
            return (short and self.by_rules(lower, [first, *others])) or first
        if clear or told is not en:
            return best if clear else told
        odd = short and not self.english([word for word in words if not word.isdigit()])
        found = odd and self.by_rules(lower, self.all)
        return found or (best if over_en >= reader.N.clear_language else en)

    def english(self, words):
        return sum(word in self.weights["en"] for word in words) >= 0.88 * len(words)

    def guess(self, words):
        words, english = [word for word in words if len(word) <= 30], self.weights["en"]
        scores = [
            (sum(max(own.get(w, 0), english.get(w, 0) - 4) for w in words) + 2 * (L is self.en), L)
            for L in self.all
            if (own := self.weights.get(L.code))
        ]
        (top, best), (second, _), *_ = sorted(scores, key=lambda pair: -pair[0])
        return best, top - second, top - scores[0][0]

    def by_rules(self, lower, candidates):
        for L in candidates:
            for match in filter(None, (L.P.sexual_term.search(lower), L.P.own_age.search(lower))):
                common = self.reader.english.get(match[0], 15000) < 15000
                if L.script or not (common or self.guess([match[0]])[0].code not in (L.code, "en")):
                    return L
        return None

    def told(self, sample):
        folded = sample if sample.isascii() else self.reader.fold(sample)
        words = re.findall(r"[\w']+", folded)
        in_en = len(set(words) & set(self.en.telltales))
        seen = {*words, *re.findall(r"[\w']+", sample), *(c for c in sample if not c.isascii())}
        if in_en > 1:
            return self.en
        scripts = [self.reader.script(c) for c in folded if c.isalpha()]
        if kana := {"HIRAGANA", "KATAKANA"} & set(scripts):
            scripts = ["HIRAGANA" if each in {*kana, "CJK"} else each for each in scripts]
        counts = Counter(scripts)
        counts["LATIN"] /= 2
        main = max(counts, key=counts.get)
        if written := [L for L in self.all if L.script == main]:
            return max(written, key=lambda L: len(seen & set(L.telltales)))
        votes = [(L, [w for w in own & seen if w[1:] or not L.script]) for L, own in self.voters]
        best, won = max(votes, key=lambda pair: len(pair[1]))
        longest = max((len(word) for _, each in votes for word in each), default=0)
        enough = len(won) > 1 or longest > (2 if len(words) <= 3 else 3)
        return best if enough and len(won) > in_en else self.en
