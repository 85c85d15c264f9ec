"""Both papers' protocols, end to end, on the stand-in corpus written out as PAN12 and ChatCoder2.

    python -m benchmarks.reproduce --data DIR

It shows that the protocols run. Their figures are not comparable with the papers'.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.chat_methods import ENCODER, read
from benchmarks.corpus_layouts import write_chatcoder, write_line_list, write_pan12
from redshank.cli import main as redshank


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--chats", type=int, help="take only this many from each split")
    parser.add_argument("--encoder", default=ENCODER)
    parser.add_argument("--epochs", help="by default, each protocol's own")
    parser.add_argument("--folds", default="2")
    arguments = parser.parse_args()
    train, dev, test = (
        read(arguments.data, split)[: arguments.chats] for split in ("train", "dev", "test")
    )
    with tempfile.TemporaryDirectory() as scratch:
        pan12, chatcoder, lines = (Path(scratch, name) for name in ("pan12", "coder", "lines.txt"))
        write_pan12(pan12, train, test)
        write_chatcoder(chatcoder, dev)
        write_line_list(lines, train, names=True)
        for paper in (
            ["preuss", "--line-labels", str(lines), "--folds", arguments.folds],
            ["vogt", "--chatcoder", str(chatcoder), "--encoder", arguments.encoder, "--seeds", "1"],
        ):
            epochs = ["--epochs", arguments.epochs] if arguments.epochs else []
            redshank(["reproduce", *paper, "--pan12", str(pan12), *epochs], standalone_mode=False)


if __name__ == "__main__":
    main()
