"""Finds the Markdown pages, and takes them apart."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("src/**/*.md")])
_FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, kind):
    return [body for label, body in _FENCED.findall(text_of(page)) if label == kind]


def prose(page):
    return _FENCED.sub("", text_of(page))


def commands(page):
    """Each `$ command` of the page's console blocks, with the lines of output shown under it."""
    for block in blocks(page, "console"):
        for entry in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, *shown = entry.splitlines()
            yield command, shown
