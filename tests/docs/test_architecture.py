import re
import tomllib

from tests.docs.pages import text_of


def test_the_table_of_packages_is_the_contract_that_is_enforced():
    contracts = tomllib.loads(text_of("pyproject.toml"))["tool"]["importlinter"]["contracts"]
    [layers] = [contract["layers"] for contract in contracts if contract["type"] == "layers"]
    section = text_of("docs/architecture.md").partition("## What may import what")[2]
    rows = re.findall(r"^\| (`[^|]+)\|", section, re.MULTILINE)
    assert [re.findall(r"\w+", row) for row in rows] == [layer.split(" | ") for layer in layers]
