import pytest

from redshank.report.redact.shapes import find_shapes


@pytest.mark.parametrize(
    ("text", "found"),
    [("Tulsa, OK 74103", ["OK 74103"]), ("its zz1 1zz", ["zz1 1zz"]), ("up to 15000 points", [])],
)
def test_postcodes_are_places(text, found):
    assert [text[e.start : e.end] for e in find_shapes(text) if e.type == "location"] == found
