"""Builds the tagger for names and places."""
