"""Contacts together with what a tagger finds: names and places, or a user's own labels."""

from collections.abc import Iterable

from redshank.contacts.finder import add_non_overlapping, find_contacts
from redshank.contacts.masks import without_cut_value
from redshank.contacts.phones.numbering_plans import check_region
from redshank.contacts.tagging.kinds import Model
from redshank.records import Entity


def extract(
    text: str, region: str = "US", model: "Model | None" = None, add: str = "labelled"
) -> list[Entity]:
    """The contacts, names and places in `text`, in order and not overlapping.

    Args:
        text: Any text. The entities' offsets are into it.
        region: The two-letter country from which a number with no country code is dialled.
        model: A trained tagger or its folder. Its spans and labels replace the built-in ones.
        add: Which contacts that `model` missed are added: "labelled" (of kinds that it has a
            label for), "all" or "none".

    >>> [(each.type, each.value) for each in extract("call two oh two 555 O143")]
    [('phone', '+12025550143')]
    """
    return extract_many([text], region, model, add)[0]


def extract_many(
    texts: Iterable[str],
    region: str = "US",
    model: "Model | None" = None,
    add: str = "labelled",
    threads: int | None = None,
) -> list[list[Entity]]:
    """Give what `extract` does for each of `texts`, sooner.

    `region`, `model` and `add` are as in `extract`, and `threads` limits the cores used.
    """
    # Imported here so that reading contacts alone never loads the model's runtime.
    from redshank.contacts.tagging.names import find_names_many
    from redshank.contacts.tagging.tagged import open_tagger, with_values

    region, texts = check_region(region), list(texts)
    if model is not None:
        tagger = open_tagger(model, threads)
        return [
            with_values(text, spans, tagger.labels, region, add)
            for text, spans in zip(texts, tagger.find_many(texts), strict=True)
        ]
    return [
        add_non_overlapping(
            find_contacts(text, region), (without_cut_value(one, text) for one in names)
        )
        for text, names in zip(texts, find_names_many(texts, threads), strict=True)
    ]
