import json

import pytest

from redshank.errors import InputError
from redshank.readers.account import Account
from redshank.readers.documents import DocumentReading
from redshank.readers.documents.regions import with_regions


def read(tmp_path, suffix, cells):
    path = tmp_path / f"listings.{suffix}"
    as_json = [json.dumps({"region": cell, "text": "A sofa"}) for cell in cells]
    as_table = ["region,text", *(f"{cell},A sofa" for cell in cells)]
    path.write_text("\n".join(as_json if suffix == "jsonl" else as_table))
    reading = DocumentReading([str(path)])
    return [document.region for document, _ in reading], reading


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
@pytest.mark.parametrize(
    ("cells", "named"),
    [(["", "Bavaria", "North"], "Bavaria"), (["GA", "CA", "TX"], "TX"), (["PE", "SP"], "SP")],
)
def test_a_column_of_provinces_is_set_aside_with_a_notice(tmp_path, suffix, cells, named):
    regions, reading = read(tmp_path, suffix, cells)
    assert regions == [None] * len(cells)
    assert not reading.problems
    assert [repr(named) in notice for notice in reading.account.notices] == [True]


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
@pytest.mark.parametrize("mistyped", ["XX", "TX", "Narnia"])
def test_an_unknown_region_among_countries_is_a_bad_row(tmp_path, suffix, mistyped):
    regions, reading = read(tmp_path, suffix, [" gb", mistyped, "", "CA"])
    assert regions == ["GB", None, "CA"]
    assert [repr(mistyped) in str(problem) for problem in reading.problems] == [True]


def test_rows_before_a_break_in_the_file_are_read():
    def rows():
        yield from enumerate(["GB", "DE"], 1)
        raise InputError("listings.csv", "is cut short", "Copy it again")

    found = with_regions(rows(), str, None, Account())
    assert [next(found)[2], next(found)[2]] == ["GB", "DE"]
    with pytest.raises(InputError):
        next(found)
