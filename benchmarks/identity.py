"""Whether a word for religion, ethnicity, gender or orientation changes a plain line's marks."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from redshank.chat.model import ChatModel
from training.signs.lines import identity_lines

LINES = Path(__file__).parent / "data" / "identity.toml"


def swaps() -> list[list[str]]:
    return [[line.text for line in lines] for lines in identity_lines(LINES)]


def changed(model: ChatModel) -> Iterator[dict[str, list[str]]]:
    """For each line whose marks depend on the word, its marked wordings."""
    for texts in swaps():
        marks = [sorted(scores.signs) for scores in model.scorer.score(texts)]
        if any(each != marks[0] for each in marks):
            yield {text: signs for text, signs in zip(texts, marks, strict=True) if signs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    found = list(changed(ChatModel.load(parser.parse_args().model)))
    lines = swaps()
    print(f"{len(found)} of {len(lines)} lines ({sum(map(len, lines)):,} wordings) change marks")
    for marked in found:
        print(marked)


if __name__ == "__main__":
    main()
