import pytest

from redshank.contacts.handles.spelling import DISGUISED
from redshank.platforms.profiles import find_profiles


def accounts(*given):
    return [(profile.platform.name, profile.value) for profile in find_profiles(*given)]


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://www.instagram.com/mossy.gecko88/", [("instagram", "mossy.gecko88")]),
        ("https://x.com/intent/user?lang=en&screen_name=mossy88", [("twitter", "mossy88")]),
        ("https://facebook.com/profile.php?id=10001234", [("facebook", "10001234")]),
        ("tg://resolve?domain=mossy88", [("telegram", "mossy88")]),
        ("https://instagram.com/explore", []),
        ("https://tiktok.com/@yourname", []),
        ("https://help.instagram.com/mossy88", []),
    ],
)
def test_plain_addresses(address, expected):
    assert accounts(address) == accounts(address, DISGUISED) == expected


def test_a_spelled_address_needs_the_decoders_spelling():
    text = "instagram dot com slash mossy dot gecko88"
    assert accounts(text) == []
    assert accounts(text, DISGUISED) == [("instagram", "mossy.gecko88")]
