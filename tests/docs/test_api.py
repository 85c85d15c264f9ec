"""docs/api.md lists names that exist, and all that the docs import or 0.1.0's docs showed."""

import ast
import pkgutil
import re

import pytest

import redshank
from tests.docs.pages import ROOT, blocks, text_of
from tests.release.programs import recorded

ROWS = re.findall(r"^\| `([\w.]+)` \|([^|]+)\|", text_of("docs/api.md"), re.MULTILINE)
LISTED = {f"{module}.{name}" for module, names in ROWS for name in re.findall(r"`(\w+)`", names)}
PUBLIC = LISTED | {module for module, _ in ROWS}


@pytest.mark.parametrize("name", sorted(LISTED))
def test_a_listed_name_imports(name):
    if name.startswith("redshank.train"):
        pytest.importorskip("torch")
    assert pkgutil.resolve_name(name) is not None


def test_the_top_level_and_the_releases_names_are_listed():
    shown = [name.split(":") for name in recorded("surface.json")["names"]]
    owners = {f"{module}.{name.partition('.')[0]}" for module, name in shown}
    assert (owners | {f"redshank.{name}" for name in redshank.__all__}) - PUBLIC == set()


def test_the_examples_import_only_listed_names():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    imported = {
        f"{node.module}.{alias.name}"
        for page in pages
        for example in blocks(page, "python")
        for node in ast.walk(ast.parse(example))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("redshank")
        for alias in node.names
    }
    assert "redshank.Monitor" in imported
    assert imported - PUBLIC == set()
