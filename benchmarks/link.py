"""Time and peak memory of the whole `redshank link` command on generated listings.

python -m benchmarks.link                  listings' entities, as `extract --jsonl` prints them
python -m benchmarks.link --input text     listings' text, so decoding and MinHash count too

It needs Linux or macOS, for a child process's peak memory.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

HELP_LINE = "+18005550100"
WORDS = [f"{a}{b}{c}y" for a in "bcdfghklmnprst" for b in "aeiou" for c in "bdglmnprst"]
AREAS = (206, 207, 212, 305, 312, 415, 480, 503, 617, 919)


def advertisers(count: int) -> Iterator[tuple[int, int]]:
    """Each advertiser's number and listings: most post once, and a few post hundreds of times."""
    rng, number = random.Random(0), 0
    while count:
        listings = min(count, 500, int(rng.paretovariate(1.3)))
        yield number, listings
        number, count = number + 1, count - listings


def contacts(advertiser: int, rng: random.Random) -> list[tuple[str, str]]:
    """Only 100 numbers an area are set aside for fiction, so these exist in scratch files alone."""
    area, rest = AREAS[advertiser % len(AREAS)], advertiser // len(AREAS)
    found = [("phone", f"+1{area}{6_200_000 + rest}"), ("email", f"seller{advertiser}@example.com")]
    if rng.random() < 0.3:
        found.append(("instagram", f"seller.{advertiser}"))
    if rng.random() < 0.2:
        found.append(("phone", HELP_LINE))
    return found


def write_listings(path: Path, count: int, with_text: bool) -> set[frozenset[str]]:
    """Write them in random order, and give the true groups."""
    rng = random.Random(1)
    owners = [number for number, listings in advertisers(count) for _ in range(listings)]
    rng.shuffle(owners)
    truth: dict[int, list[str]] = {}
    with path.open("w", encoding="utf-8") as stream:
        for position, owner in enumerate(owners):
            words = random.Random(f"{owner} {rng.randrange(3)}").choices(WORDS, k=30)
            words[rng.randrange(30)] = rng.choice(WORDS)
            text, entities = " ".join(words), []
            for kind, value in contacts(owner, rng):
                text += f". {kind}: "
                span = {"start": len(text), "end": len(text) + len(value)}
                entities.append({**span, "type": kind, "value": value, "score": 1.0})
                text += value
            content = {"text": text} if with_text else {"entities": entities}
            stream.write(json.dumps({"id": f"ad{position}", **content}) + "\n")
            truth.setdefault(owner, []).append(f"ad{position}")
    return {frozenset(ids) for ids in truth.values() if len(ids) > 1}


def run(count: int, with_text: bool, folder: Path) -> tuple[float, float, str]:
    listings, groups = folder / "listings.jsonl", folder / "groups.jsonl"
    truth = write_listings(listings, count, with_text)
    command = [sys.executable, "-m", "redshank", "link", listings, "--jsonl", "--output", groups]
    start = time.perf_counter()
    child = subprocess.Popen(command)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise SystemExit("redshank link failed")
    with groups.open(encoding="utf-8") as stream:
        found = {frozenset(json.loads(line)["records"]) for line in stream}
    gigabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    right = f"{len(found & truth):,} of {len(truth):,}, and {len(found - truth):,} wrong"
    return seconds, gigabytes, right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--input", choices=("entities", "text"), default="entities")
    parser.add_argument("--listings", type=int, default=1_000_000)
    arguments = parser.parse_args()
    sizes = (arguments.listings // 10, arguments.listings)
    with tempfile.TemporaryDirectory() as folder:
        results = [run(size, arguments.input == "text", Path(folder)) for size in sizes]
    print("| Listings | Seconds | Peak memory | Groups exactly right |\n|---|---|---|---|")
    for size, (seconds, gigabytes, right) in zip(sizes, results, strict=True):
        print(f"| {size:,} | {seconds:.1f} | {gigabytes:.2f} GB | {right} |")
    print(f"Ten times the listings took {results[1][0] / results[0][0]:.1f} times as long.")


if __name__ == "__main__":
    main()
