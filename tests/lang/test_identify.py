from py3langid.langid import MODEL_FILE, LanguageIdentifier

from redshank.lang import languages
from redshank.lang.identify import load_identifier


def test_the_identifier_ranks_as_it_does_from_its_own_loader():
    ours = load_identifier().result()
    theirs = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    assert isinstance(ours.tk_nextmove, memoryview)
    for text in ("", *(" ".join(sorted(each.telltales)) for each in languages())):
        assert ours.rank(text) == theirs.rank(text)
