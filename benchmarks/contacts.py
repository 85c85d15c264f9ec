"""Phones, emails and handles by exact value, and texts per second, beside other tools."""

import argparse
import gzip
import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import phonenumbers
from tabulate import tabulate

from redshank.contacts import extract, extract_many, find_contacts
from redshank.contacts.tracker import ContactTracker

HELD_OUT = Path(__file__).parent / "data" / "contacts_test.jsonl"
WORLD = HELD_OUT.with_name("world_test.jsonl")
KINDS = ("phone", "email", "handle")
Found = list[tuple[str, str | None]]
System = Callable[[str, str], Found]
_PRESIDIO_TYPES = ["PHONE_NUMBER", "EMAIL_ADDRESS", "PERSON", "LOCATION"]


def read_records(path: Path) -> list[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def redshank(text: str, region: str) -> Found:
    return [(entity.type, entity.value) for entity in find_contacts(text, region)]


def e164(written: str, region: str) -> str | None:
    """As Redshank does in the US, read a number that starts with a single 0 as British."""
    is_british = region == "US" and written.lstrip("(").startswith("0")
    try:
        number = phonenumbers.parse(written, "GB" if is_british else region)
    except phonenumbers.NumberParseException:
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def phonenumbers_matcher(text: str, region: str) -> Found:
    matches = phonenumbers.PhoneNumberMatcher(text, region)
    return [("phone", e164(match.raw_string, region)) for match in matches]


def load_presidio() -> System:
    # Presidio would download a missing model; importing it first fails instead.
    import en_core_web_sm
    import tldextract
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider
    from presidio_analyzer.predefined_recognizers import PhoneRecognizer

    # Its email check would fetch the Public Suffix List; the bundled copy serves.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    model = {"lang_code": "en", "model_name": en_core_web_sm.__name__}
    provider = NlpEngineProvider(nlp_configuration={"nlp_engine_name": "spacy", "models": [model]})
    engine = AnalyzerEngine(nlp_engine=provider.create_engine())

    def find(text: str, region: str) -> Found:
        found: Found = []
        # Its own phone recogniser knows eight countries, so it is told of any other.
        known = region in PhoneRecognizer.DEFAULT_SUPPORTED_REGIONS
        told = [] if known else [PhoneRecognizer(supported_regions=[region])]
        for result in engine.analyze(text, "en", _PRESIDIO_TYPES, ad_hoc_recognizers=told):
            written = text[result.start : result.end]
            if result.entity_type == "PHONE_NUMBER":
                found.append(("phone", e164(written, region)))
            elif result.entity_type == "EMAIL_ADDRESS":
                found.append(("email", written.lower()))
        return found

    return find


def score(system: System, records: Iterable[dict[str, Any]]) -> dict[str, str]:
    """A contact reported with no value counts both as a miss and as a false find."""
    counts: Counter[tuple[str, str]] = Counter()
    negatives = []
    for record in records:
        found = Counter(system(record["text"], record.get("region", "US")))
        wanted = Counter(
            (entity["type"], entity["value"])
            for entity in record["entities"]
            if entity["type"] not in ("name", "location")
        )
        for outcome, items in (("right", found & wanted), ("found", found), ("wanted", wanted)):
            counts.update(
                (kind if kind in KINDS else "handle", outcome) for kind, _ in items.elements()
            )
        if record["kind"].startswith("neg") if "kind" in record else not wanted:
            negatives.append(bool(found))
    right, found_count, wanted_count = (
        sum(counts[kind, one] for kind in KINDS) for one in ("right", "found", "wanted")
    )
    row = {
        "F1": f"{2 * right / max(1, found_count + wanted_count):.3f}",
        "precision": f"{right / max(1, found_count):.3f}",
    }
    for kind in KINDS:
        right, found_count, wanted_count = (
            counts[kind, one] for one in ("right", "found", "wanted")
        )
        f1 = 2 * right / max(1, found_count + wanted_count)
        row[f"{kind} F1"] = f"{f1:.3f} ({right} of {wanted_count}, {found_count - right} false)"
    return row | {"hard negatives hit": f"{sum(negatives)} of {len(negatives)}"}


def track(messages: Sequence[dict[str, Any]]) -> Counter[str]:
    """The contacts that `scan` would report, by type."""
    trackers: defaultdict[str, ContactTracker] = defaultdict(ContactTracker)
    lines: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for message in messages:
        key = message["conversation"]
        lines[key] += 1
        sighting = trackers[key].observe(lines[key], message["author"], message["text"])
        for contact in sighting.contacts:
            found[contact.entity.type] += 1
    return found


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds chats/, entities/, real/")
    parser.add_argument("--texts", type=Path, default=HELD_OUT, help="labelled texts to score")
    parser.add_argument("--no-presidio", action="store_true")
    args = parser.parse_args()

    systems: dict[str, System] = {"Redshank": redshank, "phonenumbers": phonenumbers_matcher}
    if not args.no_presidio:
        systems["Presidio"] = load_presidio()
    for path in filter(Path.exists, (args.data / "real/contacts.jsonl", WORLD, args.texts)):
        records = read_records(path)
        rows = [{"": name, **score(system, records)} for name, system in systems.items()]
        table = tabulate(rows, "keys", disable_numparse=True)
        print(f"\n{path.name}, {len(records)} texts", table, sep="\n")
    records = read_records(args.texts)

    irc = read_records(args.data / "chats/ubuntu_irc/test.jsonl.gz")
    print(f"\nIRC test, {len(irc):,} messages")
    print(f"  Redshank in conversation: {dict(track(irc))}")
    for name in ("Redshank", "phonenumbers"):
        phones = sum(kind == "phone" for one in irc for kind, _ in systems[name](one["text"], "US"))
        print(f"  {name}: {phones} phones, {2000 * phones / len(irc):.2f} per 2,000 messages")

    # The models load, and patterns compile, on other texts before the clock starts.
    tweets = islice(read_records(args.data / "entities/btc/test.jsonl"), 500)
    fresh = read_records(args.data / "entities/contacts.jsonl")
    jobs: dict[str, Callable[[list[str]], object]] = {
        "Redshank extract": lambda texts: list(map(extract, texts)),
        "Redshank extract_many": extract_many,
    }
    if presidio := systems.get("Presidio"):
        jobs["Presidio"] = lambda texts: [presidio(text, "US") for text in texts]
    for job in jobs.values():
        job([record["text"] for record in records[::5]])
    for title, sample in (("listings", fresh), ("tweets", list(tweets))):
        texts = [record["text"] for record in sample]
        rates = {
            name: len(texts) / seconds(lambda job=job, texts=texts: job(texts))
            for name, job in jobs.items()
        }
        print(f"\nTexts per second, names and places included, {len(texts)} {title}")
        for name, rate in rates.items():
            ratio = f", {rate / rates['Presidio']:.1f} times Presidio" if presidio else ""
            print(f"  {name}: {rate:,.0f}{ratio}")


if __name__ == "__main__":
    main()
