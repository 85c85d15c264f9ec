"""This checkout against another version's source: which results differ, and the ratio of speeds."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from tabulate import tabulate

OURS = Path(__file__).parents[1] / "src"
_KEYS = ("conversation", "id", "records")


def run(source: Path, command: str, path: Path) -> tuple[float, dict[str, dict[str, object]]]:
    """The seconds that the whole command took, and its rows by their keys."""
    arguments = [sys.executable, "-m", "redshank", command, path, "--jsonl"]
    environment = os.environ | {"PYTHONPATH": str(source)}
    start = time.perf_counter()
    done = subprocess.run(arguments, env=environment, capture_output=True, check=True)
    seconds = time.perf_counter() - start
    rows = map(json.loads, done.stdout.splitlines())
    return seconds, {str(next(row[key] for key in _KEYS if key in row)): row for row in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the src folder of the other version")
    parser.add_argument("command", choices=("scan", "extract", "link"))
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--differences", type=Path, help="write each pair of rows that differ")
    arguments = parser.parse_args()
    table, differences = [], []
    for path in arguments.files:
        # In turns, and the quickest of each, since other work only ever slows a run.
        runs = [
            run(source, arguments.command, path)
            for _ in range(arguments.repeats)
            for source in (arguments.other, OURS)
        ]
        (before_seconds, before), (seconds, now) = (
            min(runs[side::2], key=lambda each: each[0]) for side in (0, 1)
        )
        differing = [key for key in before | now if before.get(key) != now.get(key)]
        differences += ([str(path), before.get(key), now.get(key)] for key in differing)
        alerts = (sum(bool(row.get("alert")) for row in rows.values()) for rows in (before, now))
        name = f"{path.parent.name}/{path.name}"
        table.append((name, len(now), len(differing), *alerts, f"{before_seconds / seconds:.2f}"))
    headers = ("File", "Rows", "Differ", "Alerts before", "Alerts now", "Rate, now to before")
    print(tabulate(table, headers, "github"))
    if arguments.differences:
        arguments.differences.write_text("".join(json.dumps(pair) + "\n" for pair in differences))


if __name__ == "__main__":
    main()
