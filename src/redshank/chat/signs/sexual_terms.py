"""The `sexual` sign, which comes from each language's terms and not from a trained model."""

from redshank.lang import Language


def has_sexual_term(plain_text: str, language: Language) -> bool:
    """Whether text from `Speller.plain` holds a listed term, outside any innocent phrase."""
    if not language.search("sexual_term", plain_text):
        return False
    for each in language.grammars:
        plain_text = each.pattern("innocent_term").sub(".", plain_text)
    return language.search("sexual_term", plain_text) is not None
