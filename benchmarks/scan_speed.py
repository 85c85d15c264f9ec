"""The whole `scan` command against the BERT-base window of Vogt et al., in one run.

Peak memory is read with `os.wait4`, so this runs on Linux only.
"""

import argparse
import os
import random
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.alerts import Chat, read_chats

WINDOW_MESSAGES = 50
BERT = "google-bert/bert-base-uncased"


def time_scan(path: Path) -> tuple[float, float]:
    """Seconds from start to exit, and peak megabytes."""
    command = [sys.executable, "-m", "redshank", "scan", str(path), "--jsonl"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("The scan failed.")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def bert_rate(chats: Sequence[Chat], samples: int) -> float:
    """Messages a second, each read with up to 49 before it, over a random sample of messages."""
    # Imported only now: a child process inherits its parent's peak memory.
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(BERT, truncation_side="left")
    network = AutoModelForSequenceClassification.from_pretrained(BERT, dtype=torch.float32).eval()
    ends = [(chat, end) for chat in chats for end in range(1, len(chat) + 1)]
    windows = [
        " ".join(message.text for message in chat[max(0, end - WINDOW_MESSAGES) : end])
        for chat, end in random.Random(0).sample(ends, samples)
    ]
    with torch.inference_mode():
        network(**tokenizer(windows[0], truncation=True, return_tensors="pt"))
        start = time.perf_counter()
        for window in windows:
            network(**tokenizer(window, truncation=True, return_tensors="pt"))
    return samples / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--samples", type=int, default=100, help="windows for BERT to read")
    arguments = parser.parse_args()
    path = arguments.data / "chats/chitchat/test.jsonl.gz"
    seconds, megabytes = time_scan(path)
    chats = read_chats(path)
    ours, theirs = sum(map(len, chats)) / seconds, bert_rate(chats, arguments.samples)
    print(f"redshank scan: {ours:,.0f} messages/s, peak memory {megabytes:,.0f} MB")
    print(f"BERT-base window: {theirs:.2f} messages/s")
    print(f"Ratio: {ours / theirs:,.0f}")


if __name__ == "__main__":
    main()
