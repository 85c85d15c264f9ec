"""Regular expressions compiled on first use. Most runs need few of the decoders' patterns."""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        method = getattr(re.compile(self._source), name)
        setattr(self, name, method)
        return method


def pattern(source: str) -> re.Pattern[str]:
    return cast("re.Pattern[str]", _Deferred(source))
