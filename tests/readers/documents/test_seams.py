import pytest
from selectolax.lexbor import LexborHTMLParser

from redshank.readers.documents.seams import Seam


@pytest.mark.parametrize(
    ("left", "right", "is_apart"),
    [
        ("Insta: @mossy_art", "2 days ago", True),
        ("Instagram: @mossy_art", "verified", True),
        ("Snap: mossy_art", "340 followers", True),
        ("Portland, ME", "jo77@example.com", True),
        ("Posted 2024", "jo77@example.com", True),
        ("Insta: @mossy_art", "77", False),
        ("jo77", "x@example.com", False),
    ],
)
def test_neighbouring_fields_without_telling_classes(left, right, is_apart):
    page = LexborHTMLParser("<span>a</span><span>b</span>")
    first, second = page.css("span")
    assert Seam([first], [second]).parts(left, right) == is_apart
