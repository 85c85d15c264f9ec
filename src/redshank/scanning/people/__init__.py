"""One person behind several accounts, as an analyst has confirmed. docs/people.md describes it."""
