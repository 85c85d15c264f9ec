"""Where a photo or a deleted message was, from an export through `scan` to the page."""

import io

import pytest
from click.testing import CliRunner

from redshank.cli import main
from redshank.readers import Gap
from redshank.report.scan import write_report
from redshank.report.transcripts import Transcripts
from tests.readers.helpers import zipped
from tests.report.scans import chat, embedded

LINES = [
    "Rowan: IMG-1.jpg (file attached)",
    "Rowan: IMG-2.jpg (file attached)",
    "Marisol: that bridge looks good",
    "Quillon: PTT-3.opus (file attached)",
    "Rowan: shed.jpg (file attached)\nand the shed is done",
    "Marisol: This message was deleted",
]


@pytest.fixture
def report(tmp_path):
    text = "".join(f"14/03/2024, 10:0{n} - {line}\n" for n, line in enumerate(LINES))
    export, path = tmp_path / "chat.zip", tmp_path / "report.html"
    export.write_bytes(zipped({"_chat.txt": text, "shed.jpg": "PIXELS"}))

    def scan(*options):
        arguments = ["scan", str(export), "--report", str(path), *options]
        assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0
        return path

    return scan


def test_gaps_stand_between_the_lines_and_are_not_lines(report, open_page):
    path = report("--full")
    page = open_page(path)
    rows = page.locator("#transcript .message")
    shown = [" ".join(text.split()).rpartition(":00 no zone ") for text in rows.all_inner_texts()]
    assert shown[0][2] == "WhatsApp [1] _chat.txt, line 1"
    assert [text for text, _, _ in shown] == [
        "Rowan photo × 2 not assessed 2024-03-14 10:00",
        "1 Marisol that bridge looks good 2024-03-14 10:02",
        "Quillon voice note or audio not assessed 2024-03-14 10:03",
        "Rowan photo not assessed 2024-03-14 10:04",
        "2 Rowan and the shed is done 2024-03-14 10:04",
        "Marisol deleted message not assessed 2024-03-14 10:05",
    ]
    assert "5 other items not assessed" in page.inner_text("#gaps")
    page.fill("#transcript input[type=search]", "shed")
    assert rows.count() == 1
    assert not any(trace in path.read_text("utf-8") for trace in ("shed.jpg", "PIXELS"))


def test_without_the_text_there_is_only_a_count(report):
    html = report().read_text("utf-8")
    assert embedded(html, "overviews")[0]["gaps"] == 5
    assert not any(trace in html for trace in ("Quillon", "10:03", 'id="gaps-1"'))


def test_someone_who_sent_only_a_photo_is_redacted_too():
    talk, stream = chat("c", ["nice one zyxxa"]), io.StringIO()
    with Transcripts() as transcripts:
        transcripts.add_gap(Gap("c", "photo", "+12025550142", "Zyxxa", "2024-03-14T10:00:00"))
        transcripts.add(talk.messages[0])
        write_report(stream, [talk.result], transcripts, model="m", full=True, redact=True)
    html = stream.getvalue()
    assert embedded(html, "gaps-1") == [[0, 1, "2024-03-14T10:00:00", "photo", 1, 1, None]]
    assert "zyxxa" not in html.lower() and "5550142" not in html
