"""Teaches the built-in model a team's own signs from a few lines, without changing its encoder."""
