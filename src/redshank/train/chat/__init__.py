"""Training chat models. Each method is a module here with `train(job) -> Trained`."""

from redshank.train.chat.comparison import WorseModelError
from redshank.train.chat.options import ChatOptions
from redshank.train.chat.run import train_chat

__all__ = ["ChatOptions", "WorseModelError", "train_chat"]
