"""The formats and offsets of text with labelled spans."""
