"""The part of the client that cuts a text into a multilingual model's tokens: section 4."""

import unicodedata
from itertools import groupby


class Tokens:
    def __init__(self, reader):
        self.reader, self.ids = reader, reader.numbered("tokens.txt")
        self.scores = reader.W.token_scores.tolist()
        self.unknown = self.ids["<unk>"], min(self.scores) - 160
        self.longest = max(map(len, self.ids))

    def of(self, text):
        P = self.reader.P
        text = "".join(map(self.character, unicodedata.normalize("NFC", text).lower()))
        text = P.any_line_break.sub(". ", text)
        text = self.reader.fold(text) if P.mixed_scripts.search(text) else text
        words = P.any_spaced_letters.sub(lambda match: match[0][::2], text).split()
        cuts = (min(map(self.cut, dict.fromkeys(self.spellings(w))), key=len) for w in words)
        return [token for cut in cuts for token in cut]

    def character(self, char):
        is_symbol = unicodedata.category(char) in ("So", "Sk", "Co", "Cn")
        is_blank = is_symbol and char not in self.reader.characters
        usual = " " if is_blank else self.reader.unstyle(char).lower()
        return self.reader.for_tokens.get(char, usual)

    def spellings(self, word):
        reader, P = self.reader, self.reader.P
        word = P.repeated_mark.sub(r"\1", word)
        pair = P.any_stretch.sub(r"\1\1", word), P.any_stretch.sub(r"\1", word)
        yield from pair
        if len(word) <= reader.N.longest_spelling:
            if not word.isascii():
                pair = tuple(map(reader.fold, pair))
                yield from pair
            if P.leet.search(pair[1]) and not P.amount.fullmatch(pair[1]):
                for table in reader.rules["leet_readings"]:
                    yield from (each.translate(str.maketrans(table)) for each in pair)

    def cut(self, spelling):
        text, best = f"▁{spelling}", {0: (0, [])}
        for start in range(len(text)):
            total, ids = best[start]
            for end in range(start + 1, min(start + self.longest, len(text)) + 1):
                if (token := self.ids.get(text[start:end])) is not None:
                    score = self.scores[token]
                elif end == start + 1:
                    token, score = self.unknown
                else:
                    continue
                if end not in best or total + score > best[end][0]:
                    best[end] = total + score, [*ids, token]
        runs = groupby(best[len(text)][1])
        return [
            each for token, run in runs for each in ([token] if token == self.unknown[0] else run)
        ]
