import pytest

from redshank.report.redact.lines import Line
from redshank.report.redact.shapes import find_shapes


def found(text, kind):
    return {text[start:end] for start, end, label in find_shapes(Line(text)) if label == kind}


@pytest.mark.parametrize(
    "place",
    [
        "OK 74103",
        "zz1 1zz",
        "ZZ94QT",
        "z9z 9z9",
        "00-950",
        "111 22",
        "9999 ZZ",
        "12.3456, -65.4321",
        "12,34567 65,43210",
        "12°20'44.2\"N 65°25'55.6\"W",
        "9C3X2222+22",
        "///one.two.three",
    ],
)
def test_postcodes_and_coordinates_are_places(place):
    assert place in found(f"its {place} ok", "location")


@pytest.mark.parametrize("handle", ["tq.swims.demo", "hb_splash", "bluefern2014", "TurboNewt"])
def test_a_handle_needs_no_cue(handle):
    assert found(f"well {handle} then", "username") == {handle}


@pytest.mark.parametrize(
    "text",
    ["up to 15000 points", "im13", "in 10min", "ok.see you at 5.30", "it was 12.50", "h3llo"],
)
def test_amounts_ages_and_slips_have_no_such_shape(text):
    assert not list(find_shapes(Line(text)))
