from redshank.corpora.entities import LabelledText
from redshank.evaluate.entities import score_entities
from redshank.output import private_file
from redshank.records import Entity
from redshank.report.html.entity_errors import write_errors

MARKUP = '"><img src=x onerror=alert(1)>'
TEXT = f"😀 Ana Ruiz in Leeds, call 202-555-0143 {MARKUP} Bo"


def span(words, label, value=None):
    return Entity(TEXT.index(words), TEXT.index(words) + len(words), label, value, 1)


def test_each_error_is_shown_in_its_text(open_page, tmp_path):
    right = (span("Ana Ruiz", "name"), span("Leeds", "place"), span("202-555-0143", "phone", "1"))
    gold = [LabelledText(MARKUP, TEXT, (*right, span("Bo", "name")))]
    found = [span("Ana", "name"), span("Leeds", "name"), span("202-555-0143", "phone", "2")]
    with private_file(tmp_path / "page.html") as stream:
        write_errors(stream, MARKUP, gold, score_entities(gold, [[*found, span(MARKUP, MARKUP)]]))
    page = open_page(tmp_path / "page.html")
    shown = [
        (row.locator(".badge").inner_text(), row.locator("mark").all_inner_texts())
        for row in page.locator(".errors li").all()
    ]
    assert shown == [
        ("partial", ["Ana Ruiz", "Ana"]),
        ("incorrect", ["Leeds", "Leeds"]),
        ("wrong value", ["202-555-0143"] * 2),
        ("spurious", [MARKUP]),
        ("missing", ["Bo"]),
    ]
    page.select_option("#label", "name")
    assert page.inner_text("#shown") == "2 of 5"
    page.select_option("#kind", "missing")
    assert page.locator(".errors li:visible mark").all_inner_texts() == ["Bo"]
