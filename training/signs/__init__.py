"""Builds the built-in sign model: `python -m training.signs --data DIR`."""
