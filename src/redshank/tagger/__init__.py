"""Runs an entity tagger that `redshank train entities` wrote."""

from redshank.tagger.model import Tagger

__all__ = ["Tagger"]
