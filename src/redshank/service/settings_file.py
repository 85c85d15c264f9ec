"""Reads the TOML files that options of `serve` name."""

from pathlib import Path
from typing import TypeVar

import msgspec

from redshank.errors import RedshankError

Settings = TypeVar("Settings")


def read_settings(path: Path, kind: type[Settings]) -> Settings:
    content = path.read_bytes()
    # Windows PowerShell saves redirected text as UTF-16.
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    try:
        return msgspec.toml.decode(content.decode(encoding), type=kind)
    except UnicodeError:
        raise RedshankError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except msgspec.DecodeError as error:
        raise RedshankError(f"{path}: {error}. Correct the file.") from None
