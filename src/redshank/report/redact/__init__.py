"""Replacing whatever identifies a person, for a report that is passed on."""
