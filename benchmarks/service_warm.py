"""Importing this loads the service's code and tables, so that a forked process starts sooner."""

import gc

from redshank.chat.model import ChatModel
from redshank.cli import serve  # noqa: F401
from redshank.service.scoring import Scoring
from redshank.service.store import opening  # noqa: F401
from redshank.service.web import server  # noqa: F401

Scoring(ChatModel.load(None), "US").check()
gc.collect()  # The model's threads must be gone before a fork.
gc.freeze()
