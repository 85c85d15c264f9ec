import pytest

from redshank.links import CAUTION, Key, link
from redshank.report.html import links as report
from tests.links.build import listing, prose, records

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def show(tmp_path, open_page):
    def show_links(*templates, width=1280, **options):
        path = tmp_path / "links.html"
        with path.open("w", encoding="utf-8") as stream:
            report.write_report(stream, link(records(*templates), **options))
        return open_page(path, width)

    return show_links


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_every_edge_leads_to_its_highlighted_text(show):
    page = show(
        listing("a", "🚲🔥 call {phone:305-555-0177} or {email:own@example.com}", "2025-03-01"),
        listing(HOSTILE, f"{HOSTILE} {{phone:305-555-0177}} {{instagram:wren}}", "2025-04-01"),
        listing("c", "see {instagram:wren}"),
    )
    assert CAUTION in page.inner_text("main")
    assert texts(page, "#evidence p")[0] == "🚲🔥 call 305-555-0177 or [other contact]"
    seen = []
    for edge in page.locator(".graph .edge").all():
        edge.press("Enter")
        seen.append((*texts(page, "#evidence strong"), *texts(page, "#evidence mark")))
    assert sorted(seen) == sorted(
        [("a", "305-555-0177"), (HOSTILE, "305-555-0177"), (HOSTILE, "wren"), ("c", "wren")]
    )
    page.get_by_role("button", name="305-555-0177, 2025-03-01").click()
    assert texts(page, "#evidence strong") == ["a"]
    assert "for want of a date: 1 link" in page.inner_text("#timeline")


def test_similar_text_and_hubs_stand_apart_from_groups(show):
    page = show(
        *(f"{prose(1)} {{phone:1}}", "{phone:1} {phone:9}", f"Only here. {prose(1)}"),
        hubs=[Key("phone", "9")],
    )
    assert texts(page, "#subjects strong") == ["Group 1", "Similar text T1", "Hub"]
    page.get_by_role("button", name="1 more outside this group").click()
    assert "Weaker evidence" in page.inner_text("#detail")
    assert texts(page, "#evidence mark") == [prose(1)] * 2
    page.select_option("#filter", "hub")
    assert "links none of them" in page.inner_text("#detail")


def test_a_big_group_stays_small_on_the_page_and_all_of_it_can_be_reached(show):
    chain = [f"{{phone:+155501{n:05}}} {{phone:+155501{n + 1:05}}}" for n in range(1000)]
    page = show(*chain, *["{phone:+15550100000}"] * 150)
    assert "150" in texts(page, ".graph .count")
    assert page.locator("#detail *").count() < 2000
    page.fill("#search", "+1 (555) 010-0900")
    assert texts(page, "#evidence strong") == ["899", "900"]
    assert "+15550100900" in texts(page, ".graph text")


def test_a_capped_report_says_so_and_fits_a_phone(show, monkeypatch):
    monkeypatch.setattr(report, "MAX_VIEWS", 60)
    page = show(*(f"{'x' * 200}{{phone:{n // 2}}}" for n in range(140)), width=390)
    assert "leaves out 10" in page.inner_text("#omitted")
    assert "1–50 of 60" in page.inner_text("#listing")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_no_links(show):
    assert show("nothing").inner_text("#detail") == "No links were found."


def test_a_hub_is_shown_with_every_record(show, monkeypatch):
    monkeypatch.setattr(report, "MAX_HUB_EXAMPLES", 10)
    page = show(*(listing(f"ad{n}", f"{{phone:{n}}} {{phone:site}}") for n in range(12)))
    assert "one person behind them all" in page.inner_text("#detail")
    shown = texts(page, "#evidence strong") + texts(page, "#further li")
    assert shown == [f"ad{n}" for n in range(12)]
    page.fill("#search", "ad11")
    assert texts(page, "#subjects strong") == ["Hub"]
