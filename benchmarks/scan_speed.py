"""The whole `scan` command against the windows of Vogt et al. and plain MiniLM, in one run.

Each one runs in a process of its own. Peak memory is read with `os.wait4`, so Linux only.
"""

import argparse
import compileall
import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

from tabulate import tabulate

import redshank
from benchmarks.alerts import Chat, read_chats
from redshank import Monitor
from redshank.chat.model import ChatModel

WINDOW_MESSAGES = 50
BERT = "google-bert/bert-base-uncased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SMALL_FILE = Path(__file__).parents[1] / "examples/chats.jsonl"
OTHER_TRAFFIC = ("conda_dota_en", "mrmp_ja")
_BYTES_FOR_A_MESSAGE = 40
"""Added to each text's, since part of the work is the same for a message of any length."""
_ALONE = 3_000
"""Messages timed one at a time."""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


def timed(*arguments: object) -> Run:
    """Python with these arguments, from start to exit."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=output) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            raise SystemExit(f"This failed: {arguments}")
        output.seek(0)
        return Run(seconds, usage.ru_maxrss * 1024 / 1e6, output.read())


def time_scan(path: Path) -> Run:
    return timed("-m", "redshank", "scan", path, "--jsonl")


def median_scan(path: Path) -> Run:
    return sorted(time_scan(path) for _ in range(3))[1]


def bytes_a_second(path: Path, whole: float, small: float) -> tuple[float, float]:
    """In the `whole` time less the `small` scan's, and less that of the file's first quarter.
    Only the second leaves out compiling the patterns that the small scan never needs."""
    rows = gzip.decompress(path.read_bytes()).splitlines(keepends=True)
    sizes = [len(json.loads(row)["text"].encode()) + _BYTES_FOR_A_MESSAGE for row in rows]
    quarter = len(rows) // 4
    with tempfile.TemporaryDirectory() as folder:
        (start := Path(folder, "start.jsonl")).write_bytes(b"".join(rows[:quarter]))
        rest = whole - median_scan(start).seconds
    return sum(sizes) / (whole - small), sum(sizes[quarter:]) / rest


def compare_traffic(rates: tuple[float, float], data: Path, small: float) -> None:
    for name in OTHER_TRAFFIC:
        path = data / "real" / name / "test.jsonl.gz"
        own = bytes_a_second(path, median_scan(path).seconds, small)
        whole, later = (rate / other for rate, other in zip(own, rates, strict=True))
        print(f"{name}: {whole:.2f} of ChitChat's bytes a second, and {later:.2f} once under way.")


def each_time(work: Callable[[Any], object], items: Iterable[Any]) -> list[float]:
    times = []
    for item in items:
        start = time.perf_counter()
        work(item)
        times.append(time.perf_counter() - start)
    return times


def monitor_figures(chats: Sequence[Chat], samples: int) -> dict[str, Any]:
    """Timed once other chats have made it load all that it loads on first use."""
    monitor = Monitor(ChatModel.load(threads=1))
    messages = [message for chat in chats for message in chat]
    monitor.observe_many(messages[-_ALONE:])
    return {"alone": each_time(monitor.observe, messages[:_ALONE])}


def window_figures(mobile: bool, chats: Sequence[Chat], samples: int) -> dict[str, Any]:
    """A random sample of messages, each read with up to 49 before it."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(BERT, truncation_side="left")
    if mobile:  # Its weights cannot change its time, and its vocabulary is BERT's.
        network = transformers.MobileBertForSequenceClassification(transformers.MobileBertConfig())
    else:
        network = transformers.AutoModelForSequenceClassification.from_pretrained(BERT)
    network = network.float().eval()
    ends = [(chat, end) for chat in chats for end in range(1, len(chat) + 1)]
    windows = [
        " ".join(message.text for message in chat[max(0, end - WINDOW_MESSAGES) : end])
        for chat, end in random.Random(0).sample(ends, samples)
    ]

    @torch.inference_mode()
    def read(window: str) -> None:
        network(**tokenizer(window, truncation=True, return_tensors="pt"))

    read(windows[0])
    rate = 1 / mean(each_time(read, windows))
    torch.set_num_threads(1)
    return {"rate": rate, "alone": each_time(read, windows if mobile else windows[::3])}


def minilm_figures(chats: Sequence[Chat], samples: int) -> dict[str, Any]:
    """Encoding alone, in the library's own batches of like length."""
    import torch
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MINILM, device="cpu")
    texts = random.Random(0).sample([one.text for chat in chats for one in chat], 100 * samples)
    model.encode(texts[:100])
    [seconds] = each_time(model.encode, [texts])
    torch.set_num_threads(1)
    return {"rate": len(texts) / seconds, "alone": each_time(model.encode, texts[: 4 * samples])}


CONTENDERS = {
    "redshank": monitor_figures,
    "BERT-base window": partial(window_figures, False),
    "MobileBERT window": partial(window_figures, True),
    "sentence-transformers MiniLM": minilm_figures,
}
_COLUMNS = (
    *("", "Messages/s", "`scan` is faster by", "Peak memory, MB"),
    *("One message, one thread: mean ms", "median ms", "Ours is faster by, in the mean"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--samples", type=int, default=60, help="windows for each BERT to read")
    parser.add_argument("--contender", choices=CONTENDERS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    path = arguments.data / "chats/chitchat/test.jsonl.gz"
    if arguments.contender:
        print(json.dumps(CONTENDERS[arguments.contender](read_chats(path), arguments.samples)))
        return

    # As pip does for a wheel. A checkout may have no bytecode, and would compile at every start.
    compileall.compile_dir(Path(redshank.__file__).parent, quiet=1)
    scan = median_scan(path)
    ours = sum(json.loads(line)["messages"] for line in scan.output.splitlines()) / scan.seconds
    rows: list[list[Any]] = []
    for name in CONTENDERS:
        run = timed("-m", "benchmarks.scan_speed", *sys.argv[1:], "--contender", name)
        found = json.loads(run.output)
        rate, megabytes = (found["rate"], run.megabytes) if rows else (ours, scan.megabytes)
        alone = [1000 * seconds for seconds in found["alone"]]
        lead = mean(alone) / rows[0][4] if rows else 1
        rows.append([name, rate, ours / rate, megabytes, mean(alone), median(alone), lead])
    print(tabulate(rows, _COLUMNS, "github", ["", ",.2f", ",.1f", ",.0f", ".2f", ".2f", ",.0f"]))
    helping = median(timed("-m", "redshank", "--help").seconds for _ in range(5))
    small = median_scan(SMALL_FILE).seconds
    print(f"\n`redshank --help`: {helping:.2f} s. `scan` of {SMALL_FILE.name}: {small:.2f} s.")
    compare_traffic(bytes_a_second(path, scan.seconds, small), arguments.data, small)


if __name__ == "__main__":
    main()
