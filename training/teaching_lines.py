"""Writes the sample of our written lines against which `train signs` and `train chat` learn."""

import random
from itertools import groupby
from pathlib import Path

from redshank.train.signs import background
from training.signs.lines import Line, written_lines

_ENGLISH = {"ordinary": 700, "sign": 90, "other": 70}
_OTHERWISE = {"ordinary": 30, "sign": 3, "other": 2}
_LONGEST = 110


def section(line: Line) -> tuple[str, str]:
    return line.language, "threat" if line.kind == "exposure" else line.kind


def main() -> None:
    rows = []
    short = (line for line in written_lines("train") if len(line.text) <= _LONGEST)
    for (language, kind), group in groupby(sorted(short, key=section), section):
        lines = list(group)
        role = "sign" if lines[0].signs else kind if kind == "ordinary" else "other"
        count = (_ENGLISH if language == "en" else _OTHERWISE)[role]
        rows += [
            f"# {kind} {language}",
            *(each.text for each in random.Random(0).sample(lines, count)),
        ]
    path = Path(background.__file__).with_name(background.EVERYDAY)
    path.write_text("\n".join(rows) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
