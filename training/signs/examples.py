"""What the sign head learns from in one pass."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from training.signs.augment import begun, retold, varied
from training.signs.lines import (
    MODEL_LABELS,
    Line,
    elliptical_lines,
    identity_lines,
    real_lines,
    written_lines,
)

_ORDINARY = {"chitchat": 2_500, "nus_sms_en": 2_000, "nus_sms_zh": 700, "lines_wisesight_th": 400}
"""How many of a corpus's unlabelled lines a pass takes."""
_ORDINARY_OTHERWISE = 200
_LONGEST_ORDINARY = 170
_HARD_SHARE = 0.5
"""Real lines with no sign outnumber those with one, and in full they would cost recall."""
_RETOLD_SHARE, _BEGUN_SHARE = 0.12, 0.05
_SWAPS = 8


class SignLessons:
    """The written lines, and the real ones that are not held out."""

    def __init__(self, data: Path) -> None:
        real = real_lines(data)
        self.held_out = [each for each in real if each.is_held_out]
        self.written = written_lines("train")
        self.elliptical = elliptical_lines()
        self.labelled = [each.line for each in real if each.is_labelled and not each.is_held_out]
        self.ordinary: defaultdict[str, list[Line]] = defaultdict(list)
        for each in real:
            if not (each.is_labelled or each.is_held_out):
                self.ordinary[each.line.kind].append(each.line)
        self.filler: defaultdict[str, list[str]] = defaultdict(list)
        plain = [line for line in self.written if line.kind == "ordinary"]
        for line in (*plain, *self.sample(random.Random(0))):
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

    def lines(self, rng: random.Random) -> list[Line]:
        """The labelled lines, varied afresh, with a new sample of ordinary ones."""
        real = [line for line in self.labelled if line.labels or rng.random() < _HARD_SHARE]
        lines = [*self.written, *real, *(line for line in real if line.signs), *self.sample(rng)]
        lines += [line for swaps in identity_lines() for line in rng.sample(swaps, _SWAPS)]
        english = [line for line in self.written if line.signs and line.language == "en"]
        lines += [retold(line, rng) for line in english if rng.random() < _RETOLD_SHARE]
        spaced = [line for line in self.written if line.text.count(" ") > 3]
        lines += [begun(line, rng) for line in spaced if rng.random() < _BEGUN_SHARE]
        return [self.varied(line, rng) for line in lines]

    def varied(self, line: Line, rng: random.Random) -> Line:
        """Now and then the filler is English, since chats mix it in."""
        filler = self.filler[line.language]
        return varied(line, filler if filler[1:] and rng.random() < 0.9 else self.filler["en"], rng)

    def targets(self, rng: random.Random) -> Iterator[tuple[Line, list[float]]]:
        """`lines` with each output's chance. An elliptical line by itself is a toss-up."""
        for line in self.lines(rng):
            yield line, line.chances
        for line in self.elliptical:
            if line.labels:
                yield line, [0.5 * (label in line.labels) for label in MODEL_LABELS]

    def sample(self, rng: random.Random) -> Sequence[Line]:
        """Ordinary lines from each corpus, shuffled."""
        sample = []
        for corpus, lines in self.ordinary.items():
            most = _ORDINARY.get(corpus, _ORDINARY_OTHERWISE)
            drawn = rng.sample(lines, min(len(lines), most))
            sample += [line for line in drawn if len(line.text.encode()) <= _LONGEST_ORDINARY]
        rng.shuffle(sample)
        return sample
