"""Pages that are cut short, in other charsets, or with text glued across elements."""

import gzip
import json
import zlib

import pytest
from click.testing import CliRunner

from redshank.cli import main
from redshank.contacts import find_contacts
from redshank.readers import ReadOptions
from redshank.readers.documents import DocumentReading
from tests.readers.documents.test_pages import URL, mhtml, page, warc

HTML = "200 OK\r\nContent-Type: text/html"
START = b"<html><body><p>Call 207-555-0116 about the bike. instagram: wren.mends"
REST = b".it</p></body></html>"


@pytest.fixture
def read(tmp_path):
    def read_values(content, **options):
        (tmp_path / "saved").write_bytes(content.encode() if isinstance(content, str) else content)
        reading = DocumentReading([tmp_path / "saved"], ReadOptions(**options))
        found = [[each.value for each in find_contacts(one.text)] for one, _ in reading]
        return found, reading.account

    return read_values


def marked(record, header=b"WARC-Truncated: length"):
    return record.replace(b"\r\n", b"\r\n" + header + b"\r\n", 1)


def unfinished(data, window=31):
    packer = zlib.compressobj(wbits=window)
    return packer.compress(data) + packer.flush(zlib.Z_SYNC_FLUSH)


CHUNKED, PACKED = f"{HTML}\r\nTransfer-Encoding: chunked", f"{HTML}\r\nContent-Encoding: gzip"
WHOLE = warc(START + REST)
BROKEN_OFF = WHOLE[: WHOLE.index(REST)]


@pytest.mark.parametrize(
    "record",
    [
        marked(warc(START)),
        marked(warc(START), b"WARC-Segment-Number: 1"),
        warc(START, http=f"{HTML}\r\nContent-Length: {len(START + REST)}"),
        warc(unfinished(START), http=PACKED),
        warc(unfinished(START, -15), http=f"{HTML}\r\nContent-Encoding: deflate"),
        warc(b"%x\r\n%s" % (len(START + REST), START), http=CHUNKED),
        warc(b"%x\r\n%s\r\n" % (len(START), START), http=CHUNKED),
        warc(b"%x\r\n%s\r\n1" % (len(START), START), http=CHUNKED),
    ],
    ids=range(8),
)
def test_a_page_that_the_crawler_cut(read, record):
    found, account = read(record + warc(page("<p>ig: wren.mends"), f"{URL}2"))
    assert found == [["+12075550116", None], ["wren.mends"]]
    assert account.problems == [] and "1 page cut short (record 1)" in account.notices[0]


@pytest.mark.parametrize(
    "ending",
    [BROKEN_OFF, unfinished(BROKEN_OFF), warc(START)[:-4] + REST + b"\r\n\r\n"],
    ids=["file", "packed file", "short length"],
)
@pytest.mark.parametrize("before", [1, 600])
def test_a_damaged_file_keeps_all_before_the_cut(read, ending, before):
    earlier = b"".join(warc(page("<p>ig: jo_rivers"), f"{URL}{n}") for n in range(before))
    found, account = read((gzip.compress(earlier) if ending[0] == 0x1F else earlier) + ending)
    assert found == [["jo_rivers"]] * before + [["+12075550116", None]]
    assert [problem.place for problem in account.problems] == [f"record {before + 1}"]


def test_a_record_with_a_wrong_length_takes_in_no_other_and_stops_nothing(read):
    others = [warc(page(f"<p>ig: jo_rivers{n}"), f"{URL}{n}") for n in range(2)]
    found, account = read(BROKEN_OFF + b"\r\n\r\n" + b"".join(others))
    assert (found[0], found[-1]) == (["+12075550116", None], ["jo_rivers1"])
    assert [problem.place for problem in account.problems] == ["record 1"]


def test_a_cut_mhtml(read):
    whole = mhtml((START + REST).decode())
    found, account = read(whole[: whole.index(".it<")])
    assert found == [["+12075550116", None]] and account.problems


@pytest.mark.parametrize(
    "record",
    [
        warc(START, http=f"{HTML}\r\nContent-Length: {len(START)}"),
        warc(START, http=f"{PACKED}\r\nContent-Length: 20"),
        warc(START, http=CHUNKED),
        warc(b"%x;a=b\r\n%s\r\n0\r\n\r\n" % (len(START), START), http=CHUNKED),
        warc(gzip.compress(START), http=PACKED),
        warc(START)[:-4],
    ],
    ids=range(6),
)
def test_a_whole_page_that_ends_in_a_contact(read, record):
    found, account = read(record)
    assert (found, account.problems, account.notices) == ([["+12075550116", "wren.mends"]], [], [])


def test_no_cut_gives_a_wrong_value_or_loses_an_earlier_one(read):
    lines = {
        "ig: wren<b>.mends</b><span class=x>.it</span>": "wren.mends.it",
        "mail ren&eacute;e@example.co.uk": "renee@example.co.uk",
        "call +49 30 23125 0123": "+4930231250123",
        "snap: mossy_g&#101;cko８８": "mossy_gecko88",
        "my ig is juno dot paints dot vq": "juno.paints.vq",
        "https://www.patreon.com/user?u=3333333": "3333333",
    }
    for line, value in lines.items():
        html = f"<p>Call 207-555-0116.</p><p>{line}</p>".encode()
        for cut in range(html.index(b"</p>") + 4, len(html) + 1):
            (found,), _ = read(marked(warc(html[:cut])))
            assert [each for each in found if each] in (["+12075550116"], ["+12075550116", value])
        assert found == ["+12075550116", value]


def test_a_cut_survives_an_export_of_the_text(tmp_path):
    (tmp_path / "a.warc").write_bytes(marked(warc(START)) + warc("<p>ig: wren.mends", f"{URL}2"))
    extracted = CliRunner().invoke(main, ["extract", str(tmp_path / "a.warc"), "--text"])
    assert extracted.exit_code == 0 and "cut short" in extracted.stderr
    assert json.loads(extracted.stdout.splitlines()[0])["entities"][-1]["value"] is None
    linked = CliRunner().invoke(main, ["link", "-", "--jsonl"], input=extracted.stdout)
    assert (linked.exit_code, linked.stdout) == (0, "")


ACCENTED, CIRCLED = "renée77@example.com or 207–555–0150", "renee77@example.com or ②0⑦⑤⑤⑤0①⑤0"


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        (ACCENTED, "utf-8-sig", "iso-8859-1", "koi8-r"),
        (ACCENTED, "utf-16", "utf-8", None),
        (ACCENTED, "cp1252", "ISO-8859-1", "utf-8"),
        (ACCENTED, "cp1252", '"us-ascii"', None),
        (ACCENTED, "cp1252", None, "latin1"),
        (ACCENTED, "cp1252", None, None),
        (ACCENTED, "utf-8", None, None),
        (ACCENTED, "utf-8", None, "utf-16"),
        (ACCENTED, "utf-8", "unicode_escape", None),
        (CIRCLED, "cp932", "Shift_JIS", None),
        (CIRCLED, "cp932", None, "x-sjis"),
        (CIRCLED, "euc_jis_2004", "EUC-JP", None),
        (CIRCLED, "gbk", "gb2312", None),
    ],
)
def test_charsets_as_a_browser_reads_them(read, text, encoding, header, meta):
    html = page(f"<p>Mail {text}", f"<meta charset={meta}>" if meta else "").encode(encoding)
    kind = f"text/html; charset={header}" if header else "text/html"
    saves = [warc(html, http=f"200 OK\r\nContent-Type: {kind}"), *([] if header else [html])]
    for save in saves:
        assert read(save)[0] == [["renee77@example.com", "+12075550150"]]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-32"])
def test_a_charset_that_browsers_refuse_needs_the_option(read, encoding):
    html = page("<p>ig: jo_rivers").encode(encoding)
    found, account = read(html)
    assert found == [] and "--encoding" in str(account.problems[0])
    assert read(html, encoding=encoding)[0] == [["jo_rivers"]]


def spans(*texts):
    return "".join(f"<span>{text}</span>" for text in texts)


@pytest.mark.parametrize(
    "body",
    [
        "<span class=seller>ama</span><span class=email>tiles@example.com</span><time>today</time>",
        "<span itemprop=name>ama</span><span itemprop=email>tiles@example.com</span>",
        "<span class=contact-label>reply</span>tiles@example.com<em class=price>40</em>",
        "ama<i class='fa fa-envelope'></i>tiles@example.com",
        "ama<span style='display:block'>tiles@example.com</span>ok",
        "<b>Email</b>tiles@example.com<small>posted today</small>",
        "<strong>E-MAIL</strong><span>tiles@example.com</span>",
        spans("Ama", "tiles@example.com", "June 3"),
        spans("Good condition", "tiles@example.com", "3 June"),
        spans("tiles@example.com", "Info"),
        # One address, broken up.
        spans("til", "es@exa", "mple.c", "om"),
        spans("tiles", "@", "example", ".", "com"),
        spans("Write to til", "es@example.co", "m"),
        spans(*"tiles@example.com"),
        spans("Til", "es@example.com"),
        "<b>T</b>iles@<i>example</i>.com",
        "<span class=name>tiles</span><span class=at>@</span><span class=domain>example.com</span>",
        "<span class=name>tiles</span><span class=email-domain>@example.com</span>",
        "<span class=email>til</span><span class=email>es@example.com</span>",
        "<span class=x1>til</span><span class=q7>es@example.com</span>",
        "<span class=email>til<b>es@</b>example.com</span>",
    ],
)
def test_an_email_among_inline_elements(read, body):
    assert read(page(f"<div>{body}</div>"))[0] == [["tiles@example.com"]]


@pytest.mark.parametrize(
    ("body", "values"),
    [
        (spans("Call 207-555-0116", "3 June"), ["+12075550116"]),
        (spans("Price 40", "207-555-0116"), ["+12075550116"]),
        (spans("207-555-0116", "tiles@example.com"), ["+12075550116", "tiles@example.com"]),
        (spans("tiles@example.com", "207-555-0116"), ["tiles@example.com", "+12075550116"]),
        (spans("tiles@example.com", "ama@example.org"), ["tiles@example.com", "ama@example.org"]),
        (spans("Call 20", "7-55", "5-01", "16"), ["+12075550116"]),
        (spans("Call ", *"2075550116"), ["+12075550116"]),
        (spans("ig: wren.mends", "Posted today"), ["wren.mends"]),
        (spans("Instagram", "wren.mends"), ["wren.mends"]),
        (spans("ig: wren", ".mends", "77"), ["wren.mends77"]),
        (spans("snap: Mossy", "Gecko", "88"), ["mossygecko88"]),
        (spans("Wren", "77@example.com"), ["wren77@example.com"]),
        (spans("contact", "@example.com"), ["contact@example.com"]),
        (spans("ama@example.co", ".uk"), ["ama@example.co.uk"]),
        ("<b class=seller>Ama</b><span class=handle>@wren.art</span>", []),
        ("<span class=handle>ig: wren_mends</span><span class=views>31</span>", ["wren_mends"]),
    ],
)
def test_other_contacts_among_inline_elements(read, body, values):
    assert read(page(f"<div>{body}</div>"))[0] == [values]


def test_links_to_profiles_count_and_share_buttons_do_not(read):
    targets = (
        "https://t.me/s/jo_rivers?before=3",
        "https://www.facebook.com/profile.php?id=100001111111111",
        "https://t.me/proxy?server=example.com",
        "https://www.facebook.com/sharer?u=https://instagram.com/ad_board",
    )
    found, _ = read(page("".join(f"<a href='{each}'>Open</a>" for each in targets)))
    assert found == [["jo_rivers", "100001111111111"]]
