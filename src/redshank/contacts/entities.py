"""Contacts together with what a tagger finds: names and places, or a user's own labels."""

from collections.abc import Iterable, Sequence

from redshank.contacts.finder import add_non_overlapping, find_contacts
from redshank.contacts.masks import without_cut_value
from redshank.contacts.phones.numbering_plans import check_region
from redshank.contacts.tagging.kinds import Model
from redshank.errors import RedshankError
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
    region: str | Sequence[str] = "US",
    model: "Model | None" = None,
    add: str = "labelled",
    threads: int | None = None,
) -> list[list[Entity]]:
    """Give what `extract` does for each of `texts`, sooner.

    `region`, `model` and `add` are as in `extract`, and `threads` limits the cores used.
    `region` may also be a list, with a country for each text.
    """
    # Imported here so that reading contacts alone never loads the model's runtime.
    from redshank.contacts.tagging.names import find_names_many
    from redshank.contacts.tagging.tagged import open_tagger, with_values

    texts = list(texts)
    is_one = isinstance(region, str)
    regions = (
        [check_region(str(region))] * len(texts) if is_one else list(map(check_region, region))
    )
    if len(regions) != len(texts):
        raise RedshankError(f"{len(regions)} regions were given for {len(texts)} texts.")
    if model is not None:
        tagger = open_tagger(model, threads)
        return [
            with_values(text, spans, tagger.labels, own, add)
            for text, own, spans in zip(texts, regions, tagger.find_many(texts), strict=True)
        ]
    return [
        add_non_overlapping(
            find_contacts(text, own), (without_cut_value(one, text) for one in names)
        )
        for text, own, names in zip(texts, regions, find_names_many(texts, threads), strict=True)
    ]
