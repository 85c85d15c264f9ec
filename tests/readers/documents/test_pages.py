import gzip
import quopri
import random
import zipfile

import pytest

from redshank.errors import InputError
from redshank.readers.documents import DocumentReading, SiteSelectors

URL = "https://ads.example.com/bikes/101"
OWN = "<h1>Red bike</h1><p>Rides well, new tyres, kept indoors all winter. Call MINE.</p>"


@pytest.fixture
def read(tmp_path):
    def read_files(*contents, selectors=None):
        paths = [tmp_path / f"file{index}" for index in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        if selectors is not None:
            (tmp_path / "site.toml").write_text(selectors, encoding="utf-8-sig")
            selectors = SiteSelectors.load(tmp_path / "site.toml")
        reading = DocumentReading(paths, selectors=selectors)
        return [document for document, _ in reading], reading.account

    return read_files


def page(body, head=""):
    return f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>"


def saved(body, url=URL):
    return f"<!-- saved from url=(0033){url} -->\n" + page(body)


def warc(content, url=URL, kind="response", http="200 OK\r\nContent-Type: text/html"):
    content = content.encode() if isinstance(content, str) else content
    block = f"HTTP/1.1 {http}\r\n\r\n".encode() + content
    headers = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <{url}>\r\n"
    return f"{headers}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def mhtml(html, url=URL, encoding="utf-8"):
    part = "--cut\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
    return (
        f"From: <Saved by Blink>\r\nSnapshot-Content-Location: {url}\r\nMIME-Version: 1.0\r\n"
        'Content-Type: multipart/related;\r\n\ttype="text/html";\r\n\tboundary="cut"\r\n\r\n'
        f"{part}{quopri.encodestring(html.encode(encoding)).decode()}\r\n"
        f"{part}<p>THEIRS</p>\r\n--cut--\r\n"
    )


@pytest.mark.parametrize(
    "body",
    [
        f"<header>THEIRS</header><nav>THEIRS</nav>{OWN}<aside>THEIRS</aside><footer>THEIRS</footer>",
        f"<div id=header><h1>THEIRS</h1></div><div>{OWN}</div><div id=footer>THEIRS</div>",
        f"<div class='wrap sidebar-right'><div>{OWN}</div><div class=sideBar>THEIRS</div></div>",
        f"<main>{OWN}<div class=related-ads><a href='tel:THEIRS'>Call</a></div></main><p>THEIRS",
        f"{OWN}<h2>Similar listings</h2><p>THEIRS</p><h3>Sofa</h3><p>THEIRS</p>",
        f"<div>{OWN}</div><div><div><h3>You may also like</h3></div><ul><li>THEIRS</ul></div>",
        f"<article>{OWN}</article><article><h2>Sofa</h2>THEIRS</article>",
        f"<article>{OWN}</article><div><article><h2>Sofa</h2>THEIRS</article></div>",
        f"<div>{OWN}</div>" + "<div class=x><h3><a href=/2>Sofa</a></h3>THEIRS</div>" * 3,
        f"{OWN}<aside><div class=seller>THEIRS</div><div class=seller>THEIRS</div></aside>",
        f"{OWN}<aside class=sidebar><h3>Other sellers</h3><div class=seller>THEIRS</div></aside>",
        f"{OWN}<script>THEIRS</script><style>THEIRS</style><!-- THEIRS -->",
        f"<form><table><tr><td>{OWN}</td><td class=sidebar>THEIRS</td></tr></table></form>",
        "<article><h1>Bike</h1><footer>MINE</footer></article><footer>THEIRS</footer>",
        "<main><h1>Bike</h1></main><aside class=seller-info>MINE</aside><aside>THEIRS</aside>",
        "<h1>Bike</h1><aside><div><h3>Contact the seller</h3>MINE</div><div>THEIRS</div></aside>",
        "<h1>Bike</h1><div class=content-sidebar-wrap><p>MINE</p><aside>THEIRS</aside></div>",
        "<h1>Bike</h1><p>MINE@a.co</p>" + f"<li><h3><a href=/2>{'Sofa ' * 9}</a></h3>THEIRS" * 3,
        "<h1>Bike</h1>" + "<div class=listing-part><a href=/map>Map</a>MINE</div>" * 2,
        "<h1>Bike</h1><h2>Other ads</h2><p>THEIRS</p><h2>Contact</h2><p>MINE</p>",
        "<div class='listing promoted'><h2>Bike</h2><p>Rides well. MINE</p></div><nav>THEIRS</nav>",
        "<h1>Bike</h1><p>Red.</p><div class=seller-card><h3><a href=/u>Ann</a></h3>MINE</div>",
    ],
)
def test_only_the_advertisers_own_text_counts(read, body):
    (document,), _ = read(page(body, "<title>Bike | THEIRS</title>"))
    assert "MINE" in document.text and "THEIRS" not in document.text


def test_text_reads_as_a_visitor_sees_it(read):
    body = (
        "<p>207-<b>5</b>55-<span style='display: none'>99</span>0116<br>a&#64;b &amp;\n c</p>"
        "<table><tr><td>Price</td><td>90</td></tr></table><span hidden>305-555-0177</span>"
        "<p><a href='/cdn-cgi/l/email-protection' data-cfemail='107150723e737f'>[protected]</a>"
    )
    (document,), _ = read(page(body))
    assert document.text == "207-555-0116\na@b & c\nPrice 90\n305-555-0177\na@b.co"


def test_link_targets_count(read):
    links = {
        "tel:%2B1-207-555-0116;ext=2": "Call",
        "MAILTO:a@example.com,b@example.com?subject=Bike": "Write",
        "mailto:?subject=Look": "Share",
        "tel:3055550177": "(305) 555-0177",
        "https://api.whatsapp.com/send?phone=442079460321": "Chat",
        "https://twitter.com/intent/tweet": "Post",
    }
    (document,), _ = read(page("".join(f"<a href='{a}'>{b}</a>" for a, b in links.items())))
    assert document.text.split("\n") == [
        "Call Write Share (305) 555-0177 Chat Post",
        *("tel:+1-207-555-0116", "mailto:a@example.com", "mailto:b@example.com"),
        "wa.me/442079460321",
    ]


@pytest.mark.parametrize(
    "container", [str.encode, mhtml, warc, lambda html: gzip.compress(warc(html))]
)
def test_each_container_gives_the_same_document(read, container):
    body = "<aside><time>1999</time></aside><h1>Vélo 🚲</h1><time datetime=2025-04-03>Thu</time>"
    (document,), account = read(container(saved(f"{body}<p class=location>Leeds</p>")))
    assert (document.title, document.date, document.location) == ("Vélo 🚲", "2025-04-03", "Leeds")
    assert (document.id, document.url, document.text) == ("1", URL, "Vélo 🚲\nThu\nLeeds")
    assert account.problems == []


@pytest.mark.parametrize("ending", ["\n", "\r", "  \r\n"])
def test_mhtml_with_other_line_endings(read, ending):
    (document,), _ = read(mhtml(page("<p>Vélo")).replace("\r\n", ending))
    assert document.text == "Vélo"


def test_declared_encodings(read):
    html = page("<p>Велосипед", "<meta charset=windows-1251>")
    sent = "200 OK\r\nContent-Type: text/html; charset=koi8-r"
    documents, _ = read(
        html.encode("cp1251"),
        html.encode("utf-16"),
        mhtml(html, f"{URL}1", "cp1251"),
        warc(html.encode("koi8-r"), http=sent),
    )
    assert [each.text for each in documents] == ["Велосипед"] * 4


def test_a_page_of_results_is_a_record_for_each_advertiser(read):
    cards = "".join(f"<li><h2><a href=/{n}>Bike {n}</a></h2><p>Call seller {n}</li>" for n in "ab")
    documents, _ = read(*[saved(f"<h1>Bikes in Leeds</h1><ul>{cards}</ul>")] * 2)
    assert [each.text for each in documents] == [f"Bike {n}\nCall seller {n}" for n in "ab"]


def test_repeat_saves_are_one_record_and_lose_no_contact(read):
    story = "<h1>A red bike in very good condition</h1>"
    documents, account = read(
        saved(f"{story}<p>Please call 207-555-0116 today</p><p>Snapchat:</p><p>wren1</p>"),
        '{"text": "between"}',
        mhtml(page(f"{story}<p>Snapchat:</p><p>wren2</p>"), f"{URL}/?utm_source=x#photos"),
        warc(page(story), URL.replace("https://", "http://www.")) + warc(page(story), f"{URL}?n=2"),
    )
    assert [each.text.split("\n")[1:] for each in documents] == [
        ["Please call 207-555-0116 today", "Snapchat:", "wren1", "", "Snapchat:", "wren2"],
        [],
        [],
    ]
    assert [each.id for each in documents] == ["1", "2", "3"]
    assert account.found == {"document": 3, "merged repeat save": 2}


@pytest.mark.parametrize(("canonical", "count"), [(URL, 1), ("https://example.com/bikes", 2)])
def test_a_canonical_address_merges_only_if_it_names_one_page(read, canonical, count):
    head = f"<link rel=canonical href={canonical}>"
    assert len(read(page("<p>One", head), page("<p>Two", head))[0]) == count


def test_selectors_by_host(read):
    body = "<b>Bike</b><i>3 May 2025</i><aside><div>MINE<s>THEIRS</s></div></aside><p>other"
    selectors = (
        'body = "p"\n["example.com"]\nbody = ["aside", "div"]\ntitle="b"\ndate="i"\nignore="s"'
    )
    documents, _ = read(saved(body), saved(body, "https://example.org/1"), selectors=selectors)
    assert [(each.text, each.date) for each in documents] == [
        ("Bike\nMINE", "3 May 2025"),
        ("other", None),
    ]


def test_a_record_selector_splits_a_page_and_a_miss_is_a_problem(read):
    documents, account = read(page("<p>One<p>Two"), page("<b>Three"), selectors='record = "p"')
    assert [each.text for each in documents] == ["One", "Two"]
    assert 'matches the "record" selector' in str(account.problems[0])


@pytest.mark.parametrize(
    "text", ["body = #ad", 'bodie = "p"', 'body = "p >>"', "body = 3", "[a.com]"]
)
def test_a_bad_selector_file(read, text):
    with pytest.raises(InputError, match=r"site\.toml"):
        read(selectors=text)


def test_a_crawl_with_packed_pages_errors_and_pictures(read):
    packed = gzip.compress(page("<p>Packed").encode())
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    sent = (
        "200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked"
    )
    parts = [
        warc("", kind="request"),
        warc(chunked, http=sent),
        warc(page("<p>Gone"), http="404 Not Found\r\nContent-Type: text/html"),
        warc(b"\x89PNG", http="200 OK\r\nContent-Type: image/png"),
    ]
    documents, account = read(b"".join(map(gzip.compress, parts)))
    assert ([each.text for each in documents], account.problems) == (["Packed"], [])
    assert +account.left_out == {"error or redirect page": 1, "archived non-page": 1}


def test_a_wacz_is_read_through_its_warc_files(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.wacz", "w") as archive:
        archive.writestr("archive/data.warc.gz", gzip.compress(warc(page("<p>Bike"))))
        archive.writestr("pages/pages.jsonl", '{"text": "Bike THEIRS"}')
    assert [each.text for each, _ in DocumentReading([tmp_path / "a.wacz"])] == ["Bike"]


def test_a_cut_warc_keeps_what_came_before_and_says_where(read):
    documents, account = read(warc(page("<p>One")) + warc(page("<p>207-555-0116"), f"{URL}2")[:-22])
    assert [each.text for each in documents] == ["One", "207-555-[cut short]"]
    assert [problem.place for problem in account.problems] == ["record 2"]


@pytest.mark.parametrize("depth", [600, 200_000])
def test_deep_nesting_is_refused(read, depth):
    documents, account = read(page("<div>" * depth + "x"))
    assert documents == [] and "nested more than 500" in str(account.problems[0])


@pytest.mark.parametrize("container", [str.encode, lambda html: mhtml(html).encode(), warc])
def test_damage_never_raises_or_goes_uncounted(read, container, capfd):
    whole = container(saved(f"<nav>x</nav>{OWN}<a href='tel:1'>Call</a><h2>Similar ads</h2>"))
    rng = random.Random(1)
    for _ in range(100):
        damaged = bytearray(whole[: rng.choice((len(whole), rng.randrange(1, len(whole))))])
        for _ in range(3):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        documents, account = read(bytes(damaged))
        assert documents or account.problems
    assert capfd.readouterr() == ("", "")
