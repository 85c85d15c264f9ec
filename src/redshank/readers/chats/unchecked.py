"""A quick way to make a Message: fill an `Unchecked`, and set its `__class__` to Message."""

from dataclasses import field, fields, make_dataclass

from redshank.records import Message

_FIRST = """conversation author text id time author_name to reply_to app from_owner time_doubt
source_file source_place""".split()
_TYPES = {each.name: each.type for each in fields(Message)}

FIELDS = [(name, _TYPES[name]) for name in dict.fromkeys((*_FIRST, *_TYPES))]
"""Message's fields and their types, with those that most exports give first."""

# It has Message's slots, but is not frozen, and so is filled in a fifth of the time.
Unchecked = make_dataclass(
    "Unchecked", [(name, kind, field(default=None)) for name, kind in FIELDS], slots=True
)
