"""Names and places by exact span, beside Presidio with spaCy's small model."""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from redshank.contacts.tagging.names import find_names_many
from training.names.corpus import Span, Text, read_listings, read_split, score, spans_of

System = Callable[[Sequence[str]], list[list[Span]]]
_PRESIDIO_TYPES = {"PERSON": "name", "LOCATION": "location"}


def redshank(texts: Sequence[str]) -> list[list[Span]]:
    return [spans_of(entities) for entities in find_names_many(texts)]


def presidio() -> System:
    # Presidio would download a missing model; importing it first fails instead.
    import en_core_web_sm
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider

    model = {"lang_code": "en", "model_name": en_core_web_sm.__name__}
    provider = NlpEngineProvider(nlp_configuration={"nlp_engine_name": "spacy", "models": [model]})
    engine = AnalyzerEngine(nlp_engine=provider.create_engine())

    def find(text: str) -> list[Span]:
        results = engine.analyze(text, "en", entities=list(_PRESIDIO_TYPES))
        return [(found.start, found.end, _PRESIDIO_TYPES[found.entity_type]) for found in results]

    return lambda texts: [find(text) for text in texts]


def recased(texts: Sequence[Text], change: Callable[[str], str]) -> list[Text]:
    """The texts in another letter case, but for the few whose offsets that would move."""
    return [Text(change(text), spans) for text, spans in texts if len(change(text)) == len(text)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds entities/ and real/")
    parser.add_argument("--no-presidio", action="store_true")
    args = parser.parse_args()

    wnut, btc = (read_split(args.data, corpus, "test") for corpus in ("wnut17", "btc"))
    sets = {
        "WNUT-17 test": wnut,
        "BTC test": btc,
        "WNUT-17 test, lower case": recased(wnut, str.lower),
        "WNUT-17 test, capitals": recased(wnut, str.upper),
        "Listings (development)": read_listings(args.data),
    }
    real = args.data / "real"
    names = sorted(path.parent.name for path in real.glob("entities/*/test.jsonl"))
    sets |= {name: read_split(real, name, "test") for name in names}
    systems: dict[str, System] = {"Redshank": redshank}
    if not args.no_presidio:
        systems["Presidio"] = presidio()
    for system in systems.values():
        system(["Load the model before the clock starts."])
    for title, texts in sets.items():
        for name, system in systems.items():
            if name == "Presidio" and title in names and not title.endswith("_en"):
                continue  # Its model is for English.
            start = time.perf_counter()
            found = system([text for text, _ in texts])
            rate = len(texts) / (time.perf_counter() - start)
            print(f"{title:26} {name:9} {score(texts, found)} {rate:6.0f} texts/s", flush=True)


if __name__ == "__main__":
    main()
