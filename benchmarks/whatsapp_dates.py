"""How WhatsApp chats in whatstk's 96 header layouts are dated: python -m benchmarks.whatsapp_dates

The chats are made up, with random dates from 2015 to 2025, and each layout is tried with years of
two digits and of four.
"""

import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

from redshank.readers import Reading, ReadOptions

RIGHT, REFUSED, NOTED, WRONG = "right", "refused", "wrong, with a note", "wrong"
DAYS = (1, 3, 10, 60)
CHATS = 5


def layouts() -> Iterator[tuple[str, str]]:
    """Each layout's order and strftime format. These are all of whatstk 0.9.1's."""
    clocks = ("%H:%M", "%I:%M %p", "%H:%M:%S", "%I:%M:%S %p")
    frames = ("{}, {} - ", "[{} {}] ")
    for order, dot, clock, frame in product(("ymd", "ydm", "dmy", "mdy"), "-/.", clocks, frames):
        yield order, frame.format(dot.join(f"%{part}" for part in order), clock)


def moments(days: int, rng: random.Random) -> list[datetime]:
    start = datetime(2015, 1, 1) + timedelta(days=rng.randrange(3950))
    return sorted(start + timedelta(minutes=rng.randrange(days * 1440)) for _ in range(6))


def outcome(path: Path, order: str, layout: str, times: Sequence[datetime]) -> str:
    """The true order must read right, and a refusal must name an option that does."""
    lines = (f"{at.strftime(layout)}{'AB'[n % 2]}: {n}\n" for n, at in enumerate(times))
    path.write_text("".join(lines), encoding="utf-8")

    def is_right(reading: Reading) -> bool:
        return [message.time for message, _ in reading] == [at.isoformat() for at in times]

    if not is_right(Reading([path], ReadOptions(date_order=order))):
        return WRONG
    reading = Reading([path])
    if is_right(reading):
        return RIGHT
    if reading.problems:
        named = re.findall(r"--date-order (\w+)", reading.problems[0].remedy)
        is_settled = any(is_right(Reading([path], ReadOptions(date_order=each))) for each in named)
        return REFUSED if is_settled and not any(m.time for m, _ in Reading([path])) else WRONG
    return NOTED if any("--date-order" in note for note in reading.account.notices) else WRONG


def main() -> None:
    rng = random.Random(0)
    print("year | days |", " | ".join((RIGHT, REFUSED, NOTED, WRONG)))
    with tempfile.TemporaryDirectory() as folder:
        path, noted = Path(folder) / "chat.txt", Counter[str]()
        for year, days in product(("%y", "%Y"), DAYS):
            found = Counter[str]()
            for (order, layout), _ in product(layouts(), range(CHATS)):
                result = outcome(path, order, layout.replace("%y", year), moments(days, rng))
                found[result] += 1
                noted[f"{order} {year}"] += result == NOTED
            print(year, days, *(found[each] for each in (RIGHT, REFUSED, NOTED, WRONG)), sep=" | ")
        print(f"{NOTED}, by true order: {dict(+noted)}")


if __name__ == "__main__":
    main()
