"""Keeps --doctest-modules from importing the modules that have no example.

Some of those need an extra, and Alembic's env.py runs only inside a migration.
"""

import re
from pathlib import Path

_EXAMPLE = re.compile(r"^ *>>> ", re.MULTILINE)


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    if collection_path.suffix != ".py" or collection_path.name.startswith("test_"):
        return None
    return None if _EXAMPLE.search(collection_path.read_text(encoding="utf-8")) else True
