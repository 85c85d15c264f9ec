"""Runs the models that `redshank train chat` writes, without torch."""
