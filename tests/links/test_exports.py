import csv
import io
import json
from xml.etree import ElementTree

import pytest

from redshank.links import CAUTION, Key, link
from redshank.links.graphml import write_graphml
from redshank.links.rows import group_rows, hub_rows, text_set_rows, write_csv
from redshank.report.html.links import write_report
from redshank.report.terminal.links import write_table
from tests.links.build import listing, prose, records

HOSTILE = '=HYPERLINK("x");@cmd</data>&\x1b[2J\x00\uffff'


@pytest.fixture
def links():
    far = "filler " * 12
    return link(
        records(
            listing(
                HOSTILE, f"Private remark. {far}{{phone:+12075550116}} {{email:own@example.com}}"
            ),
            listing("0042", f"{prose(1)} {{phone:+12075550116}} {{phone:+18005550100}}"),
            listing("copy", f"{prose(1)} secretly {{email:own@example.org}}"),
            listing("unlinked", "{phone:+13055550177}"),
        ),
        hubs=[Key("phone", "+18005550100")],
    )


def write_rows(stream, links):
    json.dump([*group_rows(links), *text_set_rows(links), *hub_rows(links)], stream)


def written(write, links):
    write(stream := io.StringIO(newline=""), links)
    return stream.getvalue()


@pytest.mark.parametrize("write", [write_rows, write_csv, write_graphml, write_report, write_table])
def test_every_export_has_the_evidence_and_the_caution_and_nothing_else(write, links):
    text = written(write, links)
    for wanted in (CAUTION, "+12075550116", "+18005550100", "copy"):
        assert wanted in text
    for unwanted in ("Private", "own@example", "secretly", "unlinked", "3055550177", "\x1b"):
        assert unwanted not in text


def test_a_group_row(links):
    (row,) = group_rows(links)
    assert (row["group"], row["records"]) == (1, [HOSTILE, "0042"])
    (evidence,) = row["evidence"]
    assert (evidence["type"], evidence["value"]) == ("phone", "+12075550116")
    assert [(each["start"], each["end"]) for each in evidence["mentions"]] == [(100, 112)] * 2
    assert row["similar_text"] == [{"set": "T1", "records": ["0042"], "elsewhere": 1}]


@pytest.mark.parametrize("separator", ",;")
def test_no_csv_cell_is_a_formula(links, separator):
    rows = csv.reader(io.StringIO(written(write_csv, links)), delimiter=separator)
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@"))]


def test_csv_keeps_plus_signs_and_leading_zeros(links):
    rows = list(csv.DictReader(io.StringIO(written(write_csv, links).removeprefix("\ufeff"))))
    assert [
        (row["link"], row["group"], row["value"]) for row in rows if "0042" in row["record"]
    ] == [
        ("contact", "1", "'+12075550116"),
        ("similar text (weaker)", "T1", ""),
        ("hub (not a link)", "", "'+18005550100"),
    ]
    assert rows[1]["record"] == "'0042"


def test_graphml_is_well_formed_and_a_hub_has_no_edges(links):
    graph = ElementTree.fromstring(written(write_graphml, links).encode())
    nodes = [node.get("id") for node in graph.iterfind(".//{*}node")]
    edges = [(e.get("source"), e.get("target"), e[0].text) for e in graph.iterfind(".//{*}edge")]
    assert nodes == ["r0", "r1", "r2", "h0", "c1.0"]
    assert edges == [
        ("r0", "c1.0", "contact"),
        ("r1", "c1.0", "contact"),
        ("r1", "r2", "similar_text"),
    ]
