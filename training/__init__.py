"""Builds the built-in models. Not part of the installed package."""
