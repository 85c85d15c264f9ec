import pytest

from redshank.readers.dates import stamp, stamp_from_parts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-03-14 21:05", "2024-03-14T21:05:00"),
        ("2024-03-14T21:05:09.1234567+02:00", "2024-03-14T19:05:09.123456Z"),
        ("2024-03-14 21:05:09 UTC", "2024-03-14T21:05:09Z"),
        ("2024-03-14 09:05 PM", "2024-03-14T21:05:00"),
        ("2024-03-14 09:05:00 am", "2024-03-14T09:05:00"),
        ("2024/3/4 12:05 a.m.", "2024-03-04T00:05:00"),
        ("14.03.24, 12:05\u202fPM", "2024-03-14T12:05:00"),
        ("14.3.2024 klo 21.05", "2024-03-14T21:05:00"),
        ("14/03/2024 à 21h05", "2024-03-14T21:05:00"),
        ("14.03.24", "2024-03-14"),
        ("14-Oct-19 11:55 PM", "2019-10-14T23:55:00"),
        ("March 14th, 2024 at 9 pm", "2024-03-14T21:00:00"),
        ("Thu, 14 Mar 2024 21:05:09 -0500", "2024-03-15T02:05:09Z"),
        ("Thu Mar 14 21:05:09 2024", "2024-03-14T21:05:09"),
        ("Thu Mar 14 2024 21:05:09 GMT+0100 (CET)", "2024-03-14T20:05:09Z"),
        ("14. März 2024 21:05", "2024-03-14T21:05:00"),
        ("mar. 2 août 2022", "2022-08-02"),
        ("2024年3月14日 午後9:05", "2024-03-14T21:05:00"),
        ("24/3/4 中午12:30", "2024-03-04T12:30:00"),
        ("١٨\u200f/٥\u200f/٢٠٢٤، ٣:٠٥ م", "2024-05-18T15:05:00"),
        ("1710450309", "2024-03-14T21:05:09Z"),
        ("1710450309.5", "2024-03-14T21:05:09.500000Z"),
        ("1710450309250", "2024-03-14T21:05:09.250000Z"),
        ("45365,875", "2024-03-14T21:00:00"),
        ("20240314", "2024-03-14"),
        ("9:05 PM", "21:05:00"),
    ],
)
def test_spellings(text, expected):
    assert stamp(text).iso("dmy") == expected


@pytest.mark.parametrize("text", ["", "soon", "7", "14/03", "14/03/24 25:00", "9" * 50])
def test_what_is_no_date(text):
    assert stamp(text) is None


def test_day_and_month_stay_undecided():
    found = stamp("03/04/24")
    assert (found.iso("dmy"), found.iso("mdy")) == ("2024-04-03", "2024-03-04")
    assert stamp("14/03/24").iso("mdy") is None
    assert stamp("2024-03-04").iso("dmy") == "2024-03-04"


@pytest.mark.parametrize(
    ("day", "clock"),
    [
        ("14.03.2024", "21:00"),
        ("14.03.2024", "21.00"),
        ("14.03.2024", "21.00.00"),
        ("14.03.2024", "9:00 p.m."),
        ("2024-03-14 00:00:00", "1900-01-01 21:00:00"),
        ("45365", "0.875"),
        ("Thursday", "2024-03-14 21:00"),
        ("2024-03-14 21:00", ""),
    ],
)
def test_separate_columns(day, clock):
    assert stamp_from_parts(day, clock).iso("dmy") == "2024-03-14T21:00:00"


@pytest.mark.parametrize(
    "text",
    [
        "14 de marzo de 2023, 9:05 p. m.",
        "14 marca 2023 21:05",
        "14 березня 2023 р., 21:05",
        "Sal, 14 Mart 2023 21:05",
        "14 मार्च 2023, 9:05 pm",
        "14 มีนาคม พ.ศ. 2566 เวลา 21:05",
        "١٤ مارس ٢٠٢٣ ٩:٠٥ م",
        "2023. március 14. du. 9:05",
        "2566-03-14 21:05",
        "21:05 14-03-2023",
    ],
)
def test_other_languages_and_calendars(text):
    assert stamp(text).iso("dmy") == "2023-03-14T21:05:00"


@pytest.mark.parametrize("text", ["14 listopada 2023", "14 March 1444"])
def test_a_month_in_doubt_is_not_guessed(text):
    assert stamp(text) is None


def test_the_start_of_unix_time_is_no_thai_year():
    assert [stamp(text).iso("dmy") for text in ("1/1/70", "2/1/70")] == ["1970-01-01", "2027-01-02"]
