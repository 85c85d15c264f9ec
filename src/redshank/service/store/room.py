"""Whether the backlog has room for a batch. A flood fills only its own share of it."""

import math
from collections.abc import Collection

from sqlalchemy import Connection, bindparam, case, func, select

from redshank.service.store.schema import backlog, conversations, digest

_SHARES = 10
_LINES = backlog.c.last - backlog.c.done
_WITHIN_SHARE = case((bindparam("share") < _LINES, bindparam("share")), else_=_LINES)
_SUMS = select(func.sum(_LINES), func.sum(_WITHIN_SHARE)).where(backlog.c.live)


def has_room(connection: Connection, keys: Collection[str], most: int) -> bool:
    """Whether the backlog can take lines for `keys`. Once `most` live lines wait, it can only if a
    few floods are the cause, and one of `keys` is not among them. Imports never count."""
    share = math.ceil(most / _SHARES)
    waiting, counted = connection.execute(_SUMS, {"share": share}).one()
    if (waiting or 0) < most:
        return True
    if counted >= most:
        return False
    floods = select(conversations.c.digest).join_from(backlog, conversations)
    flooded = set(connection.scalars(floods.where(backlog.c.live, share <= _LINES)))
    return any(digest(key) not in flooded for key in keys)
