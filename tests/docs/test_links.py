"""Every relative link in the docs leads to a file, and every anchor to a heading."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.pages import PAGES, ROOT, prose


def targets(page):
    without_code = re.sub(r"`[^`\n]*`", "", prose(page))
    return re.findall(r"\]\(([^)\s]+)\)", without_code)


def anchors(page):
    """The page's headings, as GitHub spells them in an address."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, target):
    address = urlsplit(target)
    if address.scheme:
        return True
    file = page.parent / unquote(address.path) if address.path else page
    return file.exists() and (not address.fragment or address.fragment in anchors(file))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    assert [target for target in targets(page) if not resolves(page, target)] == []


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("## The `scan` step\n[a](#the-scan-step) [b](#step) [c](gone.md) `[d](code)`")
    assert [target for target in targets(page) if not resolves(page, target)] == [
        "#step",
        "gone.md",
    ]


def test_the_readme_links_to_every_page():
    linked = {urlsplit(target).path for target in targets("README.md")}
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} - linked == set()
