"""The contacts that `scan` reports in real ordinary chats of each language, to be read."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from tabulate import tabulate

from benchmarks.contacts import read_records
from redshank.contacts.tracker import ContactTracker
from redshank.records import Entity

REGIONS = {
    **{"ar": "EG", "en": "US", "hi": "IN", "ja": "JP", "ko": "KR", "pt": "BR", "sv": "SE"},
    **{"tl": "PH", "uk": "UA", "vi": "VN", "zh": "CN"},
}
"""A country for each language whose code is not also that of its country."""


def reported(path: Path, region: str, most: int) -> Iterator[tuple[str, list[Entity]]]:
    """Each of a file's first messages, with its contacts."""
    trackers = defaultdict[str, ContactTracker](lambda: ContactTracker(region))
    lines: Counter[str] = Counter()
    for message in islice(read_records(path), most):
        key = message["conversation"]
        lines[key] += 1
        sighting = trackers[key].observe(lines[key], message["author"], message["text"])
        yield message["text"], [contact.entity for contact in sighting.contacts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds real/")
    parser.add_argument("--most", type=int, default=5_000, help="messages to read of each set")
    parser.add_argument("--show", action="store_true", help="print each contact in its line")
    args = parser.parse_args()

    messages: Counter[str] = Counter()
    contacts: Counter[str] = Counter()
    for path in sorted(args.data.glob("real/*/test.jsonl.gz")):
        code = path.parent.name.rpartition("_")[2]
        for text, entities in reported(path, REGIONS.get(code, code.upper()), args.most):
            messages[code] += 1
            contacts[code] += len(entities)
            for one in entities if args.show else ():
                near = text[max(0, one.start - 40) : one.end + 20]
                print(path.parent.name, one.platform or one.type, one.value, repr(near))
    rows = [(code, count, contacts[code]) for code, count in sorted(messages.items())]
    print(tabulate(rows, ["Language", "Messages", "Contacts"], intfmt=","))


if __name__ == "__main__":
    main()
