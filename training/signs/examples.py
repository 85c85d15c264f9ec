"""The lines that the sign head learns from, by where they come from."""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from training.signs.augment import varied
from training.signs.lines import Line, elliptical_lines, real_lines, written_lines

_FILLER = {"chitchat": 2_500, "nus_sms_en": 2_000, "nus_sms_zh": 700, "lines_wisesight_th": 400}
_FILLER_OTHERWISE = 200


class SignLessons:
    """The written lines, and the real ones that are not held out."""

    def __init__(self, data: Path) -> None:
        real, rng = real_lines(data), random.Random(0)
        self.held_out = [each for each in real if each.is_held_out]
        self.written = written_lines("train")
        self.elliptical = elliptical_lines()
        self.labelled = [each.line for each in real if each.is_labelled and not each.is_held_out]
        self.ordinary: defaultdict[str, list[Line]] = defaultdict(list)
        for each in real:
            if not (each.is_labelled or each.is_held_out):
                self.ordinary[each.line.kind].append(each.line)
        plain = [line for line in self.written if line.kind == "ordinary"]
        for corpus, lines in self.ordinary.items():
            plain += rng.sample(lines, min(len(lines), _FILLER.get(corpus, _FILLER_OTHERWISE)))
        self.filler: defaultdict[str, list[str]] = defaultdict(list)
        for line in plain:
            if 0 < len(line.text.encode()) < 60:
                self.filler[line.language].append(line.text)

    def counts(self) -> dict[str, int]:
        return {
            "written": len(self.written) + len(self.elliptical),
            "model_labelled": len(self.labelled),
            "ordinary": sum(map(len, self.ordinary.values())),
        }

    def texts(self) -> Iterator[str]:
        """The text whose tokens the vocabulary should keep."""
        rng = random.Random(0)
        yield from (line.text for line in (*self.written, *self.elliptical, *self.labelled))
        for corpus, lines in self.ordinary.items():
            most = 30_000 if corpus == "chitchat" else 3_000
            yield from (line.text for line in rng.sample(lines, min(len(lines), most)))

    def varied(self, line: Line, rng: random.Random) -> Line:
        """Now and then the filler is English, since chats mix it in."""
        filler = self.filler[line.language]
        return varied(line, filler if filler[1:] and rng.random() < 0.9 else self.filler["en"], rng)
