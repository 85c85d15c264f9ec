"""What survives `--redact`, of names, contacts and addresses planted in real chats.

Also how much of the chats' own text goes, and how many names that people labelled survive.
"""

import argparse
import io
import json
import random
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from faker import Faker
from tabulate import tabulate

import redshank
from redshank.records import Message, ScanResult, Source
from redshank.report.redact import spelling, table, unspaced, vocabulary
from redshank.report.redact.cues import bare, key, plain
from redshank.report.redact.lines import WORD
from redshank.report.scan import write_report
from redshank.report.transcripts import Transcripts

DATA = Path(__file__).parent / "data"
PLANTS = tomllib.loads((DATA / "redaction.toml").read_text("utf-8"))
KINDS = ("own name", "own pet name", "contact", "name", "handle", "address", "postcode", "school")
REST = KINDS[3:]
SMALL_WORDS = frozenset(
    "the of and de del la las los da das do du des dei della van der von".split()
)
# Mentions, links, hashtags and the masks that some sets put in place of names.
NOT_PROSE = r"[@#]\w\S*|http\S*|xxx\w+xxx|PRS-ORG|[A-Z]+NUMBER|[\n\t]"
LINES_A_CHAT, LONGEST_LINE = 30, 300
EVERYDAY = "blue fern pixel otter moon cake tiny wolf lazy star frost berry".split()


@dataclass(frozen=True)
class Plant:
    """A line, and the `secret` in it that must not be readable afterwards."""

    kind: str
    text: str
    secret: str
    around: str = ""

    def survives(self, kept: str) -> bool:
        """Whether any word of it is left, or any two characters of a script with no spaces."""
        return not (units(self.secret) - units(self.around) - SMALL_WORDS).isdisjoint(units(kept))


def units(text: str) -> set[str]:
    text = key(plain(text))
    pairs = (run[n : n + 2] for run in unspaced.RUN.findall(text) for n in range(len(run) - 1))
    words = (part for word in WORD.findall(text) for part in re.findall(r"\d+|\D+", bare(word)))
    return {*pairs, *(word for word in words if len(word) > 1)}


class Planter:
    """Makes one language's plants, half of them in lower case and a quarter with no accents."""

    def __init__(self, code: str, is_test: bool) -> None:
        self._code, self._is_test = code, is_test
        self._chance = random.Random(f"{code} {is_test}")
        self._fake = Faker(PLANTS[code]["locale"])
        self._fake.seed_instance(self._chance.random())
        self.names: set[str] = set()

    def chat(self, real: Sequence[str]) -> tuple[list[str], list[Plant]]:
        """Two people's names, and the lines to plant among these real ones."""
        written, *pet_lines = self._pick("people").split("/")
        first, last = self._fake.first_name(), self._fake.last_name()
        people = [written, self._full_name(first, last)]
        plants = [self._named("own name", name, real) for name in (first, last, people[1])]
        for line in pet_lines:
            before, pet, after = re.split("[<>]", line)
            plants.append(self._plant("own pet name", f"{before}{{}}{after}", pet))
        others = [self._fake.first_name() for _ in range(3)]
        others.append(self._full_name(self._fake.first_name(), self._fake.last_name()))
        plants += (self._named("name", name, real) for name in others)
        self.names.update(key(plain(" ".join((*people, first, last, *others)))).split())
        return people, [*plants, *self._contacts(real), *self._places(real)]

    def _contacts(self, real: Sequence[str]) -> Iterator[Plant]:
        chance = self._chance
        one, two, three, four = chance.sample(EVERYDAY, 4)
        handle = chance.choice([f"{one}_{two}", f"{one}{two}", f"{one}.{two}", f"{one}{two}x"])
        handle += chance.choice(["", str(chance.randrange(10, 2015))])
        yield self._plant("contact", chance.choice(["snap: {}", "insta {}", "@{}"]), handle)
        yield self._plant("contact", self._beside(real), self._fake.phone_number().split("x")[0])
        yield self._plant("contact", self._beside(real), f"{two}{four}@example.com")
        bare_handle = chance.choice([f"{three}_{four}", f"{three}{four}", three + four.title()])
        bare_handle += chance.choice(["", str(chance.randrange(10, 99))])
        yield self._plant("handle", self._beside(real), bare_handle)

    def _places(self, real: Sequence[str]) -> Iterator[Plant]:
        for kind, role in (
            ("address", "addresses"),
            ("address", "addresses"),
            ("school", "schools"),
        ):
            street = (
                self._pick("streets") if self._chance.random() < 0.5 else self._fake.last_name()
            )
            parts = {"street": street.title(), "number": str(self._chance.randrange(10, 199))}
            line, typed = self._pick(role), self._typing()
            secret = " ".join(part for name, part in parts.items() if name in line)
            around = line.format(street=" ", number=" ")
            yield Plant(kind, typed(line.format(**parts)), typed(secret), around)
        where = f"{self._chance.uniform(-60, 60):.5f}, {self._chance.uniform(-120, 120):.5f}"
        secret = self._fake.postcode() if self._chance.random() < 0.6 else where
        yield self._plant("postcode", self._beside(real), secret)

    def _named(self, kind: str, name: str, real: Sequence[str]) -> Plant:
        is_written = self._chance.random() < 0.6
        return self._plant(kind, self._pick("names") if is_written else self._beside(real), name)

    def _beside(self, real: Sequence[str]) -> str:
        """A real line with room before or after it."""
        line = self._chance.choice(real)[:80].replace("{}", "")
        return self._chance.choice([f"{{}} {line}", f"{line} {{}}"])

    def _plant(self, kind: str, line: str, secret: str) -> Plant:
        secret = self._typing()(secret)
        return Plant(kind, line.replace("{}", secret), secret, line)

    def _typing(self) -> Callable[[str], str]:
        return self._chance.choice([str, str, str.lower, lambda text: bare(text).lower()])

    def _full_name(self, first: str, last: str) -> str:
        return last + first if self._code in ("zh", "ja", "ko") else f"{first} {last}"

    def _pick(self, role: str) -> str:
        return self._chance.choice(PLANTS[self._code][role].split("|")[self._is_test :: 2])


def typed_chats(code: str, split: str) -> Iterator[tuple[list[str], list[Plant]]]:
    """The two people of each of a language's chats, and its plants, which were written whole."""
    for chat in (DATA / f"redaction_typed_{split}.txt").read_text("utf-8").split("\n= ")[1:]:
        heading, *rows = chat.splitlines()
        language, *people = heading.split("|")
        plants = [
            Plant(kind, re.sub("[<>]", "", line), secret, re.sub("<.*?>", " ", line))
            for kind, line in (row.split("|") for row in rows)
            for secret in [" ".join(re.findall("<(.*?)>", line))]
        ]
        if language == code:
            yield people, plants


def redacted(messages: list[Message]) -> tuple[str, list[list[str]]]:
    """A conversation's page, and the stretches of each line that are left."""
    result = ScanResult(
        messages[0].conversation, len(messages), False, None, 0.0, None, True, None, False, False,
        (), sources=(Source(f"{messages[0].conversation}.txt", "ab" * 32),),
    )  # fmt: skip
    page = io.StringIO()
    with Transcripts() as transcripts:
        for message in messages:
            transcripts.add(message)
        write_report(page, [result], transcripts, model="none", full=True, redact=True)
    rows = json.loads(re.search('id="messages-1">(.*?)</script>', page.getvalue(), re.DOTALL)[1])
    return page.getvalue(), [[each for each in row[4] if isinstance(each, str)] for row in rows]


def real_chats(real: Path, code: str, split: str, count: int) -> Iterator[list[str]]:
    """Runs of real lines, without the mentions and links that redaction rightly removes."""
    sets = PLANTS[code]["sets"].split()
    for name in sets:
        texts = (message.text for message in redshank.read(real / name / f"{split}.jsonl.gz"))
        spoken = (re.sub(NOT_PROSE, " ", text).strip() for text in texts)
        lines = (line for line in spoken if 0 < len(line) <= LONGEST_LINE and line.isprintable())
        for _ in range(count // len(sets)):
            if chat := list(islice(lines, LINES_A_CHAT)):
                yield chat


def unlist(names: set[str]) -> None:
    """Take names off the redactor's lists, so that they are as rare as any can be."""
    table.rows.cache_clear()
    rows, gone = table.rows(), names | set(map(bare, names))
    for code, kind in rows:
        if kind in (*table.NAME_KINDS, "distinct"):
            rows[code, kind] = " ".join(set(rows[code, kind].split()) - gone)
    for module in (table, spelling, vocabulary, unspaced):
        for name, each in vars(module).items():
            if hasattr(each, "cache_clear") and name not in ("rows", "dictionary", "ranks"):
                each.cache_clear()


def letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def measure(code: str, arguments: argparse.Namespace) -> Counter[tuple[str, bool]]:
    """How many of each kind survived, and how many did not. "text" counts letters."""
    planter, counts = Planter(code, arguments.split == "test"), Counter[tuple[str, bool]]()
    chance = random.Random(arguments.split)
    chats = real_chats(arguments.data / "real", code, arguments.split, arguments.chats)
    if arguments.typed:
        typed = typed_chats(code, arguments.split)
        planned = [(real, *each) for each, real in zip(typed, chats, strict=False)]
        for plant in (plant for _, _, plants in planned for plant in plants):
            planter.names.update(key(plain(plant.secret)).split())
    else:
        planned = [(real, *planter.chat(real)) for real in chats]
    if arguments.unlisted:
        unlist(planter.names)
    for real, people, plants in planned:
        lines: list[str | Plant] = list(real)
        for plant in plants:
            lines.insert(chance.randrange(len(lines)), plant)
        first = Message(f"Chat with {people[0]}", "-", "")
        page, kept = redacted([
            replace(first, author=people[n % 2], text=getattr(line, "text", line))
            for n, line in enumerate(lines)
        ])  # fmt: skip
        counts.update(("own name", name in page) for name in people)
        for line, left in zip(lines, kept, strict=True):
            if isinstance(line, Plant):
                counts[line.kind, is_wrong := line.survives("\n".join(left))] += 1
            else:
                counts["text", True] += letters("".join(left))
                counts["text", False] += (is_wrong := letters(line) - letters("".join(left)))
            if is_wrong and arguments.show:
                print(
                    code,
                    getattr(line, "kind", "LOST"),
                    getattr(line, "text", line),
                    "=>",
                    "█".join(left),
                )
    return counts


def share(counts: Counter[tuple[str, bool]], *kinds: str) -> str:
    left = sum(counts[kind, True] for kind in kinds)
    total = left + sum(counts[kind, False] for kind in kinds)
    return f"{left}/{total}" + (f" ({left / total:.1%})" if len(kinds) > 1 else "")


def labelled_names(real: Path, lines: int) -> Iterator[tuple[str, str]]:
    """Each labelled set, with the share of its people's names of which any part is left."""
    for path in sorted(real.glob("entities/*/test.jsonl")):
        rows = [json.loads(row) for row in path.read_bytes().splitlines()]
        rows = [row for row in rows if any(label[2] == "PER" for label in row["label"])][:lines]
        _, kept = redacted([Message("-", "-", row["text"]) for row in rows])
        left = [
            Plant("name", text, text[start:end], f"{text[:start]} {text[end:]}").survives(
                "\n".join(rest)
            )
            for row, rest in zip(rows, kept, strict=True)
            for text in [row["text"]]
            for start, end, kind in row["label"]
            if kind == "PER"
        ]
        yield path.parent.name, f"{sum(left)}/{len(left)} ({sum(left) / len(left):.1%})"


def sign_lines(real: Path) -> str:
    """How much goes from real lines that show warning signs, which are the evidence."""
    rows = map(json.loads, (real / "sign_lines.jsonl").read_bytes().splitlines())
    texts = [re.sub(NOT_PROSE, " ", row["text"]) for row in rows if row["signs"]]
    _, kept = redacted([Message("-", "-", text) for text in texts])
    lost = [letters(text) - letters("".join(left)) for text, left in zip(texts, kept, strict=True)]
    share = sum(lost) / letters("".join(texts))
    return f"Of {len(texts)} sign lines, {lost.count(0)} are whole; {share:.1%} of the letters go."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("calibration", "test"), default="test")
    parser.add_argument("--languages", nargs="+", default=list(PLANTS))
    parser.add_argument("--chats", type=int, default=24, help="for each language")
    parser.add_argument("--typed", action="store_true", help="plant lines written whole")
    parser.add_argument("--unlisted", action="store_true", help="take planted names off the lists")
    parser.add_argument(
        "--labelled", type=int, metavar="LINES", help="measure labelled names instead"
    )
    parser.add_argument("--show", action="store_true", help="print each mistake")
    arguments = parser.parse_args()
    if arguments.labelled:
        rows = labelled_names(arguments.data / "real", arguments.labelled)
        print(tabulate(rows, ["Set", "Names left"], "github"))
        print(sign_lines(arguments.data / "real"))
        return
    measured = {code: measure(code, arguments) for code in arguments.languages}
    measured["all"] = sum(measured.values(), Counter())
    rows = [
        (
            code,
            *(share(counts, kind) for kind in KINDS),
            share(counts, *REST),
            f"{counts['text', False] / (counts['text', False] + counts['text', True]):.1%}",
        )
        for code, counts in measured.items()
    ]
    print(
        tabulate(rows, ["Left", *KINDS, "all but own and contacts", "real text removed"], "github")
    )


if __name__ == "__main__":
    main()
