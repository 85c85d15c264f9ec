"""Measures of warning quality."""
