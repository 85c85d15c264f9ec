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
        spent, rows = dict.fromkeys((arguments.other, OURS), 0.0), {}
        for turn in range(arguments.repeats):
            # Each goes first as often as the other, so that a drift in the machine's speed cancels.
            for source in list(spent)[:: -1 if turn % 2 else 1]:
                seconds, rows[source] = run(source, arguments.command, path)
                spent[source] += seconds
        before, now = rows[arguments.other], rows[OURS]
        differing = [key for key in before | now if before.get(key) != now.get(key)]
        differences += ([str(path), before.get(key), now.get(key)] for key in differing)
        alerts = (sum(bool(row.get("alert")) for row in each.values()) for each in (before, now))
        rate = spent[arguments.other] / spent[OURS]
        name = f"{path.parent.name}/{path.name}"
        table.append((name, len(now), len(differing), *alerts, f"{rate:.2f}"))
    headers = ("File", "Rows", "Differ", "Alerts before", "Alerts now", "Rate, now to before")
    print(tabulate(table, headers, "github"))
    if arguments.differences:
        arguments.differences.write_text("".join(json.dumps(pair) + "\n" for pair in differences))


if __name__ == "__main__":
    main()
