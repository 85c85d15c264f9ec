"""Training entity taggers, and comparing encoders."""

from redshank.train.entities.options import EntityOptions
from redshank.train.entities.run import train_entities

__all__ = ["EntityOptions", "train_entities"]
