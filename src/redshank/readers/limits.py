"""How large input may be. Each limit is far above real use; docs/formats.md lists them."""

MAX_LINE_LENGTH = 16_000_000
"""Characters in a line or a record. The longest message fits even with every emoji escaped."""

MAX_DEPTH = 100
"""Levels of nesting in JSON or XML."""

MAX_WHOLE_FILE = 500_000_000
"""Bytes in a file that must be held in memory: a workbook, or a zip that cannot seek."""

MAX_EXPANSION = 250
"""Times its packed size that an archive may unpack to. Chat text packs to about a tenth."""

FREE_EXPANSION = 16_000_000
"""Unpacked bytes below which the ratio is not checked, since small files can pack very well."""

MAX_TITLE_ROWS = 100
"""Rows above a table's header."""

MAX_ARCHIVE_DEPTH = 3
MAX_ARCHIVE_MEMBERS = 500_000

MAX_PROBLEMS_PER_FILE = 10
"""Bad rows that are described one by one. The rest are counted."""
