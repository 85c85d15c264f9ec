"""Reads the TOML files that options of `serve` name."""

from pathlib import Path
from typing import TypeVar

import msgspec

from redshank.errors import RedshankError

Settings = TypeVar("Settings")


def read_settings(path: Path, kind: type[Settings]) -> Settings:
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=kind)
    except UnicodeError:
        raise RedshankError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except msgspec.DecodeError as error:
        raise RedshankError(f"{path}: {error}. Correct the file.") from None
